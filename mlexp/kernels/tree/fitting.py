"""Fits one tree. The kernels' working space is made here, where it costs no time to compile."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.sorted_table import SortedTable, xlogx_table
from mlexp.kernels.tree.cut_search import FEW_CLASSES, SMALL_BLOCK, Sweep
from mlexp.kernels.tree.entries import link_copies, list_entries
from mlexp.kernels.tree.growing import NO_ROOM, PLACE, Levels, Work, grow
from mlexp.kernels.tree.pruning import NOTE, Lists, prune
from mlexp.kernels.tree.pruning_rules import Pruning
from mlexp.kernels.tree.routing import NODE, SLACK, Target, Tree
from mlexp.kernels.tree.samples import Sample
from mlexp.kernels.tree.scoring import Leaves
from mlexp.kernels.tree.split_search import Tally
from mlexp.kernels.tree.weighted_growing import Ordered, grow_weighted
from mlexp.kernels.tree.weighted_pruning import leaf_samples, prune_weighted
from mlexp.kernels.tree.weighted_search import Scales

MANY_VALUES = 0.3
"""A nominal feature with this many values per row stays out of the average gain."""
MOST_COUNTED_CLASSES, MOST_COUNTS = 32, 2**22
"""Beyond these, a count for each class and flag column costs more than the column's entries."""


class Rules(NamedTuple):
    min_leaf: int
    slack: float
    pruning: Pruning


