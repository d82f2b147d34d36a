"""ML-kNN: Bayes' rule on how many of a row's neighbours have each label."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import ConfigError
from mlexp.kernels.neighbours import count_votes, tally_votes
from mlexp.methods.base import Grade
from mlexp.methods.encoding import Encoder
from mlexp.methods.families.nearest import Nearest
from mlexp.methods.numerics.neighbours import along_curve
from mlexp.methods.parameters import Number, param


class MLkNN(Nearest):
    """Multi-label k nearest neighbours.

    Scores a label by its posterior probability, given how many of the row's k nearest training
    rows have it. Features are not scaled; Mulan's version is `[minmax, mlknn]`. Of equally near
    rows the earlier is taken, and a training row is never its own neighbour.
    """

    name = "mlknn"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Zhang, Min-Ling", "Zhou, Zhi-Hua"),
        2007,
        "ML-KNN: A lazy learning approach to multi-label learning",
        journal="Pattern Recognition",
    )
    path_parameter = "k"

    smoothing: float = param(1.0, Number(above=0), "added to every count; 1 is Laplace's rule")

    def path(self, X: Any, values: Sequence[int]) -> Iterator[FloatArray]:
        """The scores that a fit at each k of `values` would give, from one search."""
        X = self._rows(X)
        if max(values) > self.k or min(values) < 1:
            raise ConfigError(f"mlknn: fitted with k={self.k}, so its path covers 1 to {self.k}.")
        found = self._search(X, self._own.shape[1]).rows
        return (self._posterior(self._own, found, k) for k in values)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._index(X, Y, levels)
        self._own = self._of_own_rows()

    def _scores(self, X: Matrix) -> FloatArray:
        return next(self.path(X, [self.k]))

    def _along_subsets(
        self,
        X: Matrix,
        Y: LabelArray,
        levels: IndexArray,
        X_test: Matrix,
        subsets: Sequence[IndexArray],
    ) -> list[Callable[[Any], FloatArray]] | None:
        nested = all(np.isin(small, large).all() for small, large in pairwise(subsets))
        if not nested or self._value("metric") != "euclidean":
            return None
        self._Y, encode = Y, Encoder(X, levels)
        columns = [np.flatnonzero(np.isin(encode.origin, subset)) for subset in subsets]
        searches = along_curve(encode(X), encode(X_test), columns, self._usable_k())
        return [partial(self._posterior, found[: len(Y)], found[len(Y) :]) for found in searches]

    def _posterior(self, own: IndexArray, found: IndexArray, k: int) -> FloatArray:
        Y, s, k = self._Y, self._value("smoothing"), min(int(k), own.shape[1])
        tally = tally_votes(count_votes(own, k, Y), k, Y)
        class_sizes = tally.sum(axis=2, keepdims=True)
        prior = (s + class_sizes) / (2 * s + len(Y))
        negative, positive = prior * ((s + tally) / (s * (k + 1) + class_sizes))
        by_votes = positive / (positive + negative)
        scores: FloatArray = by_votes.take(
            count_votes(found, k, Y) + (k + 1) * np.arange(Y.shape[1])
        )
        return scores
