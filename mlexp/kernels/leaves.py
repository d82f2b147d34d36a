"""The leaf that each row reaches in each of many binary trees."""

from typing import Any

from mlexp.core.arrays import IndexArray
from mlexp.kernels.jit import bare_kernel


@bare_kernel
def find_leaves(
    rows: Any,
    roots: IndexArray,
    children: IndexArray,
    columns: IndexArray,
    cuts: Any,
    out: IndexArray,
) -> None:
    """A node is a leaf if its first child is negative. Values up to its cut go to that child."""
    for tree in range(len(roots)):
        for row in range(len(rows)):
            node = roots[tree]
            while children[node, 0] >= 0:
                node = children[node, 1 * (rows[row, columns[node]] > cuts[node])]
            out[row, tree] = node
