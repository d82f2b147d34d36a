"""Rows scaled to length 1."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.errors import DataError
from mlexp.methods.base import Grade, Transformer
from mlexp.methods.encoding import Encoder
from mlexp.methods.families.scaler import MOST_FILLED_CELLS
from mlexp.methods.numerics.design import summed_products, unit_rows
from mlexp.methods.parameters import OneOf, param


class UnitRows(Transformer):
    """Divides each row by its Euclidean length.

    The demos of `llsf`, `llsf_dl`, `lsml` and `clml` all start with it. Sparse data stays sparse.
    """

    name = "unit_rows"
    role = "preprocessing"
    cheap = True
    uses_labels = False
    grade = Grade.VERIFIED
    data_concerns = frozenset({"scale"})
    choices = (
        "Huang's demos add 2e-16 to every value, which makes an all-zero row uniform. That effect "
        "is kept, and nothing is added.",
        "Missing values are filled in first, and a nominal feature of more than two values "
        "becomes one column for each. All output is numeric.",
    )

    zero_rows: str = param(
        "uniform",
        OneOf("uniform", "keep"),
        "whether an all-zero row gets one value in every column, or stays zero",
    )

    @property
    def levels_out_(self) -> IndexArray:
        return np.zeros(len(self._encode.origin), dtype=np.int64)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._encode = Encoder(X, levels, any_size=True)

    def _transform(self, X: Matrix) -> Matrix:
        rows = unit_rows(self._encode(X))
        empty, width = summed_products(rows, rows, 1) == 0, rows.shape[1]
        if self._value("zero_rows") == "keep" or not empty.any():
            return rows
        if not sparse.issparse(rows):
            rows[empty] = width**-0.5
            return rows
        if empty.sum() * width > MOST_FILLED_CELLS:
            raise DataError(
                f"unit_rows would fill {empty.sum():,} all-zero rows of this sparse data with "
                f"{width:,} values each. Set zero_rows: keep."
            )
        uniform = sparse.csr_matrix(np.full(width, width**-0.5))
        return (rows + sparse.csr_matrix(empty[:, None]) @ uniform).sorted_indices()
