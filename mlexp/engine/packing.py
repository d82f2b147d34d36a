"""A prediction as bytes, for the store. Unpacking gives back exactly the same values.

After the header come the distinct scores, a code for each cell, and one bit for each decision.
Scores with too many distinct values are written out in place of the first two. Of sparse labels,
the header is followed by the CSR arrays of the best scores, and of the decisions.
"""

import math
import struct

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Labels, Matrix
from mlexp.core.dataset import Dataset
from mlexp.core.labels import as_sparse, is_sparse
from mlexp.core.prediction import Prediction

HEADER = struct.Struct("<QQQd")
"""Rows, labels, distinct scores (0 if they are written out) and midpoint (NaN for none)."""
SPARSE = 2**64 - 1
"""In place of the number of distinct scores."""
SAMPLE_CELLS = 2048


def largest_size(dataset: Dataset, n_rows: int) -> int:
    """The most bytes that a prediction can take, unless it has more decisions than scores."""
    if is_sparse(dataset.Y):
        return HEADER.size + 16 * (n_rows + 1) * (dataset.top_k + 1)
    cells = n_rows * int(dataset.Y.shape[1])
    return HEADER.size + 8 * cells + math.ceil(cells / 8)


def pack(prediction: Prediction) -> bytes:
    scores, decisions, midpoint = prediction
    midpoint = math.nan if midpoint is None else midpoint
    if is_sparse(scores):
        decisions = as_sparse(decisions)
        starts = np.concatenate([scores.indptr, decisions.indptr]).astype("<i8")
        columns = np.concatenate([scores.indices, decisions.indices]).astype("<i4")
        arrays = starts, scores.data.astype("<f8"), columns
        return b"".join([HEADER.pack(*scores.shape, SPARSE, midpoint), *(a.data for a in arrays)])
    cells = np.ascontiguousarray(scores, dtype="<f8").ravel()
    coded = _coded(cells)
    n_values = 0 if coded is None else len(coded[0])
    header = HEADER.pack(*scores.shape, n_values, midpoint)
    parts = [*(coded or [cells]), np.packbits(decisions, axis=None)]
    return b"".join([header, *(part.data for part in parts)])


def unpack(content: bytes) -> Prediction:
    n_rows, n_labels, n_values, midpoint = HEADER.unpack_from(content)
    n_cells, midpoint = n_rows * n_labels, None if math.isnan(midpoint) else midpoint
    if n_values == SPARSE:
        return Prediction(*_sparse(content, n_rows, n_labels), midpoint)
    scores = np.frombuffer(content, "<f8", n_values or n_cells, HEADER.size)
    if n_values:
        start = HEADER.size + scores.nbytes
        scores = scores[np.frombuffer(content, _code_type(n_values), n_cells, start)]
    bits = np.frombuffer(content, np.uint8, offset=len(content) - math.ceil(n_cells / 8))
    return Prediction(
        scores.astype(np.float64).reshape(n_rows, n_labels),
        np.unpackbits(bits, count=n_cells).view(bool).reshape(n_rows, n_labels),
        midpoint,
    )


def _sparse(content: bytes, *shape: int) -> tuple[Matrix, Labels]:
    starts = np.frombuffer(content, "<i8", 2 * shape[0] + 2, HEADER.size).reshape(2, -1)
    values = np.frombuffer(content, "<f8", starts[0, -1], HEADER.size + starts.nbytes)
    columns = np.frombuffer(content, "<i4", offset=HEADER.size + starts.nbytes + values.nbytes)
    scored, decided = np.split(columns, [len(values)])
    return (
        sparse.csr_matrix((values, scored, starts[0]), shape, copy=True),
        sparse.csr_matrix((np.ones(len(decided), bool), decided, starts[1]), shape, copy=True),
    )


def _coded(cells: FloatArray) -> tuple[FloatArray, IndexArray] | None:
    """Trees and neighbours give few distinct scores, so a cell needs one byte or two."""
    bits = cells.view("<u8")
    sample = bits[:: len(bits) // SAMPLE_CELLS + 1]
    if len(_distinct(sample)) > 0.9 * len(sample):
        return None
    values = _distinct(bits)
    if len(values) > min(1 << 16, len(bits) // 2):
        return None
    # A hash table finds nearly all codes, several times faster than a search.
    table = np.zeros(1 << 16, _code_type(len(values)))
    table[_slots(values)] = np.arange(len(values))
    codes = table.take(_slots(bits))
    collided = np.flatnonzero(values.take(codes) != bits)
    codes[collided] = np.searchsorted(values, bits[collided])
    return values.view("<f8"), codes


def _distinct(bits: IndexArray) -> IndexArray:
    """Several times faster than `np.unique`."""
    ordered = np.sort(bits)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def _slots(bits: IndexArray) -> IndexArray:
    """Fibonacci hashing, to 16 bits."""
    return (bits * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(48)).view(np.int64)


def _code_type(n_values: int) -> str:
    return "<u1" if n_values <= 1 << 8 else "<u2"
