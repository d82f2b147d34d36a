"""ARFF's rows. A block of plain numbers is read at once; any other goes cell by cell."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.datasets.formats.arff_syntax import cells, pieces, unquote, words
from mlexp.datasets.formats.numbers import NumberCodes, compiled_rows, number_rows, sparse_rows
from mlexp.datasets.raw_table import Column
from mlexp.errors import DataError, listed, shown
from mlexp.io.cells import MISSING_NUMBER, number, truth
from mlexp.io.text_file import Block


class _RowError(ValueError):
    """What is wrong with a row; the reader adds the file and the line."""


class _Codes(dict[str, float]):
    """A nominal, string or date column's code for each cell as it is written."""

    def __init__(self, column: Column) -> None:
        super().__init__({"?": np.nan})
        self.column = column
        # A sparse row leaves out code 0, which for text is the empty string.
        self.known = {value: code for code, value in enumerate(column.values or [""])}

    def __missing__(self, cell: str) -> float:
        value = unquote(cell.strip())
        if cell.strip() == "?":
            code = np.nan
        elif self.column.kind != "nominal" or value in self.known:
            code = self.known.setdefault(value, len(self.known))
        else:
            code = self._respelt(value)
        self[cell] = code
        return code

    def _respelt(self, value: str) -> float:
        """The one declared value that means the same, as `1` does for `1.0`."""
        word, meaning = value.strip().casefold(), truth(value)
        alike = [code for text, code in self.known.items() if text.strip().casefold() == word]
        alike = alike or [code for text, code in self.known.items() if truth(text) == meaning]
        if len(alike) == 1:
            return alike[0]
        if word in ("", "?", "na", "nan", "n/a", "#n/a"):
            return np.nan
        raise _RowError(
            f"{shown(self.column.name)} holds {shown(value)}, which is not among its declared "
            f"values ({listed(self.column.values)}). Mend the value, or declare it."
        )


def _as_number(name: str, cell: str) -> float:
    if (value := number(cell)) is not None:
        return value
    text = unquote(cell.strip())
    if text.casefold() in MISSING_NUMBER - {"-", "."}:
        return np.nan
    if (value := number(text)) is not None:
        return value
    raise _RowError(
        f"{shown(name)} is numeric, but holds {shown(text)}. "
        "Write a plain number, or ? if it is missing."
    )


