"""Logistic regression with a ridge, as Weka's Logistic."""

import inspect
import warnings
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.families.single_target import Model, Shares, SingleTarget
from mlexp.methods.inputs import stored_values
from mlexp.methods.numerics.columns import Scaled
from mlexp.methods.numerics.linear_model import Linear
from mlexp.methods.numerics.sparse_logistic import sparse_logistic
from mlexp.methods.parameters import Number, OneOf, param

MOST_NEWTON_WEIGHTS = 400
"""With more weights than this, factoring the Hessian costs more than conjugate gradients."""
TOLERANCE = 1e-9
MOST_STEPS = 200
MOST_DUAL_REACH = 200
"""The cost times a row's mean squared length, beyond which the dual needs too many passes."""


class Logistic(SingleTarget):
    """Logistic regression on standardised features, with a ridge on the weights.

    It minimises the summed log loss plus `ridge` times the squared weights; the intercept is
    free. Many sparse columns, such as words, share one scale. As the base of `lp` and its kin it
    is multinomial.
    """

    name = "logistic"
    version = 2
    uses_known = True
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
        "Weka standardises sparse columns too, which inflates rare words. That is `scale: each`.",
        "Under `l1` it is liblinear's fit, which penalises a tenth of the intercept.",
    )

    ridge: float = param(1.0, Number(above=0), "the penalty; scikit-learn's C is 0.5 / ridge")
    penalty: str = param("l2", OneOf("l2", "l1"), "`l1` sums the weights' sizes, and zeroes many")
    scale: str = param("auto", OneOf("auto", "each"), "`each` standardises sparse columns too")

    def _encoding(self, X: Matrix, levels: IndexArray) -> Scaled:
        return Scaled(X, levels, standard=True, words_together=self._value("scale") == "auto")

    def _suits_dual(self, encoding: Scaled, rows: Matrix) -> bool:
        if not encoding.has_words or self._value("penalty") == "l1":
            return False
        length = (stored_values(rows) ** 2).sum() / rows.shape[0]
        return bool(0.5 / self._value("ridge") * length <= MOST_DUAL_REACH)

    def _label_models(self, rows: Matrix, Y: LabelArray, known: BoolArray | None) -> list[Model]:
        if not self._suits_dual(self._encode, rows):  # type: ignore[arg-type]
            return super()._label_models(rows, Y, known)
        fit = sparse_logistic(rows, Y, known, 0.5 / self._value("ridge"))
        counts = len(Y) if known is None else known.sum(axis=0)
        shares = Y.sum(axis=0) / np.maximum(counts, 1)
        return [
            Linear(fit.weights[:, [j]], fit.intercepts[[j]])
            if 0 < share < 1
            else Shares(np.array([1 - share, share]))
            for j, share in enumerate(shares)
        ]

    def _learn(self, encoding: Scaled, rows: Matrix, y: IndexArray, n_classes: int) -> Linear:
        ridge = self._value("ridge")
        if n_classes == 2 and self._suits_dual(encoding, rows):
            return sparse_logistic(rows, y[:, None].astype(np.int8), None, 0.5 / ridge)
        if self._value("penalty") == "l1":
            return lasso_logistic(rows, y, ridge, n_classes)
        n_weights = encoding.width * (1 if n_classes == 2 else n_classes)
        solver = "newton-cholesky" if n_weights <= MOST_NEWTON_WEIGHTS else "newton-cg"
        model = _estimator(2 * ridge, solver=solver, tol=TOLERANCE, max_iter=MOST_STEPS)
        with warnings.catch_warnings():
            # This near the optimum, line searches fail for want of digits, and say so.
            for kind in (ConvergenceWarning, LinAlgWarning, RuntimeWarning, UserWarning):
                warnings.simplefilter("ignore", kind)
            model.fit(rows, y)
        if np.max(model.n_iter_) >= MOST_STEPS:
            note(f"logistic: a fit had not converged after {MOST_STEPS} steps. Raise ridge.")
        return Linear(np.ascontiguousarray(model.coef_.T), model.intercept_)


def lasso_logistic(
    rows: Matrix, y: IndexArray, weight: float, n_classes: int = 2, tolerance: float = 1e-5
) -> Linear:
    """Minimises the summed log loss plus `weight` times the sum of the weights' sizes."""
    solver = (
        {"solver": "liblinear", "intercept_scaling": 10} if n_classes == 2 else {"solver": "saga"}
    )
    # From 1.8 on, `l1_ratio` alone says which penalty.
    is_by_ratio = inspect.signature(LogisticRegression).parameters["l1_ratio"].default is not None
    penalty = {"l1_ratio": 1} if is_by_ratio else {"penalty": "l1"}
    model = _estimator(weight, tol=tolerance, random_state=0, **solver, **penalty)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(rows, y)
    return Linear(np.ascontiguousarray(model.coef_.T), model.intercept_)


def _estimator(alpha: float, **params: Any) -> LogisticRegression:
    """scikit-learn 1.10 replaces `C` by its inverse."""
    has_alpha = "alpha" in inspect.signature(LogisticRegression).parameters
    return LogisticRegression(**({"alpha": alpha} if has_alpha else {"C": 1 / alpha}), **params)
