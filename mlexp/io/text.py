"""Decodes bytes to text."""

import codecs
from contextlib import suppress
from pathlib import Path

from mlexp.errors import DataError, note

_GUESSED = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp932", "cp949"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman"),
)
"""Among all that chardet knows, a table's few words too often fit a rare one best."""
_FIX = "Save it as UTF-8. For a dataset, you can also give its `encoding`, such as cp1252."


def decode(path: Path, content: bytes, encoding: str | None = None) -> str:
    """The text, with LF line ends. `encoding` applies if the file is not Unicode."""
    encoding = encoding_of(path, content, encoding)
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise DataError(
            f"{path}: is not valid {encoding.upper()}, so it is damaged, cut short, in another "
            f"encoding, or is not text. {_FIX}"
        ) from None
    if (zero := text.find("\0")) >= 0:
        line = text.count("\n", 0, zero) + 1
        raise DataError(f"{path}:{line}: holds zero bytes, so it is damaged or is not text. {_FIX}")
    # Python's csv module writes CR CR LF on Windows by default.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")


def encoding_of(path: Path, content: bytes, given: str | None) -> str:
    """Unicode if it is; else the `given` encoding; else chardet's guess."""
    is_wide = b"\0" in content or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if content.startswith(codecs.BOM_UTF8):
        return "utf-8"
    if not is_wide:
        with suppress(UnicodeError):
            content.decode()
            return "utf-8"
    if given and (not is_wide or given.lower().startswith("utf")):
        return given
    import chardet

    # Rows of digits would drown the few words.
    words = b"\n".join(dict.fromkeys(line for line in content.splitlines() if not line.isascii()))
    found = chardet.detect(
        content if is_wide else words,
        include_encodings=_GUESSED,
        compat_names=False,
        no_match_encoding=None,
    )
    guess = found["encoding"] or "utf-8"
    if not guess.lower().startswith("utf"):
        note(f"{path}: not UTF-8, so read as {guess}. Do its words look wrong? {_FIX}")
    return guess


def is_encoding(name: object) -> bool:
    try:
        return isinstance(name, str) and bool("a".encode(name))
    except (LookupError, ValueError):
        return False
