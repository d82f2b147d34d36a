"""IBLR: logistic regression on the labels of a row's neighbours."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.kernels.neighbours import count_votes
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.logistic import Logistic
from mlexp.methods.families.nearest import Nearest
from mlexp.methods.numerics.columns import beside
from mlexp.methods.parameters import Flag, Number, param


class IBLR(Nearest):
    """Instance-based learning by logistic regression (IBLR-ML).

    For each label, a `logistic` model reads the share of a row's k nearest training rows that have
    each of the labels. A training row is never its own neighbour. Features are not scaled; Mulan's
    version is `[minmax, iblr]`. With many rare labels its ridge overfits: try `ridge: 1` there.
    """

    name = "iblr"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Cheng, Weiwei", "Hüllermeier, Eyke"),
        2009,
        "Combining instance-based learning and logistic regression for multilabel classification",
        journal="Machine Learning",
    )

    features: bool = param(False, Flag(), "the models also read the features, as in IBLR-ML+")
    ridge: float = param(1e-8, Number(above=0), "the penalty on the squared weights")

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._index(X, Y, levels)
        own = self._of_own_rows()
        self._k, inputs = own.shape[1], self._inputs(X, own)
        levels = levels if self._value("features") else levels[:0]
        self._models = Logistic(ridge=self.ridge).fit(inputs, Y, np.pad(levels, (0, Y.shape[1])))

    def _scores(self, X: Matrix) -> FloatArray:
        nearest = np.ascontiguousarray(self._search(X, self._k).rows[:, : self._k])
        return self._models.predict_proba(self._inputs(X, nearest))

    def _inputs(self, X: Matrix, nearest: IndexArray) -> Matrix:
        k = nearest.shape[1]
        shares = count_votes(nearest, k, self._Y) / max(k, 1)
        return beside(X, shares) if self._value("features") else shares
