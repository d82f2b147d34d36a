"""Names for the kinds of array in use."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.float64]
IndexArray: TypeAlias = NDArray[np.integer[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]
LabelArray: TypeAlias = NDArray[np.int8]
"""0 or 1, rows by labels. Cast before a matrix product: int8 overflows."""
Matrix: TypeAlias = Any
"""Rows by features, float64: a C-ordered array, or a CSR matrix in canonical form."""


def is_frame(value: Any) -> bool:
    """Without importing pandas."""
    return hasattr(value, "iloc") and hasattr(value, "columns")
