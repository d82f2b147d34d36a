"""Plain numbers in bulk. Each function raises ValueError at anything it does not expect."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, Matrix
from mlexp.datasets.raw_table import Column
from mlexp.io import limits
from mlexp.io.cells import number
from mlexp.io.text_file import Block, TextFile

COMPILED_FROM_BYTES = 4 << 20
"""Smaller files are read sooner than numba is imported."""
CELLS_PER_MOVE = 1 << 16


class DenseRows:
    """One array that the dense rows of some files are read into, so that none is copied."""

    def __init__(self, texts: Sequence[TextFile], width: int) -> None:
        # Pages beyond the last row are never touched, so they take no memory.
        most = sum(min(text.most_lines, text.size // width + 1) for text in texts)
        limits.check_shape(texts[0].path, most, width)
        self._cells = np.empty((most, width))
        self._count = 0

    @property
    def free(self) -> FloatArray:
        return self._cells[self._count :]

    @property
    def filled(self) -> FloatArray:
        return self._cells[: self._count]

    def add(self, rows: FloatArray) -> FloatArray:
        """Append the rows, unless they were written in place, and return where they now are."""
        place = self.free[: len(rows)]
        if rows.base is not self._cells:
            place[:] = rows
        self._count += len(rows)
        return place


def is_large(texts: Sequence[TextFile]) -> bool:
    return sum(text.size for text in texts) >= COMPILED_FROM_BYTES


class Parsed(NamedTuple):
    rows: FloatArray
    lines: IndexArray
    unread: BoolArray
    """Which columns hold more than numbers."""
    data: bytes
    starts: IndexArray

    def texts(self, column: int) -> list[str]:
        """A column's cells as they are written, quotes and all."""
        spans = self.starts[:, column : column + 2].tolist()
        return [self.data[start:end].rstrip(b" ")[:-1].decode() for start, end in spans]


