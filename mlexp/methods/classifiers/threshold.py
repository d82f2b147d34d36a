"""One given threshold for all labels."""

from mlexp.core.arrays import BoolArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Grade
from mlexp.methods.families.thresholding import Thresholding
from mlexp.methods.parameters import Number, param


class Threshold(Thresholding):
    """Predicts the labels that score at least a given value.

    If the base's scores are not probabilities, such as an SVM's margins, `value` is on their scale.
    """

    name = "threshold"
    grade = Grade.VERIFIED

    value: float = param(0.5, Number(), "the lowest score that predicts a label")

    def _decide(self, prediction: Prediction, X: Matrix) -> BoolArray:
        decisions: BoolArray = prediction.scores >= self._value("value")
        return decisions
