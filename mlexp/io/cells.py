"""Reads numbers, booleans and missing values as people write them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_TRUE = (
    "true t yes y on pos positive present checked wahr ja vrai oui verdadero vero sí si да 是 真"
)
_FALSE = "false f no n off neg negative absent falsch nein faux non falso нет 否 假"
_NO_NUMBER = "none nil missing unknown n.a. n.a n.d. nd - -- --- – — ― . .. -nan (blank) (null)"
_SPREADSHEET_ERRORS = "#div/0! #value! #num! #null! #ref! #name?"

TRUE = frozenset([*_TRUE.split(), "checked"])
FALSE = frozenset([*_FALSE.split(), "unchecked"])
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "#na", "<na>", "nan", "null", "\\n", "#nv"})
MISSING_NUMBER = MISSING | {*_NO_NUMBER.split(), *_SPREADSHEET_ERRORS.split()}
"""Missing-value markers in a numeric column. In a text column, some are ordinary values."""

_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_INFINITY = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE)
_CURRENCY = re.compile(r"[$€£¥₹] ?| ?[$€£¥₹]")
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?:[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})++|[0-9]*+)"
        rf"(?:[{mark}][0-9]++)?(?:[eE][-+]?[0-9]++)?"
    )
    for mark, groups in ((".", ", '’"), (",", ". '’"))
}


def number(text: str) -> float | None:
    """A plainly written number. Stricter than `float`, which reads `1_0` as ten."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    return float(text) if _NUMBER.fullmatch(text) or _INFINITY.fullmatch(text) else None


def written(value: float) -> str:
    """The shortest text that reads back as this number: `7` for 7.0."""
    return repr(value).removesuffix(".0")


def readings(cell: str) -> dict[str, str]:
    """The cell as a plain number, under each decimal mark that makes it one.

    `1,234` gives `{".": "1234", ",": "1.234"}`, and a word gives nothing.
    """
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-").replace("–", "-")
    text = _CURRENCY.sub("", text.removeprefix("'").removeprefix("=").strip('"'))
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    exponent = "e-2" if text.endswith("%") else ""
    text = text.removesuffix("%").strip()
    found = {}
    for mark, spelling in _SPELLINGS.items():
        plain = text if mark == "." else ""
        if spelling.fullmatch(text):
            plain = re.sub(rf"[^-+0-9eE{mark}]", "", text).replace(",", ".")
        if number(plain + exponent) is not None:
            found[mark] = plain + exponent
    return found


def is_number(cell: str) -> bool:
    return number(cell) is not None or (len(cell) < 64 and bool(readings(cell)))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove: `1,5` proves the comma, and `1,500` nothing."""
    found = (readings(cell) for cell in cells if "," in cell or "." in cell)
    return {mark for reading in found if len(reading) == 1 for mark in reading}


def choose_reading(found: dict[str, str], marks: set[str]) -> str:
    """The one of a cell's `readings` that fits the decimal `marks` proved by nearby cells.

    Raises ValueError, with the rest of a sentence about the cell, if it stays ambiguous.
    """
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if len(marks) == 1:
        return found[min(marks)]
    if not marks and "." in found["."]:
        return found["."]
    raise ValueError(
        f"which could be {float(found['.']):g} or {float(found[',']):g}. "
        "Save the numbers with a decimal point and no thousands separator."
    )


def plain_result(cell: str, marks: set[str]) -> str:
    """A quoted or imported number, written plainly. Raises as `choose_reading` does.

    Results are often pasted together from several sources, so decimal commas elsewhere do not
    prove that `6.345` is in the thousands.
    """
    if "." in cell and marks:
        marks = {"."} if "." in marks else {".", ","}
    return choose_reading(readings(cell), marks)


def tidy(text: str) -> str:
    """A category or tag with its spacing and Unicode form normalised."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def one_spelling(values: Iterable[str]) -> dict[str, str]:
    """Each category's name: itself, unless they are just yes and no in several letter cases."""
    values = sorted(values)
    if {value.casefold() for value in values} not in ({"true", "false"}, {"yes", "no"}):
        return {value: value for value in values}
    spelling = {truth(value): value for value in values}
    return {value: spelling[truth(value)] for value in values}


def gaps_among(texts: Iterable[str]) -> set[str]:
    """The texts that mark a missing category. Among codes such as `EU`, `NA` is one of them."""
    distinct = set(texts)
    gaps = {text for text in distinct if text.strip().casefold() in MISSING}
    others = [text.strip() for text in distinct - gaps]
    for code, alike in (("NA", "[A-Z]{2,5}"), ("Na", "[A-Z][a-z]?")):
        codes = [text for text in others if re.fullmatch(alike, text) and math.isnan(truth(text))]
        if 2 * len(codes) > len(others):
            gaps -= {text for text in gaps if text.strip() == code}
    return gaps


def near_twins(texts: Iterable[str]) -> list[str]:
    """The texts that differ from another only in letter case or a final full stop."""
    keys = {text: text.casefold().rstrip(".") for text in texts}
    counts = Counter(keys.values())
    return [text for text, key in keys.items() if counts[key] > 1]


def truth(text: str) -> float:
    """1 for a word for true and 0 for one for false; a number as it is; otherwise NaN."""
    word = text.strip().casefold()
    if word in TRUE or word in FALSE:
        return float(word in TRUE)
    value = number(word.replace(",", "."))
    return math.nan if value is None else value
