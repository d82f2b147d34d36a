"""Clus-HMC: one predictive clustering tree for a whole hierarchy."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import fdtri

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.hierarchy import top_down
from mlexp.core.labels import as_sparse, label_counts
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.base.shared_work import once
from mlexp.methods.encoding import Encoder
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.tree_sum import Tree, TreeSum
from mlexp.methods.parameters import SHARE, Number, Whole, param
from mlexp.methods.ties import first_best

LEAST_GAIN = 1e-9


class ClusHMC(Classifier):
    """One tree whose splits lower the labels' variance, with deeper labels weighing less.

    A split is kept only if it passes an F-test. A leaf scores each label by its share of the
    leaf's rows, so no label outscores its parent. Without a hierarchy all labels weigh the same.
    """

    name = "clus_hmc"
    grade = Grade.VERIFIED
    citation = Citation(
        (
            "Vens, Celine",
            "Struyf, Jan",
            "Schietgat, Leander",
            "Džeroski, Sašo",
            "Blockeel, Hendrik",
        ),
        2008,
        "Decision trees for hierarchical multi-label classification",
        journal="Machine Learning",
    )
    choices = (
        "The paper tunes `level` on the validation part.",
        "Missing values get the training mean, and a nominal feature splits off one value.",
    )

    w0: float = param(0.75, SHARE, "a label's weight, as a share of its parents' mean")
    min_leaf: int = param(5, Whole(1), "the fewest rows in a leaf")
    level: float = param(0.05, Number(above=0, most=1), "the significance level of the F-test")

    @classmethod
    def reads(cls, params: Mapping[str, Any]) -> Collection[str]:
        return ("parents",)

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> str:
        return cls.name

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._encode, weights = Encoder(X, levels), np.ones(Y.shape[1])
        if (parents := self._data_of(X, Y, levels).parents) is not None:
            for label, above in top_down(parents):
                weights[label] = self._value("w0") * weights[above].mean()
        features, labels = self._encode(X).astype(np.float32), as_sparse(Y)
        nodes, tests, shares, least = [np.arange(len(Y))], [], [], self._value("min_leaf")
        for rows in nodes:
            own, counts = labels[rows], label_counts(labels[rows])
            search = partial(_best_split, features[rows], own, weights, least)
            gain, column, cut = once(
                ("split", self.w0, least, hash(rows.tobytes())), [X, Y], search
            )
            left = weights @ (counts - counts**2 / len(rows)) - gain
            shares.append(sparse.csr_matrix(counts / len(rows)))
            critical = fdtri(1, max(1, len(rows) - 2), 1 - self._value("level"))
            if gain >= LEAST_GAIN and (len(rows) - 2) * gain > critical * left:
                is_above = to_dense(features[rows][:, [column]]).ravel() > cut
                tests.append((len(nodes), len(nodes) + 1, column, cut))
                nodes += [rows[~is_above], rows[is_above]]
            else:
                tests.append((-1, -1, 0, 0.0))
        lower, upper, columns, cuts = map(np.array, zip(*tests, strict=True))
        self._tree = TreeSum([Tree(lower, upper, columns, cuts, sparse.vstack(shares))])
        self.n_leaves_ = int((lower < 0).sum())

    def _scores(self, X: Matrix) -> FloatArray:
        return self._tree(self._encode(X))


def _best_split(X: Matrix, Y: Matrix, weights: FloatArray, least: int) -> tuple[float, int, float]:
    """The fall of the weighted sum of squares, the column, and the lower side's largest value."""
    n_rows, counts = Y.shape[0], label_counts(Y)
    best, sizes, whole = (0.0, 0, 0.0), np.arange(1, n_rows), weights @ counts**2
    # A label's i-th row from the left adds 2i - 1 to its squared count there.
    steps = (2 * (np.arange(Y.nnz) - np.repeat(counts.cumsum() - counts, counts)) + 1) * np.repeat(
        weights, counts
    )
    crossed, by_column = Y @ (weights * counts), X.tocsc() if sparse.issparse(X) else X
    for column in range(X.shape[1] if n_rows >= 2 * least else 0):
        values = to_dense(by_column[:, [column]]).ravel()
        order = np.argsort(values, kind="stable")
        allowed = (np.diff(values[order]) > 0) & (np.minimum(sizes, n_rows - sizes) >= least)
        if not allowed.any():
            continue
        lower = np.bincount(Y[order].tocsc().indices, steps, n_rows).cumsum()[:-1]
        upper = whole - 2 * crossed[order].cumsum()[:-1] + lower
        gains = np.where(allowed, lower / sizes + upper / (n_rows - sizes) - whole / n_rows, 0)
        if gains[at := first_best(gains)] > best[0] + LEAST_GAIN:
            best = float(gains[at]), column, float(values[order[at]])
    return best
