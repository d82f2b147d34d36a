"""Anything with `fit_resample`, as a step."""

from typing import Any

import numpy as np
from sklearn.base import clone

from mlexp.errors import DataError, note
from mlexp.methods.base import TrainingData
from mlexp.methods.encoding import Filler
from mlexp.methods.external.calling import guarded, tags_of
from mlexp.methods.inputs import as_labels, as_matrix, stored_values, to_dense
from mlexp.methods.numerics.neighbours import Neighbours
from mlexp.methods.numerics.new_rows import UnitRanges
from mlexp.methods.resampler import Resampled, Resampler


class ForeignResampler(Resampler):
    """It gets categories as their codes. A new row's source is the training row nearest to it."""

    name = "foreign"

    estimator: Any = None
    title: str = ""
    random_state: int | None = None
    fill_missing: bool | None = None

    def _resample(self, data: TrainingData) -> Resampled:
        tags = tags_of(self.estimator).input_tags
        fills = not tags.allow_nan if self.fill_missing is None else self.fill_missing
        X = Filler(data.X, data.levels)(data.X) if fills else data.X
        X, sampler = X if tags.sparse else to_dense(X), clone(self.estimator, safe=False)
        with guarded(self.title, self.random_state):
            # imbalanced-learn reads a matrix as one class to a row, and refuses any other.
            if any(kind.__module__.startswith("imblearn.") for kind in type(sampler).__mro__):
                note(f"{self.title} takes one target, so each distinct label set is one class.")
                sets, classes = np.unique(data.Y, axis=0, return_inverse=True)
                X, classes = sampler.fit_resample(X.copy(), classes.ravel())
                Y = sets[classes]
            else:
                X, Y = sampler.fit_resample(X.copy(), data.Y.astype(np.int64))
        X = as_matrix(X).copy()
        Y = as_labels(Y, X.shape[0])
        if (X.shape[1], Y.shape[1]) != (data.X.shape[1], data.Y.shape[1]):
            raise DataError(f"{self.title}: fit_resample must keep every feature and label.")
        values, levels = stored_values(X), data.levels[getattr(X, "indices", slice(None))]
        values[:] = np.where(levels > 0, np.clip(np.rint(values), 0, levels - 1), values)
        as_points = UnitRanges(data.X, data.levels)
        sources = Neighbours(as_points(data.X)).search(as_points(X), 1).rows[:, 0]
        return Resampled(as_matrix(X), Y, sources)
