"""Plain numbers in bulk. Each function raises ValueError at anything it does not expect."""

from collections.abc import Sequence

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.datasets.raw_table import Column
from mlexp.io.cells import number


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
        self.usable = all(column.kind in ("numeric", "nominal") for column in columns) and all(
            None not in values and len(set(values)) == len(values) for values in declared
        )
        if not self.usable:
            declared = []
        self.groups = np.array([group_of.get(column.values, -1) for column in columns])
        numbers = np.array([value for values in declared for value in values], dtype=float)
        self.numbers = np.unique(numbers)
        groups = np.repeat(np.arange(len(declared)), [len(values) for values in declared])
        keys = groups * len(self.numbers) + np.searchsorted(self.numbers, numbers)
        order = np.argsort(keys)
        self.keys = keys[order]
        self.codes = np.array([code for values in declared for code in range(len(values))])[order]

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