class TreeFit:
    """The tree for the classes `y` of the table's rows `sources`, on some ascending columns."""

    def __init__(
        self,
        table: SortedTable,
        sources: IndexArray,
        y: IndexArray,
        n_classes: int,
        columns: IndexArray,
        rules: Rules,
    ) -> None:
        y, sources = np.array(y, dtype=np.int64), np.array(sources, dtype=np.int64)
        if y.min() < 0 or y.max() >= n_classes:  # the kernels check no bounds
            raise ValueError(f"Classes must be counted from 0 to {n_classes - 1}.")
        self.table, self.pruning, self.n_rows = table, rules.pruning, len(y)
        self.columns = np.array(columns, dtype=np.int64)
        averaged = table.levels < MANY_VALUES * len(y) - SLACK
        if not averaged[self.columns].any():
            averaged[:] = True
        first_copies, self.next_copies = np.full(len(table.occupied) + 1, -1), np.empty_like(y)
        self.repeats = link_copies(sources, first_copies, self.next_copies)
        whole = table.xlogx if len(y) < len(table.xlogx) else xlogx_table(len(y))
        min_leaf = min(rules.min_leaf, len(y))
        self.target = Target(
            sources, first_copies, y, n_classes, averaged, min_leaf, rules.slack, whole
        )

    def for_label(self) -> Tree:
        """Each node's `positive` is the weight of class 1."""
        return self._weighted() if self.table.has_missing else self._whole()[0]

    def for_classes(self) -> tuple[Tree, Leaves]:
        if not self.table.has_missing:
            tree, leaf_of_row = self._whole()
            return tree, self._leaves(tree, leaf_of_row, self.target.y, None)
        tree = self._weighted()
        nodes, samples = zip(
            *leaf_samples(self.table.rows, self.target, tree, self._everyone()), strict=True
        )
        rows, weights = map(np.concatenate, zip(*samples, strict=True))
        reached = np.repeat(nodes, [len(sample.rows) for sample in samples])
        return tree, self._leaves(tree, reached, self.target.y[rows], weights)

    def _leaves(
        self, tree: Tree, reached: IndexArray, y: IndexArray, weights: FloatArray | None
    ) -> Leaves:
        cells, places = np.unique(reached * self.target.n_classes + y, return_inverse=True)
        nodes, classes = np.divmod(cells, self.target.n_classes)
        shares = np.bincount(places, weights) / tree["weight"][nodes]
        return Leaves(np.searchsorted(nodes, np.arange(len(tree) + 1)), classes, shares)

    def _whole(self) -> tuple[Tree, IndexArray]:
        """The pruned tree, and each row's leaf."""
        table, n_rows, room, size = self.table, self.n_rows, 2 * self.n_rows, NO_ROOM
        while size == NO_ROOM:  # nominal features can have any number of empty branches
            tree, places = np.empty(room, dtype=NODE), np.empty(room, dtype=PLACE)
            tree["weight"][0], places[0] = n_rows, (0, 0, False, False, 0, -1)
            branches, spare = np.empty((2, n_rows + 1), dtype=np.int64)
            work = Work(np.arange(n_rows), branches, spare, np.zeros(n_rows, bool), self._tests())
            size = grow(table, self.target, *self._tables(), self._levels(), work, tree, places)
            room *= 4
        links, guest_links, leaves = np.zeros((3, n_rows + 1), dtype=np.int64)
        pending, path = np.zeros((2, size), dtype=np.int64)
        moved, counts = np.empty(2 * n_rows, np.int64), np.zeros(self.target.n_classes, np.int64)
        notes = np.zeros(size, dtype=NOTE)
        n_kept = prune(
            table.rows,
            table.occupied,
            self.target,
            self.pruning,
            tree[:size],
            work.order,
            places,
            notes,
            np.empty(size),
            Lists(links, guest_links, moved, leaves, pending, path, counts),
        )
        tree, notes = tree.take(path[:n_kept]), notes.take(path[:n_kept])
        if self.target.n_classes == 2:
            of_kind = notes["of_kind"]
            tree["positive"] = np.where(notes["kind"], of_kind, tree["weight"] - of_kind)
        return tree, leaves[:n_rows]

    def _weighted(self) -> Tree:
        table, target, n_rows = self.table, self.target, self.n_rows
        totals, rest, side = np.zeros((3, target.n_classes + 1))
        space = np.zeros(n_rows), totals, rest, side, np.zeros((n_rows + 2, 2))
        scales = Scales(target.y, target.xlogx, target.n_classes, target.min_leaf, *space)
        spans = np.empty((len(table.levels), 4), dtype=np.int64)
        entries, everyone = self._entries(self.columns, spans), self._everyone()
        root = Ordered(self.columns, spans[self.columns].ravel(), entries)
        room, size, is_inside = 4 * n_rows, NO_ROOM, np.zeros(n_rows, dtype=bool)
        while size == NO_ROOM:
            tree, tests = np.zeros(room, NODE), self._tests()
            size = grow_weighted(
                table, target, *self._tables(), scales, everyone, root, is_inside, tests, tree
            )
            room *= 4
        kept = np.empty(size, dtype=np.int64)
        n_kept = prune_weighted(
            table.rows, target, self.pruning, tree[:size], everyone, side, np.empty(size), kept
        )
        return tree.take(kept[:n_kept])

    def _levels(self) -> Levels:
        width, n_classes = len(self.table.levels), self.target.n_classes
        depth, is_counted = self.n_rows.bit_length() + 1, self.table.is_flag
        if n_classes > MOST_COUNTED_CLASSES or n_classes * width > MOST_COUNTS:
            is_counted = np.zeros(width, dtype=bool)
        listed = self.columns[~is_counted[self.columns]]
        n_counted = width if len(listed) < len(self.columns) else 0
        columns = np.empty((depth, len(self.columns)), dtype=np.uint64)
        columns[0] = self.columns
        counts = np.empty((depth, n_classes, n_counted), dtype=np.int32)
        spans = np.empty((depth, width if len(listed) else 0, 4), dtype=np.int64)
        n_columns = np.full(depth, len(self.columns))
        return Levels(
            columns, n_columns, is_counted, counts, spans, self._entries(listed, spans[0])
        )

    def _entries(self, columns: IndexArray, spans: IndexArray) -> IndexArray:
        if not len(columns):
            return columns
        marks, target = self.table.marks, self.target
        most_copies = int(np.bincount(target.sources).max()) if self.repeats else 1
        sizes = np.minimum((marks[columns, 3] - marks[columns, 0]) * most_copies, self.n_rows)
        entries = np.empty(sizes.sum() + 1, dtype=np.int64)
        next_copies = self.next_copies if self.repeats else self.next_copies[:0]
        list_entries(
            self.table.sorted_rows,
            self.table.sorted_keys,
            marks,
            target.y,
            columns,
            target.first_copies,
            next_copies,
            entries,
            spans,
        )
        return entries

    def _tables(self) -> tuple[Tally, Sweep]:
        target, n_blocks = self.target, self.n_rows // SMALL_BLOCK + 2
        totals, present, starts, at = np.zeros((4, target.n_classes), dtype=np.int64)
        terms, sides, saved = np.empty((3, self.n_rows + target.n_classes + 2))
        cursors = np.empty(n_blocks * FEW_CLASSES, dtype=np.int64)
        sweep = Sweep(
            saved, np.empty_like(target.y), cursors, np.zeros(n_blocks), np.empty(n_blocks)
        )
        return Tally(target.y, target.xlogx, totals, present, starts, at, terms, sides), sweep

    def _tests(self) -> FloatArray:
        return np.empty((len(self.columns) + 1, 5))

    def _everyone(self) -> Sample:
        return Sample(np.arange(self.n_rows), np.ones(self.n_rows))
