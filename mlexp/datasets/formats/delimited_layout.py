"""Where the table is in a CSV or TSV file: its separator, its header and its first row."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from mlexp.datasets.formats.delimited_cells import is_number
from mlexp.errors import DataError, note
from mlexp.io import limits
from mlexp.io.cells import FALSE, MISSING_NUMBER, TRUE
from mlexp.io.text import line_blocks, shown

SEPARATORS = "\t;,|， "
SAMPLE_ROWS = 60
SAMPLE_CELLS = 200
"""Of a wide row, this many cells at each end are enough to tell what kind of row it is."""

_SEPARATOR_LINE = re.compile(r"\"?sep=(.)", re.IGNORECASE)


@dataclass(frozen=True)
class Record:
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells up to the last that holds anything."""
        filled = (n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip())
        return next(filled, 0)

    @property
    def sample(self) -> dict[int, str]:
        """The cells that hold anything, by position."""
        positions = range(len(self.cells))
        ends = {*positions[:SAMPLE_CELLS], *positions[-SAMPLE_CELLS:]}
        return {n: cell for n in ends if (cell := self.cells[n].strip())}


@dataclass(frozen=True)
class Layout:
    path: Path
    text: str
    separator: str
    names: list[str]
    """Empty texts for columns without a heading."""
    header_line: int
    """0 if there is no header."""
    first_line: int


def records(path: Path, text: str, separator: str, *, checked: bool = True) -> Iterator[Record]:
    """The rows that hold anything. A quoted cell may span lines.

    Stray quotes do no harm within a line. Across lines they would swallow rows, so are `checked`.
    """
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for _, block in line_blocks(text):
            for line in block:
                taken.append(line + "\n")
                yield taken[-1]

    csv.field_size_limit(max(csv.field_size_limit(), min(len(text) + 1, 2**31 - 1)))
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in parse(lines()):
            if checked and cells and (len(taken) > 1 or cells[-1].endswith("\n")):
                next(parse(taken, strict=True))
            if any(map(str.strip, cells)):
                yield Record(line, cells)
            line += len(taken)
            taken.clear()
    except csv.Error:
        raise DataError(
            f"{path}:{line}: a quote is not closed where its cell ends. "
            'Put the whole cell in quotes, and write "" for a quote inside it.'
        ) from None


def find_layout(path: Path, text: str, wanted_names: Sequence[str]) -> Layout:
    separator = _separator(path, text)
    sample = list(islice(records(path, text, separator), SAMPLE_ROWS))
    if _SEPARATOR_LINE.match(text):
        del sample[:1]
    if not sample:
        raise DataError(f"{path}: the table is empty.")
    kinds = _RowKinds(sample)
    at = kinds.header({name.strip().casefold() for name in wanted_names})
    if at is None:
        start = next((n for n, record in enumerate(sample) if not kinds.is_remark(record)), 0)
        skipped, rows, names = sample[:start], sample[start:], [""] * kinds.width
    else:
        start = at + 1
        while start < len(sample) - 1 and kinds.is_remark(sample[start]):
            start += 1
        skipped, rows = sample[:at] + sample[at + 1 : start], sample[start:]
        if not rows:
            raise DataError(f"{path}: has a header but no rows, so the dataset is empty.")
        names = _names(sample[at], rows)
    if skipped:
        lines = ", ".join(str(record.line) for record in skipped)
        first = shown(min(skipped[0].sample.items(), default=(0, ""))[1])
        note(f"{path}: skipped as a title or remark: line {lines} (starting {first}).")
    return Layout(path, text, separator, names, 0 if at is None else sample[at].line, rows[0].line)


def _separator(path: Path, text: str) -> str:
    """The one that gives rows of one length, and cells that are numbers."""
    if (declared := _SEPARATOR_LINE.match(text)) and declared[1] != '"':
        return declared[1]
    first_line = text[: text.find("\n")]
    scores = {}
    for separator in SEPARATORS:
        if separator not in text:
            continue
        limits.check_columns(
            path, len(first_line.split(separator.strip(" ") or None, limits.MAX_COLUMNS))
        )
        sample = list(islice(records(path, text, separator, checked=False), SAMPLE_ROWS))
        lengths = Counter(len(record.cells) for record in reversed(sample) if record.cells[1:])
        cells = [cell for record in sample[-10:] for cell in record.sample.values()]
        for _, count in lengths.most_common(1):
            if 2 * count >= len(sample) or any(map(is_number, cells)):
                scores[separator] = count / len(sample) + sum(map(is_number, cells)) / len(cells)
    if not scores:
        list(islice(records(path, text, ","), SAMPLE_ROWS))  # A stray quote may be the cause.
        raise DataError(
            f"{path}: is not a table: no comma, semicolon, tab, bar or space divides its rows "
            "into columns. mlexp reads ARFF, CSV, TSV, LIBSVM and MATLAB files."
        )
    return max(scores, key=scores.__getitem__)


