"""A file's bytes, decompressed within the limits."""

import bz2
import gzip
import lzma
import stat
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from mlexp.errors import DataError, suggest
from mlexp.io import limits

COMPRESSED_SUFFIXES = (".gz", ".gzip", ".bz2", ".bzip2", ".xz")
CHUNK = 1 << 20
KEPT_WHILE_COUNTING = 64 << 20

_OPENERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
}


def bare(path: Path) -> Path:
    """The path without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path


def read_bytes(path: Path) -> bytes:
    """The content of a file. Its first bytes tell the compression, whatever its name says."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if path.is_dir() else "a pipe or a device"
            raise DataError(f"{path}: is {kind}. Name a file.")
        with path.open("rb") as file:
            for magic, opener in _OPENERS.items():
                if file.peek().startswith(magic):
                    return _decompress(path, file, opener)
        limits.check_size(path, status.st_size, status.st_size)
        return path.read_bytes()
    except FileNotFoundError:
        near = suggest(path.name, (other.name for other in path.parent.glob("*")))
        raise DataError(f"{path}: no such file or folder.{near}") from None
    except OSError as error:
        raise DataError(f"{path}: cannot be read: {error.strerror}.") from None


def _decompress(path: Path, file: BinaryIO, opener: Callable[[BinaryIO], Any]) -> bytes:
    """A large file is measured first and kept on a second pass, so a refusal costs no memory."""
    try:
        with opener(file) as stream:
            content: bytes = stream.read(KEPT_WHILE_COUNTING)
            size = len(content)
            while chunk := stream.read(CHUNK):
                size += len(chunk)
                limits.check_size(path, size, file.tell())
            if size > len(content):
                stream.seek(0)
                content = stream.read(size)
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise DataError(
            f"{path}: the compressed data is damaged or cut short ({error}). Get the file again."
        ) from None
    return content
