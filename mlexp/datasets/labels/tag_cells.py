"""Splits a column's cells into tags, in whichever form the column is written."""

import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from mlexp.datasets.labels import printed
from mlexp.io.cells import number, truth

SEPARATORS = "|;；\n\t,，、"
"""The first of these that the column holds is its separator, so `a, b|c` is two tags."""

JOINERS = (" / ", "#", "/", " + ", "+")
"""Also found within tags, so they separate only if their pieces behave as tags do."""

NAME_KEYS = ("name", "label", "tag", "term", "display_name", "title", "category", "class", "code")
WEIGHT_KEYS = ("weight", "score", "confidence", "probability", "present", "value")

Items: TypeAlias = list[tuple[str, float | None]]
"""A cell's tags, each with its weight if it has one. An unknown item is `?`."""

_CALL = rf"(?:\w+\.)?(?:{'|'.join(sorted(printed.COLLECTIONS | printed.R_VECTORS))})\("
_SURELY_PRINTED = re.compile(rf"[\[({{]+\s*(?:[bu]?['\"]|np\.)|{_CALL}|\[\]$|\{{\}}$")
_ENCLOSED = re.compile(r"\[([^\[\]{}]*)\]|\{([^\[\]{}]*)\}|\(((?:[^()]|\([^()]*\))*+)\)")
_QUOTED = re.compile(r"(['\"]).*\1", re.DOTALL)
_EACH_ENCLOSED = {
    "angles": re.compile(r"<([^<>]+)>[\s,;|]*"),
    "squares": re.compile(r"\[([^\[\]'\",]+)\][\s,;|]*"),
}
_CHOICES = re.compile(r'\{\s*"choices"\s*:')
_WEIGHTED = re.compile(r"(.*\D)[:=] ?(1|0|[01]?\.\d+)")


class FormError(ValueError):
    """A cell that fits no form. Its arguments are the cell, and the rest of a sentence on it."""


class Form(NamedTuple):
    """What a few cells may not tell of how their column is written."""

    separator: str | None = None
    """Between tags without quotes; empty if such a cell is one tag."""
    is_plain: bool = False
    """Whether cells are written without brackets, so that `(none)` is a tag."""
    kind: str = "tags"


def split_cells(cells: Sequence[str], form: Form) -> tuple[list[Items], Form]:
    """Each cell's items, and their form. No cell is empty. What `form` says is not guessed."""
    separator = form.separator
    if any(map(_CHOICES.match, cells)) or form.kind == "choices":
        return [_choices(cell) for cell in cells], Form(kind="choices")
    for brackets, pattern in _EACH_ENCLOSED.items():
        fits = [not pattern.sub("", cell) for cell in cells]
        several = any(len(pattern.findall(cell)) > 1 for cell in cells)
        if (all(fits) and brackets == "angles") or (several and 2 * sum(fits) >= len(fits)):
            if not all(fits):
                raise FormError(cells[fits.index(False)], "unlike the others, is not in brackets")
            return [[(tag, None) for tag in pattern.findall(cell)] for cell in cells], Form()
    enclosed = sum(cell[0] in "[{" or bool(_ENCLOSED.fullmatch(cell)) for cell in cells)
    if (2 * enclosed > len(cells) and not form.is_plain) or any(map(_SURELY_PRINTED.match, cells)):
        return _collections(cells, separator)
    if all(map(_QUOTED.fullmatch, cells)):
        return _collections([f"[{cell}]" for cell in cells], separator)
    separator = _separator(cells) if separator is None else separator
    return _weighted([_pieces(cell, separator) for cell in cells]), Form(separator, is_plain=True)


def _choices(cell: str) -> Items:
    """Label Studio writes one choice as it is, and several as JSON."""
    try:
        tags = json.loads(cell)["choices"] if _CHOICES.match(cell) else [cell]
        return [(_text(tag), None) for tag in tags]
    except (ValueError, TypeError):
        raise FormError(cell, "is not a whole list of choices") from None


def _separator(cells: Sequence[str]) -> str:
    if present := next((mark for mark in SEPARATORS if any(mark in c for c in cells)), ""):
        return present
    for mark in JOINERS:
        parts = [cell.split(mark) for cell in cells if mark in cell]
        uses = Counter(tag.strip() for cell in cells for tag in cell.split(mark))
        # In a list a tag changes its place, whereas a path's pieces keep theirs.
        moves = {tags[0] for tags in parts} & {tag for tags in parts for tag in tags[1:]}
        alone = {tag for tags in parts for tag in tags[1:]} & set(cells)
        if (moves or alone) and "" not in uses and 2 * max(uses.values()) > 3:
            return mark
    places = defaultdict(set)
    for cell in cells:
        for place, word in enumerate(cell.split()):
            places[word].add(place)
    if max(map(len, map(str.split, cells)), default=0) < 2:
        return ""
    if all(is_mark(word) or word.startswith(("#", "__label__")) for word in places):
        return " "
    # `grey heron` is one tag and `frog newt` is two: tags recur, and vary in number or place.
    uses = Counter(word for cell in cells for word in set(cell.split()))
    recur = 2 * sum(count > 1 for count in uses.values()) > len(uses)
    # With a long tail most occur once, but the common ones stand alone too, and in any place.
    recur |= sum(len(places[word]) > 1 for word in uses.keys() & set(cells)) > 1
    vary = len({len(cell.split()) for cell in cells}) > 1 or max(map(len, places.values())) > 1
    return " " if recur and vary else ""


def is_mark(word: str) -> bool:
    """Whether a word could be an entry of a vector."""
    return word.casefold() in ("true", "false", "?", "nan") or number(word) is not None


