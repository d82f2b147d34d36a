"""The stated limits on what is read, so that a wrong file is refused before it fills memory."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from mlexp.errors import DataError

MAX_BYTES = 8 << 30
MAX_EXPANSION = 2000
EXPANSION_CHECKED_ABOVE = 256 << 20
MAX_COLUMNS = 1_000_000
MAX_XML_BYTES = 64 << 20

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def in_units(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if size < 1024:
            return f"{size:.4g} {unit}"
        size /= 1024
    return f"{size:,.0f} TiB"


def memory() -> int:
    """The bytes that this process may use: the machine's, or less under a cap."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    caps = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    caps += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            caps.append(int(Path(file).read_text()))
    return min(cap for cap in caps if cap > 0)


def check_size(path: Path, size: int, stored: int) -> None:
    """Refuse a file, to be read whole, of which `stored` bytes have unpacked to `size` so far."""
    check_expansion(path, size, stored)
    check_memory(path, size)


def check_expansion(path: Path, size: int, stored: int) -> None:
    if size > MAX_BYTES:
        raise DataError(
            f"{path}: holds more than {in_units(MAX_BYTES)} of data, the limit for one file. "
            "Use a sample of its rows, or a sparse format."
        )
    if size > max(EXPANSION_CHECKED_ABOVE, MAX_EXPANSION * stored):
        raise DataError(
            f"{path}: expands more than {MAX_EXPANSION:,} to 1, the limit for a compressed file. "
            "If it really is a dataset, decompress it first."
        )


def check_memory(path: Path, size: int) -> None:
    # The bytes and what is made of them may be held at the same time.
    if size > EXPANSION_CHECKED_ABOVE and 2 * size > memory():
        raise DataError(
            f"{path}: holds at least {in_units(size)} of data, too much to read in "
            f"{in_units(memory())} of memory (the limit on any machine is {in_units(MAX_BYTES)}). "
            "Use a sample of its rows, or a sparse format."
        )


def check_columns(place: Path | str, count: float) -> None:
    if count > MAX_COLUMNS:
        raise DataError(
            f"{place}: declares {count:,.0f} columns or more, and the limit is 1 million "
            f"({MAX_COLUMNS:,}). Keep fewer columns, or number them without gaps."
        )


def check_table(place: Path | str, rows: int, columns: int, itemsize: int = 8) -> None:
    check_columns(place, columns)
    check_shape(place, rows, columns, itemsize)


def check_shape(place: Path | str, rows: int, columns: int, itemsize: int = 8) -> None:
    size = rows * columns * itemsize
    if size > EXPANSION_CHECKED_ABOVE and 2 * size > memory():
        raise DataError(
            f"{place}: {rows:,} by {columns:,} values take {in_units(size)}, and reading them "
            f"would not fit in {in_units(memory())} of memory. Use fewer rows or columns."
        )
