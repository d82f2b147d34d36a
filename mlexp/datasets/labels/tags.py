"""Labels from cells that list each row's tags, such as `frog|newt`, or hold its 0/1 vector."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, Labels
from mlexp.core.labels import stored
from mlexp.datasets.labels.tag_cells import SEPARATORS, Form, FormError, Items, is_mark, split_cells
from mlexp.datasets.raw_table import Column, RawTable
from mlexp.datasets.values import natural_order, texts_of, without_point
from mlexp.errors import DataError, listed, shown
from mlexp.io import limits
from mlexp.io.cells import FALSE, MISSING, MISSING_NUMBER, TRUE, near_twins, number, tidy, truth

OTHERS_UNKNOWN = "?"


@dataclass(frozen=True)
class Tags:
    cells: list[dict[str, float]]
    """For each distinct cell, its tags: 1, 0, or NaN if unknown. It may hold `OTHERS_UNKNOWN`."""
    codes: IndexArray
    """Each row's place in `cells`."""
    names: list[str]
    form: dict[str, Any]
    """JSON data with which another table is read alike."""
    remarks: Sequence[str] = ()
    """What was assumed: the ends of sentences about the column."""

    def counts(self) -> list[int]:
        """How many rows have each of `names`."""
        counts: Counter[str] = Counter()
        for tags, rows in zip(self.cells, np.bincount(self.codes).tolist(), strict=False):
            counts.update({tag: rows for tag, value in tags.items() if value == 1})
        return [counts[name] for name in self.names]

    def spelt_as(self, names: Sequence[str] = ()) -> "Tags":
        """With one tag for all its letter cases: that in `names`, or else the commonest."""
        by_use = sorted(zip(self.counts(), self.names, strict=True), key=lambda pair: pair[0])
        spelling = {name.casefold(): name for name in (*(name for _, name in by_use), *names)}
        others = set(self.names) - set(names) - set(spelling.values())
        if not others:
            return self
        cells: list[dict[str, float]] = [{} for _ in self.cells]
        for cell, tags in zip(cells, self.cells, strict=True):
            for tag, value in tags.items():
                name = spelling[tag.casefold()] if tag in others else tag
                cell[name] = 1 if cell.get(name) == 1 else value
        remark = (
            f"has tags in another letter case, which counts as the same: {listed(sorted(others))}"
        )
        return replace(self, cells=cells, names=_names(cells), remarks=[*self.remarks, remark])

    def matrix(self, names: Sequence[str]) -> tuple[Labels, BoolArray | None]:
        """These tags as labels, and which are known: None if all are."""
        from scipy import sparse

        position = {name: at for at, name in enumerate(names)}
        rows = [{position[t]: v for t, v in tags.items() if t in position} for tags in self.cells]
        values = np.fromiter((value for row in rows for value in row.values()), np.float64)
        cells = values, np.fromiter(chain(*rows), np.int64), np.cumsum([0, *map(len, rows)])
        by_code = sparse.csr_matrix(cells, (len(rows), len(names)))
        is_open = np.array([OTHERS_UNKNOWN in tags for tags in self.cells])
        if not (is_open.any() or np.isnan(values).any()):
            return stored((by_code == 1)[self.codes]), None
        limits.check_shape("With unknown tags", len(self.codes), len(names), itemsize=2)
        known = np.repeat(~is_open[:, None], len(names), axis=1)
        known[np.repeat(np.arange(len(rows)), np.diff(cells[2])), cells[1]] = ~np.isnan(values)
        Y, known = (by_code == 1)[self.codes].toarray().view(np.int8), known[self.codes]
        return Y, None if known.all() else known


def holds_tags(column: Column) -> bool:
    """Not if it holds plain numbers, or words for true and false: that is one label, or a slip."""
    words = {value.casefold() for value in column.values if number(value) is None} - MISSING_NUMBER
    if not words:
        return _are_bits([value for value in column.values if number(value) is not None])
    if all(truth(word) in (-1, 0, 1) for word in words):
        return False
    return not (words & TRUE and words & FALSE)


