"""Names for the kinds of array in use."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.float64]
IndexArray: TypeAlias = NDArray[np.integer[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]
LabelArray: TypeAlias = NDArray[np.int8]
"""0 or 1, rows by labels. Cast before a matrix product: int8 overflows."""
Labels: TypeAlias = Any
"""A `LabelArray`, or the same as a canonical CSR matrix."""
Matrix: TypeAlias = Any
"""Rows by features, float64: a C-ordered array, or a CSR matrix in canonical form."""


def stack(blocks: Sequence[Matrix]) -> Matrix:
    """Blocks of rows as one matrix, which is sparse if any of them is."""
    if len(blocks) == 1:
        return blocks[0]
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.concatenate(blocks)
    from scipy import sparse

    return sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")


def is_frame(value: Any) -> bool:
    """Without importing pandas."""
    return hasattr(value, "iloc") and hasattr(value, "columns")


def from_polars(value: Any) -> Any:
    """A polars frame as a pandas one, and anything else as it is. `to_pandas` needs pyarrow."""
    if not (type(value).__module__.startswith("polars.") and hasattr(value, "get_columns")):
        return value
    import pandas as pd

    def converted(column: Any) -> Any:
        if column.dtype.is_float() or (column.dtype.is_integer() and not column.null_count()):
            return column.to_numpy()
        is_category = str(column.dtype).startswith(("Categorical", "Enum"))
        return pd.Series(column.to_list(), dtype="category" if is_category else object)

    return pd.DataFrame({column.name: converted(column) for column in value.get_columns()})
