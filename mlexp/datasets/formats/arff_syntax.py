"""ARFF's quoting, comments and separators. Every pattern here takes linear time."""

import re
from functools import lru_cache

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""

_QUOTED = re.compile(QUOTED)
_PIECE = re.compile(rf"{QUOTED}|%.*|[,{{}}]|[^\s,{{}}%]++|\s++")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3][0-7]{2}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", **{char: char for char in "\\'\"%"}}
_NEEDS_QUOTES = re.compile(r"""[\s,{}%'"\\]|^\??$""")


def pieces(line: str) -> list[str]:
    """Quoted texts, words, commas, braces and spaces, up to any comment."""
    found = _PIECE.findall(line)
    return found[:-1] if found and found[-1].startswith("%") else found


def words(parts: list[str]) -> list[str]:
    """Split pieces at commas and spaces alike."""
    return [part for part in parts if part != "," and not part.isspace()]


def cells(parts: list[str]) -> list[str]:
    """Split pieces at commas, or at spaces if there are none. Cells keep their quotes."""
    if "," not in parts:
        return words(parts)
    groups: list[list[str]] = [[]]
    for part in parts:
        if part == ",":
            groups.append([])
        else:
            groups[-1].append(part)
    return ["".join(group).strip() for group in groups]


def unquote(cell: str) -> str:
    """Backslashes escape only inside quotes."""
    return _ESCAPE.sub(_unescape, cell[1:-1]) if _QUOTED.fullmatch(cell) else cell


def quote(text: str) -> str:
    if not _NEEDS_QUOTES.search(text):
        return text
    escapes = {ord(char): "\\" + letter for letter, char in _ESCAPED.items()}
    return f"'{text.translate(escapes)}'"


@lru_cache(maxsize=8)
def nominal_values(listing: str) -> tuple[str, ...]:
    """The values in what follows an opening brace; empty if the list is malformed."""
    parts = pieces(listing)
    if "}" not in parts or "{" in parts:
        return ()
    end = parts.index("}")
    values = tuple(unquote(cell) for cell in cells(parts[:end]) if cell)
    sound = len(set(values)) == len(values) and not "".join(parts[end + 1 :]).strip(",; \t")
    return values if sound else ()


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _ESCAPED.get(code, match[0])
    point = int(code[1:], 16) if code[0] == "u" else int(code, 8)
    return match[0] if 0xD800 <= point <= 0xDFFF else chr(point)
