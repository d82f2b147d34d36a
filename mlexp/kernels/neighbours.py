"""Exact nearest neighbours, whose ties do not depend on storage, column order or summing.

Distances are squared. Reference rows are visited in order, and a later row displaces an earlier
one only if it is nearer by more than rounding error. Matrix products merely screen the rows: a
distance that they cannot resolve is summed again from the differences.
"""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import helper, inlined, kernel
from mlexp.kernels.rows import Rows

NEARER = 1 - 1e-10
"""A distance is smaller than another only if it is below this share of it, less a floor."""
RESOLVED = 1e-3
"""A screened distance above this share of the two squared norms has digits to spare."""
CHUNK = 32


class Screen(NamedTuple):
    """What turns a screening key back into a distance."""

    reference: Rows
    queries: Rows
    reference_norms: FloatArray
    query_norms: FloatArray
    error: float
    """A bound on a key's rounding error, as a share of the two squared norms."""
    floor: float
    """Distances that differ by less are tied, however small they are."""
    is_euclidean: bool
    skip_self: bool


@helper
def _distance(a: Rows, i: int, b: Rows, j: int) -> float:
    p, p_end, q, q_end = a.starts[i], a.starts[i + 1], b.starts[j], b.starts[j + 1]
    total, are_full = 0.0, p_end - p == q_end - q == a.width
    while p < p_end or q < q_end:
        if are_full or (p < p_end and q < q_end and a.columns[p] == b.columns[q]):
            total += (a.values[p] - b.values[q]) ** 2
            p += 1
            q += 1
        elif q == q_end or (p < p_end and a.columns[p] < b.columns[q]):
            total += a.values[p] ** 2
            p += 1
        else:
            total += b.values[q] ** 2
            q += 1
    return total


@helper
def _insert(best: FloatArray, found: IndexArray, distance: float, row: int, floor: float) -> float:
    """Put a row among the best so far, and return the distance that the next must be below."""
    place = len(best)
    while place > 0 and distance < best[place - 1] * NEARER - floor:
        place -= 1
        if place + 1 < len(best):
            best[place + 1], found[place + 1] = best[place], found[place]
    if place < len(best):
        best[place], found[place] = distance, row
    limit: float = best[len(best) - 1] * NEARER - floor
    return limit


@helper
def _next_chunk(keys: FloatArray, start: int, limit: float) -> int:
    """The first chunk from `start` on that may hold a key below the limit."""
    while start + CHUNK <= len(keys):
        below = 0
        for j in range(CHUNK):  # a fixed length and an unsigned index let this vectorise
            below += keys[np.uint64(start + j)] < limit
        if below:
            break
        start += CHUNK
    return start


@helper
def _select(
    screen: Screen, query: int, keys: FloatArray, best: FloatArray, found: IndexArray
) -> None:
    """A key plus `offset` is a lower bound on the distance to its row."""
    norm, norms = screen.query_norms[query], screen.reference_norms
    error, floor = screen.error, screen.floor
    offset = norm * (1 - error)
    if screen.skip_self:
        keys[query] = np.inf
    best[:] = np.inf
    limit, start = np.inf, 0
    while start < len(keys) and limit > 0:
        for row in range(start, min(start + CHUNK, len(keys))):
            if keys[row] < limit - offset:
                both = norm + norms[row]
                distance = keys[row] + offset + error * both
                if screen.is_euclidean and distance < RESOLVED * both:
                    distance = _distance(screen.queries, query, screen.reference, row)
                limit = _insert(best, found, distance, row, floor)
        start = _next_chunk(keys, start + CHUNK, limit - offset)


@kernel
def nearest_by_keys(
    screen: Screen, keys: FloatArray, first: int, found: IndexArray, distances: FloatArray
) -> None:
    """Fill `found` for the queries from `first` on, given a row of screening keys for each."""
    for i in range(len(keys)):
        _select(screen, first + i, keys[i], distances[first + i], found[first + i])


