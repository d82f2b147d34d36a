"""RAkELd: label-powerset models on disjoint subsets of the labels."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from mlexp.core.arrays import Matrix
from mlexp.core.prediction import Prediction
from mlexp.errors import ConfigError
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.classifiers.rakel import RAkEL
from mlexp.methods.families.powerset import OnSubsets, scores_param
from mlexp.methods.families.training import Queries


class RAkELd(OnSubsets):
    """Disjoint random k-labelsets: the labels are dealt into subsets, with an `lp` model for each.

    The last subset may be smaller, but a single label left over joins the one before it.
    A fitted model has `labelsets_`.
    """

    name = "rakeld"
    grade = Grade.VERIFIED
    citation = RAkEL.citation

    scores: str = scores_param()

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        super().check_data(params, shape)
        given = params["labelsets"]
        if given and sorted(chain(*given)) != list(range(shape.labels)):
            raise ConfigError(
                f"rakeld: labelsets must hold each label from 0 to {shape.labels - 1} once. "
                "For subsets that overlap, use rakel."
            )

    def _draw(self, n_labels: int, k: int, rng: np.random.Generator) -> list[list[int]]:
        cuts = range(k, n_labels - (n_labels % k == 1), k)
        return [sorted(part.tolist()) for part in np.split(rng.permutation(n_labels), cuts)]

    def _predict(self, X: Matrix) -> Prediction:
        queries, shape = Queries(X), (X.shape[0], self._n_labels)
        scores, decisions = np.empty(shape), np.empty(shape, dtype=bool)
        for labels, model in zip(self.labelsets_, self._models, strict=True):
            part = model.predict(queries, self._value("scores"))
            scores[:, labels], decisions[:, labels] = part.scores, part.decisions
        return Prediction(scores, decisions)
