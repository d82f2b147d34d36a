"""Clus's hierarchical attribute: each node is a label, and a row has its nodes' ancestors too."""

import re
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import compress

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.datasets.formats.arff_syntax import cells, pieces, unquote
from mlexp.datasets.formats.numbers import side_by_side
from mlexp.datasets.formats.request import Labelled
from mlexp.datasets.labels.parents import NO_NODE, Hierarchy
from mlexp.datasets.raw_table import Column, RawTable
from mlexp.errors import DataError, shown
from mlexp.io import limits

DEEPEST = 200
GO_TOPS = re.compile("GO:?000(3674|5575|8150)")
"""The Gene Ontology's three top terms. Every gene has them, so papers leave them out."""


def read_hierarchy(place: str, listing: str) -> Hierarchy:
    """A tree lists paths, `01,01/02`. A graph lists edges, `root/a,a/b`."""
    paths = [unquote(cell).split("/") for cell in cells(pieces(listing)) if cell]
    if not paths or not all(all(path) and len(path) <= DEEPEST for path in paths):
        raise DataError(f"{place}: cannot read the hierarchy. List its nodes, as in 1,1/1,1/2,2.")
    parents: Hierarchy = {}
    if _is_graph(paths):
        for parent, child in paths:
            if parent.casefold() == "root":
                parents.setdefault(child, [])
            else:
                parents.setdefault(parent, [])
                parents.setdefault(child, []).append(parent)
    else:
        for path in paths:
            nodes = ["/".join(path[: depth + 1]) for depth in range(len(path))]
            parents |= {node: nodes[:depth][-1:] for depth, node in enumerate(nodes)}
    limits.check_columns(place, len(parents))
    return parents


def expand(table: RawTable, hierarchies: dict[int, Hierarchy], labels: list[int]) -> Labelled:
    """The table with a 0/1 column for each node of a hierarchy in its place."""
    columns: list[Column] = []
    chosen: list[int] = []
    blocks, start = [], 0
    is_label = set(labels)
    for index, column in enumerate(table.columns):
        added = [column]
        if index in hierarchies:
            is_kept = [not GO_TOPS.fullmatch(node) for node in hierarchies[index]]
            added = [
                Column(n, "nominal", ("0", "1")) for n in compress(hierarchies[index], is_kept)
            ]
            cells = _nodes(table, index, hierarchies[index])
            blocks += [table.cells[:, start:index], cells if all(is_kept) else cells[:, is_kept]]
            start = index + 1
        if index in is_label:
            chosen += range(len(columns), len(columns) + len(added))
        columns += added
    is_sparse = not isinstance(table.cells, np.ndarray)
    joined = side_by_side([*blocks, table.cells[:, start:]], is_sparse=is_sparse)
    parents = {node: above for nodes in hierarchies.values() for node, above in nodes.items()}
    return replace(table, columns=columns, cells=joined, parents=parents), chosen


def _is_graph(paths: list[list[str]]) -> bool:
    if any(len(path) != 2 for path in paths):
        return False
    tops, children = map(set, zip(*paths, strict=True))
    if "root" in map(str.casefold, tops):
        return True
    graph: TopologicalSorter[str] = TopologicalSorter()
    for parent, child in paths:
        graph.add(child, parent)
    try:
        graph.prepare()
    except CycleError:  # as the tree 1/1,1/2 would be
        return False
    return bool(tops & children)


def _nodes(table: RawTable, index: int, parents: Hierarchy) -> FloatArray:
    column = table.columns[index]
    codes = np.nan_to_num(table.column(index), nan=-1).astype(np.intp)
    limits.check_shape(table.paths[0], len(codes) + len(column.values), len(parents))
    position = {node: at for at, node in enumerate(parents)}
    by_code = np.zeros((len(column.values) + 1, len(parents)))
    by_code[-1] = np.nan
    for code, text in enumerate(column.values):
        named = [node.strip() for node in text.split("@")]
        waiting = [node for node in named if node in parents or node.casefold() not in NO_NODE]
        while waiting:
            if (node := waiting.pop()) not in parents:
                raise DataError(
                    f"{table.first_place(codes == code)}: {shown(column.name)} holds "
                    f"{shown(node)}, which is not in its hierarchy. Mend the value, or declare it."
                )
            if not by_code[code, position[node]]:
                by_code[code, position[node]] = 1
                waiting += parents[node]
    return by_code[codes]
