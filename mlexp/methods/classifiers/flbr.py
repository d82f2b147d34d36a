"""FLBR: each label on its own features, and on the related labels that are easy to predict."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.fbr import FBR
from mlexp.methods.families.binary_relevance import Stacking
from mlexp.methods.families.label_models import LabelModels
from mlexp.methods.families.training import Training
from mlexp.methods.numerics.holdout import random_parts
from mlexp.methods.parameters import SHARE_SLACK, Number, OneOf, Whole, param, seed_param
from mlexp.methods.ties import TIE, first_best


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
        "Those checking models see each label's kept features; its Algorithm 1 gives them all the "
        "features (`check_on`).",
        "Labels are judged by precision, and one that is never predicted is error-prone; the "
        "text also says accuracy (`measure`).",
        "The second models train on the partners' true values (`stack_on`).",
        "`partners: conditional` is the paper's future work. It picks as many partners greedily, "
        "each by what it adds to those before it, and stops early when none adds anything.",
    )

    threshold: float = param(0.6, Number(least=0, most=1), "a label is error-prone below it")
    measure: str = param("precision", OneOf("precision", "accuracy"), "what threshold applies to")
    check_share: float = param(
        1 / 3, Number(above=0, below=1), "the share of training rows held out to judge the labels"
    )
    check_on: str = param(
        "kept", OneOf("kept", "all"), "the features of the checking models", omit_default=True
    )
    partners: str = param(
        "marginal",
        OneOf("marginal", "conditional"),
        "weigh each other label alone, or given the partners already picked",
        omit_default=True,
    )
    stack_on: str = param(
        "truth",
        OneOf("truth", "predictions", "fitted"),
        "the partners' values in training: true ones, out-of-fold decisions, or the first "
        "models' decisions on their own training rows",
    )
    folds: int = param(3, Whole(2), "the folds for stack_on: predictions")
    random_state: int | None = seed_param()

    def _partners(self, training: Training) -> list[IndexArray]:
        self.error_prone_ = self._error_prone(training)
        partners, is_trusted = list[IndexArray](), np.ones(training.n_labels, dtype=bool)
        is_trusted[self.error_prone_] = False
        for label in range(training.n_labels):
            others = np.delete(np.arange(training.n_labels), label)
            related: IndexArray = others[self._kept(training.label_gains(label)[others])]
            if self._value("partners") == "conditional":
                related = _greedy_partners(training.Y, label, len(related))
            partners.append(np.sort(related[is_trusted[related]]))
        return partners

    def _error_prone(self, training: Training) -> IndexArray:
        cut = max(1, int((1 - self._value("check_share")) * len(training.Y) + SHARE_SLACK))
        parts = self._parts(training, [cut])
        if len(parts) < 2:
            note("flbr: the training rows are all one group, so no label can be checked or used.")
            return np.arange(training.n_labels)
        fit, check = parts
        features = self.features_
        if self._value("check_on") == "all":
            features = [np.arange(training.n_features)] * training.n_labels
        said = self._decisions(training, features, fit, check)
        right = said == training.Y[check]
        judged = said if self._value("measure") == "precision" else np.ones_like(said)
        n_right, n_judged = (right & judged).sum(axis=0), judged.sum(axis=0)
        return np.flatnonzero(
            (n_judged == 0) | (n_right < (self._value("threshold") - TIE) * n_judged)
        )

    def _second_training(self, training: Training) -> Training:
        if self._value("stack_on") == "truth":
            return training
        if self._value("stack_on") == "fitted":
            guessed = self._first.predict(training.X).decisions.astype(np.int8)
        else:
            guessed = self._out_of_fold(training)
        return Training(training.data, guessed)

    def _out_of_fold(self, training: Training) -> LabelArray:
        """The true labels, if there is only one row or group."""
        rows = np.arange(len(training.Y))
        folds = self._parts(training, min(self._value("folds"), len(rows)))
        if len(folds) < 2:
            return training.Y
        guessed = np.empty_like(training.Y)
        for held_out in folds:
            rest = np.setdiff1d(rows, held_out)
            guessed[held_out] = self._decisions(training, self.features_, rest, held_out)
        return guessed

    def _parts(self, training: Training, parts: int | list[int]) -> list[IndexArray]:
        rng = np.random.default_rng(self._value("random_state"))
        return random_parts(len(training.Y), parts, rng, training.data.groups)

    def _decisions(
        self, training: Training, features: list[IndexArray], fit: IndexArray, check: IndexArray
    ) -> BoolArray:
        """What models of the rows `fit`, on these features, say of the rows `check`."""
        models = LabelModels(self.base, training.subset(np.sort(fit)), dict(enumerate(features)))
        with training.data.scoring(check):
            return models.predict(training.X[check]).decisions


def _greedy_partners(Y: LabelArray, label: int, count: int) -> IndexArray:
    """Each time, the label of highest I(label; candidate | those picked), while that is above 0."""
    n_rows, picked = len(Y), list[int]()
    cells, columns = np.zeros(n_rows, dtype=np.int64), Y.astype(np.float64)
    while len(picked) < count:
        # Rows share a cell if they agree on the picked labels. Each cell has a side for each class.
        sides, shape = 2 * cells + Y[:, label], (cells.max() + 1, 2, -1)
        members = sparse.csr_matrix(
            (np.ones(n_rows), (sides, np.arange(n_rows))), (2 * shape[0], n_rows)
        )
        sizes, ones = (members @ np.ones(n_rows)).reshape(shape), (members @ columns).reshape(shape)
        gains = (_information(sizes) - _information(ones) - _information(sizes - ones)) / n_rows
        gains[[label, *picked]] = 0
        if gains.max() <= TIE:
            break
        picked.append(first_best(gains))
        cells = np.unique(2 * cells + Y[:, picked[-1]], return_inverse=True)[1]
    return np.array(picked, dtype=np.int64)


def _information(counts: FloatArray) -> FloatArray:
    """The bits that the sides take within their cells, from cells by sides by candidates."""
    from scipy.special import xlogy

    totals = counts.sum(axis=1)
    nats = xlogy(totals, totals).sum(axis=0) - xlogy(counts, counts).sum(axis=(0, 1))
    bits: FloatArray = nats / np.log(2)
    return bits
