"""Prior: the label frequencies, whatever the features."""

from typing import Any, cast

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.labels import is_sparse
from mlexp.core.prediction import best_of
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.numerics.label_counts import label_shares


class Prior(Classifier):
    """Scores each label by its share of the training rows: the baseline that ignores the features.

    Rows in which a label is unknown do not count for it. A fitted model has `shares_`.
    """

    name = "prior"
    family = "base learners"
    grade = Grade.DEFINED
    cheap = uses_known = takes_sparse_labels = True

    _top_k = cast(Any, None)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.shares_ = label_shares(Y, self._fit_data.known)
        if is_sparse(Y) or self._top_k:
            self._top_k = self._top_k_for(Y)

    def _scores(self, X: Matrix) -> Matrix:
        if self._top_k:
            return best_of(self.shares_[None], self._top_k)[np.zeros(X.shape[0], np.int64)]
        return np.tile(self.shares_, (X.shape[0], 1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
