"""One base model for each label, on that label's own choice of columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.methods.families.base_learner import Prior, TargetModel, as_learner
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.score_scales import side_by_side

Columns = Mapping[int, IndexArray]
"""For each label to be fitted, its ascending columns."""


class LabelModels:
    """Fits `base` (C4.5 if None) to each label in `columns`; or to all, on all the features.

    With a mask `known`, a label learns only from the rows in which it is known.
    """

    def __init__(
        self,
        base: Any,
        training: Training,
        columns: Columns | None = None,
        known: BoolArray | None = None,
    ) -> None:
        if columns is None:
            columns = dict.fromkeys(range(training.n_labels), training.features)
        self.columns, self._n_labels = columns, training.n_labels
        self._models: dict[int, TargetModel] = {}
        if not columns:  # a learner may start by sorting the rows
            return
        learner = as_learner(base, training)
        for label, chosen in columns.items():
            y, is_known = training.Y[:, label], np.True_ if known is None else known[:, label]
            rows = None if is_known.all() else np.flatnonzero(is_known)
            model = learner.fit_label(y, chosen, rows) if is_known.any() else Prior(0.0)
            self._models[label] = model

    def predict(self, X: Matrix) -> Prediction:
        """Every label, from models that use no other label."""
        return self.predict_chained(X, range(self._n_labels))

    def predict_chained(self, X: Matrix, order: Iterable[int]) -> Prediction:
        """Every label, each model seeing the decisions of those before it."""
        queries, by_label = Queries(X, self._n_labels), {}
        for label in order:
            by_label[label] = self.predict_label(label, queries)
            queries.decisions[:, label] = by_label[label].decisions
        return side_by_side([by_label[label] for label in range(self._n_labels)])

    def predict_label(self, label: int, queries: Queries) -> Prediction:
        return self._models[label].predict(queries)
