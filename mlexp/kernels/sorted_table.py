"""Training rows, sorted once and shared by the trees and the gains of all labels."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, Matrix
from mlexp.errors import DataError
from mlexp.kernels.jit import bare_kernel
from mlexp.kernels.rows import Rows, as_rows

LEAST_GAP = 1e-5
"""C4.5 cuts only between values that are further apart."""
OCCUPIED_BITS = 1024
MOST_VALUES = 2**30


class SortedTable(NamedTuple):
    rows: Rows
    occupied: IndexArray
    """Per row, bit (column mod `OCCUPIED_BITS`) of its stored values: most zeros need no search."""
    levels: IndexArray
    sorted_values: FloatArray
    """Column by column, ascending, with the missing ones last. One place stands for all of a
    column's zeros, so that sparse data costs only its other values."""
    sorted_rows: IndexArray
    """The row of each sorted value; one past the last row for the place of the zeros."""
    sorted_keys: IndexArray
    """What a search needs of each value. Values with no gap over `LEAST_GAP` form a run, and share
    twice its first place. If the run as a whole is wider, each has twice its own place, plus 1."""
    marks: IndexArray
    """Per column, four places: its first, that of its zeros, its first missing one, and its end."""
    is_flag: BoolArray
    """Whether a column holds only 0 and one value above it, so that counting can replace order."""
    flags: IndexArray
    """Row by row, the flag columns that are not 0."""
    flag_starts: IndexArray
    xlogx: FloatArray
    """n log2 n for every whole number of rows."""
    has_missing: bool
    has_blurred: bool
    """Whether in some column nine in ten of the gaps between values are too small for a cut."""


def sort_table(X: Matrix, levels: IndexArray) -> SortedTable:
    rows, n_rows = as_rows(X), X.shape[0]
    values, owners, starts = _sort_sparse(X) if sparse.issparse(X) else _sort_dense(X)
    zeros_at, ends = np.flatnonzero(owners == n_rows), starts[1:]
    n_missing = np.diff(np.searchsorted(np.flatnonzero(np.isnan(values)), starts))
    marks = np.column_stack([starts[:-1], zeros_at, ends - n_missing, ends]).astype(np.int64)
    if max(len(values), 2 * n_rows) >= MOST_VALUES:
        raise DataError(f"c45 takes at most {MOST_VALUES:,} values other than 0. Use fewer rows.")
    keys = np.zeros(len(values), dtype=np.int32)
    has_blurred = _find_runs(values, marks, n_rows, keys)
    highest, second = values[ends - 1], values[np.minimum(zeros_at + 1, ends - 1)]
    is_flag = (zeros_at == starts[:-1]) & (second == highest) & (highest > LEAST_GAP)
    occupied = np.zeros((n_rows, OCCUPIED_BITS // 8), dtype=np.uint8)
    if sparse.issparse(X):
        _mark_occupied(rows, occupied)
        cells = np.flatnonzero(is_flag[rows.columns])
        flags, flag_starts = rows.columns[cells], np.searchsorted(cells, rows.starts)
    else:
        columns = np.flatnonzero(is_flag)
        flag_rows, places = np.nonzero(X[:, columns])
        flags, flag_starts = columns[places], np.searchsorted(flag_rows, np.arange(n_rows + 1))
    return SortedTable(
        rows,
        occupied,
        levels.astype(np.int64),
        values,
        owners,
        keys,
        marks,
        is_flag,
        flags.astype(np.uint32),
        flag_starts,
        xlogx_table(n_rows),
        has_missing=bool(n_missing.any()),
        has_blurred=has_blurred,
    )


def xlogx_table(n_rows: int) -> FloatArray:
    counts = np.arange(n_rows + 1, dtype=np.float64)
    return counts * np.log2(np.maximum(counts, 1))


def _sort_sparse(X: Matrix) -> tuple[FloatArray, IndexArray, IndexArray]:
    by_column = X.tocsc()
    values = np.insert(by_column.data, by_column.indptr[:-1], 0)
    owners = np.insert(by_column.indices, by_column.indptr[:-1], X.shape[0]).astype(np.int32)
    starts = by_column.indptr + np.arange(X.shape[1] + 1)
    out_of_order = np.append(~(values[:-1] <= values[1:]), False)
    out_of_order[starts[1:] - 1] = False
    for column in np.flatnonzero(np.logical_or.reduceat(out_of_order, starts[:-1])):
        part = slice(starts[column], starts[column + 1])
        order = np.argsort(values[part])
        values[part], owners[part] = values[part][order], owners[part][order]
    return values, owners, starts


def _sort_dense(X: FloatArray) -> tuple[FloatArray, IndexArray, IndexArray]:
    n_rows = len(X)
    by_column = np.ascontiguousarray(X.T)
    starts = np.cumsum([0, *(np.count_nonzero(column != 0) + 1 for column in by_column)])
    values, owners = np.empty(starts[-1]), np.empty(starts[-1], dtype=np.int32)
    column_values = np.zeros(n_rows + 1)
    for column, (start, end) in enumerate(pairwise(starts.tolist())):
        column_values[:-1] = by_column[column]
        if end - start > n_rows:
            order = column_values.argsort()
        else:
            stored = np.append(column_values.nonzero()[0], n_rows)
            order = stored[column_values[stored].argsort()]
        values[start:end], owners[start:end] = column_values[order], order
    return values, owners, starts


@bare_kernel
def _find_runs(values: FloatArray, marks: IndexArray, n_rows: int, keys: IndexArray) -> bool:
    """Fill in the keys, and return `has_blurred`."""
    has_blurred = False
    for column in range(len(marks)):
        first, end, n_cuts, n_gaps = marks[column, 0], marks[column, 2], 0, 0
        unused = marks[column, 1] if marks[column, 3] - first > n_rows else -1
        previous = np.inf
        for place in range(first, end):
            value = values[np.uint64(place)]
            if place != unused:
                n_gaps += previous < value
                n_cuts += previous + LEAST_GAP < value
                previous = value
            keys[np.uint64(place)] = 2 * first
            if place + 1 == end or value + LEAST_GAP < values[np.uint64(place + 1)]:
                if values[np.uint64(first)] + LEAST_GAP < value:
                    for inside in range(first, place + 1):
                        keys[inside] = 2 * inside + 1
                first = place + 1
        has_blurred |= 10 * n_cuts < n_gaps
    return has_blurred


@bare_kernel
def _mark_occupied(rows: Rows, bits: IndexArray) -> None:
    for row in range(len(bits)):
        for cell in range(rows.starts[row], rows.starts[row + 1]):
            bit = rows.columns[cell] & (OCCUPIED_BITS - 1)
            bits[row, bit >> 3] |= 1 << (bit & 7)
