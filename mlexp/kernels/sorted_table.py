"""Training rows, sorted once and shared by the trees and the gains of all labels."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.kernels.jit import kernel
from mlexp.kernels.rows import Rows, as_rows, to_sparse

LEAST_GAP = 1e-5
"""C4.5 cuts only between values that are further apart."""
MISSING_RUN = 2**31 - 1
OCCUPIED_BITS = 1024


class SortedTable(NamedTuple):
    rows: Rows
    occupied: IndexArray
    """Per row, bit (column mod `OCCUPIED_BITS`) of its stored values: most zeros need no search."""
    levels: IndexArray
    sorted_values: FloatArray
    """Column by column, ascending, with the missing ones last. One entry stands for all of a
    column's zeros, so that sparse data costs only its other values."""
    sorted_rows: IndexArray
    """The row of each sorted value; one past the last row for the entry of the zeros."""
    sorted_runs: IndexArray
    """Twice the number of each value's run, in which no gap is over `LEAST_GAP`; plus 1 if the run
    as a whole is wider than that. So a search for cuts seldom needs the values themselves."""
    column_starts: IndexArray
    slots: IndexArray
    """Row by row, the counter that each nominal value other than 0 adds to."""
    slot_starts: IndexArray
    first_slots: IndexArray
    """Per column, its counter of missing values; the counter of code c is c further on."""
    xlogx: FloatArray
    """n log2 n for every whole number of rows."""
    has_missing: bool


def sort_table(X: Matrix, levels: IndexArray) -> SortedTable:
    X = to_sparse(X)
    rows, by_column, n_rows = as_rows(X), X.tocsc(), X.shape[0]
    values = np.insert(by_column.data, by_column.indptr[:-1], 0)
    owners = np.insert(by_column.indices, by_column.indptr[:-1], n_rows).astype(np.int32)
    starts = by_column.indptr + np.arange(len(levels) + 1)
    out_of_order = np.append(~(values[:-1] <= values[1:]), False)
    out_of_order[starts[1:] - 1] = False
    for column in np.flatnonzero(np.logical_or.reduceat(out_of_order, starts[:-1])):
        part = slice(starts[column], starts[column + 1])
        order = np.argsort(values[part])
        values[part], owners[part] = values[part][order], owners[part][order]
    return _table(rows, levels, values, owners, starts)


def take_rows(table: SortedTable, chosen: IndexArray) -> SortedTable:
    """The table of some rows, which may repeat, by filtering instead of sorting again."""
    data, n_rows = table.rows, len(table.xlogx) - 1
    X = sparse.csr_matrix((data.values, data.columns, data.starts), (n_rows, data.width))
    # The zeros' row stays one past the last.
    sources = np.append(chosen, n_rows)
    copies, by_source = np.bincount(sources), np.argsort(sources, kind="stable")
    kept = np.flatnonzero((copies > 0)[table.sorted_rows])
    old_rows = table.sorted_rows[kept]
    repeats = copies[old_rows]
    places = np.append(0, np.cumsum(repeats))
    first_copies = (np.cumsum(copies) - copies)[old_rows]
    owners = by_source[np.repeat(first_copies - places[:-1], repeats) + np.arange(places[-1])]
    values = np.repeat(table.sorted_values[kept], repeats)
    starts = places[np.searchsorted(kept, table.column_starts)]
    return _table(as_rows(X[chosen]), table.levels, values, owners.astype(np.int32), starts)


def _table(
    rows: Rows, levels: IndexArray, values: FloatArray, owners: IndexArray, starts: IndexArray
) -> SortedTable:
    first_slots = np.append(0, np.cumsum(levels))
    nominal = np.flatnonzero((levels > 0)[rows.columns])
    codes = np.nan_to_num(rows.values[nominal]).astype(np.int64)
    counts = np.arange(len(rows.starts), dtype=np.float64)
    return SortedTable(
        rows,
        _occupied(rows),
        levels.astype(np.int64),
        values,
        owners,
        _runs(values, starts),
        starts,
        slots=(first_slots[rows.columns[nominal]] + codes).astype(np.uint32),
        slot_starts=np.searchsorted(nominal, rows.starts),
        first_slots=first_slots,
        xlogx=counts * np.log2(np.maximum(counts, 1)),
        has_missing=bool(np.isnan(rows.values).any()),
    )


@kernel
def _occupied(rows: Rows) -> IndexArray:
    bits = np.zeros((len(rows.starts) - 1, OCCUPIED_BITS // 8), dtype=np.uint8)
    for row in range(len(bits)):
        for column in rows.columns[rows.starts[row] : rows.starts[row + 1]]:
            bits[row, column % OCCUPIED_BITS >> 3] |= 1 << (column & 7)
    return bits


def _runs(values: FloatArray, starts: IndexArray) -> IndexArray:
    begins = np.append(True, values[:-1] + LEAST_GAP < values[1:]) | np.isnan(values)
    begins[starts[:-1]] = True
    firsts = np.flatnonzero(begins)
    is_wide = values[firsts] + LEAST_GAP < values[np.append(firsts[1:], len(values)) - 1]
    runs = np.cumsum(begins) - 1
    numbers = runs - np.repeat(runs[starts[:-1]], np.diff(starts))
    return np.where(np.isnan(values), MISSING_RUN, 2 * numbers + is_wide[runs]).astype(np.int32)
