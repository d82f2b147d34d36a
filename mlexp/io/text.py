"""Decodes bytes to text, and quotes text in messages."""

import codecs
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from mlexp.errors import DataError, note

SAMPLE = 1 << 16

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
            f"{path}: is not valid {encoding.upper()}, so it is damaged, cut short or in another "
            f"encoding. {_FIX}"
        ) from None
    if (zero := text.find("\0")) >= 0:
        line = text.count("\n", 0, zero) + 1
        raise DataError(f"{path}:{line}: holds zero bytes, so it is damaged or is not text. {_FIX}")
    if "\r" in text:
        # Python's csv module writes CR CR LF on Windows by default.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")


def encoding_of(path: Path, content: bytes, given: str | None, names: Sequence[str] = ()) -> str:
    """Unicode if it is; else the `given` encoding; else chardet's best that spells the `names`."""
    is_wide = b"\0" in content or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if content.startswith(codecs.BOM_UTF8) or (not is_wide and _is_utf8(content)):
        return "utf-8"
    if given and (not is_wide or given.lower().startswith("utf")):
        return given
    import chardet

    # Rows of digits would drown the few words.
    lines = dict.fromkeys(line for line in content.splitlines() if not line.isascii())
    sample = content if is_wide else b"\n".join(islice(lines, SAMPLE))
    telling = [name for name in names if not name.isascii()][:20]
    spelt = {e: sum(name.encode(e, "namereplace") in sample for name in telling) for e in _GUESSED}
    likely = [e for e in _GUESSED if is_wide or spelt[e] == max(spelt.values())]
    guess = chardet.detect(
        sample, include_encodings=likely, compat_names=False, no_match_encoding=None
    )
    best = guess["encoding"] or (likely[0] if any(spelt.values()) else "utf-8")
    if not best.lower().startswith("utf"):
        note(f"{path}: not UTF-8, so read as {best}. Do its words look wrong? {_FIX}")
    return best


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def is_encoding(name: object) -> bool:
    try:
        return isinstance(name, str) and bool("a".encode(name))
    except (LookupError, ValueError):
        return False


def shown(value: str) -> str:
    """A value as a message quotes it."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + more
