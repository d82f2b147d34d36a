"""Text as LaTeX, and how wide it will be."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

from mlexp.report.table import one_line
from mlexp.report.wording import name_pattern

REPLACEMENTS = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    # After `\\` or a rule, a bare bracket or star would be taken as its option.
    **{letter: f"{{{letter}}}" for letter in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "∞": r"$\infty$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "−": r"$-$",
    "²": r"$^2$",
    "•": r"$\bullet$",
    "◦": r"$\circ$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "§": r"$\mathsection$",
    "–": "--",
}
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0308\u030c\u0327",
        ["`", "'", "^", "~", '"', "v ", "c "],
        strict=True,
    )
)
GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")
GREEK_CAPITALS = "ΓΔΘΛΞΠΣΥΦΨΩ"
LIGATURE = re.compile(r"([-',])(?=\1)")
EMS = {
    **dict.fromkeys(".,:;!|'ijl[]", 0.28),
    **dict.fromkeys(" -()ftrsI", 0.39),
    **dict.fromkeys("0123456789/acegoz•◦†‡§↑↓–", 0.5),
    **dict.fromkeys("±+=<>&w#", 0.78),
    **dict.fromkeys("mM%", 0.9),
}
"""Upper bounds for Computer Modern, which is wider than the Times of most templates."""


class Speller:
    """Escapes text, except that a name with a LaTeX spelling gets that."""

    def __init__(self, spellings: Mapping[str, str], others: Iterable[str] = ()) -> None:
        """`others` are further names, so that `BR` is not replaced within `BR+`."""
        self._spellings = spellings
        self._names = name_pattern({*spellings, *others} if spellings else ())
        # Each cell is measured for several layouts.
        self.ems = cache(self._measured)

    def __call__(self, text: str) -> str:
        parts = self._names.split(text)
        return "".join(
            f"{{{self._spellings[part]}}}" if i % 2 and part in self._spellings else escaped(part)
            for i, part in enumerate(parts)
        )

    def _measured(self, text: str) -> float:
        def printed(found: re.Match[str]) -> str:
            spelling = self._spellings.get(found[1])
            return (
                found[1]
                if spelling is None
                else re.sub(r"\\[a-zA-Z]+|[${}^_]", _stand_in, spelling)
            )

        return sum(map(_ems, self._names.sub(printed, text)))


def escaped(text: str) -> str:
    parts = LIGATURE.sub("\\1\0", one_line(text)).split("\0")
    return r"\kern0pt ".join("".join(map(_letter, part)) for part in parts)


def is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF"


def _letter(letter: str) -> str:
    if letter.isascii() or letter in REPLACEMENTS:
        return REPLACEMENTS.get(letter, letter)
    greek = GREEK.fullmatch(unicodedata.name(letter, ""))
    if greek and (letter in GREEK_CAPITALS or (greek[1] == "SMALL" and greek[2] != "OMICRON")):
        name = greek[2].lower().replace("lamda", "lambda")
        return f"$\\{name if greek[1] == 'SMALL' else name.capitalize()}$"
    # BibTeX cuts a name to its initials by bytes, unless an accent is written like this.
    parts = unicodedata.normalize("NFD", letter)
    if parts[0].isascii() and parts[1:] in ACCENTS:
        return f"{{\\{ACCENTS[parts[1:]]}{parts[0]}}}"
    return letter


def _stand_in(found: re.Match[str]) -> str:
    """A command may print a symbol, or a citation."""
    return "X" if found[0].startswith("\\") else ""


@cache
def _ems(letter: str) -> float:
    return EMS.get(letter) or (
        1.03 if letter == "W" or is_wide(letter) else 0.77 if letter.isupper() else 0.56
    )
