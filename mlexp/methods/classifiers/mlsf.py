"""MLSF: each label on the features that are dense in both of its classes."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.encoding import Filler
from mlexp.methods.families.binary_relevance import Relevance
from mlexp.methods.families.training import Training
from mlexp.methods.numerics.matrices import extremes
from mlexp.methods.parameters import SHARE, param, share_of
from mlexp.methods.ties import best_first


class MLSF(Relevance):
    """Binary relevance with label-specific features, chosen by density.

    Each label keeps the features that are among the densest of both its positive and its
    negative rows.
    """

    name = "mlsf"
    family = "label-specific features"
    grade = Grade.RECONSTRUCTED
    citation = Citation(("Qu", "others"), 2011)
    choices = (
        "A feature's density in a class is its mean there after min-max scaling; a nominal "
        "feature counts by its codes.",
        "The densest are the top half of each class's list (`keep`).",
        "If the two lists share nothing, the positives' list is used.",
    )

    keep: float | str = param(0.5, SHARE, "the share of the features on each class's list")

    def _fit_first_level(self, training: Training) -> None:
        X = Filler(training.X, training.levels)(training.X)
        self._densities = [_densities(X, members) for members in (training.Y, 1 - training.Y)]
        super()._fit_first_level(training)

    def _features(self, training: Training, label: int) -> IndexArray:
        count = share_of(self.keep, training.n_features)
        positives, negatives = (best_first(side[label])[:count] for side in self._densities)
        shared = np.intersect1d(positives, negatives)
        return shared if len(shared) else np.sort(positives)


def _densities(X: Matrix, members: LabelArray) -> FloatArray:
    """Labels by features: the scaled mean over a label's member rows, or 0 if it has none."""
    low, high = extremes(X)
    sizes = members.sum(axis=0)[:, None]
    means = (X.T @ members.astype(np.float64)).T / np.maximum(sizes, 1)
    defined = (high > low) & (sizes > 0)
    densities: FloatArray = np.divide(
        means - low, high - low, out=np.zeros(means.shape), where=defined
    )
    return densities