def read_tags(table: RawTable, index: int, form: dict[str, Any] | None = None) -> Tags:
    """One column's tags. An empty cell means none. `form` is that of an earlier table."""
    texts, codes = texts_of(table, index, missing="?")
    # Among other tags, `na` or `null` may well be one.
    filled = list(dict.fromkeys(text for text in texts if text.casefold() not in MISSING))
    is_vector = form and form["kind"] == "vector"
    try:
        items: list[Items]
        if _are_bits(filled) and (is_vector or not form):
            items, found = [[(bit, None) for bit in cell] for cell in filled], Form()
        else:
            earlier = Form(**form) if form and not is_vector else Form()
            items, found = split_cells(filled, earlier)
        vectors = _vectors(filled, items, form) if is_vector or not form else None
    except FormError as error:
        cell, fault = error.args
        row = int(np.argmax(codes == texts.index(cell if cell in texts else cell[1:-1])))
        raise DataError(
            f"{table.place(row)}: {shown(table.columns[index].name)} holds {shown(cell)}, which "
            f"{fault}. Write every row's tags alike, as a|b or ['a', 'b'], or as 0/1 vectors of "
            "one length."
        ) from None
    unknown = {OTHERS_UNKNOWN: math.nan}
    if vectors is not None:
        length = form["length"] if form else max(map(len, vectors))
        names = [f"label{place}" for place in range(1, length + 1)]
        read = dict(zip(filled, (dict(zip(names, v, strict=False)) for v in vectors), strict=True))
        remark = f"is read as 0/1 vectors: each of its {length} places is a label"
        cells = [read.get(text) or unknown for text in texts]
        return Tags(cells, codes, names, {"kind": "vector", "length": length}, [remark])
    read = dict(zip(filled, map(_marked, items), strict=True))
    cells = [read.get(text, unknown) if text else {} for text in texts]
    names = _names(cells)
    remarks = _remarks(filled, items, found.separator, names)
    return Tags(cells, codes, names, found._asdict(), remarks)


def spread_tags(table: RawTable, indices: Sequence[int]) -> Tags:
    """The tags of columns that each name one of a row's tags, or are left empty."""
    rows = _spread_rows(table, indices)
    cells = [_marked([(tag, None) for tag in row]) for row in rows]
    names, remark = _names(cells), "are read as naming one tag each"
    return Tags(cells, np.arange(len(cells)), names, {"kind": "spread"}, [remark])


def are_spread(table: RawTable, indices: Sequence[int]) -> bool:
    """Whether columns name tags, and are not 0/1 labels with a slip or one class variable each."""
    columns = [table.columns[index] for index in indices]
    stems = {re.sub(r"\d+", "", column.name) for column in columns}
    has_words = any(map(holds_tags, columns))
    if len(columns) < 2 or not (has_words or (len(stems) == 1 and _is_ragged(table, indices))):
        return False
    rows = _spread_rows(table, indices)
    uses = Counter(tag for row in rows for tag in row if tag and tag != OTHERS_UNKNOWN)
    marks = sum(count for tag, count in uses.items() if truth(tag) in (-1, 0, 1))
    repeats = sum(len(tags := list(filter(None, row))) > len(set(tags)) for row in rows)
    if len(uses) < 2 or 2 * marks > uses.total() or 10 * repeats > len(rows):
        return False
    if any(re.search(r"[|;]|^[\[{]", tag) for tag in uses):
        return False
    if len(uses) == 2 and all(map(all, rows)):
        return False
    own = [set(tags) - {"", OTHERS_UNKNOWN} for tags in zip(*rows, strict=True)]
    are_shared = sum(map(len, own)) > len(uses)
    if not has_words:
        return are_shared and len(uses) > len(columns) and all(map(str.isdigit, uses))
    return are_shared or max(map(len, own)) == 1 or (len(stems) == 1 and not all(map(all, rows)))


def _is_ragged(table: RawTable, indices: Sequence[int]) -> bool:
    """Tag numbers beyond 0 and 1, with the last column at times unused."""
    first, last = (texts_of(table, index)[0] for index in (indices[0], indices[-1]))
    return len(first) > 3 and any(text.casefold() in MISSING for text in last)


