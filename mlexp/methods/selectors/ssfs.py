"""SSFS: features and labels that share one latent structure."""

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.families.embedded import Rounds, reweighting
from mlexp.methods.families.factorised import Factorised, product_error, updated
from mlexp.methods.numerics.descent import dot, ssq
from mlexp.methods.parameters import Number, Whole, param


class SSFS(Factorised):
    """Multi-label feature selection with a constrained latent structure shared term.

    It descends on ssq(X - VB') + alpha ssq(Y - VW) + beta tr(V'LV) + gamma |B|21, and ranks by the
    rows of B. As B rebuilds X, that mostly follows each feature's sum of squares, whatever the
    labels. A feature with negative values is shifted to start at 0.
    """

    name = "ssfs"
    citation = Citation(
        ("Gao, Wanfu", "Li, Yonghao", "Hu, Liang"),
        2023,
        "Multilabel feature selection with constrained latent structure shared term",
        journal="IEEE Transactions on Neural Networks and Learning Systems",
    )
    choices = ("The steps and defaults are from a third party's copy of the authors' function.",)

    alpha: float = param(0.1, Number(least=0), "the weight of the labels' reconstruction")
    beta: float = param(0.1, Number(least=0), "the weight that gives near rows similar V")
    gamma: float = param(0.3, Number(least=0), "the weight that drops features")
    n_latent: int = param(10, Whole(), "how many latent columns")
    max_iter: int = param(300, Whole(), "the most rounds")

    def _factorise(self, X: Matrix, Y: FloatArray) -> Rounds:
        alpha, beta, gamma, k = map(self._value, ("alpha", "beta", "gamma", "n_latent"))
        S, degrees, V, B, W = self._start(X, (len(Y), k), (X.shape[1], k), (k, Y.shape[1]))
        while True:
            D = reweighting(B)[:, None]
            top = X @ B + alpha * Y @ W.T + beta * (S @ V)
            V = updated(V, top, V @ (B.T @ B + alpha * W @ W.T) + beta * degrees * V)
            W = updated(W, V.T @ Y, V.T @ V @ W)
            B = updated(B, X.T @ V, B @ (V.T @ V) + gamma * D * B)
            errors = product_error(X, V, B) + alpha * ssq(Y - V @ W)
            yield B, errors + beta * dot(V, degrees * V - S @ V) + 2 * gamma * dot(B, D * B)
