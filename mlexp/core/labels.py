"""Labels as an array, or as a sparse matrix once there are too many for one."""

from itertools import pairwise
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Labels, Matrix

MOST_CELLS, MOST_LABELS = 100_000_000, 200
"""Labels are sparse if they pass both."""
TOP_K = 100


def are_many(shape: tuple[int, ...]) -> bool:
    return shape[1] > MOST_LABELS and shape[0] * shape[1] > MOST_CELLS


def suits_label_tree(X: Matrix, Y: Labels) -> bool:
    """Whether a model for each label would be too slow, or too large."""
    n_rows, n_labels = Y.shape
    return is_sparse(Y) or bool(n_labels > 1000 and n_labels * (n_rows + X.shape[1]) > 2**24)


def is_sparse(cells: Any) -> bool:
    """Without importing SciPy."""
    return hasattr(cells, "tocsr")


def as_sparse(Y: Labels) -> Labels:
    """The cells other than 0, as ones in canonical CSR."""
    from scipy import sparse

    is_canonical = sparse.isspmatrix_csr(Y) and Y.has_canonical_format
    if is_canonical and Y.dtype == np.int8 and (Y.data == 1).all():
        return Y
    return sparse.csr_matrix(Y != 0, dtype=np.int8).sorted_indices()


def as_dense(Y: Labels) -> LabelArray:
    cells: LabelArray = Y.toarray() if is_sparse(Y) else Y
    return cells


def stored(Y: Labels) -> Labels:
    """In the form that suits its shape."""
    return as_sparse(Y) if are_many(Y.shape) else np.ascontiguousarray(as_dense(Y), np.int8)


def label_counts(Y: Labels) -> IndexArray:
    counts: IndexArray = np.asarray(Y.sum(axis=0, dtype=np.int64)).ravel()
    return counts


def row_keys(Y: Labels) -> list[bytes]:
    """Equal for equal rows."""
    Y = as_sparse(Y)
    columns = Y.indices.astype(np.int32)
    return [columns[start:end].tobytes() for start, end in pairwise(Y.indptr.tolist())]


def imbalance_ratios(counts: IndexArray) -> FloatArray:
    """IRLbl (Charte et al. 2015). A label with no row has NaN, and so stays out of a `nanmean`."""
    return np.divide(counts.max(), counts, out=np.full(len(counts), np.nan), where=counts > 0)


def mean_ir(counts: IndexArray) -> float:
    return float(np.nanmean(imbalance_ratios(counts))) if counts.any() else 1.0


def scumble(Y: Labels) -> FloatArray:
    """For each row, how far its labels mix the rare with the common (Charte et al. 2019)."""
    Y = as_sparse(Y)
    ratios, sizes = imbalance_ratios(label_counts(Y)), np.maximum(np.diff(Y.indptr), 1)
    geometric, mean = np.exp(Y @ np.log(ratios) / sizes), Y @ ratios / sizes
    # Rounding must not give a row of equally common labels a value above 0.
    values: FloatArray = np.round(1 - geometric / np.maximum(mean, 1), 14) + 0.0
    return values
