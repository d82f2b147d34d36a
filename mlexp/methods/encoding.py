"""Missing and nominal values as plain numbers, for every method but C4.5."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.errors import DataError
from mlexp.methods.inputs import stored_values, take_columns, to_dense

ONE_HOT = np.sqrt(0.5)
"""Puts two different nominal values 1 apart."""
LEAST_SIZE, MOST_SIZE = 1e-140, 1e140
"""Beyond these, a sum of squares leaves the range of floating point."""
MOST_DENSE_INDICATORS = 256


class Filler:
    """Fills a missing value with the training mean, or the mode if nominal; 0 if none is known."""

    def __init__(self, X: Matrix, levels: IndexArray) -> None:
        self.values = _means(X)
        for column, codes, counts in _code_counts(X, levels):
            self.values[column] = codes[np.argmax(counts)] if len(codes) else 0

    def __call__(self, X: Matrix) -> Matrix:
        missing = np.isnan(stored_values(X))
        if not missing.any():
            return X
        if not sparse.issparse(X):
            return np.where(missing, self.values, X)
        X = X.copy()
        X.data[missing] = self.values[X.indices[missing]]
        X.eliminate_zeros()
        return X


class Encoder:
    """Fills missing values, then puts different nominal values 1 apart.

    A nominal feature with codes above 1 in training becomes one column for each code seen there.
    A code not seen in training is equally far from all that were. `origin` gives the feature
    that each output column comes from, in ascending order. Sparse input stays sparse, and
    dense input becomes so if most of many columns would be indicators.

    It refuses features that cannot be squared, unless its user can take `any_size`.
    """

    def __init__(self, X: Matrix, levels: IndexArray, *, any_size: bool = False) -> None:
        if not any_size and (fault := size_fault(X, levels)):
            raise DataError(fault)
        self._fill = Filler(X, levels)
        self._codes = {
            column: codes
            for column, codes, _ in _code_counts(X, np.where(levels > 2, levels, 0))
            if len(codes) and codes[-1] > 1
        }
        widths = np.ones(len(levels), dtype=np.int64)
        widths[list(self._codes)] = [len(codes) for codes in self._codes.values()]
        self.origin: IndexArray = np.repeat(np.arange(len(levels)), widths)
        self._is_binary = levels > 0
        self._is_binary[list(self._codes)] = False

    def __call__(self, X: Matrix) -> Matrix:
        X = self._halve_unseen(self._fill(X))
        if not self._codes:
            return X
        added = len(self.origin) - X.shape[1]
        is_sparse = sparse.issparse(X) or added > max(MOST_DENSE_INDICATORS, 4 * X.shape[1])
        source = sparse.csc_matrix(X) if is_sparse else X
        blocks, start = [], 0
        for column, codes in self._codes.items():
            values = source[:, [column]].toarray() if is_sparse else source[:, [column]]
            position = np.minimum(np.searchsorted(codes, values[:, 0]), len(codes) - 1)
            rows = np.flatnonzero(codes[position] == values[:, 0])
            one_hot = sparse.csc_matrix(
                (np.full(len(rows), ONE_HOT), (rows, position[rows])), (X.shape[0], len(codes))
            )
            blocks += [source[:, start:column], one_hot if is_sparse else one_hot.toarray()]
            start = column + 1
        blocks.append(source[:, start:])
        return sparse.hstack(blocks, format="csr") if is_sparse else np.hstack(blocks)

    def _halve_unseen(self, X: Matrix) -> Matrix:
        if not self._is_binary.any():
            return X
        is_sparse = sparse.issparse(X)
        unseen = (stored_values(X) > 1) & (
            self._is_binary[X.indices] if is_sparse else self._is_binary
        )
        if unseen.any():
            X = X.copy()
            stored_values(X)[unseen] = 0.5
        return X


def size_fault(X: Matrix, levels: IndexArray) -> str | None:
    """A message if squares of the numeric features would overflow, or would all vanish."""
    sizes = np.abs(stored_values(X))
    advice = "cannot be squared. Put minmax before this step."
    if (sizes > MOST_SIZE).any():
        return f"A feature reaches {np.nanmax(sizes):.1e}, which {advice}"
    if not ((sizes < LEAST_SIZE) & (sizes > 0)).any():
        return None
    numeric = take_columns(Filler(X, levels)(X), np.flatnonzero(levels == 0))
    widest = np.max(to_dense(numeric.max(axis=0)) - to_dense(numeric.min(axis=0)))
    if 0 < widest < LEAST_SIZE:
        return f"The widest feature spans only {widest:.1e}, which {advice}"
    return None


def _means(X: Matrix) -> FloatArray:
    values = stored_values(X)
    missing = np.isnan(values)
    known = np.where(missing, 0, values) if missing.any() else values
    if sparse.issparse(X):
        sums = np.bincount(X.indices, known, X.shape[1])
        absent = np.bincount(X.indices[missing], minlength=X.shape[1])
    else:
        sums, absent = known.sum(axis=0), missing.sum(axis=0)
    means: FloatArray = sums / np.maximum(X.shape[0] - absent, 1)
    if absent.any():
        # Three times 0.1 average above 0.1, and filling that in would make a constant feature vary.
        cells = sparse.csr_matrix(X)
        means = np.fmax(means, cells.nanmin(axis=0).toarray().ravel())
        means = np.fmin(means, cells.nanmax(axis=0).toarray().ravel())
    return means


def _code_counts(X: Matrix, levels: IndexArray) -> list[tuple[int, FloatArray, IndexArray]]:
    """Per nominal column: its index, the codes that occur in it and how often."""
    columns = np.flatnonzero(levels)
    if not len(columns):
        return []
    by_column = sparse.csc_matrix(X[:, columns])
    found: list[tuple[int, FloatArray, IndexArray]] = []
    for j, column in enumerate(columns):
        stored = by_column.data[by_column.indptr[j] : by_column.indptr[j + 1]]
        counts = np.bincount(stored[stored > 0].astype(np.int64), minlength=1)
        counts[0] = X.shape[0] - len(stored)
        codes = np.flatnonzero(counts)
        found.append((int(column), codes.astype(np.float64), counts[codes]))
    return found
