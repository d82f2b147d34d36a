"""Bagged extra trees that predict all labels at once."""

import numpy as np
from scipy import sparse
from sklearn.tree import ExtraTreeRegressor

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade, TrainingData
from mlexp.methods.families.self_scaling import SelfScaling
from mlexp.methods.numerics.tree_sum import Tree, TreeSum
from mlexp.methods.parameters import Either, Nothing, Size, Whole, count_of, param

MOST_TARGETS = 24
MOST_BAG = 20_000


class ExtraTrees(SelfScaling):
    """A forest of extremely randomised trees, each grown on a bootstrap sample.

    A tree tries one random cut on each of some features, and takes the one that most reduces the
    labels' summed variance. A label's score is its mean share of the row's leaves. An `ensemble`
    takes its out-of-bag scores, and needs no folds. With groups, the samples are of whole groups.
    """

    name = "extra_trees"
    grade = Grade.DEFINED
    scores_itself = True
    citation = Citation(
        ("Geurts, Pierre", "Ernst, Damien", "Wehenkel, Louis"),
        2006,
        "Extremely randomized trees",
        journal="Machine Learning",
    )
    choices = (
        f"With over {MOST_TARGETS} labels, each tree splits on that many random mixes of them.",
        f"A sample has about {MOST_BAG:,} rows at most, which bounds the model's size.",
    )

    n_trees: int = param(200, Whole(1), "number of trees")
    max_features: int | float | str | None = param(
        None, Either(Size(), Nothing()), "features tried at a split; null is 30%, or 10% if sparse"
    )
    min_leaf: int = param(1, Whole(1), "the fewest rows in a leaf")

    def _learn(self, data: TrainingData, rng: np.random.Generator) -> FloatArray:
        X, Y = data.X.astype(np.float32), sparse.csr_matrix(data.Y, dtype=np.float64)
        n_rows, n_labels = Y.shape
        size = self.max_features or ("10%" if sparse.issparse(X) else "30%")
        units = (
            np.arange(n_rows)
            if data.groups is None
            else np.unique(data.groups, return_inverse=True)[1]
        )
        n_units = units.max() + 1
        trees, sums, counts = [], np.zeros(Y.shape), np.zeros((n_rows, 1))
        for _ in range(self._value("n_trees")):
            draws = rng.integers(n_units, size=max(1, n_units * min(n_rows, MOST_BAG) // n_rows))
            weights = np.bincount(draws, minlength=n_units)[units]
            bag, rest = np.flatnonzero(weights), np.flatnonzero(weights == 0)
            mix = (
                rng.normal(size=(n_labels, MOST_TARGETS))
                if n_labels > MOST_TARGETS
                else np.eye(n_labels)
            )
            tree = ExtraTreeRegressor(
                max_features=min(count_of(size, X.shape[1]), X.shape[1]),
                min_samples_leaf=self._value("min_leaf"),
                random_state=rng.integers(2**32),
            ).fit(X[bag], Y[bag] @ mix, weights[bag])
            nodes, leaves = tree.tree_, tree.apply(X)
            shares = weights[bag] / np.bincount(leaves, weights)[leaves[bag]]
            values = sparse.csr_matrix((shares, (leaves[bag], bag)), (nodes.node_count, n_rows)) @ Y
            parts = nodes.children_left, nodes.children_right, nodes.feature, nodes.threshold
            trees.append(Tree._make([*map(np.copy, parts), values]))
            sums[rest] += values[leaves[rest]].toarray()
            counts[rest] += 1
        self._forest = TreeSum(trees)
        return np.asarray(np.where(counts > 0, sums / np.maximum(counts, 1), data.Y.mean(axis=0)))

    def _probabilities(self, rows: Matrix) -> FloatArray:
        return np.minimum(self._forest(rows) / len(self._forest.roots), 1)
