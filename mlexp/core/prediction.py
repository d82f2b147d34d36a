"""What a classifier gives for some rows: scores, and decisions."""

from typing import NamedTuple

from mlexp.core.arrays import BoolArray, FloatArray

DECISION_THRESHOLD = 0.5
"""Unless a method decides otherwise, a probability at or above it predicts the label."""


class Prediction(NamedTuple):
    scores: FloatArray
    """Rows by labels, on any scale. Ranking metrics read them as they are."""
    decisions: BoolArray
    midpoint: float | None = None
    """The score that stands for a probability of 0.5; None if the scores are probabilities."""

    @property
    def probabilities(self) -> FloatArray:
        """The scores within 0 to 1. Squashing them can tie large ones."""
        if self.midpoint is None:
            return self.scores
        from scipy.special import expit

        squashed: FloatArray = expit(self.scores - self.midpoint)
        return squashed


def thresholded(scores: FloatArray, midpoint: float | None = None) -> Prediction:
    """The scores, with the usual decisions."""
    threshold = DECISION_THRESHOLD if midpoint is None else midpoint
    return Prediction(scores, scores >= threshold, midpoint)
