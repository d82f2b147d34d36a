"""Naive Bayes, as Weka's NaiveBayes."""

import numpy as np
from scipy import sparse
from scipy.special import ndtr, softmax

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.core.citation import Citation
from mlexp.kernels.rows import to_sparse
from mlexp.methods.base import Grade
from mlexp.methods.families.single_target import SingleTarget
from mlexp.methods.numerics.arithmetic import divide_or_zero

LEAST_FACTOR = 1e-75
LEAST_DEVIATION = 1 / 6
CONSTANT_STEP = 0.01
BLOCK_CELLS = 2**19


class NaiveBayes(SingleTarget):
    """Naive Bayes with a normal law for each numeric feature, and counts for each nominal one.

    A numeric feature is rounded to steps of the mean gap between its training values, and a
    value's likelihood is the normal mass of its step. Counts start from 1, and a missing value is
    passed over. scikit-learn's GaussianNB gives other numbers.
    """

    name = "naive_bayes"
    grade = Grade.VERIFIED
    citation = Citation(
        ("John, George H.", "Langley, Pat"),
        1995,
        "Estimating continuous distributions in Bayesian classifiers",
        booktitle="Conference on Uncertainty in Artificial Intelligence",
    )
    _smooths = True

    def _encoding(self, X: Matrix, levels: IndexArray) -> "Steps":
        return Steps(X, levels)

    def _learn(self, encoding: "Steps", rows: Matrix, y: IndexArray, n_classes: int) -> "Laws":
        return Laws(rows, encoding.levels, y, n_classes)


class Steps:
    """Counts each numeric feature in whole steps. The result is sparse, and keeps NaN."""

    def __init__(self, X: Matrix, levels: IndexArray) -> None:
        self.levels, self.width = levels, len(levels)
        X = to_sparse(X)
        with_zero = np.flatnonzero(np.bincount(X.indices, minlength=self.width) < X.shape[0])
        is_known = ~np.isnan(X.data)
        columns = np.append(X.indices[is_known], with_zero)
        values = np.append(X.data[is_known], np.zeros(len(with_zero)))
        order = np.lexsort((values, columns))
        columns, gaps = columns[order], np.diff(values[order])
        is_gap = (np.diff(columns) == 0) & (gaps > 0)
        owners = columns[1:][is_gap]
        means = divide_or_zero(
            np.bincount(owners, gaps[is_gap], self.width), np.bincount(owners, minlength=self.width)
        )
        self._steps = np.where(levels > 0, 1, np.where(means > 0, means, CONSTANT_STEP))

    def __call__(self, X: Matrix) -> Matrix:
        X = to_sparse(X)
        steps = np.rint(X.data / self._steps[X.indices])
        return sparse.csr_matrix((steps, X.indices, X.indptr), X.shape)


class Laws:
    """Each feature's law in each class. Only the stored values are visited."""

    def __init__(self, rows: Matrix, levels: IndexArray, y: IndexArray, n_classes: int) -> None:
        def total(places: IndexArray, length: int, weights: FloatArray | None = None) -> FloatArray:
            """By place and class, the sum over the stored values."""
            sums = np.bincount(places * n_classes + classes, weights, length * n_classes)
            return sums.reshape(length, n_classes).astype(np.float64)

        sizes, width = np.bincount(y, minlength=n_classes), len(levels)
        classes, columns = np.repeat(y, np.diff(rows.indptr)), rows.indices.astype(np.int64)
        is_known = ~np.isnan(rows.data)
        values = np.where(is_known, rows.data, 0)
        zeros = sizes - total(columns, width)
        counts = zeros + total(columns, width, is_known)
        self._log_prior = np.log((sizes + 1) / (len(y) + n_classes))

        self._means = divide_or_zero(total(columns, width, values), counts)
        gaps = is_known * (values - self._means[columns, classes])
        squares = total(columns, width, gaps**2) + zeros * self._means**2
        self._deviations = np.maximum(np.sqrt(divide_or_zero(squares, counts)), LEAST_DEVIATION)

        # The nominal features' values lie end to end in one table, and a spare last line.
        self._levels, self._starts = levels, np.cumsum(levels) - levels
        lines = self._lines(columns, rows.data)
        tally = total(lines, levels.sum() + 1)[:-1]
        tally[self._starts[levels > 0]] += zeros[levels > 0]
        shares = (tally + 1) / np.repeat(counts + levels[:, None], levels, axis=0)
        self._log_shares = np.log(np.vstack([shares, np.ones(n_classes)]))

    def predict_proba(self, rows: Matrix) -> FloatArray:
        width, n_classes = self._means.shape
        of_zero = self._log_likelihoods(np.arange(width), np.zeros(width))
        totals = np.tile(self._log_prior + of_zero.sum(axis=0), (rows.shape[0], 1))
        step = max(1, BLOCK_CELLS * rows.shape[0] // max(1, rows.nnz * n_classes))
        for start in range(0, rows.shape[0], step):
            block = rows[start : start + step]
            changes = self._log_likelihoods(block.indices, block.data) - of_zero[block.indices]
            cells = np.ones(block.nnz), np.arange(block.nnz), block.indptr
            by_row = sparse.csr_matrix(cells, (block.shape[0], block.nnz))
            totals[start : start + step] += by_row @ changes
        shares: FloatArray = softmax(totals, axis=1)
        return shares

    def _lines(self, columns: IndexArray, values: FloatArray) -> IndexArray:
        """The table's line for each value: the spare one if it is numeric, missing or unseen."""
        is_code = (values >= 0) & (values < self._levels[columns])
        lines = np.where(is_code, self._starts[columns] + values, self._levels.sum())
        return lines.astype(np.int64)

    def _log_likelihoods(self, columns: IndexArray, values: FloatArray) -> FloatArray:
        """Values by classes."""
        logs: FloatArray = self._log_shares[self._lines(columns, values)]
        numeric = np.flatnonzero((self._levels[columns] == 0) & ~np.isnan(values))
        gaps = values[numeric, None] - self._means[columns[numeric]]
        deviations = self._deviations[columns[numeric]]
        # As in Weka, this difference rounds to 0 from about 8 deviations above the mean.
        mass = ndtr((gaps + 0.5) / deviations) - ndtr((gaps - 0.5) / deviations)
        logs[numeric] = np.log(np.maximum(mass, LEAST_FACTOR))
        return logs
