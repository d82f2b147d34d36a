"""A prediction as bytes, for the store. Unpacking gives back exactly the same values.

After the header come the distinct scores, a code for each cell, and one bit for each decision.
Scores with too many distinct values are written out in place of the first two.
"""

import math
import struct

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.core.prediction import Prediction

HEADER = struct.Struct("<QQQd")
"""Rows, labels, distinct scores (0 if they are written out) and midpoint (NaN for none)."""
SAMPLE_CELLS = 2048


def largest_size(cells: int) -> int:
    """The most bytes that a prediction of this many cells can take."""
    return HEADER.size + 8 * cells + math.ceil(cells / 8)


def pack(prediction: Prediction) -> bytes:
    scores, decisions, midpoint = prediction
    cells = np.ascontiguousarray(scores, dtype="<f8").ravel()
    coded = _coded(cells)
    n_values = 0 if coded is None else len(coded[0])
    header = HEADER.pack(*scores.shape, n_values, math.nan if midpoint is None else midpoint)
    parts = [*(coded or [cells]), np.packbits(decisions, axis=None)]
    return b"".join([header, *(part.data for part in parts)])


def unpack(content: bytes) -> Prediction:
    n_rows, n_labels, n_values, midpoint = HEADER.unpack_from(content)
    n_cells = n_rows * n_labels
    scores = np.frombuffer(content, "<f8", n_values or n_cells, HEADER.size)
    if n_values:
        start = HEADER.size + scores.nbytes
        scores = scores[np.frombuffer(content, _code_type(n_values), n_cells, start)]
    bits = np.frombuffer(content, np.uint8, offset=len(content) - math.ceil(n_cells / 8))
    return Prediction(
        scores.astype(np.float64).reshape(n_rows, n_labels),
        np.unpackbits(bits, count=n_cells).view(bool).reshape(n_rows, n_labels),
        None if math.isnan(midpoint) else midpoint,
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
