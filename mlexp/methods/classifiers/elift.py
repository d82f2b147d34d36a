"""ELIFT: a weighted mean of LIFT models, each on a bootstrap sample."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.lift import LIFT
from mlexp.methods.families.binary_relevance import WithBase
from mlexp.methods.numerics.arithmetic import as_weights, rounded
from mlexp.methods.numerics.row_sample import max_rows_param
from mlexp.methods.parameters import SHARE, Whole, param, seed_param


class ELIFT(WithBase):
    """An ensemble of `lift` models.

    Each learns from a bootstrap sample, and weighs less the more it errs on the rows that its
    sample left out. A fitted model has `models_` and `weights_`.
    """

    name = "elift"
    family = "label-specific features"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Wei, Xiaoya", "Yu, Ziwei", "Zhang, Changqing", "Hu, Qinghua"),
        2018,
        "Ensemble of label specific features for multi-label classification",
    )
    choices = (
        "A model's loss is (wrong cells + 1) / (cells + 2) on the rows left out, and its weight is "
        "the inverse, scaled to sum to 1.",
        "If the rows have groups, whole groups are drawn.",
    )
    data_concerns = frozenset({"scale"})

    n_models: int = param(10, Whole(1), "number of models")
    ratio: float | str = param(0.1, SHARE, "centres for each class, as a share of the smaller one")
    max_rows: int | None = max_rows_param("the most rows that each model learns from")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        rng, data = np.random.default_rng(self._value("random_state")), self._data_of(X, Y, levels)
        groups, known = data.groups, data.known
        units = np.arange(len(Y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        known = np.ones(Y.shape, dtype=bool) if known is None else known
        n_units, losses = units.max() + 1, []
        self.models_: list[LIFT] = []
        for _ in range(self._value("n_models")):
            copies = np.bincount(rng.integers(n_units, size=n_units), minlength=n_units)[units]
            rows, out = np.repeat(np.arange(len(Y)), copies), np.flatnonzero(copies == 0)
            seed = int(rng.integers(2**32))
            model = LIFT(
                base=self.base, ratio=self.ratio, max_rows=self.max_rows, random_state=seed
            )
            self.models_.append(model._fit_on(data.take(rows)))
            with data.scoring(out):
                wrong = (model.predict(X[out]) != Y[out])[known[out]].sum() if len(out) else 0
            losses.append((wrong + 1) / (known[out].sum() + 2))
        self.weights_ = as_weights(1 / np.array(losses))

    def _scores(self, X: Matrix) -> FloatArray:
        scores = [model.predict_proba(X) for model in self.models_]
        return rounded(np.average(scores, axis=0, weights=self.weights_))
