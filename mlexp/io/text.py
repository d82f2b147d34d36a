"""Bytes to text, in whatever encoding and line ends the file was saved."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mlexp.errors import DataError, note

BLOCK = 1 << 20
SAMPLE = 1 << 16

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LEGACY = {
    "cp1252": "Windows-1252",
    "gb18030": "GBK",
    "cp932": "Shift JIS",
    "cp950": "Big5",
    "cp949": "EUC-KR",
    "cp1251": "Windows-1251",
    "cp1250": "Windows-1250",
    "cp1254": "Windows-1254",
    "cp1253": "Windows-1253",
    "mac_roman": "Mac Roman",
    "cp850": "DOS Latin-1",
    "latin-1": "Latin-1",
}
# The bytes of everyday characters, in each encoding that takes two for one.
_EVERYDAY = {
    "gb18030": re.compile(rb"[\xa1-\xa3\xb0-\xf7][\xa1-\xfe]"),
    "cp932": re.compile(rb"[\x81-\x83\x88-\x9f].", re.DOTALL),
    "cp950": re.compile(rb"[\xa1-\xc6].", re.DOTALL),
}


def decode(path: Path, content: bytes, expected: Sequence[str] = ()) -> str:
    """The text, with LF line ends. Names `expected` in it settle a doubtful encoding."""
    encoding = _marked_encoding(content)
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding:
            raise DataError(
                f"{path}: byte {error.start:,} is not valid {error.encoding}, which the file "
                "starts in. It is damaged or cut short: save it again as UTF-8."
            ) from None
        _refuse_binary(path, b"\0" in content)
        encoding = _legacy_encoding(content, expected)
        note(f"{path}: not UTF-8, so read as {_LEGACY[encoding]}.")
        text = content.decode(encoding)
    _refuse_binary(path, "\0" in text)
    if "\r" in text:
        # CR CR LF is what Python's csv module writes on Windows unless told otherwise.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")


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


def _refuse_binary(path: Path, has_zero_bytes: bool) -> None:
    if has_zero_bytes:
        raise DataError(
            f"{path}: holds zero bytes, so it is damaged or is not text. "
            "mlexp reads ARFF, CSV, TSV, LIBSVM and MATLAB files."
        )


def _marked_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    even, odd = content[0:SAMPLE:2], content[1:SAMPLE:2]
    for encoding, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        if high.count(0) > len(high) / 2 and low.count(0) < len(low) / 10:
            return encoding
    return None


def _legacy_encoding(content: bytes, expected: Sequence[str]) -> str:
    telling = b"\n".join(line for line in content.splitlines() if not line.isascii())
    readings = {}
    for encoding in _LEGACY:
        try:
            readings[encoding] = telling.decode(encoding)[:SAMPLE]
        except UnicodeDecodeError:
            continue
    if names := [name for name in expected if not name.isascii()][:20]:
        for encoding in readings:
            reading = telling.decode(encoding)
            if all(name in reading for name in names):
                return encoding
    for encoding, everyday in _EVERYDAY.items():
        if encoding in readings and _in_runs(readings[encoding], 2):
            foreign = [char.encode(encoding) for char in readings[encoding] if not char.isascii()]
            if sum(bool(everyday.fullmatch(char)) for char in foreign) >= 0.8 * len(foreign):
                return encoding
    if "cp1251" in readings and _in_runs(readings["cp1251"], 3):
        return "cp1251"
    return "cp1252" if "cp1252" in readings else "latin-1"


def _in_runs(text: str, length: int) -> bool:
    """Whether the non-ASCII characters make up words, unlike accents among Latin letters."""
    runs = [len(run) for run in re.findall(r"[^\x00-\x7f]+", text)]
    return 2 * sum(run for run in runs if run >= length) >= sum(runs)