def compiled_rows(block: Block, separator: str, into: FloatArray, *, allows_empty: bool) -> Parsed:
    """Fills the first rows of `into`."""
    from mlexp.kernels.number_text import parse_rows, powers_of_ten

    if not separator.isascii() or separator in "+-.eE0123456789":
        raise ValueError("an unusual separator")
    into = into[: len(block.data) // into.shape[1] + 1]
    lines, unread = np.empty(len(into), np.int64), np.zeros(into.shape[1], bool)
    starts = np.empty((len(into), into.shape[1] + 1), np.int64)
    text, tens = np.frombuffer(block.data, np.uint8), powers_of_ten()
    count = parse_rows(text, ord(separator), allows_empty, tens, into, starts, lines, unread)
    if count < 0:
        raise ValueError("wrong number of values")
    return Parsed(into[:count], lines[:count] + block.first, unread, block.data, starts[:count])


def keep_columns(cells: Matrix, kept: Sequence[int]) -> Matrix:
    """These columns of a matrix, which is used up: a dense one may be compacted in place."""
    if not isinstance(cells, np.ndarray):
        return cells[:, kept]
    rows, width = cells.shape
    if list(kept) == list(range(width)):
        return cells
    if 2 * len(kept) < width or not (cells.flags.c_contiguous and cells.flags.writeable):
        return cells.take(kept, axis=1)
    compact = cells.reshape(-1)[: rows * len(kept)].reshape(rows, len(kept))
    columns, step = _as_index(np.array(kept)), CELLS_PER_MOVE // width + 1
    for start in range(0, rows, step):
        compact[start : start + step] = cells[start : start + step, columns]
    return compact


def as_floats(values: Any) -> FloatArray:
    """In C order. A binary file may hold signalling NaNs, at which every sum would warn."""
    with np.errstate(invalid="ignore"):
        floats = np.require(values, np.float64, ["C", "W"])
        floats[np.isnan(floats)] = np.nan
    return floats


def side_by_side(blocks: Sequence[Matrix], *, is_sparse: bool) -> Matrix:
    from scipy import sparse

    if is_sparse:
        return sparse.hstack(list(map(sparse.csr_matrix, blocks)), format="csr", dtype=np.float64)
    dense = [block.toarray() if sparse.issparse(block) else block for block in blocks]
    joined = np.empty((len(dense[0]), sum(block.shape[1] for block in dense)))
    return np.concatenate(dense, axis=1, out=joined)


def _as_index(columns: IndexArray) -> IndexArray | slice:
    """A slice if the columns are adjacent, since that is much quicker."""
    adjacent = len(columns) and (np.diff(columns) == 1).all()
    return slice(columns[0], columns[-1] + 1) if adjacent else columns


def number_rows(lines: list[str], width: int, separator: str | None) -> FloatArray:
    """One row for each line. With no `separator`, any white space separates."""
    if not lines:
        return np.empty((0, width))
    if not lines[0].strip():
        raise ValueError("empty row")
    rows = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
    if rows.shape != (len(lines), width):
        raise ValueError("wrong number of values")
    return rows


def sparse_rows(pairs: FloatArray, counts: Sequence[int], width: int) -> Matrix:
    """A CSR matrix from (column, value) pairs, of which each row takes its count in turn."""
    from scipy import sparse

    columns = pairs[:, 0]
    if not ((columns >= 0) & (columns < width) & (columns == np.floor(columns))).all():
        raise ValueError("not a column")
    starts = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
    parts = (pairs[:, 1].copy(), columns.astype(np.int32), starts)
    block = sparse.csr_matrix(parts, shape=(len(counts), width))
    block.sort_indices()
    if not block.has_canonical_format:
        raise ValueError("a column comes twice")
    return block


class NumberCodes:
    """Turns numbers into codes in bulk, for nominal columns that declare only numbers."""

    def __init__(self, columns: list[Column]) -> None:
        lists = {values: None for column in columns if (values := column.values)}
        group_of = {values: group for group, values in enumerate(lists)}
        declared = [[number(value) for value in values] for values in lists]
        usable = [None not in values and len(set(values)) == len(values) for values in declared]
        declared = [values if fits else [] for values, fits in zip(declared, usable, strict=True)]
        self.groups = np.array([group_of.get(column.values, -1) for column in columns])
        self.worded = ~np.array([*usable, True])[self.groups]
        """The columns that numbers cannot fill: text, and nominal ones that declare words."""
        self.worded |= [column.kind not in ("numeric", "nominal") for column in columns]
        self.groups[self.worded] = -1
        is_binary = np.array([*(values == [0, 1] for values in declared), False])[self.groups]
        self._binary = _as_index(np.flatnonzero(is_binary))
        self._others = np.flatnonzero((self.groups >= 0) & ~is_binary)
        numbers = np.array([value for values in declared for value in values], dtype=float)
        self.numbers = np.unique(numbers)
        groups = np.repeat(np.arange(len(declared)), [len(values) for values in declared])
        keys = groups * len(self.numbers) + np.searchsorted(self.numbers, numbers)
        order = np.argsort(keys)
        self.keys = keys[order]
        self.codes = np.array([code for values in declared for code in range(len(values))])[order]

    def recode_rows(self, rows: FloatArray) -> None:
        """As `recode`, for dense rows. Most nominal columns are {0,1}, and need only a check."""
        binary = rows[:, self._binary]
        if not np.isnan(binary[(binary != 0) & (binary != 1)]).all():
            raise ValueError("undeclared value")
        if len(self._others):
            others = rows[:, self._others]
            self.recode(self._others, others)
            rows[:, self._others] = others

    def recode(self, columns: IndexArray, values: FloatArray) -> None:
        """In place. Raises ValueError at a value that its column does not declare."""
        groups = np.broadcast_to(self.groups[columns], values.shape)
        nominal = (groups >= 0) & ~np.isnan(values)
        found = values[nominal]
        ranks = np.searchsorted(self.numbers[:-1], found)
        keys = groups[nominal] * len(self.numbers) + ranks
        at = np.searchsorted(self.keys[:-1], keys)
        if (self.numbers[ranks] != found).any() or (self.keys[at] != keys).any():
            raise ValueError("undeclared value")
        values[nominal] = self.codes[at]
