"""CSV and TSV, as spreadsheets, pandas and R save them."""

import re
from dataclasses import replace
from itertools import count, islice

import numpy as np

from mlexp.datasets.formats.arff_syntax import nominal_values
from mlexp.datasets.formats.column_types import COMMA_IN_A_NUMBER, file_marks, type_columns
from mlexp.datasets.formats.delimited_layout import Layout, counts_up, text_layout
from mlexp.datasets.formats.delimited_rows import Cells
from mlexp.datasets.formats.numbers import CELLS_PER_MOVE, NumberCodes, keep_columns
from mlexp.datasets.formats.request import Labelled, Request, numbered
from mlexp.datasets.raw_table import ROW_NUMBERS, Column, RawTable, check_same_names
from mlexp.errors import DataError, note, shown
from mlexp.io import limits
from mlexp.io.cells import is_number, truth
from mlexp.io.text_file import TextFile

_UNNAMED = re.compile(r"|Unnamed: \d+(?:\.\d+)*|\.\.\.\d+")
_SAVED_INDEX = re.compile(r"Unnamed: 0(?:\.\d+)*|\.\.\.[12]")


def read(texts: list[TextFile], request: Request) -> Labelled:
    return read_layouts([text_layout(text, request) for text in texts], request)


def read_layouts(layouts: list[Layout], request: Request) -> Labelled:
    """The columns of a dataset's parts are typed together."""
    first, paths = layouts[0], [layout.path for layout in layouts]
    check_same_names(paths, [layout.names for layout in layouts])
    limits.check_columns(first.path, len(first.names))
    is_by_place = not first.header_line and request.highest("column")
    columns = list(
        map(headed, numbered("column", len(first.names)) if is_by_place else first.names)
    )
    cells = Cells(layouts, [at for at, c in enumerate(columns) if request.keeps_text(c.name)])

    # Empty columns and row numbers are not counted by `labels`.
    unnamed = [index for index, column in enumerate(columns) if not column.name]
    cells.gather(index for index in unnamed if np.isnan(cells.numbers[0, index]))
    empty = {index for index in unnamed if cells.is_empty(index)}
    row_numbers = [index for index in unnamed if _numbers_rows(index, cells, first)]
    counted = sorted(set(range(len(columns))) - empty - set(row_numbers))
    chosen = request.labels_among(first.path, [columns[index].name for index in counted])
    labels = [counted[position] for position in chosen]
    if request.header is None and not is_by_place:
        _check_header(first, labels)
    _name_the_unnamed(columns, counted, set(labels))
    for index in row_numbers:
        columns[index] = Column(first.names[index] or ROW_NUMBERS, "id")

    kept = [index for index in range(len(columns)) if index not in empty]
    with_roles = {index for index in kept if request.keeps_text(columns[index].name)}
    # A count of labels passes over the columns that have a role, and takes the next ones.
    if request.wanted and (wanted := request.wanted.count) and with_roles.intersection(labels):
        free = [index for index in counted if index not in with_roles]
        with_roles.update(free[:wanted] if wanted > 0 else free[wanted:])
    verbatim = with_roles | set(labels)
    # A label's gap keeps its text, since among tags an empty cell is not an unknown one.
    cells.gather([*with_roles, *_with_gaps(cells, labels), *_undeclared(cells, columns)])
    marks = _decimal_marks(cells, set(counted) - verbatim, usual_marks(first, request))
    table = RawTable(columns, cells.numbers, paths, cells.lines)
    type_columns(table, [i for i in kept if i in cells.texts], cells.__getitem__, verbatim, marks)
    _spell_out(table, [index for index in row_numbers if index not in cells.texts])
    if not empty:
        return table, labels
    position = {index: number for number, index in enumerate(kept)}
    table = replace(
        table, columns=[columns[i] for i in kept], cells=keep_columns(table.cells, kept)
    )
    return table, [position[index] for index in labels]


def headed(heading: str) -> Column:
    """A heading such as `bed {mud,sand}` declares a nominal column and the order of its values."""
    if heading.endswith("}"):
        for brace in islice(re.finditer(r" \{", heading), 8):
            if values := nominal_values(heading[brace.end() :]):
                return Column(heading[: brace.start()], "nominal", values)
    return Column("" if _UNNAMED.fullmatch(heading) else heading)


