"""FLBR: each label on its own features, and on the related labels that are easy to predict."""

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.fbr import FBR
from mlexp.methods.families.binary_relevance import Stacking
from mlexp.methods.families.label_models import LabelModels
from mlexp.methods.families.training import Training
from mlexp.methods.numerics.holdout import random_parts
from mlexp.methods.parameters import SHARE_SLACK, Number, OneOf, Whole, param, seed_param
from mlexp.methods.ties import TIE


class FLBR(FBR, Stacking):
    """Binary relevance with feature selection and label correlation.

    Fits `fbr`, then each label again with its partners: the share `keep` of the other labels
    that tell most about it, less the error-prone ones. A fitted model has `features_` and
    `partners_` (by label) and `error_prone_`.
    """

    name = "flbr"
    grade = Grade.RECONSTRUCTED
    choices = (
        "The paper calls its t1 both a threshold and a percentage. We read it as the share kept, "
        "which gives the shape of its Figure 3; `min_gain` is the other reading.",
        "Error-prone labels are found by fitting on a random two thirds of the training rows "
        "(`check_share`).",
        "They are judged by precision, and a label that is never predicted is error-prone; the "
        "text also says accuracy (`measure`).",
        "The second models train on the partners' true values (`stack_on`).",
    )

    threshold: float = param(0.6, Number(least=0, most=1), "a label is error-prone below it")
    measure: str = param("precision", OneOf("precision", "accuracy"), "what threshold applies to")
    check_share: float = param(
        1 / 3, Number(above=0, below=1), "the share of training rows held out to judge the labels"
    )
    stack_on: str = param(
        "truth",
        OneOf("truth", "predictions"),
        "the partners' values in training: true ones, or out-of-fold decisions",
    )
    folds: int = param(3, Whole(2), "the folds for stack_on: predictions")
    random_state: int | None = seed_param()

    def _partners(self, training: Training) -> list[IndexArray]:
        self.error_prone_ = self._error_prone(training)
        partners = []
        for label in range(training.n_labels):
            others = np.delete(np.arange(training.n_labels), label)
            related = others[self._kept(training.label_gains(label)[others])]
            partners.append(np.setdiff1d(related, self.error_prone_))
        return partners

    def _error_prone(self, training: Training) -> IndexArray:
        cut = max(1, int((1 - self._value("check_share")) * len(training.Y) + SHARE_SLACK))
        parts = self._parts(training, [cut])
        if len(parts) < 2:
            note("flbr: the training rows are all one group, so no label can be checked or used.")
            return np.arange(training.n_labels)
        fit, check = parts
        said = self._decisions(training, fit, check)
        right = said == training.Y[check]
        judged = said if self._value("measure") == "precision" else np.ones_like(said)
        n_right, n_judged = (right & judged).sum(axis=0), judged.sum(axis=0)
        return np.flatnonzero(
            (n_judged == 0) | (n_right < (self._value("threshold") - TIE) * n_judged)
        )

    def _second_training(self, training: Training) -> Training:
        rows = np.arange(len(training.Y))
        if self._value("stack_on") == "truth" or len(rows) < 2:
            return training
        folds = self._parts(training, min(self._value("folds"), len(rows)))
        if len(folds) < 2:
            return training
        guessed = np.empty_like(training.Y)
        for held_out in folds:
            guessed[held_out] = self._decisions(training, np.setdiff1d(rows, held_out), held_out)
        return Training(training.X, training.Y, training.feature_levels, guessed, training.facts)

    def _parts(self, training: Training, parts: int | list[int]) -> list[IndexArray]:
        rng = np.random.default_rng(self._value("random_state"))
        return random_parts(len(training.Y), parts, rng, training.facts.groups)

    def _decisions(self, training: Training, fit: IndexArray, check: IndexArray) -> BoolArray:
        """What the first models say of the rows `check` when they see only the rows `fit`."""
        models = LabelModels(
            self.base, training.subset(np.sort(fit)), dict(enumerate(self.features_))
        )
        return models.predict(training.X[check]).decisions
