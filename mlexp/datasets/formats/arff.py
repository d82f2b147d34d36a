"""ARFF, as Weka, Mulan and MEKA write it and as people edit it.

liac-arff cannot serve here: it keeps escapes in names, truncates INTEGER columns, and takes
exponential time on a comment after a long list of values.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlexp.datasets.formats.arff_rows import RowReader
from mlexp.datasets.formats.arff_syntax import QUOTED, nominal_values, pieces, unquote
from mlexp.datasets.labels import Wanted
from mlexp.datasets.raw_table import Column, RawTable, stack
from mlexp.errors import DataError, note
from mlexp.io import limits
from mlexp.io.text import line_blocks, shown

_DATA = re.compile(r"^[^\S\n]*+@data\b[^\S\n]*+[,;]*+(?:%.*)?", re.IGNORECASE | re.MULTILINE)
_DECLARATION = re.compile(r"^[^\S\n]*+@attribute", re.IGNORECASE | re.MULTILINE)
_KEYWORD = re.compile(r"@(relation|attribute)\b\s*(.*)", re.IGNORECASE)
_TYPE = (
    r"(?:(?P<kind>numeric|real|integer|string|relational)\s*+(?:[\[(][^%]*+)?[,;]*+\s*+(?:%.*)?"
    r"|date(?!\s++(?:numeric|real|integer|string|date\b|\{))(?:\s.*)?)"
)
_ATTRIBUTE = re.compile(
    rf"(?P<name>{QUOTED}|[^'\"].*?(?<=\S))(?:\s*+\{{(?P<values>.*)|(?:\s++|(?<=['\"])){_TYPE})",
    re.IGNORECASE,
)
_MEKA_COUNT = re.compile(r"(?<![^\s:'\"])-[Cc]\s*+(-?[0-9]{1,18})(?![\w.])")


@dataclass(frozen=True)
class Header:
    columns: list[Column]
    wanted: Wanted | None
    """MEKA's `-C n` in the relation's name."""
    end: int
    """The offset in the text at which the rows start."""


def read_header(path: Path, text: str) -> Header:
    data = _DATA.search(text)
    if data is None:
        raise DataError(
            f"{path}: has no @data line, so it is cut short or is not ARFF. "
            "If it is a plain table, name it .csv."
        )
    limits.check_columns(path, sum(1 for _ in _DECLARATION.finditer(text, 0, data.start())))
    columns, wanted = [], None
    lines = enumerate(map(str.strip, text[: data.start()].split("\n")), 1)
    for number, line in lines:
        if not line.strip(",;") or line.startswith(("%", "#")):
            continue
        keyword = _KEYWORD.match(line)
        if keyword is None:
            raise DataError(
                f"{path}:{number}: expected @relation, @attribute or @data, but found "
                f"{shown(line)}. Start a comment with %."
            )
        if keyword[1].lower() == "relation":
            option = _MEKA_COUNT.search("".join(pieces(keyword[2])))
            if option and int(option[1]):
                wanted = Wanted(f"-C {option[1]}", count=int(option[1]))
            continue
        declaration = [keyword[2]]
        if "{" in line and "}" not in line and _lists_values(keyword[2]):
            for _, more in lines:
                if more.startswith("@"):
                    break
                declaration[-1:] = ["".join(pieces(declaration[-1])), more]
                if "}" in pieces(more):
                    break
        columns.append(_column(f"{path}:{number}", " ".join(declaration)))
    if not columns:
        raise DataError(f"{path}: declares no @attribute before @data.")
    return Header(columns, wanted, data.end())


def read_table(path: Path, text: str, header: Header) -> RawTable:
    reader = RowReader(path, header.columns)
    blocks, line_numbers = [], []
    for first, lines in line_blocks(text, header.end):
        lines = [line.strip() for line in lines]
        kept = [i for i, line in enumerate(lines) if line.strip(",; \t") and line[0] != "%"]
        if kept:
            line_numbers.append(np.array(kept) + first)
            blocks.append(reader.read([lines[i] for i in kept], line_numbers[-1]))
            if isinstance(blocks[-1], np.ndarray):
                limits.check_shape(path, sum(map(len, line_numbers)), len(header.columns))
    if not blocks:
        raise DataError(f"{path}: has no rows after @data, so the dataset is empty.")
    if reader.saw_weights:
        note(f"{path}: instance weights are ignored, so each row counts once.")
    return RawTable(reader.columns(), stack(blocks), [path], [np.concatenate(line_numbers)])


def _lists_values(declaration: str) -> bool:
    match = _ATTRIBUTE.fullmatch(declaration)
    return match is not None and match["values"] is not None


def _column(place: str, declaration: str) -> Column:
    match = _ATTRIBUTE.fullmatch(declaration)
    if match is None:
        raise DataError(
            f"{place}: cannot read the attribute {shown(declaration)}. "
            "Give a name, then numeric, string, date or a list such as {0,1}."
        )
    name, kind = unquote(match["name"]), (match["kind"] or "date").lower()
    if match["values"] is not None:
        if values := nominal_values(match["values"]):
            return Column(name, "nominal", values)
        raise DataError(
            f"{place}: cannot read the values of {shown(name)}. List each once, as in {{a,b,c}}."
        )
    if kind == "relational":
        raise DataError(
            f"{place}: {shown(name)} is relational (multi-instance), which mlexp cannot use. "
            "Flatten it to one row for each instance."
        )
    if kind == "string":
        return Column(name, "string")
    return Column(name, "date" if kind == "date" else "numeric")
