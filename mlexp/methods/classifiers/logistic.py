"""Logistic regression with a ridge, as Weka's Logistic."""

import warnings

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.families.single_target import SingleTarget
from mlexp.methods.numerics.columns import Scaled
from mlexp.methods.numerics.linear_model import Linear
from mlexp.methods.parameters import Number, param

MOST_NEWTON_WEIGHTS = 400
"""With more weights than this, factoring the Hessian costs more than conjugate gradients."""
TOLERANCE = 1e-9
MOST_STEPS = 200


class Logistic(SingleTarget):
    """Logistic regression on standardised features, with a ridge on the weights.

    It minimises the summed log loss plus `ridge` times the squared weights; the intercept is
    free. As the base of `lp` and its kin it is multinomial.
    """

    name = "logistic"
    grade = Grade.VERIFIED
    citation = Citation(
        ("le Cessie, Saskia", "van Houwelingen, Hans C."),
        1992,
        "Ridge estimators in logistic regression",
        journal="Applied Statistics",
    )
    choices = (
        "`ridge` is 1. Weka's 1e-8 lets the weights run away on separable data.",
        "With three or more classes each has weights under the ridge; Weka holds the last at 0.",
    )

    ridge: float = param(1.0, Number(above=0), "the penalty; scikit-learn's C is 0.5 / ridge")

    def _encoding(self, X: Matrix, levels: IndexArray) -> Scaled:
        return Scaled(X, levels, standard=True)

    def _learn(self, encoding: Scaled, rows: Matrix, y: IndexArray, n_classes: int) -> Linear:
        n_weights = encoding.width * (1 if n_classes == 2 else n_classes)
        model = LogisticRegression(
            C=0.5 / self._value("ridge"),
            solver="newton-cholesky" if n_weights <= MOST_NEWTON_WEIGHTS else "newton-cg",
            tol=TOLERANCE,
            max_iter=MOST_STEPS,
        )
        with warnings.catch_warnings():
            # This near the optimum, line searches fail for want of digits, and say so.
            for kind in (ConvergenceWarning, LinAlgWarning, RuntimeWarning, UserWarning):
                warnings.simplefilter("ignore", kind)
            model.fit(rows, y)
        if np.max(model.n_iter_) >= MOST_STEPS:
            note(f"logistic: a fit had not converged after {MOST_STEPS} steps. Raise ridge.")
        return Linear(np.ascontiguousarray(model.coef_.T), model.intercept_)
