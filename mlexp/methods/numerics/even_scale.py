"""Any table as numbers on one scale, for the methods that need no scaling step."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.kernels.rows import to_sparse
from mlexp.methods.inputs import stored_values, take_columns, to_dense
from mlexp.methods.numerics.columns import FEWEST_WORDS, Indicators, beside
from mlexp.methods.numerics.matrices import extremes, row_of_cells, with_values

MOST_WORD_SHARE = 0.2
MOST_DEVIATIONS = 4


class EvenScale:
    """Gives numbers as clipped standard scores, and sparse counts as TF-IDF of their roots.

    Each of the two parts has a mean squared length of 1. A category becomes indicators. So does
    being missing, which counts as one deviation: scaled up, scattered gaps would drown the values.
    Constant columns are dropped.
    """

    def __init__(self, X: Matrix, levels: IndexArray) -> None:
        cells = to_sparse(X)
        self._gappy = np.unique(cells.indices[np.isnan(cells.data)])
        self._indicators = Indicators(X, levels)
        X = self._columns(X)
        (lowest, highest), counts = extremes(X), to_sparse(X).getnnz(axis=0)
        shares, varies = counts / X.shape[0], highest > lowest
        is_flag = (lowest == 0) & (highest == 1) & (np.asarray(X.sum(axis=0)).ravel() == counts)
        self._flipped = np.flatnonzero(is_flag & (shares > 0.5))
        shares[self._flipped] = 1 - shares[self._flipped]
        is_gap = np.arange(X.shape[1]) >= X.shape[1] - len(self._gappy)
        may_be_word = varies & (lowest == 0) & ~is_gap
        is_word = may_be_word & (shares < MOST_WORD_SHARE)
        if is_word.sum() >= FEWEST_WORDS:
            # Common words are like the rare ones in all but their number.
            is_word |= may_be_word & (shares < 0.9) & (highest <= highest[is_word].max())
        else:
            is_word[:] = False
        self._flipped = self._flipped[is_word[self._flipped]]
        self._words, self._numbers = np.flatnonzero(is_word), np.flatnonzero(varies & ~is_word)
        self._idf = 1 + np.log((1 + X.shape[0]) / (1 + shares[is_word] * X.shape[0]))
        self._spans = (highest - lowest)[self._numbers]
        numbers = to_dense(take_columns(X, self._numbers)) / self._spans
        self._means = numbers.mean(axis=0)
        self._deviations = np.where(is_gap[self._numbers], 1, numbers.std(axis=0))
        self._length = np.sqrt(max(1, int((~is_gap[self._numbers]).sum())))

    @property
    def has_numbers(self) -> bool:
        return bool(len(self._numbers))

    def __call__(self, X: Matrix) -> Matrix:
        X = self._columns(X)
        numbers = to_dense(take_columns(X, self._numbers)) / self._spans - self._means
        numbers = np.clip(numbers / self._deviations, -MOST_DEVIATIONS, MOST_DEVIATIONS)
        numbers /= self._length
        if not len(self._words):
            return numbers if len(self._numbers) else np.zeros((X.shape[0], 1))
        words = to_sparse(take_columns(X, self._words))
        if len(self._flipped):
            flips = sparse.csr_matrix(np.isin(self._words, self._flipped), dtype=np.float64)
            words = abs(words - flips[np.zeros(X.shape[0], np.int64)])
        values = np.sqrt(np.maximum(words.data, 0)) * self._idf[words.indices]
        return beside(unit_length(with_values(words, values)), numbers)

    def _columns(self, X: Matrix) -> Matrix:
        columns = self._indicators(X)
        if not len(self._gappy):
            return columns
        gaps = take_columns(X, self._gappy)
        flags = np.isnan(stored_values(gaps)).astype(np.float64)
        return beside(columns, with_values(gaps, flags) if sparse.issparse(gaps) else flags)


def unit_length(cells: Matrix) -> Matrix:
    rows = row_of_cells(cells)
    lengths = np.sqrt(np.bincount(rows, cells.data**2, cells.shape[0]))
    return with_values(cells, cells.data / np.where(lengths > 0, lengths, 1)[rows])
