"""Probabilistic label trees, for very many labels."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from mlexp.core import cores
from mlexp.core.arrays import Matrix, stack
from mlexp.core.citation import Citation
from mlexp.core.labels import as_sparse, label_counts
from mlexp.core.prediction import best_of
from mlexp.kernels.rows import to_sparse
from mlexp.methods.base import Grade, TrainingData
from mlexp.methods.families.self_scaling import SelfScaling
from mlexp.methods.numerics.columns import beside
from mlexp.methods.numerics.label_clusters import clustered, label_vectors
from mlexp.methods.numerics.tree_levels import MOST_PASSES, SLOPE, Tree, fit_levels, search
from mlexp.methods.parameters import Number, Whole, param

BATCH_ROWS = 8192


class LabelTree(SelfScaling):
    """Trees of linear models over clustered labels, searched with a beam.

    Like labels are clustered by the sums of their rows. Each node has a linear model for "a label
    below this node", fitted on the rows that have one below its parent. A label's score is the
    product along its path, averaged over the trees. One that the beam does not reach scores 0.
    Time and memory grow with the positives, and a fit that runs alone uses all the cores.
    """

    name = "label_tree"
    grade = Grade.VERIFIED
    takes_sparse_labels = True
    citation = Citation(
        ("Prabhu, Yashoteja", "Kag, Anil", "Harsola, Shrutendra", "Agrawal, Rahul", "Varma, Manik"),
        2018,
        "Parabel: Partitioned label trees for extreme classification with application to dynamic "
        "search advertising",
        booktitle="The Web Conference",
    )
    choices = (
        "Clusters come from halving, but a node has up to 32 children, so the tree is shallow.",
        f"The loss is the squared hinge, with at most {MOST_PASSES} passes over a node's rows.",
        f"A node's probability is the sigmoid of {SLOPE} times its margin.",
        "A score of 0.5 predicts a label. `auto` calibrates the scores, and tunes that cut.",
    )

    trees: int = param(3, Whole(1), "number of trees")
    leaf: int = param(100, Whole(2), "the most labels under one node")
    beam: int = param(10, Whole(1), "nodes kept at each level when predicting")
    cost: float = param(0.5, Number(above=0), "the weight of the loss against the ridge")
    prune: float = param(0.1, Number(least=0), "weights below this size are dropped")

    def _learn(self, data: TrainingData, rng: np.random.Generator) -> None:
        self._top_k, X = self._top_k_for(data.Y), _with_constant(data.X)
        seen = np.flatnonzero(label_counts(data.Y))
        rows_by_label = as_sparse(data.Y).T.tocsr()[seen]
        depth = math.ceil(math.log2(max(1, len(seen) / self._value("leaf"))))
        vectors = label_vectors(X[:, :-1], rows_by_label) if depth else rows_by_label
        settings = self._value("cost"), self._value("prune")
        self.trees_: list[Tree] = []
        with ThreadPoolExecutor(cores.threads()) as pool:
            for seed in rng.integers(2**31, size=self._value("trees") if depth else len(seen[:1])):
                order = clustered(vectors, depth, seed, pool.map)
                levels = fit_levels(X, rows_by_label[order], depth, settings, seed, pool.map)
                self.trees_.append(Tree(seen[order], levels))

    def _scores(self, X: Matrix) -> Matrix:
        X = _with_constant(self._encode(X))
        with ThreadPoolExecutor(cores.threads()) as pool:
            batches = (X[start : start + BATCH_ROWS] for start in range(0, X.shape[0], BATCH_ROWS))
            scores = stack([self._averaged(rows, pool) for rows in batches])
        return scores if self._top_k else scores.toarray()

    def _averaged(self, X: Matrix, pool: ThreadPoolExecutor) -> Matrix:
        total = sparse.csr_matrix((X.shape[0], self._n_labels))
        count = self._top_k or self._n_labels
        for tree in self.trees_:
            # A label can be among the best on average, and just miss them in one tree.
            found = search(tree, X, self._value("beam"), max(count, 100), pool.map)
            total += sparse.csr_matrix(
                (found.data, tree.labels[found.indices], found.indptr), total.shape
            )
        return best_of(total, count) / max(1, len(self.trees_))


def _with_constant(X: Matrix) -> Matrix:
    return beside(to_sparse(X), np.ones((X.shape[0], 1))).astype(np.float32)
