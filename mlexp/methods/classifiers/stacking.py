"""Stacking: binary relevance again, on the scores of a first one."""

from functools import partial
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction, thresholded
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.classifiers.br import BR
from mlexp.methods.families.base_learner import as_learner, has_own_decisions
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.columns import beside
from mlexp.methods.numerics.holdout import Folds, out_of_fold, stratified_parts
from mlexp.methods.parameters import Flag, Learner, OneOf, param, seed_param


class Stacking(Classifier):
    """Stacked binary relevance.

    A first `br` gives a probability for each label, and a second learns each label from all of
    them. In training, a row's probabilities come from models that have not seen it.
    """

    name = "stacking"
    family = "chains and stacks"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Godbole, Shantanu", "Sarawagi, Sunita"),
        2004,
        "Discriminative methods for multi-labeled classification",
        booktitle="Pacific-Asia Conference on Knowledge Discovery and Data Mining",
    )
    choices = (
        "The second level reads the probabilities, as the papers describe. Mulan and MEKA round "
        "them down to 0 or 1 for a tree (`inputs: floor`).",
    )
    uses_known = True

    base: Any = param(None, Learner(), "the first level's learner for one label")
    meta: Any = param(None, Learner(None), "the second level's; null is the same as base")
    features: bool = param(True, Flag(), "the second level also reads the features")
    folds: int = param(10, Folds(), "stratified folds; 0 takes the full models' own scores")
    inputs: str = param("scores", OneOf("scores", "floor"), "what the second level reads")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        data, n_labels = self._data_of(X, Y, levels), Y.shape[1]
        self._first = BR(base=self.base)._fit_on(data)
        scores = self._first.predict_proba(X)
        if self._value("folds"):
            scores = self._out_of_fold(Training(data), scores)
        kept = len(levels) if self._value("features") else 0
        levels = np.append(levels[:kept], np.full(n_labels, 2 * (self._value("inputs") == "floor")))
        data = data.with_features(self._inputs(X, scores), levels, np.arange(kept))
        self._second = self._new_second()._fit_on(data)

    def _out_of_fold(self, training: Training, own: FloatArray) -> FloatArray:
        """Each label has its own folds. One that leaves no row to learn from keeps `own` scores."""
        learner, data = as_learner(self.base, training), training.data

        def predict(label: int, rest: IndexArray, rows: IndexArray) -> Prediction:
            rest = rest if data.known is None else rest[data.known[rest, label]]
            if not len(rest):
                return thresholded(own[rows, label])
            model = learner.fit_label(data.Y[:, label], training.features, rest)
            with data.scoring(rows):
                return thresholded(model.predict(Queries(data.X[rows])).probabilities)

        rng, scores = np.random.default_rng(self._value("random_state")), np.empty(own.shape)
        for label, y in enumerate(data.Y.T):
            folds = stratified_parts(y, self._value("folds"), rng, data.groups)
            scores[:, label] = out_of_fold(folds, partial(predict, label)).scores
        return scores

    def _inputs(self, X: Matrix, scores: FloatArray) -> Matrix:
        scores = np.floor(scores) if self._value("inputs") == "floor" else scores
        return beside(X, scores) if self._value("features") else scores

    def _new_second(self) -> BR:
        return BR(base=self.base if self.meta is None else self.meta)

    def _predict(self, X: Matrix) -> Prediction:
        return self._second._prediction(self._inputs(X, self._first.predict_proba(X)))

    def _midpoint(self) -> float | None:
        return self._new_second()._midpoint()

    def _has_own_decisions(self) -> bool:
        return has_own_decisions(self._new_second())
