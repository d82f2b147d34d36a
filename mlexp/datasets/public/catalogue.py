"""The public datasets that mlexp knows by name: their files, sources and credit."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mlexp.core.citation import Citation
from mlexp.datasets.public.credits import CITATIONS, credit
from mlexp.errors import DataError, plain, suggest


@dataclass(frozen=True)
class Source:
    url: str
    size: int
    sha256: str


@dataclass(frozen=True)
class CatalogueEntry:
    name: str
    credit: str
    citation: Citation | None
    files: dict[str, list[Source]]
    """Per file name, its sources in the order to try. They hold the same values."""


def names() -> list[str]:
    return [entry.name for entry in _entries().values()]


def find(name: str) -> CatalogueEntry | None:
    """The entry of that name in any letter case. Anything that looks like a path is no name."""
    return None if any(mark in name for mark in "./\\~") else _entries().get(plain(name))


def require(name: str) -> CatalogueEntry:
    if entry := find(name):
        return entry
    raise DataError(
        f"No public dataset is named {name!r}.{suggest(name, names())} See `mlexp fetch --list`."
    )


@cache
def _entries() -> dict[str, CatalogueEntry]:
    entries: dict[str, CatalogueEntry] = {}
    with Path(__file__).with_name("sources.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            name = row["dataset"]
            entry = entries.setdefault(
                plain(name), CatalogueEntry(name, credit(name), CITATIONS.get(name), {})
            )
            source = Source(row["url"], int(row["bytes"]), row["sha256"])
            entry.files.setdefault(row["file"], []).append(source)
    return entries
