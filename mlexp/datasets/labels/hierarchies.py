"""Clus's hierarchical attribute: each node is a label, and a row has its nodes' ancestors too."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.datasets.formats.arff_syntax import cells, pieces, unquote
from mlexp.datasets.formats.numbers import side_by_side
from mlexp.datasets.formats.request import Labelled
from mlexp.datasets.labels.naming import loosely
from mlexp.datasets.raw_table import Column, RawTable
from mlexp.errors import DataError, note, shown
from mlexp.io import limits

Hierarchy: TypeAlias = dict[str, list[str]]
"""Each node's parents."""

DEEPEST = 200
_NO_NODE = ("", "root", "none")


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
            added = [Column(node, "nominal", ("0", "1")) for node in hierarchies[index]]
            blocks += [table.cells[:, start:index], _nodes(table, index, hierarchies[index])]
            start = index + 1
        if index in is_label:
            chosen += range(len(columns), len(columns) + len(added))
        columns += added
    is_sparse = not isinstance(table.cells, np.ndarray)
    joined = side_by_side([*blocks, table.cells[:, start:]], is_sparse=is_sparse)
    parents = {node: above for nodes in hierarchies.values() for node, above in nodes.items()}
    return replace(table, columns=columns, cells=joined, parents=parents), chosen


def label_parents(table: RawTable, names: list[str]) -> tuple[tuple[int, ...], ...] | None:
    """`Dataset.parents`. A node that is not among the labels passes its parents to its children."""
    if not any(table.parents.values()):
        return None
    try:
        top_down = list(TopologicalSorter(table.parents).static_order())
    except CycleError as error:
        label = shown(error.args[1][0])
        note(f"{table.paths[0]}: {label} is its own ancestor, so the labels are read as flat.")
        return None
    exact = {name: at for at, name in enumerate(names)}
    loose = {loosely(name): at for name, at in exact.items() if name not in table.parents}
    parents: list[set[int]] = [set() for _ in names]
    nearest: dict[str, set[int]] = {}
    for node in top_down:
        nearest[node] = {at for parent in table.parents.get(node, ()) for at in nearest[parent]}
        if (at := exact[node] if node in exact else loose.pop(loosely(node), None)) is not None:
            parents[at], nearest[node] = nearest[node], {at}
    return tuple(tuple(sorted(above)) for above in parents) if any(parents) else None


def _is_graph(paths: list[list[str]]) -> bool:
    if any(len(path) != 2 for path in paths):
        return False
    tops, children = map(set, zip(*paths, strict=True))
    graph: TopologicalSorter[str] = TopologicalSorter()
    for parent, child in paths:
        graph.add(child, parent)
    try:
        graph.prepare()
    except CycleError:  # as the tree 1/1,1/2 would be
        return False
    return "root" in map(str.casefold, tops) or bool(tops & children)


def _nodes(table: RawTable, index: int, parents: Hierarchy) -> FloatArray:
    column = table.columns[index]
    codes = np.nan_to_num(table.column(index), nan=-1).astype(np.intp)
    limits.check_shape(table.paths[0], len(codes) + len(column.values), len(parents))
    position = {node: at for at, node in enumerate(parents)}
    by_code = np.zeros((len(column.values) + 1, len(parents)))
    by_code[-1] = np.nan
    for code, text in enumerate(column.values):
        named = [node.strip() for node in text.split("@")]
        waiting = [node for node in named if node in parents or node.casefold() not in _NO_NODE]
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