@kernel
def nearest_by_columns(
    screen: Screen, by_column: Rows, found: IndexArray, distances: FloatArray
) -> None:
    """Fill `found` for sparse queries, from the reference rows stored column by column."""
    base = screen.reference_norms * (1 - screen.error)
    keys, queries = np.empty(len(base)), screen.queries
    rows, values = by_column.columns, by_column.values
    for query in range(len(found)):
        for row in range(len(base)):
            keys[row] = base[row]
        for at in range(queries.starts[query], queries.starts[query + 1]):
            column, factor = queries.columns[at], -2 * queries.values[at]
            for entry in range(
                np.uint64(by_column.starts[column]), np.uint64(by_column.starts[column + 1])
            ):
                keys[np.uint32(rows[entry])] += factor * values[entry]
        _select(screen, query, keys, distances[query], found[query])


@kernel
def nearest_along_curve(
    by_column: Rows,
    queries: FloatArray,
    first: int,
    n_rows: int,
    sizes: IndexArray,
    floors: FloatArray,
    found: IndexArray,
) -> None:
    """Fill `found[step]` with the neighbours over the first `sizes[step]` columns.

    `queries` is a dense block, whose first row is query number `first`. The first `n_rows`
    queries are the reference rows themselves, and skip themselves.
    """
    distances, saved, best = np.empty(n_rows), np.empty(n_rows), np.empty(found.shape[2])
    for i in range(len(queries)):
        query = first + i
        for row in range(n_rows):
            distances[row] = np.inf if row == query else 0.0
        for step in range(len(sizes)):
            for column in range(sizes[step - 1] if step else 0, sizes[step]):
                _add_column(by_column, column, queries[i, column], saved, distances)
            # The last step's neighbours bound this step's, which spares most insertions.
            bound = 0.0 if step else np.inf
            for place in range(len(best) if step else 0):
                bound = max(bound, distances[found[step - 1, query, place]])
            bound = (bound + 2 * floors[step]) / NEARER**2 + 1e-300
            _select_exact(distances, bound, floors[step], best, found[step, query])


@inlined
def _add_column(
    by_column: Rows, column: int, value: float, saved: FloatArray, sums: FloatArray
) -> None:
    """Add each row's squared difference to `value`. Unsigned indices need no check for a sign."""
    rows, values = by_column.columns, by_column.values
    start, end = np.uint64(by_column.starts[column]), np.uint64(by_column.starts[column + 1])
    if end - start == len(sums):
        for row in range(end - start):
            sums[row] += (values[start + row] - value) ** 2
    elif value == 0:
        for entry in range(start, end):
            sums[np.uint32(rows[entry])] += values[entry] ** 2
    else:
        for entry in range(start, end):
            saved[entry - start] = sums[np.uint32(rows[entry])] + (values[entry] - value) ** 2
        for row in range(np.uint64(len(sums))):
            sums[row] += value**2
        for entry in range(start, end):
            sums[np.uint32(rows[entry])] = saved[entry - start]


@helper
def _select_exact(
    distances: FloatArray, bound: float, floor: float, best: FloatArray, found: IndexArray
) -> None:
    best[:] = np.inf
    limit = bound
    start = _next_chunk(distances, 0, limit)
    while start < len(distances):
        for row in range(start, min(start + CHUNK, len(distances))):
            distance = distances[np.uint64(row)]
            if distance < limit:
                limit = min(bound, _insert(best, found, distance, row, floor))
        if limit <= 0:
            break
        start = _next_chunk(distances, start + CHUNK, limit)


@kernel
def count_votes(found: IndexArray, k: int, Y: LabelArray) -> IndexArray:
    """Per query and label, how many of its first k neighbours are positive."""
    votes = np.zeros((len(found), Y.shape[1]), dtype=np.int32)
    for query in range(len(found)):
        sums = votes[query]
        for place in range(k):
            truth = Y[found[query, place]]
            for label in range(len(truth)):
                sums[label] += truth[label]
    return votes


@kernel
def tally_votes(votes: IndexArray, k: int, Y: LabelArray) -> FloatArray:
    """By class, label and number of votes, how many rows there are."""
    tally = np.zeros((2, Y.shape[1], k + 1))
    for row in range(len(Y)):
        for label in range(Y.shape[1]):
            tally[np.uint8(Y[row, label]), label, np.uint32(votes[row, label])] += 1
    return tally
