"""One base model for each label, on that label's own choice of columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.methods.families.base_learner import Prior, TargetModel, as_learner
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.score_scales import side_by_side


class LabelModels:
    """Fits `base` (C4.5 if None) for each label in `columns`, on its ascending columns.

    With a mask `known`, a label learns only from the rows in which it is known.
    """

    def __init__(
        self,
        base: Any,
        training: Training,
        columns: Mapping[int, IndexArray],
        known: BoolArray | None = None,
    ) -> None:
        self.columns, self._n_labels = columns, training.n_labels
        learner = as_learner(base)
        prepared = learner.prepare(training) if columns else None
        self._models: dict[int, TargetModel] = {}
        for label, chosen in columns.items():
            rows = (
                None if known is None or known[:, label].all() else np.flatnonzero(known[:, label])
            )
            if rows is not None and not len(rows):
                self._models[label] = Prior(0.0)
            else:
                self._models[label] = learner.fit_target(
                    prepared, training.Y[:, label], chosen, rows
                )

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
