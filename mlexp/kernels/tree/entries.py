"""A node's part of the sorted columns. It stays sorted by stable filtering.

An entry packs a value's key, its row and three bits of its class as `key << 32 | row << 3 | y`, so
that a scan reads one array. A column's span holds four positions among the entries: where its
negative, its positive and its missing values start, and its end. Zeros have no entries.

A column's slots are its negative values, its zeros as one, and its positive values.
"""

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import bare_kernel, helper, inlined
from mlexp.kernels.sorted_table import LEAST_GAP

ROW_BITS, CLASS_BITS = 0xFFFFFFFF, 7
ZEROS = -1
"""Stands for any row that holds 0."""


@inlined
def row_of(entry: int) -> int:
    return (entry & ROW_BITS) >> 3


@inlined
def is_cut(values: FloatArray, key: int, other: int) -> bool:
    """Whether the values of two keys, in either order, are far enough apart."""
    if key & other & 1:  # seldom
        one, two = values[np.uint64(key >> 1)], values[np.uint64(other >> 1)]
        return (one + LEAST_GAP < two) | (two + LEAST_GAP < one)
    return key != other


@inlined
def key_of_zeros(keys: IndexArray, marks: IndexArray, column: int) -> int:
    return keys[marks[column, 1]] + 0  # as 64 bits, like the key of an entry


@inlined
def slot_row(entries: IndexArray, span: IndexArray, slot: int) -> float:
    at = span[0] + slot
    return float(ZEROS if at == span[1] else row_of(entries[np.uint64(at - (at > span[1]))]))


@bare_kernel
def link_copies(sources: IndexArray, first_copies: IndexArray, next_copies: IndexArray) -> int:
    """Chain the rows that come from one row of the table, and count the repeats."""
    repeats = 0
    for row in range(len(sources)):
        next_copies[row], first_copies[sources[row]] = first_copies[sources[row]], row
        repeats += next_copies[row] >= 0
    return repeats


@bare_kernel
def list_entries(
    sorted_rows: IndexArray,
    keys: IndexArray,
    marks: IndexArray,
    y: IndexArray,
    columns: IndexArray,
    first_copies: IndexArray,
    next_copies: IndexArray,
    entries: IndexArray,
    spans: IndexArray,
) -> None:
    """Fill in the root's entries and spans. `next_copies` is empty if no row repeats."""
    end = 0
    for i in range(len(columns)):
        column = columns[i]
        for part in range(3):
            spans[column, part] = end
            for place in range(marks[column, part], marks[column, part + 1]):
                row = first_copies[np.uint32(sorted_rows[np.uint64(place)])]
                key = np.int64(keys[np.uint64(place)]) << 32
                entries[np.uint64(end)] = key | row << 3 | y[row] & CLASS_BITS
                end += row >= 0
                while len(next_copies) and row >= 0 and next_copies[row] >= 0:
                    row = next_copies[row]
                    entries[end] = key | row << 3 | y[row] & CLASS_BITS
                    end += 1
        spans[column, 3] = end


@helper
def hand_down(
    entries: IndexArray,
    parent: IndexArray,
    child: IndexArray,
    is_leaving: BoolArray,
    spare: IndexArray,
    child_needs_them: bool,
) -> None:
    """Move the entries of the leaving rows to the end of the parent's span, as the child's span."""
    start, kept, moved, n_negative = parent[0], parent[0], 0, 0
    for part in range(1, 3):
        n_negative = moved
        for at in range(start, parent[part]):
            entry = entries[np.uint64(at)]
            leaves = int(is_leaving[row_of(entry)])
            entries[np.uint64(kept)] = entry
            kept += 1 - leaves
            if child_needs_them:
                spare[np.uint64(moved)] = entry
                moved += leaves
        start, parent[part] = parent[part], kept
    for i in range(moved):
        entries[np.uint64(kept + i)] = spare[i]
    child[0], child[1], child[2] = kept, kept + n_negative, kept + moved