class RowReader:
    """Reads rows a block at a time. A block with any sparse row comes out sparse."""

    def __init__(self, columns: list[Column]) -> None:
        self.saw_weights = False
        self._columns = columns
        self._number_codes = NumberCodes(columns)
        self._codes: dict[int, _Codes] = {}
        self._converters = [self._converter(index) for index in range(len(columns))]

    def forget_texts(self) -> None:
        """Start the string and date columns afresh, so that a long file takes no more memory."""
        for index, codes in self._codes.items():
            if codes.column.kind != "nominal":
                self._converters[index] = self._converter(index)

    def columns(self) -> list[Column]:
        """The columns, with the texts that the string and date ones turned out to hold."""
        return [
            column
            if column.kind in ("numeric", "nominal")
            else replace(column, values=tuple(self._codes[index].known))
            for index, column in enumerate(self._columns)
        ]

    def read(
        self, path: Path, block: Block, into: FloatArray | None = None
    ) -> tuple[Matrix, IndexArray]:
        """The block's rows and their lines. Plain dense rows are compiled `into` that array."""
        if into is not None:
            with suppress(ValueError):
                return self._read_compiled(block, into)
        lines = [line.strip() for line in block.lines]
        kept = [i for i, line in enumerate(lines) if line.strip(",; \t") and line[0] != "%"]
        lines, numbers = [lines[i] for i in kept], np.array(kept, dtype=np.int64) + block.first
        if not self._number_codes.worded.any():
            with suppress(ValueError):
                return self._read_numbers(lines), numbers
        return self._read_cells(path, lines, numbers), numbers

    def _read_compiled(self, block: Block, into: FloatArray) -> tuple[Matrix, IndexArray]:
        if any(mark in block.data for mark in b"'\"%{;"):
            raise ValueError("more than plain cells")
        parsed = compiled_rows(block, ",", into, allows_empty=False)
        self._number_codes.recode_rows(parsed.rows)
        for index in np.flatnonzero(parsed.unread | self._number_codes.worded).tolist():
            texts = parsed.texts(index)
            if not all(map(str.strip, texts)):
                raise ValueError("the row may stop early")
            parsed.rows[:, index] = list(map(self._converters[index], texts))
        return parsed.rows, parsed.lines

    def _read_numbers(self, lines: list[str]) -> Matrix:
        """Raises ValueError at anything unusual, for the slower way to read or to explain."""
        width = len(self._columns)
        lines = [line.replace("?", "nan") for line in lines]
        if not lines or not all(line[0] == "{" and line[-1] == "}" for line in lines):
            block = number_rows(lines, width, ",")
            self._number_codes.recode_rows(block)
            return block
        rows = [line[1:-1].strip() for line in lines]
        counts = [row.count(",") + 1 if row else 0 for row in rows]
        entries = ",".join(filter(None, rows)).split(",") if any(counts) else []
        block = sparse_rows(number_rows(entries, 2, None), counts, width)
        self._number_codes.recode(block.indices, block.data)
        return block

    def _read_cells(self, path: Path, lines: list[str], line_numbers: IndexArray) -> Matrix:
        rows = []
        for line, line_number in zip(lines, line_numbers, strict=True):
            try:
                rows.append(self._sparse_row(line) if line[0] == "{" else self._dense_row(line))
            except _RowError as error:
                raise DataError(f"{path}:{line_number}: {error}") from None
        if all(isinstance(row, list) for row in rows):
            return np.array(rows, dtype=np.float64).reshape(-1, len(self._columns))
        entries = [list(row.items() if isinstance(row, dict) else enumerate(row)) for row in rows]
        pairs = np.array([pair for row in entries for pair in row], dtype=float).reshape(-1, 2)
        block = sparse_rows(pairs, list(map(len, entries)), len(self._columns))
        block.eliminate_zeros()
        return block

    def _converter(self, index: int) -> Callable[[str], float]:
        column = self._columns[index]
        if column.kind != "numeric":
            self._codes[index] = _Codes(column)
            return self._codes[index].__getitem__
        return partial(_as_number, column.name)

    def _dense_row(self, line: str) -> list[float]:
        if "," in line and not any(mark in line for mark in "'\"%{"):
            parts, found = [], line.split(",")
        else:
            parts = pieces(line)
            if "{" in parts:
                start = parts.index("{")
                self._skip_weight(parts[start:])
                parts = parts[:start]
            found = cells(parts)
        while found and not found[-1].strip():
            found.pop()
        if len(found) != len(self._columns):
            # To Weka, a comma is one more kind of space.
            spaced = words(parts or pieces(line))
            found = spaced if len(spaced) == len(self._columns) else found
        if len(found) != len(self._columns):
            raise _RowError(
                f"the row has {len(found)} values, but {len(self._columns)} attributes are "
                "declared. Mend the row, or get the file again if it is cut short."
            )
        return [convert(cell) for convert, cell in zip(self._converters, found, strict=True)]

    def _sparse_row(self, line: str) -> dict[int, float]:
        parts = pieces(line)
        if "}" not in parts:
            raise _RowError("the sparse row has no closing }. The file may be cut short.")
        end = parts.index("}")
        self._skip_weight(parts[end + 1 :])
        found = cells(parts[1:end])
        spaced = words(parts[1:end])
        is_paired = len(spaced) % 2 == 0 and all(map(str.isdigit, spaced[::2]))
        if "," not in parts[1:end] or is_paired:
            found = [" ".join(spaced[i : i + 2]) for i in range(0, len(spaced), 2)]
        row: dict[int, float] = {}
        for entry in filter(None, found):
            position, *value = entry.split(None, 1)
            if not (value and position.isascii() and position.isdigit() and len(position) < 19):
                raise _RowError(f"expected an index and a value, but found {shown(entry)}.")
            index = int(position)
            if index >= len(self._columns):
                raise _RowError(
                    f"index {index} is past the last attribute, {len(self._columns) - 1}. "
                    "Sparse rows count from 0."
                )
            if index in row:
                raise _RowError(f"index {index} comes twice in the row. Keep one.")
            row[index] = self._converters[index](value[0])
        return row

    def _skip_weight(self, parts: list[str]) -> None:
        rest = "".join(parts).strip(", \t")
        if not rest:
            return
        if rest[0] != "{" or rest[-1] != "}" or number(rest[1:-1]) is None:
            raise _RowError(f"cannot read {shown(rest)} at the end of the row.")
        self.saw_weights = True
