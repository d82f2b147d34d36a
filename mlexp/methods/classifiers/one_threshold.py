"""One threshold for all labels, chosen on held-out training rows."""

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import DECISION_THRESHOLD, Prediction
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.ps import PS
from mlexp.methods.families.thresholding import Block, Validated
from mlexp.methods.numerics.cut_measures import MEASURES, MeasureName
from mlexp.methods.parameters import param


class OneThreshold(Validated):
    """Learns one threshold for all labels.

    Each block tries 0, 0.1, ..., 1, and then the hundredths within 0.05 of the best. The mean of
    the blocks' choices is `threshold_`. It applies to the probabilities of `predict_proba`.
    """

    name = "one_threshold"
    grade = Grade.VERIFIED
    citation = PS.citation
    choices = ("The candidates are exact hundredths. Mulan's sums of steps can skip the last.",)

    measure: str = param("hamming_loss", MeasureName(), "the metric that chooses the threshold")

    def _learn(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        chosen = [
            self._best(block, self._best(block, np.arange(0, 101, 10)) + np.arange(-5, 6))
            for block in self._blocks(X, Y, levels)
        ]
        self.threshold_ = float(np.mean(np.array(chosen) / 100)) if chosen else DECISION_THRESHOLD

    def _best(self, block: Block, hundredths: IndexArray) -> int:
        measure, n_cuts = MEASURES[self._value("measure")], len(hundredths)
        reached = np.searchsorted(hundredths / 100, block.prediction.probabilities, side="right")
        from_highest = measure.along(np.asarray(n_cuts - reached), n_cuts, block.truth, block.known)
        return int(hundredths[measure.best(from_highest[::-1])])

    def _decide(self, prediction: Prediction, X: Matrix) -> BoolArray:
        return prediction.probabilities >= self.threshold_
