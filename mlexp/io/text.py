"""Decodes bytes to text, and quotes text in messages."""

import codecs
from collections.abc import Iterator, Sequence
from pathlib import Path

from charset_normalizer import from_bytes

from mlexp.errors import DataError, note

BLOCK = 1 << 20
SAMPLE = 1 << 16

_UNICODE = ["utf_8", "utf_16", "utf_32"]
_LEGACY = {
    "cp1252": "Windows-1252",
    "cp1251": "Windows-1251",
    "cp1250": "Windows-1250",
    "cp1254": "Windows-1254",
    "cp1253": "Windows-1253",
    "cp932": "Shift JIS",
    "gbk": "GBK",
    "cp949": "EUC-KR",
    "gb2312": "GBK",
    "latin_1": "Latin-1",
}


def decode(
    path: Path, content: bytes, expected: Sequence[str] = (), declared: str | None = None
) -> str:
    """The text, with LF line ends.

    A file that is not Unicode is read in the encoding that it has `declared`, or else in one that
    can spell the `expected` names.
    """
    legacy = [declared] if declared else _legacy_encodings(expected)
    # With no sample to score, valid UTF-8 always wins. The library's scores are made for prose,
    # and prefer a Chinese or Japanese reading of a UTF-8 table of `0.512±0.013`.
    match = from_bytes(
        content, cp_isolation=_UNICODE + legacy, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None or (content.startswith(codecs.BOM_UTF8) and match.encoding != "utf_8"):
        raise DataError(
            f"{path}: is not valid {'UTF-8' if match else declared}, though it says so at its "
            "start. It is damaged or cut short: save it again as UTF-8."
        )
    text = str(match)
    if (zero := text.find("\0")) >= 0:
        line = text.count("\n", 0, zero) + 1
        raise DataError(
            f"{path}:{line}: holds zero bytes, so it is damaged, is not text, or is UTF-16 "
            "without a byte-order mark. Save it as text in UTF-8."
        )
    if match.encoding not in _UNICODE and not declared:
        note(
            f"{path}: not UTF-8, so read as {_LEGACY[match.encoding]}. "
            "If its names look wrong, save it as UTF-8."
        )
    if "\r" in text:
        # Python's csv module writes CR CR LF on Windows by default.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _legacy_encodings(names: Sequence[str]) -> list[str]:
    """The encodings to allow besides Unicode.

    The library prefers any double-byte encoding that fits. GB2312, the everyday part of GBK, is
    the only one that seldom fits accented Latin text.
    """
    text = "".join(names)
    can_spell = (name for name in _LEGACY if text.encode(name, "ignore").decode(name) == text)
    return ["gb2312", next(can_spell, "cp1252"), "latin_1"]


def line_blocks(text: str, start: int = 0) -> Iterator[tuple[int, list[str]]]:
    """The lines from offset `start`, a block at a time, with the number of each block's first."""
    number = text.count("\n", 0, start) + 1
    while start < len(text):
        end = text.find("\n", start + BLOCK)
        end = len(text) - text.endswith("\n") if end < 0 else end
        lines = text[start:end].split("\n")
        yield number, lines
        number += len(lines)
        start = end + 1


def shown(value: str) -> str:
    """A value as a message quotes it."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + more
