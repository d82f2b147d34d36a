"""Gradient-boosted trees for each label."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.utils.extmath import row_norms

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade, TrainingData
from mlexp.methods.families.self_scaling import SelfScaling
from mlexp.methods.inputs import take_columns, to_dense
from mlexp.methods.numerics.tree_sum import Tree, TreeSum
from mlexp.methods.parameters import SHARE, Whole, param

MOST_SPARSE_COLUMNS, SAMPLE_ROWS = 100, 100_000


class Boost(SelfScaling):
    """scikit-learn's histogram gradient boosting, with a model for each label.

    A label's model leaves out the rows in which that label is unknown.
    """

    name = "boost"
    grade = Grade.DEFINED
    uses_known = True
    citation = Citation(
        ("Friedman, Jerome H.",),
        2001,
        "Greedy function approximation: a gradient boosting machine",
        journal="The Annals of Statistics",
    )
    choices = (
        f"Of mostly empty columns, a label gets the {MOST_SPARSE_COLUMNS} most correlated with it.",
        "The leaves have an L2 penalty of 1, and nothing stops early.",
    )

    n_trees: int = param(150, Whole(1), "trees for each label")
    leaves: int = param(15, Whole(2), "the most leaves of a tree")
    rate: float = param(0.05, SHARE, "the learning rate")
    min_leaf: int = param(5, Whole(1), "the fewest rows in a leaf")
    max_features: float = param(0.3, SHARE, "the share of the features tried at a split")
    bins: int = param(63, Whole(2), "the most bins of a feature; no more than 255 are used")

    def _learn(self, data: TrainingData, rng: np.random.Generator) -> None:
        X, n_labels = data.X, data.Y.shape[1]
        # Binned here once, as scikit-learn would spend half its time doing so for each label.
        X, edges = _binned(X, min(self._value("bins"), 255))
        self._start = np.zeros(n_labels)
        trees = [Tree([-1], [-1], [0], [0.0], sparse.csr_matrix((1, n_labels)))]
        for label, y in enumerate(data.Y.T):
            rows = slice(None) if data.known is None else data.known[:, label]
            own, y = X[rows], y[rows]
            self._start[label] = logit((y.sum() + 0.01) / (len(y) + 1))
            if not 0 < y.sum() < len(y):
                continue
            columns = _telling_columns(own, y)
            model = HistGradientBoostingClassifier(
                learning_rate=self._value("rate"),
                max_iter=self._value("n_trees"),
                max_leaf_nodes=self._value("leaves"),
                min_samples_leaf=self._value("min_leaf"),
                l2_regularization=1,
                max_features=self._value("max_features"),
                max_bins=min(self._value("bins"), 255),
                early_stopping=False,
                random_state=rng.integers(2**32),
            ).fit(to_dense(take_columns(own, columns)), y)
            self._start[label] = model._baseline_prediction.item()
            for nodes in (stage[0].nodes for stage in model._predictors):
                leaves = np.flatnonzero(nodes["is_leaf"])
                cells = nodes["value"][leaves], (leaves, np.full(len(leaves), label))
                left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64))
                values = sparse.csr_matrix(cells, (len(nodes), n_labels))
                tested = columns[nodes["feature_idx"]]
                bins = np.floor(nodes["num_threshold"]).astype(np.int64) + edges.zeros[tested]
                cuts = edges.cuts[tested, np.clip(bins, 0, edges.cuts.shape[1] - 1)]
                trees.append(Tree(left, nodes["right"], tested, cuts, values))
        self._trees = TreeSum(trees)

    def _probabilities(self, rows: Matrix) -> FloatArray:
        return np.asarray(expit(self._start + self._trees(rows)))


class _Edges(NamedTuple):
    cuts: FloatArray
    """For each column, the upper ends of its bins."""
    zeros: IndexArray
    """The bin of 0, from which the codes count, so that sparse data stays sparse."""


def _binned(X: Matrix, bins: int) -> tuple[Matrix, _Edges]:
    is_sparse = sparse.issparse(X)
    codes = (X.tocsc() if is_sparse else X).astype(np.float32)
    edges = _Edges(np.full((X.shape[1], bins), np.inf), np.zeros(X.shape[1], np.int64))
    for j in range(X.shape[1]):
        values = codes.data[codes.indptr[j] : codes.indptr[j + 1]] if is_sparse else codes[:, j]
        sample = np.sort(np.append(values[:: 1 + len(values) // SAMPLE_ROWS], [0.0] * is_sparse))
        distinct = np.unique(sample)
        cuts = (distinct[:-1] + distinct[1:]) / 2
        if len(cuts) >= bins:
            places = np.searchsorted(distinct, sample[np.arange(1, bins) * len(sample) // bins])
            cuts = cuts[np.unique(np.minimum(places, len(cuts) - 1))]
        edges.cuts[j, : len(cuts)], edges.zeros[j] = cuts, np.searchsorted(cuts, 0)
        values[:] = np.searchsorted(cuts, values) - edges.zeros[j]
    return codes.tocsr() if is_sparse else codes, edges


def _telling_columns(X: Matrix, y: IndexArray) -> IndexArray:
    """The trees need dense data. A full column may matter only with others, so it always stays."""
    if not sparse.issparse(X):
        return np.arange(X.shape[1])
    is_full = 2 * np.bincount(X.indices, minlength=X.shape[1]) > len(y)
    strengths = np.abs(X.T @ (y - y.mean())) / np.maximum(row_norms(X.T.tocsr()), 1e-12)
    best = np.argsort(-np.where(is_full, np.inf, strengths), kind="stable")
    return np.sort(best[: is_full.sum() + MOST_SPARSE_COLUMNS])