def _spread_rows(table: RawTable, indices: Sequence[int]) -> list[tuple[str, ...]]:
    columns = []
    for index in indices:
        texts, codes = texts_of(table, index)
        unused = MISSING_NUMBER - {OTHERS_UNKNOWN, "unknown", "missing"}
        tags = ["" if text.casefold() in unused else without_point(tidy(text)) for text in texts]
        columns.append([tags[code] for code in codes])
    return list(zip(*columns, strict=True))


def _are_bits(cells: Sequence[str]) -> bool:
    if len({len(cell) for cell in cells}) != 1 or any(cell.strip("01") for cell in cells):
        return False
    return len(cells[0]) > 2 or (len(cells[0]) == 2 and "01" in cells)


def _vectors(
    cells: list[str], items: list[Items], form: dict[str, Any] | None
) -> list[list[float]] | None:
    """The cells as 0/1 vectors; None if they list tags, which may be numbers too."""
    lists = [[tag for tag, _ in row if tag] for row in items]
    entries = Counter(tag for row in lists for tag in row)
    lengths = Counter(len(row) for row in lists if row)
    length = form["length"] if form else max(lengths, key=lengths.__getitem__, default=0)
    if not form:
        if any(weight is not None for row in items for _, weight in row) or not entries:
            return None
        bits = sum(count for tag, count in entries.items() if truth(tag) in (-1, 0, 1))
        repeats = sum(len(set(row)) < len(row) for row in lists)
        numbers = [value for tag in entries if (value := number(tag)) is not None]
        are_marks = all(is_mark(tag) or truth(tag) in (0, 1) for tag in entries)
        are_shares = len(numbers) == len(entries) and all(0 <= value <= 1 for value in numbers)
        mostly_bits = 5 * bits >= 4 * entries.total()
        is_even = len(lengths) == 1 and (are_shares or (are_marks and 4 * repeats > len(lists)))
        if not (is_even or (mostly_bits and (repeats or len(lengths) == 1))):
            return None
    value_of = {tag: truth(tag) for tag in entries}
    allowed = (-1, 1) if -1 in value_of.values() and 0 not in value_of.values() else (0, 1)
    for cell, row in zip(cells, lists, strict=True):
        if row and len(row) != length:
            raise FormError(cell, f"has {len(row)} places, where the other vectors have {length}")
        for tag in row:
            if value_of[tag] not in allowed and tag.casefold() not in MISSING:
                raise FormError(cell, f"looks like a vector, but has {shown(tag)} beside 0 and 1")
    return [[0.0 if value_of[tag] == -1 else value_of[tag] for tag in row] for row in lists]


def _marked(items: Items) -> dict[str, float]:
    marks: dict[str, float] = {}
    for tag, weight in items:
        if (name := tidy(tag)) and marks.get(name) != 1:
            marks[name] = 1.0 if weight is None else math.nan if math.isnan(weight) else weight > 0
    return marks


def _names(cells: list[dict[str, float]]) -> list[str]:
    return sorted(set().union(*cells) - {OTHERS_UNKNOWN}, key=natural_order)


def _remarks(
    cells: list[str], items: list[Items], separator: str | None, names: list[str]
) -> list[str]:
    remarks = []
    others = [mark for mark in SEPARATORS if mark != separator and any(mark in n for n in names)]
    if separator == " ":
        remarks.append("is split at spaces. If a tag has several words, separate tags with |")
    elif separator and others:
        remarks.append(f"is split at {separator!r}, so {others[0]!r} is part of a tag")
    if any(weight not in (None, -1, 0, 1) for row in items for _, weight in row):
        remarks.append("gives its tags weights. Any weight above 0 counts as a label")
    elif cells and max(map(len, items)) == 1:
        remarks.append("is read as one tag a row. If a cell lists several, separate them with |")
    if twins := near_twins({name.casefold(): name for name in names}.values()):
        remarks.append(f"has tags that look alike, and are kept apart: {listed(twins)}")
    return remarks
