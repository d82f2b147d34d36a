"""An ARFF file's declarations: its columns, and what it says of its labels."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from mlexp.datasets.formats.arff_syntax import QUOTED, nominal_values, pieces, unquote
from mlexp.datasets.labels.hierarchies import Hierarchy, read_hierarchy
from mlexp.datasets.labels.naming import Wanted
from mlexp.datasets.raw_table import Column
from mlexp.errors import DataError, note, shown
from mlexp.io import limits
from mlexp.io.cells import number
from mlexp.io.text_file import Block, TextFile

_DATA = re.compile(r"^[^\S\n]*+@data\b[^\S\n]*+[,;]*+(?:%.*)?", re.IGNORECASE | re.MULTILINE)
_DECLARATION = re.compile(r"^[^\S\n]*+@attribute", re.IGNORECASE | re.MULTILINE)
_KEYWORD = re.compile(r"@(relation|attribute)\b\s*(.*)", re.IGNORECASE)
_TYPE = (
    r"(?:(?P<kind>numeric|real|integer|string|key|relational)\s*+(?:[\[(][^%]*+)?[,;]*+\s*+(?:%.*)?"
    r"|date(?!\s++(?:numeric|real|integer|string|date\b|\{))(?:\s.*)?)"
)
_ATTRIBUTE = re.compile(
    rf"(?P<name>{QUOTED}|[^'\"].*?(?<=\S))(?:\s*+\{{(?P<values>.*)|(?:\s++|(?<=['\"])){_TYPE})",
    re.IGNORECASE,
)
_HIERARCHY = re.compile(
    rf"(?P<name>{QUOTED}|[^\s'\"]++)\s++hierarchical\s++"
    r"(?!(?:numeric|real|integer|string|date)\b|\{)(?P<nodes>.+)",
    re.IGNORECASE,
)
_WEIGHT = re.compile(r"\{([^{}]*+)\}[\s,;]*+$")
_MEKA_SPLIT = re.compile(r"(?<!\S)-split-(number|percentage)\s++([0-9]{1,18}(?:\.[0-9]++)?)")
_MEKA_COUNT = re.compile(r"(?<![^\s:'\"])-[Cc]\s*+(-?[0-9]{1,18})(?![\w.])")


@dataclass(frozen=True)
class Header:
    columns: list[Column]
    wanted: Wanted | None
    """MEKA's `-C n` in the relation's name."""
    split: dict[str, str]
    """MEKA's `-split-number` and `-split-percentage`, by their last words."""
    hierarchies: dict[int, Hierarchy]
    """By the position of their column."""
    after_data: Block
    """What follows @data on its line."""

    def training_rows(self, rows: int) -> int | None:
        if "percentage" in self.split:
            return math.floor(rows * float(self.split["percentage"]) / 100 + 0.5)
        return int(float(self.split["number"])) if "number" in self.split else None

    def blocks(self, text: TextFile) -> Iterator[Block]:
        if self.after_data.data.strip():
            yield self.after_data
        yield from text.blocks(self.after_data.first + 1)


def read_header(text: TextFile) -> Header:
    path = text.path
    declarations, after_data = _split_at_data(text)
    columns: list[Column] = []
    wanted, split, hierarchies, has_weights = None, {}, {}, False
    lines = enumerate(map(str.strip, declarations.split("\n")), 1)
    for line_number, line in lines:
        if not line.strip(",;") or line.startswith(("%", "#")):
            continue
        keyword = _KEYWORD.match(line)
        if keyword is None:
            raise DataError(
                f"{path}:{line_number}: expected @relation, @attribute or @data, but found "
                f"{shown(line)}. Start a comment with %."
            )
        if keyword[1].lower() == "relation":
            relation = "".join(pieces(keyword[2]))
            option, split = _MEKA_COUNT.search(relation), dict(_MEKA_SPLIT.findall(relation))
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
        place, whole = f"{path}:{line_number}", " ".join(declaration)
        if tree := _HIERARCHY.fullmatch(whole):
            hierarchies[len(columns)] = read_hierarchy(place, tree["nodes"])
            columns.append(Column(unquote(tree["name"]), "string"))
        else:
            unweighted = _without_weight(whole)
            has_weights |= unweighted is not None
            columns.append(_column(place, unweighted or whole))
    if not columns:
        raise DataError(f"{path}: declares no @attribute before @data.")
    if has_weights:
        note(f"{path}: attribute weights are ignored, so each column counts the same.")
    return Header(columns, wanted, split, hierarchies, after_data)


def _split_at_data(text: TextFile) -> tuple[str, Block]:
    taken, declared = [], 0
    for block in text.blocks():
        lines = block.data.decode()
        data = _DATA.search(lines)
        taken.append(lines[: data.start()] if data else lines)
        declared += len(_DECLARATION.findall(taken[-1]))
        limits.check_columns(text.path, declared)
        if data:
            rest = lines[data.end() : lines.index("\n", data.end()) + 1]
            return "".join(taken), Block(block.first + taken[-1].count("\n"), rest.encode())
    raise DataError(
        f"{text.path}: has no @data line, so it is cut short or is not ARFF. "
        "If it is a plain table, name it .csv."
    )


def _without_weight(declaration: str) -> str | None:
    """What comes before a weight, as in `x numeric {0.5}`. None if there is no weight."""
    if "{" not in declaration or declaration.endswith("{0,1}"):
        return None
    code = "".join(pieces(declaration))
    if (weight := _WEIGHT.search(code)) and number(weight[1]) is not None:
        rest = code[: weight.start()].rstrip(", \t")
        return rest if _ATTRIBUTE.fullmatch(rest) else None
    return None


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
    if kind in ("string", "key"):
        return Column(name, "string" if kind == "string" else "id")
    return Column(name, "date" if kind == "date" else "numeric")
