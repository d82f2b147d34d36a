"""The training rows, with all that a fit may know about them."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, Labels, Matrix
from mlexp.core.dataset import Dataset
from mlexp.core.hierarchy import links_of
from mlexp.core.labels import as_dense, is_sparse
from mlexp.errors import DataError
from mlexp.methods.base.texts import Texts, as_texts, reading
from mlexp.methods.inputs import as_matrix, take_columns


def _along(*axes: str, on_request: Any = None) -> dict[str, Any]:
    """`on_request` converts the dataset's field, for a fact that a step must name in `reads`."""
    return {"axes": axes, "on_request": on_request}


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The fields after `levels` are facts, each None if the data has no such thing.

    A new fact is one more field, named as in `Dataset`. It names its axes, and the methods below
    then keep it in step.
    """

    X: Matrix = field(metadata=_along("rows", "features"))
    Y: Labels = field(metadata=_along("rows", "labels"))
    levels: IndexArray = field(metadata=_along("features"))
    groups: IndexArray | None = field(default=None, metadata=_along("rows"))
    """Each row's group. A method's own hold-out must keep a group on one side."""
    known: BoolArray | None = field(default=None, metadata=_along("rows", "labels"))
    """False where a label is unknown, and reads as 0."""
    words: BoolArray | None = field(default=None, metadata=_along("features"))
    """Which features are word counts from a text column."""
    texts: Texts | None = field(default=None, metadata=_along("rows", on_request=as_texts))
    """Each row's raw text. A hook gets that of any rows, new ones too, from `texts_of`."""
    parents: Matrix | None = field(
        default=None, metadata=_along("labels", "labels", on_request=links_of)
    )
    """Sparse, labels by labels: 1 where the column's label is a parent of the row's."""
    hidden: BoolArray | None = field(default=None, metadata=_along("rows", "labels"))
    """Which of the unknown labels a protocol's condition has made so."""
    unlabelled: BoolArray | None = field(default=None, metadata=_along("rows"))
    """The rows whose labels a protocol's condition has taken away."""
    top_k: int | None = field(default=None, metadata=_along())
    """How many scores a row keeps, if the dataset's labels are sparse."""

    @classmethod
    def of(cls, dataset: Dataset, requested: Collection[str] = ()) -> Self:
        values = {f.name: getattr(dataset, f.name) for f in fields(cls)}
        values |= {"X": as_matrix(dataset.X)} | ({} if is_sparse(dataset.Y) else {"top_k": None})
        data = cls(**values).only(requested)
        return data._with_converted(data.facts)

    @property
    def facts(self) -> dict[str, Any]:
        """Those that are not None, by name."""
        return {
            n: value for n in self._axes(only_facts=True) if (value := vars(self)[n]) is not None
        }

    @property
    def unknown(self) -> BoolArray | None:
        """The labels that the data itself lacks; None if it has them all."""
        if self.known is None:
            return None
        unknown = ~self.known if self.hidden is None else ~(self.known | self.hidden)
        return unknown if unknown.any() else None

    def only(self, requested: Collection[str]) -> Self:
        """Without the facts that a step must request, and has not: its key does not cover them."""
        return self._dropping([n for n in ON_REQUEST if n not in requested])

    def take(
        self,
        rows: IndexArray | None = None,
        features: IndexArray | None = None,
        labels: IndexArray | None = None,
    ) -> Self:
        """Some rows, features and labels, of every field. None keeps them all."""
        chosen = {"rows": rows, "features": features, "labels": labels}
        values = {name: value for name, value in vars(self).items() if value is not None}
        for name in values:
            for place, axis in enumerate(self._axes(only_facts=False)[name]):
                if (kept := chosen[axis]) is not None:
                    values[name] = take_columns(values[name], kept) if place else values[name][kept]
        return replace(self, **values)

    def scoring(self, rows: IndexArray) -> AbstractContextManager[None]:
        """Score held-out rows within it, so that a step finds their text."""
        return reading(None if self.texts is None else self.texts[rows])

    def without(self, axis: str) -> Self:
        """Without the facts about the "rows", the "features" or the "labels"."""
        return self._dropping(
            [n for n, axes in self._axes(only_facts=True).items() if axis in axes]
        )

    def with_labels(self, Y: Any) -> Self:
        """The same rows, with other targets to learn."""
        return replace(self.without("labels"), Y=Y)

    def with_features(self, X: Matrix, levels: Any, origin: IndexArray | None = None) -> Self:
        """The same rows, with other features. The first ones stand for the features `origin`."""
        data = self.without("features")
        if origin is not None:
            added = len(levels) - len(origin)
            lost = self.facts.keys() - data.facts.keys()
            kept: dict[str, Any] = {n: np.pad(getattr(self, n)[origin], (0, added)) for n in lost}
            data = replace(data, **kept)
        return replace(data, X=X, levels=levels)

    def told(self, groups: Any = None, known: Any = None, words: Any = None, **more: Any) -> Self:
        """With the facts that a caller passes to `fit`, checked."""
        if others := more.keys() - ON_REQUEST.keys():
            raise TypeError(f"fit() got an unexpected keyword argument {min(others)!r}")
        data, (n_rows, n_features) = self._with_converted(more), self.X.shape
        n_labels = self.Y.shape[1]
        sizes = {"rows": n_rows, "features": n_features, "labels": n_labels}
        for name in more.keys() & data.facts.keys():
            axis = self._axes(only_facts=False)[name][0]
            if sizes[axis] not in (0, data.facts[name].shape[0]):
                raise DataError(f"{name} must cover each of the {sizes[axis]} {axis}.")
        if groups is not None:
            import pandas as pd

            if np.shape(groups) != (n_rows,) or pd.isna(np.asarray(groups)).any():
                raise DataError(f"groups must name a group for each of the {n_rows} rows.")
            data = replace(data, groups=pd.factorize(np.asarray(groups))[0])
        if known is not None and n_labels:
            known = np.asarray(known)
            known = known[:, None] if known.ndim == 1 else known
            known = _mask("known", known, self.Y.shape, f"{n_rows} rows by {n_labels} labels")
            data = replace(data, Y=as_dense(self.Y) * known, known=None if known.all() else known)
        if words is not None:
            words = _mask("words", words, (n_features,), f"the {n_features} features")
            data = replace(data, words=words)
        return data

    def _with_converted(self, facts: dict[str, Any]) -> Self:
        given = ((n, f) for n, f in ON_REQUEST.items() if facts.get(n) is not None)
        return replace(self, **{name: convert(facts[name]) for name, convert in given})

    def _dropping(self, names: Collection[str]) -> Self:
        dropped: dict[str, Any] = dict.fromkeys(names)
        return replace(self, **dropped)

    def _axes(self, *, only_facts: bool) -> dict[str, tuple[str, ...]]:
        chosen = (f for f in fields(self) if f.default is None or not only_facts)
        return {f.name: f.metadata["axes"] for f in chosen}


ON_REQUEST = {f.name: how for f in fields(TrainingData) if (how := f.metadata["on_request"])}
"""The facts that a step must name in `reads`, and how each is converted."""
NO_DATA = TrainingData(np.empty((0, 0)), np.empty((0, 0), np.int8), np.empty(0, np.int64))


class DataShape(NamedTuple):
    """The size of the data that a step will be fitted on."""

    rows: int
    features: int | None
    """None if only a fit of the earlier steps can tell."""
    labels: int


def _mask(name: str, values: Any, shape: tuple[int, ...], extent: str) -> BoolArray:
    if np.shape(values) != shape or not np.isin(values, (0, 1)).all():
        raise DataError(f"{name} must be a mask of {extent}.")
    return np.asarray(values, dtype=bool)
