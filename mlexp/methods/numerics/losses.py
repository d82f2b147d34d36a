"""A network's losses, each as its value and its gradient by the outputs z.

`y` holds the 0/1 labels of a batch, and `known` is 1 for a cell that counts.
"""

from typing import Any

import numpy as np
from scipy.special import expit


def cross_entropy(z: Any, y: Any, known: Any) -> tuple[float, Any]:
    """Summed over a row's labels, and averaged over the rows."""
    value = (known * (np.logaddexp(0, z) - y * z)).sum() / len(z)
    return float(value), known * (expit(z) - y) / len(z)
