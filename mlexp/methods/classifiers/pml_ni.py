"""PML-NI: regression on candidate labels, with a sparse part that absorbs the false ones."""

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.linear import POSITIVE, WEIGHT, Linear, Regression
from mlexp.methods.numerics.descent import Iterate, momentum, soft, ssq
from mlexp.methods.parameters import Whole, param

STEADY = 1e-8


class PMLNI(Linear):
    """Partial multi-label learning with noisy label identification.

    It minimises ssq(Y - X(U + V))/2 + ridge ssq(U + V)/2 + beta (the sum of U's singular values) +
    gamma sum|V|, and scores by U alone. V is 0 at the minimum whenever gamma is at least beta. So
    at the usual settings it is little more than ridge regression on the candidates.
    """

    name = "pml_ni"
    family = "partial labels"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Xie, Ming-Kun", "Huang, Sheng-Jun"),
        2020,
        "Partial multi-label learning with noisy label identification",
        booktitle="AAAI Conference on Artificial Intelligence",
    )
    choices = (
        "The authors' code was not found. We take accelerated proximal steps from the ridge fit.",
        "A score of 0.5 predicts a label.",
    )

    ridge: float = param(10.0, POSITIVE, "the weight of the squared weights; the authors' lambda")
    beta: float = param(0.5, WEIGHT, "the weight that lowers the classifier's rank")
    gamma: float = param(0.5, WEIGHT, "the weight that keeps the noise part sparse")
    max_iter: int = param(500, Whole(), "the most rounds")

    def _has_intercept(self) -> bool:
        return True

    def _midpoint(self) -> float:
        return 0.5

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        ridge, beta, gamma = map(self._value, ("ridge", "beta", "gamma"))
        data = Regression(X, Y, ridge)
        step = 0.5 / (data.gram.norm() + ridge)
        Us, Vs, products = map(Iterate, (data.start, 0 * data.start, data.gram.times(data.start)))
        self.objective_: list[float] = []
        for weight in momentum(self._value("max_iter")):
            U, V = Us.ahead(weight), Vs.ahead(weight)
            move = step * (products.ahead(weight) + ridge * (U + V) - data.XY)
            squares, axes = np.linalg.eigh((U := U - move).T @ U)
            sizes = np.sqrt(np.maximum(squares, 1e-300))
            shrunk = np.maximum(sizes - step * beta, 0)
            U = Us.move_to(U @ (axes * shrunk / sizes @ axes.T))
            W = U + (V := Vs.move_to(soft(V - move, step * gamma)))
            smooth = data.error(W, products.move_to(data.gram.times(W))) + ridge * ssq(W)
            self.objective_.append(float(smooth / 2 + beta * shrunk.sum() + gamma * abs(V).sum()))
            if len(recent := self.objective_[-10:]) == 10 and np.ptp(recent) <= STEADY * recent[0]:
                break
        return Us.now
