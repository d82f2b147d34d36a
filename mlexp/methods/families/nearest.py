"""Classifiers that read the labels of a row's nearest training rows, and share their search."""

import zlib
from collections.abc import Hashable, Mapping
from typing import Any

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.errors import note
from mlexp.methods.base import Classifier
from mlexp.methods.base.shared_work import once
from mlexp.methods.encoding import Encoder
from mlexp.methods.numerics.neighbours import Found, Neighbours
from mlexp.methods.parameters import OneOf, Whole, param


class Nearest(Classifier):
    """Features are not scaled. Of equally near rows the earlier comes first."""

    family = "neighbours"
    keeps_rows = True
    data_concerns = frozenset({"scale", "distance"})

    k: int = param(10, Whole(1), "number of neighbours")
    metric: str = param(
        "euclidean",
        OneOf("euclidean", "cosine"),
        "the distance; under cosine an all-zero row has similarity 0",
    )

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> Hashable:
        return "neighbours", params["metric"]

    def _index(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        metric, self._Y = self._value("metric"), Y.copy()
        self._encode = once(
            ("encoder", zlib.crc32(levels.tobytes())), [X], lambda: Encoder(X, levels)
        )
        self._neighbours = once(
            ("index", metric), [self._encode], lambda: Neighbours(self._encode(X).copy(), metric)
        )

    def _of_own_rows(self) -> IndexArray:
        """Each training row's nearest other rows."""
        k = self._usable_k()
        return once(("own", k), [self._neighbours], lambda: self._neighbours.of_own_rows(k))

    def _search(self, X: Matrix, k: int) -> Found:
        """At least the k nearest training rows. One more shows whether the k-th is tied."""
        count = min(k + 1, len(self._Y))
        return once(
            ("new", count),
            [self._neighbours, X],
            lambda: self._neighbours.search(self._encode(X), count),
        )

    def _usable_k(self) -> int:
        k, others = self._value("k"), len(self._Y) - 1
        if k > others:
            note(f"{self.name}: k is {k}, but a training row has {others} others; using them all.")
        return int(min(k, others))
