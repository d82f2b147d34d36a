"""Prior: the label frequencies, whatever the features."""

from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.numerics.label_counts import label_shares


class Prior(Classifier):
    """Scores each label by its share of the training rows: the baseline that ignores the features.

    Rows in which a label is unknown do not count for it. A fitted model has `shares_`.
    """

    name = "prior"
    family = "base learners"
    grade = Grade.DEFINED
    uses_known = True

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.shares_ = label_shares(Y, self._fit_data.known)

    def _scores(self, X: Matrix) -> FloatArray:
        return np.tile(self.shares_, (X.shape[0], 1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
