"""The training rows, with all that a fit may know about them."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Matrix
from mlexp.errors import DataError
from mlexp.methods.inputs import take_columns


def _along(*axes: str) -> dict[str, tuple[str, ...]]:
    return {"axes": axes}


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The fields after `levels` are facts, each None if the data has no such thing.

    A new fact is one more field. It names its axes, and the methods below then keep it in step.
    """

    X: Matrix = field(metadata=_along("rows", "features"))
    Y: LabelArray = field(metadata=_along("rows", "labels"))
    levels: IndexArray = field(metadata=_along("features"))
    groups: IndexArray | None = field(default=None, metadata=_along("rows"))
    """Each row's group. A method's own hold-out must keep a group on one side."""
    known: BoolArray | None = field(default=None, metadata=_along("rows", "labels"))
    """False where a label is unknown, and reads as 0."""
    words: BoolArray | None = field(default=None, metadata=_along("features"))
    """Which features are word counts from a text column."""

    @property
    def facts(self) -> dict[str, Any]:
        """Those that are not None, by name."""
        return {name: value for name in _FACTS if (value := getattr(self, name)) is not None}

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
            for place, axis in enumerate(_AXES[name]):
                if (kept := chosen[axis]) is not None:
                    values[name] = take_columns(values[name], kept) if place else values[name][kept]
        return replace(self, **values)

    def without(self, axis: str) -> Self:
        """Without the facts about the "rows", the "features" or the "labels"."""
        dropped: dict[str, Any] = {name: None for name in _FACTS if axis in _AXES[name]}
        return replace(self, **dropped)

    def with_labels(self, Y: Any) -> Self:
        """The same rows, with other targets to learn."""
        return replace(self.without("labels"), Y=Y)

    def with_features(
        self, X: Matrix, levels: IndexArray, origin: IndexArray | None = None
    ) -> Self:
        """The same rows, with other features. The first ones stand for the features `origin`."""
        data = self.without("features")
        if origin is not None:
            added = len(levels) - len(origin)
            lost = self.facts.keys() - data.facts.keys()
            kept: dict[str, Any] = {n: np.pad(getattr(self, n)[origin], (0, added)) for n in lost}
            data = replace(data, **kept)
        return replace(data, X=X, levels=levels)

    def told(self, groups: Any = None, known: Any = None, words: Any = None) -> Self:
        """With the facts that a caller passes to `fit`, checked."""
        data, (n_rows, n_features), n_labels = self, self.X.shape, self.Y.shape[1]
        if groups is not None:
            import pandas as pd

            if np.shape(groups) != (n_rows,) or pd.isna(np.asarray(groups)).any():
                raise DataError(f"groups must name a group for each of the {n_rows} rows.")
            data = replace(data, groups=pd.factorize(np.asarray(groups))[0])
        if known is not None and n_labels:
            known = np.asarray(known)
            known = known[:, None] if known.ndim == 1 else known
            known = _mask("known", known, self.Y.shape, f"{n_rows} rows by {n_labels} labels")
            data = replace(data, Y=self.Y * known, known=None if known.all() else known)
        if words is not None:
            words = _mask("words", words, (n_features,), f"the {n_features} features")
            data = replace(data, words=words)
        return data


_AXES = {each.name: each.metadata["axes"] for each in fields(TrainingData)}
_FACTS = [each.name for each in fields(TrainingData) if each.default is None]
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
