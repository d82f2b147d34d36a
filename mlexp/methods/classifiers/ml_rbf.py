"""ML-RBF: least squares on Gaussians around each label's cluster centres."""

import numpy as np
from scipy import linalg
from scipy.spatial.distance import pdist

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import DataError
from mlexp.kernels.rows import to_sparse
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.families.linear import POSITIVE
from mlexp.methods.numerics.design import blocks, design_of
from mlexp.methods.numerics.kmeans import distances, k_means
from mlexp.methods.parameters import SHARE, param, seed_param, share_of

MOST_CELLS = 200_000_000
"""Of the centres, and of the rows' activations: 1.6 GB each."""
COINCIDENT = 1e-13
"""Centres that are nearer than this share of their size differ by rounding alone."""


class MLRBF(Classifier):
    """A radial basis function network.

    For each label, k-means runs on its positive rows. Least squares then fits the -1/+1 labels to
    a constant and a Gaussian around each centre. A score of 0 predicts a label. A fitted model has
    `centres_` and `width_`. Centres times rows, and times features, may reach 200 million.
    """

    name = "ml_rbf"
    family = "linear and kernel"
    grade = Grade.VERIFIED
    data_concerns = frozenset({"scale"})
    citation = Citation(
        ("Zhang, Min-Ling",),
        2009,
        "ML-RBF: RBF neural networks for multi-label learning",
        journal="Neural Processing Letters",
    )
    choices = (
        "A label has at most as many centres as it has distinct positive rows.",
        "The width is 1 if there are no two different centres.",
        "If centres coincide, the weights are the least-squares solution of least norm.",
    )

    ratio: float | str = param(0.01, SHARE, "a label's centres, as a share of its positive rows")
    mu: float = param(1, POSITIVE, "the Gaussians' width, in mean distances between centres")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._design = design_of(X, levels)
        rows = self._design(X)
        self.centres_ = self._centres(rows, Y)
        gap = pdist(self.centres_).mean() if len(self.centres_) > 1 else 0.0
        is_real = gap > COINCIDENT * np.abs(self.centres_).max(initial=0)
        self.width_ = float(self._value("mu") * gap) if is_real else 1.0
        layer = self._activations(rows)
        noise = np.finfo(float).eps * max(layer.shape)
        self._weights = linalg.lstsq(layer, 2.0 * Y - 1, cond=noise, overwrite_a=True)[0]

    def _centres(self, rows: Matrix, Y: LabelArray) -> FloatArray:
        # Unlike BLAS, a sparse product gives equal rows equal sums.
        marks = to_sparse(rows) @ np.random.default_rng(0).uniform(1, 2, rows.shape[1])
        members = [np.flatnonzero(y) for y in Y.T if y.any()]
        counts = [min(share_of(self.ratio, len(m)), len(np.unique(marks[m]))) for m in members]
        if sum(counts) * max(*rows.shape, sum(counts)) > MOST_CELLS:
            raise DataError(
                f"ml_rbf would have {sum(counts):,} centres for {rows.shape[0]:,} rows and "
                f"{rows.shape[1]:,} features, but holds at most {MOST_CELLS:,} values of either "
                "product. Lower ratio, or put a selector first."
            )
        centres = [np.empty((0, rows.shape[1]))]
        for positives, count in zip(members, counts, strict=True):
            if count == 1:
                centres.append(np.asarray(rows[positives].mean(axis=0)))
            else:
                centres.append(k_means(rows[positives], count, self._value("random_state")))
        return np.vstack(centres)

    def _activations(self, rows: Matrix) -> FloatArray:
        layer = np.ones((rows.shape[0], 1 + len(self.centres_)))
        if len(self.centres_):
            layer[:, 1:] = np.exp(-0.5 * (distances(rows, self.centres_) / self.width_) ** 2)
        return layer

    def _scores(self, X: Matrix) -> FloatArray:
        rows = self._design(X)
        parts = blocks(rows.shape[0], len(self._weights))
        # Close centres make large weights that cancel. A sum in one fixed order keeps the rounding
        # of a row's scores apart from the other rows.
        return np.vstack([to_sparse(self._activations(rows[p])) @ self._weights for p in parts])

    def _midpoint(self) -> float:
        return 0.0
