"""scikit-learn's fitted trees as plain arrays, with sparse values in their leaves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.errors import DataError
from mlexp.kernels.leaves import find_leaves
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.design import blocks


class Tree(NamedTuple):
    left: Any
    """Negative at a leaf."""
    right: Any
    columns: Any
    cuts: Any
    values: Matrix
    """Nodes by labels."""


class TreeSum:
    """The sum of the trees' leaves. It takes memory for their values other than 0 alone."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        left, right, columns, cuts, values = zip(*trees, strict=True)
        sizes = list(map(len, left))
        self.roots = (np.cumsum(sizes) - sizes).astype(np.int32)
        children = np.column_stack([np.concatenate(left), np.concatenate(right)])
        shifted = children + np.repeat(self.roots, sizes)[:, None]
        self.children = np.where(children[:, :1] < 0, -1, shifted).astype(np.int32)
        self.columns = np.maximum(np.concatenate(columns), 0).astype(np.int32)
        self.cuts = np.concatenate(cuts)
        self.values = sparse.vstack(values, "csr", np.float32)

    def __call__(self, X: Matrix) -> FloatArray:
        if self.columns.max() >= X.shape[1]:
            raise DataError("The trees test a feature that the rows lack.")
        n_trees, sums = len(self.roots), []
        for part in blocks(X.shape[0], max(X.shape[1], n_trees)):
            rows = np.ascontiguousarray(to_dense(X[part]), np.float32)
            leaves = np.empty((len(rows), n_trees), np.int32)
            find_leaves(rows, self.roots, self.children, self.columns, self.cuts, leaves)
            cells = np.ones(leaves.size), leaves.ravel(), np.arange(len(rows) + 1) * n_trees
            reached = sparse.csr_matrix(cells, (len(rows), len(self.cuts)))
            sums.append((reached @ self.values).toarray())
        return np.vstack(sums)
