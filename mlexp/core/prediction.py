"""What a classifier gives for some rows: scores, and decisions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import IndexArray, Labels, Matrix, stack
from mlexp.core.labels import is_sparse

DECISION_THRESHOLD = 0.5
"""Unless a method decides otherwise, a probability at or above it predicts the label."""


class Prediction(NamedTuple):
    """With sparse labels both matrices are canonical CSR, and hold each row's best scores alone."""

    scores: Matrix
    """Rows by labels, on any scale. Ranking metrics read them as they are."""
    decisions: Labels
    midpoint: float | None = None
    """The score that stands for a probability of 0.5; None if the scores are probabilities."""

    @property
    def probabilities(self) -> Matrix:
        """The scores within 0 to 1. Squashing them can tie large ones."""
        if self.midpoint is None:
            return self.scores
        from scipy.special import expit

        if not is_sparse(self.scores):
            return expit(self.scores - self.midpoint)
        squashed = self.scores.copy()
        squashed.data = expit(squashed.data - self.midpoint)
        return squashed

    def cut_to(self, top_k: int | None) -> "Prediction":
        """With each row's best scores, and all its decisions. None changes nothing."""
        if top_k is None:
            return self
        from scipy import sparse

        decisions = sparse.csr_matrix(self.decisions, dtype=bool)
        return Prediction(best_of(self.scores, top_k), decisions, self.midpoint)

    def rows(self, rows: IndexArray | slice) -> "Prediction":
        return Prediction(self.scores[rows], self.decisions[rows], self.midpoint)


def thresholded(scores: Matrix, midpoint: float | None = None) -> Prediction:
    """The scores, with the usual decisions."""
    threshold = DECISION_THRESHOLD if midpoint is None else midpoint
    return Prediction(scores, scores >= threshold, midpoint)


def joined(parts: Sequence[Prediction]) -> Prediction:
    """The rows of each in turn. They are on one scale."""
    scores, decisions, midpoints = zip(*parts, strict=True)
    return Prediction(stack(scores), stack(decisions), midpoints[0])


def best_of(cells: Matrix, count: int) -> Matrix:
    """Each row's largest stored values, as canonical CSR. Of equal ones, the first stay."""
    from scipy import sparse

    if is_sparse(cells):
        cells.sort_indices()
        values, starts = cells.data, cells.indptr
    else:
        values, starts = cells.ravel(), np.arange(len(cells) + 1) * cells.shape[1]
    kept = np.ones(len(values), bool)
    for row in np.flatnonzero(np.diff(starts) > count).tolist():
        own, mask = values[starts[row] : starts[row + 1]], kept[starts[row] : starts[row + 1]]
        least = np.partition(own, -count)[-count]
        np.greater_equal(own, least, out=mask)
        if spare := np.count_nonzero(mask) - count:
            mask[np.flatnonzero(own == least)[-spare:]] = False
    columns = cells.indices[kept] if is_sparse(cells) else np.flatnonzero(kept) % cells.shape[1]
    starts = np.append(0, np.minimum(np.diff(starts), count).cumsum())
    return sparse.csr_matrix((values[kept], columns, starts), cells.shape)


def unpacked_rows(scores: Matrix) -> tuple[IndexArray, Matrix]:
    """The stored labels of each row, and their scores, as two arrays. Short rows end in -inf."""
    if not is_sparse(scores):
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape), scores
    sizes = np.diff(scores.indptr)
    is_filled = np.arange(sizes.max(initial=1)) < sizes[:, None]
    labels, values = np.zeros(is_filled.shape, np.int32), np.full(is_filled.shape, -np.inf)
    labels[is_filled], values[is_filled] = scores.indices, scores.data
    return labels, values


def cells_at(Y: Labels, labels: IndexArray) -> Any:
    """From each row of Y, the cells of that row of `labels`."""
    if not is_sparse(Y):
        return np.take_along_axis(Y, labels, axis=1)
    rows = np.repeat(np.arange(len(labels)), labels.shape[1])
    return np.asarray(Y[rows, labels.ravel()]).reshape(labels.shape)
