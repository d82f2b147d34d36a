"""COCOA: balanced models of each label, coupled with other labels."""

from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.families.base_learner import TargetModel, as_in_mulan, as_learner
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.arithmetic import rounded
from mlexp.methods.parameters import Learner, Whole, param, seed_param

CUTS = np.arange(1, 20) / 20


class COCOA(Classifier):
    """Cross-coupling aggregation, for imbalanced labels.

    A label has one model of its own and one with each of some other labels, all on classes cut to
    equal sizes. Its score is their mean, and its threshold has the best F1 on the training rows.
    Balancing removes a label's share from its score, so judge it by macro F1 or macro AUC.
    """

    name = "cocoa"
    family = "pairs"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Zhang, Min-Ling", "Li, Yu-Kun", "Liu, Xu-Ying"),
        2015,
        "Towards class-imbalance aware multi-label learning",
        booktitle="International Joint Conference on Artificial Intelligence",
    )
    choices = (
        "It follows Mulan's version, but each model draws its own rows, where Mulan seeds all the "
        "draws alike.",
        "Classes are cut to the smallest that has rows. So a label with one or two positives may "
        "get a constant score, and every row, which ruins micro F1.",
    )

    base: Any = param(None, Learner(), "the learner for two or three classes")
    n_couples: int = param(10, Whole(0), "how many other labels each is coupled with, at most")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        training, n_labels = Training(self._data_of(X, Y, levels)), Y.shape[1]
        rng = np.random.default_rng(self._value("random_state"))
        self._models = []
        for label, own in enumerate(Y.T):
            others = rng.permutation(np.delete(np.arange(n_labels), label))
            targets = [np.where(own, 0, 1 + Y[:, k]) for k in others[: self._value("n_couples")]]
            self._models.append([self._balanced(training, y, rng) for y in (1 - own, *targets)])
        scores = self._scores(X)
        f1 = [(Y * (said := scores >= c)).sum(0) / np.maximum((Y + said).sum(0), 1) for c in CUTS]
        self.thresholds_ = CUTS[np.argmax(f1, axis=0)]

    def _balanced(self, training: Training, y: IndexArray, rng: np.random.Generator) -> TargetModel:
        classes, counts = np.unique(y, return_counts=True)
        drawn = [rng.choice(np.flatnonzero(y == c), counts.min(), replace=False) for c in classes]
        rows = np.sort(np.concatenate(drawn))
        learner = as_learner(as_in_mulan(self.base), training.subset(rows))
        return learner.fit_classes(y[rows].astype(np.int64), max(2, int(classes[-1]) + 1))

    def _scores(self, X: Matrix) -> FloatArray:
        queries = Queries(X)
        means = [
            np.mean([model.predict(queries).probabilities[:, 0] for model in models], axis=0)
            for models in self._models
        ]
        return rounded(np.column_stack(means))

    def _predict(self, X: Matrix) -> Prediction:
        scores = self._scores(X)
        return Prediction(scores, scores > self.thresholds_)
