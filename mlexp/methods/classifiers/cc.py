"""CC: each label on the labels before it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.errors import ConfigError
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.families.binary_relevance import WithBase
from mlexp.methods.families.label_models import LabelModels
from mlexp.methods.families.training import Training
from mlexp.methods.parameters import Either, OneOf, Permutation, param, seed_param


class CC(WithBase):
    """A classifier chain.

    Each label's model sees the features and the labels earlier in the chain: their true values
    in training, and the chain's own decisions in testing. A fitted model has `order_`.
    """

    name = "cc"
    family = "chains and stacks"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Read, Jesse", "Pfahringer, Bernhard", "Holmes, Geoff", "Frank, Eibe"),
        2011,
        "Classifier chains for multi-label classification",
        journal="Machine Learning",
    )

    order: str | list[int] = param(
        "columns", Either(OneOf("columns", "random"), Permutation()), "the order of the labels"
    )
    random_state: int | None = seed_param()

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        order = params["order"]
        if not isinstance(order, str) and len(order) != shape.labels:
            raise ConfigError(
                f"{cls.name}: order lists {len(order)} labels, but the data has {shape.labels}. "
                "List each label's index once, counted from 0."
            )

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.order_, width = self._order(Y.shape[1]), X.shape[1]
        columns = {
            int(label): np.append(np.arange(width), width + np.sort(self.order_[:place]))
            for place, label in enumerate(self.order_)
        }
        training = Training(self._data_of(X, Y, levels), inputs=Y)
        self._models = LabelModels(self.base, training, columns)

    def _from_base(self, X: Matrix) -> Prediction:
        return self._models.predict_chained(X, self.order_)

    def _order(self, n_labels: int) -> IndexArray:
        order = self._value("order")
        if order == "columns":
            return np.arange(n_labels)
        if order == "random":
            return np.random.default_rng(self._value("random_state")).permutation(n_labels)
        self.check_data({"order": order}, DataShape(0, None, n_labels))
        return np.array(order)
