"""MetaLabeler: a second model says how many labels each row has."""

import numpy as np
from sklearn.linear_model import Ridge

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Grade
from mlexp.methods.families.thresholding import Validated
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.columns import MOST_DENSE_CELLS, Scaled
from mlexp.methods.numerics.cut_measures import label_ranks
from mlexp.methods.numerics.label_counts import labels_by_row
from mlexp.methods.numerics.linear_model import Linear
from mlexp.methods.parameters import OneOf, param

RIDGE = 1e-8


class MetaLabeler(Validated):
    """Predicts each row's best labels, as many as a regression expects it to have.

    The regression reads the features, or the base's probabilities, which it learns from on the
    blocks. With nearly as many features as rows it overfits: use the scores there. Of labels with
    equal scores the later comes first.
    """

    name = "metalabeler"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Tang, Lei", "Rajan, Suju", "Narayanan, Vijay K."),
        2009,
        "Large scale multi-label classification via MetaLabeler",
        booktitle="International Conference on World Wide Web",
    )
    choices = (
        "The count comes from least squares on standardised inputs, with a ridge of 1e-8. The "
        "paper takes the count as a class, and fits linear SVMs.",
        "In a training row's count, an unknown label stands at its frequency.",
    )

    inputs: str = param(
        "features", OneOf("features", "scores", "sorted_scores"), "what the count is read from"
    )

    def _learn(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        data = self._data_of(X, Y, levels)
        known, counts = data.known, labels_by_row(Y, data.known)
        if self._value("inputs") != "features":
            X = self._inputs(self._held_out(data)[0], X)
            levels = np.zeros(X.shape[1], dtype=np.int64)
        if known is not None and known.any():
            X, counts = X[known.any(axis=1)], counts[known.any(axis=1)]
        self._scale = Scaled(X, levels, standard=True)
        self._count = _least_squares(self._scale(X), counts)

    def _inputs(self, prediction: Prediction, X: Matrix) -> Matrix:
        inputs = self._value("inputs")
        if inputs == "features":
            return X
        scores = prediction.probabilities
        return scores if inputs == "scores" else -np.sort(-scores, axis=1)

    def _decide(self, prediction: Prediction, X: Matrix) -> BoolArray:
        counts = np.floor(self._count(self._scale(self._inputs(prediction, X))) + 0.5)
        decisions: BoolArray = label_ranks(prediction.scores) < counts
        return decisions


def _least_squares(rows: Matrix, counts: FloatArray) -> Linear:
    if not rows.shape[1]:
        return Linear(np.zeros((0, 1)), counts.mean(keepdims=True))
    if rows.shape[0] * rows.shape[1] <= MOST_DENSE_CELLS:
        model = Ridge(RIDGE, solver="svd").fit(to_dense(rows), counts)
    else:
        model = Ridge(RIDGE, solver="lsqr", tol=1e-10).fit(rows, counts)
    return Linear(model.coef_[:, None], np.atleast_1d(model.intercept_))
