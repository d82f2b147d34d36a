"""One step of AdamW (Loshchilov and Hutter 2019), in one pass over the weights."""

from typing import Any

import numpy as np

from mlexp.kernels.jit import bare_kernel


@bare_kernel
def adam_step(
    weights: Any, gradient: Any, moments: Any, step: int, rate: float, decay: float
) -> None:
    """All in 32 bits. `moments` holds the two running means, and `step` counts from 1."""
    single = np.float32
    pace, unbias = single(rate / (1 - 0.9**step)), single(1 / (1 - 0.999**step))
    kept = single(1 - rate * decay)
    for row in range(len(weights)):
        own, slopes, firsts, seconds = weights[row], gradient[row], moments[0, row], moments[1, row]
        for at in range(len(own)):
            # The tiny term keeps idle moments from subnormal numbers, which are slow.
            first = single(0.9) * firsts[at] + single(0.1) * slopes[at] + single(1e-20)
            second = single(0.999) * seconds[at] + single(0.001) * slopes[at] * slopes[at]
            firsts[at], seconds[at] = first, second
            own[at] = kept * own[at] - pace * first / (np.sqrt(second * unbias) + single(1e-8))