def _pieces(cell: str, separator: str) -> list[str]:
    if separator in ("", " "):
        return [word.removeprefix("__label__") for word in (cell.split() if separator else [cell])]
    pieces: list[str] = []
    is_balanced = cell.count("(") == cell.count(")")
    for piece in cell.split(separator):
        # The comma in `otitis (left, acute)` is part of the tag.
        if is_balanced and pieces and pieces[-1].count("(") > pieces[-1].count(")"):
            pieces[-1] += separator + piece
        else:
            pieces.append(piece)
    return [piece.strip() for piece in pieces]


def _weighted(cells: list[list[str]]) -> list[Items]:
    """`frog:0.8` is a tag with a weight if all are like it, whereas `GO:0005515` is a tag."""
    matches = {tag: _WEIGHTED.fullmatch(tag) for tags in cells for tag in tags if tag}
    found = {tag: (match[1], float(match[2])) for tag, match in matches.items() if match}
    if len(found) < len(matches):
        found = {}
    return [[found.get(tag, (tag, None)) for tag in tags] for tags in cells]


def _collections(cells: Sequence[str], separator: str | None) -> tuple[list[Items], Form]:
    values, unquoted = {}, {}
    for cell in cells:
        try:
            values[cell] = printed.parse(cell)
        except ValueError:
            unquoted[cell] = _inside(cell)
    if unquoted and separator is None:
        separator = _separator(list(unquoted.values()))
    lists = [_unquoted(cell, text, separator or "") for cell, text in unquoted.items()]
    items = dict(zip(unquoted, _weighted(lists), strict=True))
    by_id = _names_by_id(list(values.values()))
    for cell, value in values.items():
        try:
            items[cell] = _items(list(value.values()) if by_id and value else value)
        except ValueError:
            raise FormError(cell, "is neither a list of tags nor tags with weights") from None
    return [items[cell] for cell in cells], Form(separator if unquoted else None)


def _inside(cell: str) -> str:
    """What is between the brackets of a list without quotes. A lone tag needs no brackets."""
    if re.search(r"(?:^|[\s,\[])(?:\.\.\.|…)|(?:\.\.\.|…)$", cell):
        raise FormError(cell, "was shortened when it was printed")
    if (match := _ENCLOSED.fullmatch(cell)) and not re.search(r"(?:^.|[,(:])\s*[bu]?'|\":", cell):
        return match[match.lastindex or 0].strip()
    if re.search(rf"[\[\]{{}}\"{SEPARATORS}]|^[(']|^{_CALL}", cell):
        raise FormError(cell, "is not a whole list like the other cells")
    return cell


def _unquoted(cell: str, text: str, separator: str) -> list[str]:
    if text == cell:
        return [cell]
    if '"' not in text:
        return _pieces(text, separator)
    try:
        # PostgreSQL quotes only the items that need it.
        return next(csv.reader([text], skipinitialspace=True, strict=True))
    except csv.Error:
        raise FormError(cell, "has a stray quote") from None


def _names_by_id(values: list[Any]) -> bool:
    """Whether the cells map ids to names, one to one, as in `{"16": "frog"}`."""
    if not all(isinstance(value, dict) for value in values):
        return False
    pairs = [pair for value in values for pair in value.items()]
    if not all(type(name) is str and _weight(name) is None for _, name in pairs):
        return False
    return len(set(pairs)) == len(dict(pairs)) == len({name for _, name in pairs})


def _items(value: Any) -> Items:
    if isinstance(value, dict):
        if any(type(item) is str and _weight(item) is None for item in value.values()):
            if not any(str(key).casefold() in NAME_KEYS for key in value):
                raise ValueError(value)
            return [_record(value)]
        return [_pair(tag, weight) for tag, weight in value.items()]
    if not isinstance(value, list):
        return [(_text(value), None)]
    if len(value) == 1 and isinstance(value[0], list) and not _is_pair(value[0]):
        return _items(value[0])
    return [_item(item) for item in value]


def _item(item: Any) -> tuple[str, float | None]:
    if isinstance(item, dict):
        return _record(item)
    return _pair(*item) if _is_pair(item) else (_text(item), None)


def _is_pair(item: Any) -> bool:
    if not isinstance(item, list) or len(item) != 2:
        return False
    return type(item[0]) is str and isinstance(item[1], printed.Numeral | bool)


def _record(record: dict[Any, Any]) -> tuple[str, float | None]:
    """The name in a mapping such as `{'id': 16, 'name': 'frog'}`."""
    fields = {str(key).casefold(): value for key, value in record.items()}
    texts = [key for key, value in fields.items() if type(value) is str]
    keys = [key for key in NAME_KEYS if key in texts] or (texts if len(texts) == 1 else [])
    keys = keys or [key for key in (*NAME_KEYS, "id") if key in fields]
    if not keys:
        if len(record) != 1:
            raise ValueError(record)
        return _pair(*next(iter(record.items())))
    weights = (_weight(fields[key]) for key in WEIGHT_KEYS if key in fields and key != keys[0])
    return _text(fields[keys[0]]), next(weights, None)


def _pair(tag: Any, weight: Any) -> tuple[str, float]:
    if (value := _weight(weight)) is None:
        raise ValueError(weight)
    return _text(tag), value


def _weight(value: Any) -> float | None:
    if value is None:
        return float("nan")
    weight = truth(str(value)) if isinstance(value, str | bool) else float("nan")
    return weight if weight == weight else None


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError(value)
    return "?" if value is None else str(value)
