"""MLNB: Gaussian naive Bayes for each label."""

import numpy as np
from scipy.special import expit

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import note
from mlexp.kernels.gaussian import fit_gaussians, log_likelihood_ratios, log_ratios_by_feature
from mlexp.kernels.rows import to_sparse
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.encoding import Encoder
from mlexp.methods.parameters import Number, param

WIDEST_DEVIATION = 1e16
"""A wider Gaussian is under the floor of 1e-20 from about four deviations on."""


class MLNB(Classifier):
    """Gaussian naive Bayes for each label: the basic form of multi-label naive Bayes.

    Variances divide by the count less one. Each side of a label adds log(density + 1e-20) over
    the features to the logarithm of its smoothed prior.
    """

    name = "mlnb"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Zhang, M.-L.", "Peña, J. M.", "Robles, V."),
        2009,
        "Feature selection for multi-label naive Bayes classification",
        journal="Information Sciences",
    )
    choices = (
        "Features that are constant in training are left out; the original gives NaN.",
        "Where a feature is constant on one side of a label, its variance over all rows is used.",
        "A label with under 2 rows on a side scores its prior.",
        "A nominal feature with more than two values becomes one feature for each value.",
    )

    smoothing: float = param(1.0, Number(least=0), "added to each side's count for the prior")

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._encode = Encoder(X, levels, any_size=True)
        self._model = Gaussians(self._encode(X), Y, self._value("smoothing"))
        self._model.note_lost_features(self.name)

    def _scores(self, X: Matrix) -> FloatArray:
        return self._model.scores(self._encode(X))


class Gaussians:
    """The fitted model, on features that are plain numbers."""

    def __init__(self, X: Matrix, Y: LabelArray, smoothing: float) -> None:
        self._means, self._deviations = fit_gaussians(*_by_column(X), Y)
        positives = Y.sum(axis=0)
        with np.errstate(divide="ignore"):
            self.prior_log_odds = np.log((smoothing + positives) / (smoothing + len(Y) - positives))

    def note_lost_features(self, method: str) -> None:
        if (self._deviations > WIDEST_DEVIATION).any():
            note(
                f"{method}: a feature's standard deviation is above {WIDEST_DEVIATION:g}, so its "
                "density is lost under the 1e-20 that is added to it. Put standardize first."
            )

    def scores(self, X: Matrix) -> FloatArray:
        if X.shape[1] != len(self._means):  # as in a damaged model; kernels check no bounds
            raise ValueError("the rows do not have a feature for each Gaussian")
        evidence = log_likelihood_ratios(*_by_column(X), X.shape[0], self._means, self._deviations)
        scores: FloatArray = expit(self.prior_log_odds + evidence)
        return scores

    def evidence_by_feature(self, X: FloatArray) -> FloatArray:
        """What each feature adds to the log-odds: features by rows by labels."""
        return log_ratios_by_feature(np.ascontiguousarray(X), self._means, self._deviations)


def _by_column(X: Matrix) -> tuple[IndexArray, IndexArray, FloatArray]:
    X = to_sparse(X).tocsc()
    return X.indptr.astype(np.int64), X.indices.astype(np.int32, copy=False), X.data
