"""Finds the header and the first data row of a CSV or TSV dataset."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from mlexp.datasets.formats.request import Request
from mlexp.errors import DataError, note, shown
from mlexp.io.cells import FALSE, MISSING_NUMBER, TRUE, is_number
from mlexp.io.delimited import SAMPLE_ROWS, Record, find_quote, find_separator, records
from mlexp.io.text_file import TextFile

FORMATS = "ARFF, CSV, TSV, Excel, JSON, Parquet, LIBSVM, fastText, MATLAB and NumPy"
WORDS_OF_A_SENTENCE = 5

_NUMBER_LIST = re.compile(r"\d+(?:[,;| ]+\d+)+")


@dataclass(frozen=True)
class Layout:
    path: Path
    records: Callable[[], Iterator[Record]]
    """Goes through the file afresh, titles and header included."""
    names: list[str]
    """Empty strings for columns without a heading."""
    header_line: int
    """0 if there is no header."""
    first_line: int
    separator: str = ","
    """Empty for a sheet."""
    text: TextFile | None = None
    """The file, if its numbers can be read in bulk."""


def text_layout(text: TextFile, request: Request) -> Layout:
    path, wanted_names = text.path, request.names
    separator = find_separator(path, text.head)
    if _heads_one_column(text.head, separator, wanted_names):
        separator = ","
    is_named_with_quotes = any(name.startswith("'") for name in wanted_names)
    quote = '"' if is_named_with_quotes else find_quote(text.head, separator or ",")
    if separator == "\t" and quote == '"':  # a stray one may be anywhere
        quoted = (block.data.decode() for block in text.blocks() if b'"' in block.data)
        quote = quote if all(find_quote(part, separator) for part in quoted) else ""

    def rows() -> Iterator[Record]:
        return records(path, text.lines(), separator or ",", quote=quote)

    if separator is None:
        list(islice(rows(), SAMPLE_ROWS))  # a stray quote may be the cause
        raise DataError(
            f"{path}: is not a table: no comma, semicolon, tab, bar or space divides its rows "
            f"into columns. mlexp reads {FORMATS} files."
        )
    layout = find_layout(path, rows, request)
    return replace(layout, separator=separator, text=text if quote == '"' else None)


def _heads_one_column(head: str, separator: str | None, wanted_names: Sequence[str]) -> bool:
    """One column of text has spaces and commas, which would pass for separators."""
    heading = head.partition("\n")[0].strip('" ')
    return heading in wanted_names and (
        separator is None or separator == " " or separator not in heading
    )


def find_layout(
    path: Path, rows_of_file: Callable[[], Iterator[Record]], request: Request
) -> Layout:
    sample = list(islice(rows_of_file(), SAMPLE_ROWS))
    if not sample:
        raise DataError(f"{path}: the table is empty.")
    kinds = _RowKinds(sample)
    if request.header is None:
        at = kinds.header(path, request)
    else:
        at = _given_header(path, sample, request.header)
    if at is None:
        start = next((n for n, record in enumerate(sample) if not kinds.is_remark(record)), 0)
        skipped, rows, names = sample[:start], sample[start:], [""] * kinds.width
    else:
        start = at + 1
        kinds.expect_text(
            [n for n, name in enumerate(sample[at].cells) if request.keeps_text(name)]
        )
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
    return Layout(path, rows_of_file, names, 0 if at is None else sample[at].line, rows[0].line)


def _given_header(path: Path, sample: list[Record], header: int) -> int | None:
    lines = [record.line for record in sample]
    if isinstance(header, bool):
        return 0 if header else None
    if header not in lines:
        raise DataError(f"{path}: `header` is {header}, but that line is empty, or too far down.")
    return lines.index(header)


class _RowKinds:
    """Tells headings from data: a heading has words in columns where the data has values."""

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

    def expect_text(self, positions: list[int]) -> None:
        self._numeric.difference_update(positions)
        self._boolean.difference_update(positions)

    def header(self, path: Path, request: Request) -> int | None:
        """The position of the header: of the rows above the data, the one most like names."""
        wanted = {name.strip().casefold() for name in request.names}
        scores: dict[int, tuple[int, int]] = {}
        for position, record in enumerate(self._sample):
            cells = record.sample
            named = sum(cell.strip().casefold() in wanted for cell in record.cells)
            if not self._is_full(record):
                continue
            if not self._misfits(record):
                if not scores and (named or counts_up(record.cells)):
                    return position
                if not (scores or self._numeric or self._boolean or request.highest("column")):
                    return None if self._is_a_row_of_texts(path, record) else position
                break
            scores[position] = (named, len({c for c in cells.values() if not is_number(c)}))
        return max(scores, key=scores.__getitem__, default=None)

    def _is_a_row_of_texts(self, path: Path, record: Record) -> bool:
        if self._recurs(record):
            return True
        if any(len(cell.split()) >= WORDS_OF_A_SENTENCE for cell in record.cells):
            raise DataError(
                f"{path}:{record.line}: cannot tell whether this is the header, or a row of texts. "
                "Give `header: true` or `header: false`, or name the labels' column."
            )
        return False

    def _recurs(self, record: Record) -> bool:
        """Whether one of its cells holds only values or tags that later rows have there too."""
        later = [r.sample for r in self._sample if r.line > record.line and r.cells != record.cells]
        return any(
            _tags(cell) <= set().union(*(_tags(row[at]) for row in later if at in row))
            for at, cell in record.sample.items()
            if cell.casefold() not in MISSING_NUMBER
        )

    def is_remark(self, record: Record) -> bool:
        """A title, or a row of units: it has no value where the data has values."""
        if self.width == 1:
            return False
        values = [
            cell
            for position, cell in record.sample.items()
            if (position in self._numeric and is_number(cell))
            or (position in self._boolean and _is_truth(cell))
        ]
        dashes = all(cell.casefold() in MISSING_NUMBER for cell in record.sample.values())
        is_odd = dashes or self._misfits(record) or len(record.cells) == 1
        return not values and is_odd and not (self._is_full(record) and self._recurs(record))

    def _is_full(self, record: Record) -> bool:
        filled = sum(bool(cell.strip()) for cell in record.cells)
        return 2 * filled > self.width and len(record.cells) >= self.width - 1

    def _misfits(self, record: Record) -> bool:
        return any(
            (position in self._numeric or (position in self._boolean and not _is_truth(cell)))
            and not (is_number(cell) or cell.casefold() in MISSING_NUMBER)
            and not _NUMBER_LIST.fullmatch(cell)
            for position, cell in record.sample.items()
        )


def _tags(cell: str) -> set[str]:
    return set(re.split(r"\s*[|;,]\s*", cell))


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
