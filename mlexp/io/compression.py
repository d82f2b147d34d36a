"""A file's bytes, decompressed within the limits."""

import bz2
import gzip
import io
import lzma
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


def read_start(path: Path, size: int) -> bytes:
    with _opened(path) as (stream, _):
        return stream.read(size)


def read_bytes(path: Path) -> bytes:
    """The content of a file. Its first bytes tell the compression, whatever its name says."""
    with _opened(path) as (stream, file):
        if stream is file:
            size = path.stat().st_size
            limits.check_size(path, size, size)
            return stream.read()
        # A large file is measured first and kept on a second pass, so a refusal costs no memory.
        content = stream.read(KEPT_WHILE_COUNTING)
        size = len(content)
        while chunk := stream.read(CHUNK):
            size += len(chunk)
            limits.check_size(path, size, file.tell())
        if size == len(content):
            return content
        stream.seek(0)
        return stream.read(size)


def chunks(path: Path, size: int, *, whole_lines: bool = False) -> Iterator[bytes]:
    """The content, about `size` bytes at a time."""
    with _opened(path) as (stream, file):
        total = 0
        while chunk := stream.read(size):
            total += len(chunk)
            limits.check_expansion(path, total, file.tell())
            yield chunk + stream.readline() if whole_lines else chunk


@contextmanager
def seekable(path: Path) -> Iterator[BinaryIO]:
    """The content as a file, for a library that jumps about in it."""
    with _opened(path) as (stream, file):
        yield file if stream is file else io.BytesIO(read_bytes(path))


def open_archive(path: Path, file: BinaryIO) -> zipfile.ZipFile:
    """A ZIP archive within the limits. `zipfile` gives no more than a member declares."""
    archive = zipfile.ZipFile(file)
    size = sum(member.file_size for member in archive.infolist())
    limits.check_size(path, size, path.stat().st_size)
    return archive


@contextmanager
def library_faults(path: Path, kind: str, fix: str = "Get or save it again") -> Iterator[None]:
    """Libraries raise every kind of error at a damaged file."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:200]
        raise DataError(f"{path}: is damaged, cut short or not {kind} ({reason}). {fix}.") from None


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The decompressed stream, and the file under it."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if path.is_dir() else "a pipe or a device"
            raise DataError(f"{path}: is {kind}. Name a file.")
        limits.check_expansion(path, status.st_size, status.st_size)
        with path.open("rb") as file:
            start = file.peek()
            opener = next((o for magic, o in _OPENERS.items() if start.startswith(magic)), None)
            if opener is None:
                yield file, file
                return
            try:
                with opener(file) as stream:
                    yield stream, file
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                raise DataError(
                    f"{path}: the compressed data is damaged or cut short ({error}). "
                    "Get the file again."
                ) from None
    except FileNotFoundError:
        near = suggest(path.name, (other.name for other in path.parent.glob("*")))
        raise DataError(f"{path}: no such file or folder.{near}") from None
    except OSError as error:
        raise DataError(f"{path}: cannot be read: {error.strerror}.") from None