def _with_gaps(cells: Cells, indices: list[int]) -> list[int]:
    has_gap, step = np.zeros(len(indices), bool), CELLS_PER_MOVE // cells.width + 1
    for start in range(0, len(cells.numbers), step):
        has_gap |= np.isnan(cells.numbers[start : start + step].take(indices, axis=1)).any(axis=0)
    return [index for index, found in zip(indices, has_gap, strict=True) if found]


def _undeclared(cells: Cells, columns: list[Column]) -> list[int]:
    """Code the numbers under headings that list values. Returns the columns that need text."""
    failed = []
    for index, column in enumerate(columns):
        if column.values and index not in cells.texts:
            codes = NumberCodes([column])
            try:
                codes.recode_rows(cells.numbers[:, index : index + 1])
            except ValueError:
                failed.append(index)
            failed += [index] * bool(codes.worded[0])
    return failed


def usual_marks(layout: Layout, request: Request) -> set[str]:
    """The decimal mark to assume of a file that proves none."""
    return {","} if request.decimal_comma and layout.text and layout.separator != "," else set()


def _decimal_marks(cells: Cells, features: set[int], usual: set[str]) -> set[str]:
    if not (usual or any(COMMA_IN_A_NUMBER.search(cells.texts.get(i, "")) for i in features)):
        return set()
    # Beside such numbers, the plain 1.234 may be in the thousands, or may settle `1,234`.
    cells.gather(features)
    return file_marks(cells[index] for index in features) or usual


def _spell_out(table: RawTable, indices: list[int]) -> None:
    """Give columns of whole numbers their texts, as every id has."""
    for index in indices:
        values, table.cells[:, index] = np.unique(table.cells[:, index], return_inverse=True)
        texts = tuple(f"{value:.17g}" for value in values.tolist())
        table.columns[index] = replace(table.columns[index], values=texts)


def _numbers_rows(index: int, cells: Cells, layout: Layout) -> bool:
    """Whether an unnamed column is an index, as pandas and R write one each time they save."""
    if index and not _SAVED_INDEX.fullmatch(layout.names[index]):
        return False
    rows = len(cells.lines[0])
    if index not in cells.texts:
        numbers = cells.numbers[:rows, index]
        if not layout.header_line:
            return rows >= 5 and any((numbers == np.arange(rows) + n).all() for n in (0, 1))
        is_whole = (numbers >= 0) & (numbers < 1e17) & (numbers == np.floor(numbers))
        return bool((is_whole | np.isnan(numbers)).all()) and 2 * len(np.unique(numbers)) > rows
    # A spreadsheet may have formatted 3 as 3.00.
    first = [re.sub(r"[.,]0+$", "", cell.strip()) for cell in cells[index][:rows]]
    if layout.header_line:
        is_index = all(cell.isdigit() or not is_number(cell) for cell in first)
        return is_index and 2 * len(set(first)) > rows and any(first)
    counts = ([str(start + row) for row in range(rows)] for start in (0, 1))
    return rows >= 5 and first in counts


def _check_header(layout: Layout, labels: list[int]) -> None:
    """A first row of data with one mistyped cell looks like a header."""
    if not layout.header_line:
        note(f"{layout.path}: has no header, so line {layout.first_line} is read as data.")
    if 2 * sum(map(is_number, layout.names)) <= len(layout.names):
        return
    looks_like_labels = any(truth(layout.names[index]) in (-1, 0, 1) for index in labels)
    if looks_like_labels and not counts_up(layout.names):
        word = next((name for name in layout.names if not is_number(name)), "")
        raise DataError(
            f"{layout.path}:{layout.header_line}: cannot tell whether this is the header, or a row "
            f"with {shown(word)} among its numbers. Mend the row, or give the labels names."
        )
    note(f"{layout.path}: line {layout.header_line} is read as the header, though mostly numbers.")


def _name_the_unnamed(columns: list[Column], counted: list[int], labels: set[int]) -> None:
    numbers = {"label": count(1), "feature": count(1)}
    for index in counted:
        kind = "label" if index in labels else "feature"
        name = f"{kind}{next(numbers[kind])}"
        columns[index] = replace(columns[index], name=columns[index].name or name)
