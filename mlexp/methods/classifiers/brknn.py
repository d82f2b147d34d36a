"""BRkNN: each label by the votes of a row's neighbours."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction, thresholded
from mlexp.errors import ConfigError, note
from mlexp.methods.base import Grade
from mlexp.methods.families.nearest import Nearest
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.neighbours import Found
from mlexp.methods.parameters import OneOf, param, seed_param


class BRkNN(Nearest):
    """Binary relevance by k nearest neighbours.

    Every row as near as the k-th is a neighbour. With m of them, c of which have the label, the
    score is (c + 1/n) / (m + q/n) for n rows and q labels, so half the votes fall just short.
    Features are not scaled; Mulan's version is `[minmax, brknn]`.
    """

    name = "brknn"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Spyromitros, Eleftherios", "Tsoumakas, Grigorios", "Vlahavas, Ioannis"),
        2008,
        "An empirical study of lazy multilabel classification algorithms",
        booktitle="Hellenic Conference on Artificial Intelligence",
    )
    choices = (
        "Labels tied at an extension's edge are drawn by the seed and the row's neighbours.",
        "Extension b predicts no label if the neighbours' mean number rounds to 0.",
    )
    path_parameter = "k"

    extension: str = param(
        "none",
        OneOf("none", "a", "b"),
        "a gives a row with no label its best; b gives each row as many as its neighbours have",
    )
    random_state: int | None = seed_param()

    def path(self, X: Any, values: Sequence[int]) -> Iterator[Prediction]:
        """What a fit at each k of `values` would predict, from one search."""
        X = self._rows(X)
        if min(values) < 1:
            raise ConfigError(f"brknn: k must be at least 1, not {min(values)}.")
        found = self._search(X, max(values))
        return (self._from_neighbours(X, found, min(k, len(self._Y))) for k in values)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        if self.k > len(Y):
            note(f"brknn: k is {self.k}, but there are {len(Y)} training rows; using them all.")
        self._index(X, Y, levels)
        rng = np.random.default_rng(self._value("random_state"))
        keys = np.frombuffer(rng.bytes(8 * (len(Y) + Y.shape[1])), dtype="<u8")
        self._row_keys, self._label_keys = keys[: len(Y)], keys[len(Y) :]

    def _predict(self, X: Matrix) -> Prediction:
        return next(self.path(X, [self._value("k")]))

    def _has_own_decisions(self) -> bool:
        return bool(self._value("extension") != "none")

    def _from_neighbours(self, X: Matrix, found: Found, k: int) -> Prediction:
        n_rows, n_labels = self._Y.shape
        cells = sparse.csr_matrix(np.column_stack([self._Y, np.ones(n_rows, dtype=np.int8)]))
        sums = np.zeros((X.shape[0], n_labels + 1))
        for queries, is_near in self._neighbours.with_ties(self._encode(X), found, k):
            sums[queries] = to_dense(is_near @ cells)
        votes, weight = sums[:, :-1], sums[:, -1:] + n_labels / n_rows
        prediction = thresholded((votes + 1 / n_rows) / weight)
        if (extension := self._value("extension")) == "none":
            return prediction
        if extension == "a":
            counts = np.maximum(prediction.decisions.sum(axis=1, keepdims=True), 1)
        else:
            counts = np.floor(votes.sum(axis=1, keepdims=True) / weight + 0.5)
        return prediction._replace(decisions=self._best(votes, counts, found.rows[:, :k]))

    def _best(self, votes: FloatArray, counts: FloatArray, nearest: IndexArray) -> BoolArray:
        """Each row's best labels. The draw among equals does not depend on the other rows."""
        draws = self._row_keys[nearest].sum(axis=1, keepdims=True) * (self._label_keys | 1)
        best: BoolArray = np.argsort(np.lexsort((draws, -votes)), axis=1) < counts
        return best
