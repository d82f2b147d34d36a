"""The family of steps that change the training rows, and pass new rows on as they are."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.errors import ConfigError
from mlexp.methods.base import TrainingData, Transformer


class Resampled(NamedTuple):
    X: Matrix
    Y: LabelArray
    sources: IndexArray
    """The training row that each row is, or was made from."""


class Resampler(Transformer):
    """A new row joins its source's group, so no later hold-out parts the two."""

    role = "resampler"
    family = "resamplers"
    uses_known = True

    def fit_resample(self, X: Any, y: Any, nominal: Any = None) -> tuple[Matrix, LabelArray]:
        """The new training rows, and their labels."""
        return self._resample(TrainingData(*self._begin_fit(X, y, nominal)))[:2]

    def fit_transform(self, X: Any, y: Any = None, nominal: Any = None, *, Y: Any = None) -> Any:
        raise ConfigError(
            f"{self.name} changes the labels too, which scikit-learn's Pipeline cannot pass on. "
            "Use mlexp.build([...]), or call fit_resample."
        )

    @property
    def levels_out_(self) -> IndexArray:
        return self._levels

    def _resample(self, data: TrainingData) -> Resampled:
        raise NotImplementedError

    def _resampled(self, data: TrainingData) -> TrainingData:
        """What the next step learns from."""
        given = self._begin_fit(data.X, data.Y, data.levels)
        data = replace(data, X=given[0], Y=given[1], levels=given[2])
        X, Y, sources = self._resample(data)
        groups = np.arange(len(data.Y)) if data.groups is None else data.groups
        data = replace(data, groups=groups).take(sources)
        return replace(data, X=X, Y=Y if data.known is None else Y * data.known)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        """It keeps no row: they are made when the next step asks for them."""

    def _transform(self, X: Matrix) -> Matrix:
        return X

    def _columns_out(self) -> IndexArray:
        return np.arange(self.n_features_in_)
