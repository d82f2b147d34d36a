"""EPS: a vote of pruned-sets models."""

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.ps import B_HELP, PRUNE_HELP, PS, Pruned
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.parameters import SHARE, SHARE_SLACK, Whole, param


class EPS(Pruned):
    """An ensemble of pruned sets.

    Each `ps` model learns from a sample of the rows, drawn without replacement. A label's score
    is the share of the models that predict it.
    """

    name = "eps"
    grade = Grade.VERIFIED
    citation = PS.citation

    prune: int = param(2, Whole(0), PRUNE_HELP)
    b: int = param(3, Whole(0), B_HELP)
    n_models: int = param(10, Whole(1), "number of models")
    sample: float | str = param(0.66, SHARE, "the share of the rows that each model sees")

    def _fit_sets(self, training: Training, rng: np.random.Generator) -> None:
        n_rows = len(training.Y)
        size = max(1, int(self._value("sample") * n_rows + 0.5 + SHARE_SLACK))
        self._models = [
            self._pruned_model(training, np.sort(rng.permutation(n_rows)[:size]), rng)
            for _ in range(self._value("n_models"))
        ]

    def _scores(self, X: Matrix) -> FloatArray:
        queries, votes = Queries(X), np.zeros((X.shape[0], self._n_labels))
        for model in self._models:
            votes += model.decide(queries)
        return votes / len(self._models)
