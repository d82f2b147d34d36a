"""Decodes bytes to text, and quotes text in messages."""

import codecs
import math
from collections.abc import Sequence
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from mlexp.errors import DataError, note

SAMPLE = 1 << 16

_UNICODE = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_COMMON = {
    "gb2312": "GBK",
    "cp1252": "Windows-1252",
    "cp932": "Shift JIS",
    "cp1251": "Windows-1251",
}
_LEGACY = _COMMON | {
    "latin_1": "Latin-1",
    "gb18030": "GBK",
    "cp950": "Big5",
    "cp949": "EUC-KR",
    "cp1250": "Windows-1250",
    "cp1254": "Windows-1254",
    "cp1253": "Windows-1253",
    "mac_roman": "Mac Roman",
    "cp850": "DOS Latin-1",
}
_PLAUSIBLE = 0.2
"""The most chaos, as the library scores it, that a right reading of a table tends to have."""


def decode(
    path: Path, content: bytes, expected: Sequence[str] = (), declared: str | None = None
) -> str:
    """The text, with LF line ends.

    A file that is not Unicode is read in the encoding that it has `declared`. Otherwise the
    `expected` names tell a right reading from a wrong one.
    """
    allowed = [*_UNICODE, *([declared] if declared else _LEGACY)]
    matches = from_bytes(
        content,
        cp_isolation=allowed,
        steps=1,
        chunk_size=2048,
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    match = min(matches, key=lambda match: _preference(match, expected), default=None)
    if match is None or (content.startswith(codecs.BOM_UTF8) and match.encoding != "utf_8"):
        raise DataError(
            f"{path}: is not valid {'UTF-8' if match else declared}, though it says so at its "
            "start. It is damaged or cut short: save it again as UTF-8."
        )
    text = str(match)
    if (zero := text.find("\0")) >= 0:
        line = text.count("\n", 0, zero) + 1
        raise DataError(
            f"{path}:{line}: holds zero bytes, so it is damaged or is not text. "
            "Save it as text in UTF-8."
        )
    if match.encoding not in _UNICODE and not declared:
        note(
            f"{path}: not UTF-8, so read as {_LEGACY[_encoding_of(match)]}. "
            "If its names look wrong, save it as UTF-8."
        )
    if "\r" in text:
        # Python's csv module writes CR CR LF on Windows by default.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _preference(match: CharsetMatch, expected: Sequence[str]) -> tuple[int, ...]:
    """Lowest first. The library's own order suits prose, and takes `héron` for Japanese."""
    encoding = _encoding_of(match)
    if encoding in _UNICODE[:3] and "\0" not in str(match):
        return (0,)
    if encoding in _UNICODE[3:]:
        # Almost any bytes are valid UTF-16, but a real table in it is largely ASCII.
        is_likely = 8 * match.raw.count(0) > len(match.raw)
        return (1, -len(str(match)[:SAMPLE].encode("ascii", "ignore"))) if is_likely else (3,)
    names_found = sum(name in str(match) for name in expected if not name.isascii())
    order = list(_LEGACY).index(encoding) if encoding in _LEGACY else 0
    return 2, -names_found, encoding not in _COMMON, match.chaos > _PLAUSIBLE, order


def _encoding_of(match: CharsetMatch) -> str:
    """The library makes one match of encodings that give the same text."""
    known = (name for name in (*_UNICODE, *_LEGACY) if name in match.could_be_from_charset)
    return next(known, match.encoding)


def shown(value: str) -> str:
    """A value as a message quotes it."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + more
