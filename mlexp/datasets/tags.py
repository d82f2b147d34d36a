"""Labels from one column that lists each row's tags, such as `frog|newt`."""

import re
from collections import Counter

import numpy as np

from mlexp.core.arrays import LabelArray
from mlexp.datasets.raw_table import Column, RawTable
from mlexp.errors import DataError, note
from mlexp.io import limits
from mlexp.io.cells import FALSE, MISSING, MISSING_NUMBER, TRUE, near_twins, number, tidy
from mlexp.io.text import listed, shown

SEPARATORS = "|;；\n\t,，、"
"""The first of these that the column holds is its separator, so `a, b|c` is two tags."""

_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(\s*(?:['\"].*)?\)", re.DOTALL)
_LIST_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^,\s][^,]*)""")


def holds_tags(column: Column) -> bool:
    """Not if it holds plain numbers, or words for true and false: that is one label, or a slip."""
    words = {value.casefold() for value in column.values if number(value) is None} - MISSING_NUMBER
    return bool(words - TRUE - FALSE) and not (words & TRUE and words & FALSE)


def read_tags(table: RawTable, index: int) -> tuple[LabelArray, list[str]]:
    """The label matrix, and the tags in sorted order. An empty cell means no labels."""
    column, cells = table.columns[index], table.column(index)
    place = f"{table.paths[0]}: {shown(column.name)}"
    tag_sets = [set(map(tidy, tags)) - {""} for tags in _split(place, column.values)]
    # Among other tags, `na` or `null` may well be one.
    unknown = [
        code
        for code, (text, tags) in enumerate(zip(column.values, tag_sets, strict=True))
        if "?" in tags or (text and text.casefold() in MISSING)
    ]
    if (rows := np.flatnonzero(np.isnan(cells) | np.isin(cells, unknown))).size:
        raise DataError(
            f"{table.place(rows[0])}: the tags in {shown(column.name)} are unknown. "
            "Leave the cell empty if the row has no labels; otherwise fill it in or remove the row."
        )
    names = sorted(set().union(*tag_sets), key=_natural_order)
    if not names:
        raise DataError(f"{place} holds no tags. Check that it is the column of labels.")
    if max(map(len, tag_sets)) == 1:
        note(f"{place} is read as one tag a row. If a cell lists several, separate them with |.")
    if twins := near_twins(names):
        note(f"{place} has tags that look alike, and are kept apart: {listed(twins)}.")
    limits.check_columns(place, len(names))
    limits.check_shape(place, max(len(cells), len(tag_sets)), len(names), itemsize=1)
    position = {name: at for at, name in enumerate(names)}
    by_code = np.zeros((len(tag_sets), len(names)), dtype=np.int8)
    for code, tags in enumerate(tag_sets):
        by_code[code, [position[tag] for tag in tags]] = 1
    return by_code[cells.astype(np.intp)], names


def _split(place: str, cells: tuple[str, ...]) -> list[list[str]]:
    if all(_BRACKETED.fullmatch(cell) for cell in cells if cell):
        return [["".join(item) for item in _LIST_ITEM.findall(cell[1:-1])] for cell in cells]
    if present := [mark for mark in SEPARATORS if any(mark in cell for cell in cells)]:
        if len(present) > 1:
            note(f"{place} is split at {present[0]!r}, so {present[1]!r} is part of a tag.")
        return [cell.split(present[0]) for cell in cells]
    # `grey heron` is one tag and `frog newt` is two: tags vary in number, and recur.
    uses = Counter(word for cell in cells for word in set(cell.split()))
    lengths = {len(cell.split()) for cell in cells if cell}
    if len(lengths) > 1 and 2 * sum(count > 1 for count in uses.values()) > len(uses):
        note(f"{place} is split at spaces. If a tag has several words, separate tags with |.")
        return [cell.split() for cell in cells]
    return [[cell] for cell in cells]


def _natural_order(name: str) -> list[tuple[int, str]]:
    """Sorts `2` before `10`."""
    pieces = re.split("([0-9]+)", name)
    return [(len(piece) if at % 2 else 0, piece) for at, piece in enumerate(pieces)]
