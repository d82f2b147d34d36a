"""Ridge regression on the 0/1 labels."""

import numpy as np
from sklearn.linear_model import ridge_regression

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.methods.base import Grade
from mlexp.methods.families.linear import POSITIVE, Linear
from mlexp.methods.numerics.solvers import Gram
from mlexp.methods.parameters import param

MOST_DIRECT = 5000


class Ridge(Linear):
    """Ridge regression on the 0/1 labels, with a free intercept. A score of 0.5 predicts a label.

    It does not scale the features: put `tfidf`, `unit_rows` or `standardize` first.
    """

    name = "ridge"
    grade = Grade.DEFINED

    ridge: float = param(1.0, POSITIVE, "the weight of the squared coefficients")

    def _has_intercept(self) -> bool:
        return True

    def _midpoint(self) -> float:
        return 0.5

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        X, ridge = X[:, :-1], self._value("ridge")
        targets = np.column_stack([Y, np.ones(len(Y))])
        if min(X.shape) <= MOST_DIRECT:
            W = Gram(X).ridge(targets, ridge)
        else:
            W = ridge_regression(X, targets, ridge, solver="sparse_cg", tol=1e-6).T
        # What the features leave of each label, and of a column of ones, gives the intercepts.
        left = (targets - X @ W).sum(axis=0)
        intercepts = left[:-1] / left[-1]
        return np.vstack([W[:, :-1] - np.outer(W[:, -1], intercepts), intercepts])
