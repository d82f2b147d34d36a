"""A node's part of the sorted columns. It stays sorted by stable filtering.

An entry packs a value's place in the table and its row as `place << 32 | row`. A column's span
holds four positions among the entries: where its negative, its positive and its missing values
start, and its end. Zeros have no entries.
"""

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import bare_kernel, helper, inlined

ROW_BITS = 0xFFFFFFFF


@inlined
def row_of(entries: IndexArray, at: int) -> int:
    return entries[np.uint64(at)] & ROW_BITS


@inlined
def value_of(values: FloatArray, entries: IndexArray, at: int) -> float:
    return values[np.uint64(entries[np.uint64(at)] >> 32)]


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
    marks: IndexArray,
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
                entries[np.uint64(end)] = place << 32 | row
                end += row >= 0
                while len(next_copies) and row >= 0 and next_copies[row] >= 0:
                    row = next_copies[row]
                    entries[end] = place << 32 | row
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
            leaves = np.int64(is_leaving[entry & ROW_BITS])
            entries[np.uint64(kept)] = entry
            kept += 1 - leaves
            if child_needs_them:
                spare[np.uint64(moved)] = entry
                moved += leaves
        start, parent[part] = parent[part], kept
    for i in range(moved):
        entries[np.uint64(kept + i)] = spare[i]
    child[0], child[1], child[2] = kept, kept + n_negative, kept + moved