class _RowKinds:
    """Tells headings from data, by the words that they hold where the data holds values."""

    def __init__(self, sample: list[Record]) -> None:
        self._sample = sample
        late = sample[len(sample) // 2 :][-10:]
        length = Counter(len(record.cells) for record in late).most_common(1)[0][0]
        self.width = max(record.width for record in sample if len(record.cells) == length)
        numbers: Counter[int] = Counter()
        truths: Counter[int] = Counter()
        for record in late:
            for position, cell in record.sample.items():
                if cell.casefold() not in MISSING_NUMBER:
                    numbers[position] += 1 if is_number(cell) else -1
                    truths[position] += 1 if _is_truth(cell) else -1
        self._numeric, self._boolean = set(+numbers), set(+truths)

    def header(self, wanted: set[str]) -> int | None:
        """The position of the header: of the rows above the data, the one most like names."""
        scores: dict[int, tuple[int, int]] = {}
        for position, record in enumerate(self._sample):
            cells = record.sample
            named = sum(cell.strip().casefold() in wanted for cell in record.cells)
            if not self._is_full(record):
                continue
            if not self._misfits(record):
                no_values = not (self._numeric or self._boolean)
                if not scores and (no_values or named or counts_up(record.cells)):
                    return position
                break
            scores[position] = (named, len({c for c in cells.values() if not is_number(c)}))
        return max(scores, key=scores.__getitem__, default=None)

    def is_remark(self, record: Record) -> bool:
        """A title, or a row of units: it has no value where the data has values."""
        values = [
            cell
            for position, cell in record.sample.items()
            if (position in self._numeric and is_number(cell))
            or (position in self._boolean and _is_truth(cell))
        ]
        dashes = all(cell.casefold() in MISSING_NUMBER for cell in record.sample.values())
        return not values and (dashes or self._misfits(record) or len(record.cells) == 1)

    def _is_full(self, record: Record) -> bool:
        filled = sum(bool(cell.strip()) for cell in record.cells)
        return 2 * filled > self.width and len(record.cells) >= self.width - 1

    def _misfits(self, record: Record) -> bool:
        return any(
            (position in self._numeric or (position in self._boolean and not _is_truth(cell)))
            and not (is_number(cell) or cell.casefold() in MISSING_NUMBER)
            for position, cell in record.sample.items()
        )


def _is_truth(cell: str) -> bool:
    return cell.casefold() in TRUE or cell.casefold() in FALSE


def counts_up(cells: list[str]) -> bool:
    """pandas heads unnamed columns 0, 1, 2, and starts again where two frames were joined."""
    headings = [cell for cell in cells if cell]
    if len(headings) < 4 or headings[:3] != ["0", "1", "2"]:
        return False
    again = headings.index("0", 1) if "0" in headings[1:] else len(headings)
    counted = [*range(again), *range(len(headings) - again)]
    return headings == list(map(str, counted)) and len(headings) - again not in (1, 2)


def _names(header: Record, rows: list[Record]) -> list[str]:
    names = [cell.strip() for cell in header.cells]
    # NumPy writes a header as a comment.
    names[0] = names[0].removeprefix("# ")
    if names[0] == "#" and len(names) == len(rows[0].cells) + 1:
        del names[0]
    firsts = [row.cells[0] for row in rows]
    # R's write.table leaves the row names without a heading.
    if (
        all(len(row.cells) == len(names) + 1 for row in rows)
        and any(row.width > len(names) for row in rows)
        and len(set(firsts)) == len(firsts)
        and all(cell.isdigit() or not is_number(cell) for cell in firsts)
    ):
        return ["", *names]
    return names[: max(record.width for record in (header, *rows))]
