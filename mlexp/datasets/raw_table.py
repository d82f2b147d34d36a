"""A file's columns before they are divided into features and labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, Matrix, stack
from mlexp.errors import DataError, shown

FEWEST_ROWS_FOR_AN_ID = 5
"""In fewer rows, an ordinary nominal feature may well never repeat."""

DISTINCT_SHARE_OF_AN_ID = 0.9
"""Short of 1, since files repeat a row: genbase lists one protein twice."""

ROW_NUMBERS = "(row numbers)"
"""The name of ids under an empty heading."""
SAVED_INDEX = re.compile(rf"{re.escape(ROW_NUMBERS)}|Unnamed: .*|__index_level_.*|\.\.\.\d")

ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?id|id[\W_].*|index|idx|row(?:[\W_]?(?:id|no|number))?|no\.?|nr\.?|#)"
    r"|.*[a-z]I[dD]|序号|编号"
)


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["numeric", "nominal", "string", "date", "id", "text"] = "numeric"
    """A `text` column becomes word counts without being asked; a `string` is set aside."""
    values: tuple[str, ...] = ()
    """Unless the column is numeric, its cells are positions in this."""


@dataclass(frozen=True, eq=False)
class RawTable:
    """The cells of one file, or of several parts in turn, of which the last is the test part."""

    columns: list[Column]
    cells: Matrix
    paths: list[Path]
    lines: list[IndexArray]
    """Per file, the line that each of its rows is on."""
    training_rows: int | None = None
    """How many first rows a single file declares to be its training part, as MEKA's can."""
    habits: dict[str, Any] = field(default_factory=dict)
    """As in `Origin`."""
    parents: dict[str, list[str]] = field(default_factory=dict)
    """By name, the parents of labels that form a hierarchy."""
    candidates: Matrix | None = None
    """As in `Dataset`."""
    gaps: IndexArray | None = None
    """In a block of new rows: how many blank lines, and how many empty rows, stand above each."""
    has_empty_cells: ClassVar[bool] = True
    """Not so a matrix, whose NaN is never an unticked box."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def starts(self) -> IndexArray:
        """The first row of each part."""
        return np.cumsum([0, *map(len, self.lines[:-1])])

    def part_of(self, row: int) -> tuple[int, int]:
        """A row's part, and its position there."""
        part = int(np.searchsorted(self.starts, row, side="right")) - 1
        return part, row - self.starts[part]

    def place(self, row: int) -> str:
        part, position = self.part_of(row)
        return f"{self.paths[part]}:{self.lines[part][position]}"

    def first_place(self, is_at_fault: BoolArray | np.bool_) -> str:
        return self.place(int(is_at_fault.argmax()))

    def count_distinct(self, cells: np.ndarray) -> int:
        """Part by part, since a test file may number its rows afresh."""
        return sum(len(np.unique(part)) for part in np.split(cells, self.starts[1:]))

    def column(self, index: int) -> FloatArray:
        if isinstance(self.cells, np.ndarray):
            return self.cells[:, index].copy()
        by_column = self._by_column
        stored = slice(*by_column.indptr[index : index + 2])
        cells = np.zeros(self.cells.shape[0])
        cells[by_column.indices[stored]] = by_column.data[stored]
        return cells

    def is_id(self, index: int) -> bool:
        """A value of its own in nearly every row: a nominal, or whole numbers named like `id`."""
        column, rows = self.columns[index], self.cells.shape[0]
        named = ID_NAME.fullmatch(column.name)
        if rows < (3 if named else FEWEST_ROWS_FOR_AN_ID):
            return False
        if column.kind == "nominal":
            fewest = rows * (0.75 if named else DISTINCT_SHARE_OF_AN_ID)
            return len(column.values) >= fewest and len(np.unique(self.column(index))) >= fewest
        if column.kind != "numeric" or not named:
            return False
        cells = self.column(index)
        distinct = self.count_distinct(cells)
        return distinct >= rows * DISTINCT_SHARE_OF_AN_ID and bool((cells == cells.round()).all())

    @cached_property
    def _by_column(self) -> Matrix:
        return self.cells.tocsc()


def check_same_names(paths: Sequence[Path], names: Sequence[list[str]]) -> None:
    """`names` are the columns of each of a dataset's parts."""
    fix = "A training file and its test file need the same columns, in the same order."
    first, train = paths[0].name, names[0]
    for path, test in zip(paths[1:], names[1:], strict=True):
        for number, (ours, theirs) in enumerate(zip(train, test, strict=False), 1):
            if ours != theirs:
                raise DataError(
                    f"{path}: column {number} is {shown(theirs)}, but in {first} it is "
                    f"{shown(ours)}. {fix}"
                )
        if len(train) != len(test):
            raise DataError(f"{path}: has {len(test)} columns, but {first} has {len(train)}. {fix}")


def join(train: RawTable, test: RawTable) -> RawTable:
    """One table of both. Nominal values are matched by name, whatever their order."""
    paths = [train.paths[0], test.paths[0]]
    check_same_names(paths, [train.names, test.names])
    columns, recoded = [], {}
    for index, (ours, theirs) in enumerate(zip(train.columns, test.columns, strict=True)):
        if ours.kind != theirs.kind:
            raise DataError(
                f"{paths[1]}: {shown(ours.name)} is {theirs.kind}, but in {paths[0].name} it is "
                f"{ours.kind}. Declare it the same way in both."
            )
        if ours.values != theirs.values:
            ours = replace(ours, values=tuple(dict.fromkeys(ours.values + theirs.values)))
            code_of = {value: code for code, value in enumerate(ours.values)}
            codes = np.array([*(code_of[value] for value in theirs.values), np.nan])
            recoded[index] = codes[np.nan_to_num(test.column(index), nan=-1).astype(np.intp)]
        columns.append(ours)
    cells = stack([train.cells, with_columns(test.cells, recoded)])
    return RawTable(columns, cells, train.paths + test.paths, train.lines + test.lines)


def with_columns(cells: Matrix, columns: dict[int, FloatArray]) -> Matrix:
    """With these columns replaced, in place if the cells are dense."""
    if not columns:
        return cells
    changed = cells if isinstance(cells, np.ndarray) else cells.tolil()
    changed[:, list(columns)] = np.column_stack(list(columns.values()))
    return changed if isinstance(changed, np.ndarray) else changed.tocsr()
