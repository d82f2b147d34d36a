"""Finished trials on disk. A file is written once and named by its own SHA-256.

So runs that share a folder need no lock, and damage is always noticed. Figures are never deleted;
scores are, but only to stay within the disk budget.
"""

import dataclasses
import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.collector import no_collection
from mlexp.core.metrics import Figures
from mlexp.core.prediction import thresholded
from mlexp.core.results import FORMAT_VERSION
from mlexp.core.trial import Cost, Objective, Record, ScoresPlace
from mlexp.engine.packing import pack
from mlexp.errors import DataError, RunError, note
from mlexp.io.atomic import write_whole, writing
from mlexp.version import __version__

STORE_NAME = ".store"
PACKED = ".scores"
_KEY = re.compile(rb'"key": ?"([^"]*)"')


class Stored(NamedTuple):
    """What a dry run needs of a stored trial."""

    key: str
    origin: Mapping[str, Any]
    """What the writer said of where it came from."""
    shared_seconds: float
    """Its share of its job's CPU time."""
    seconds_alone: float


def refuse_newer(version: object, folder: Path) -> None:
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise DataError(
            f"{folder} was written by a newer mlexp: it has format version {version}, and mlexp "
            f"{__version__} reads up to version {FORMAT_VERSION}. Upgrade mlexp, or use another "
            "folder."
        )


class Store:
    def __init__(self, folder: Path) -> None:
        self.root = folder / STORE_NAME
        self.damaged: list[Path] = []
        self._is_sound: dict[str, bool] = {}
        refuse_newer(self._version(), folder)

    def create(self) -> None:
        if self._version() != FORMAT_VERSION:
            write_whole(self.root / "format", f"{FORMAT_VERSION}\n".encode())

    def history(self) -> Iterator[tuple[Mapping[str, Any], list[Stored]]]:
        """Each job's origin and trials, in a fixed order."""
        for page in map(json.loads, self._pages()):
            yield page["job"], list(map(_stored, page["trials"]))

    @no_collection()
    def recall(
        self, keys: Container[str], current: Callable[[Record], Record | None] = lambda r: r
    ) -> dict[str, Record]:
        """All that is stored of these trials. `current` gives what still holds of a record."""
        records: dict[str, Record] = {}
        files = self._score_files()
        for content in self._pages():
            # Searching costs far less than parsing.
            if not any(found[1].decode() in keys for found in _KEY.finditer(content)):
                continue
            page = json.loads(content)
            columns = tuple(page["figures"])
            for row in page["trials"]:
                if (key := row["key"]) in keys and (
                    record := current(_record(row, columns, files))
                ):
                    records[key] = records[key].merged(record) if key in records else record
        return records

    def save(
        self, job: Mapping[str, Any], records: Sequence[tuple[Record, Mapping[str, Any]]]
    ) -> None:
        columns = list(dict.fromkeys(c for record, _ in records for c in record.figures))
        rows = [_row(record, columns, origin) for record, origin in records]
        page = {"job": job, "figures": columns, "trials": rows}
        self._put("trials", json.dumps(page, separators=(",", ":")).encode(), ".json")

    def put_scores(self, records: Sequence[Record]) -> list[Record]:
        """The records, with their scores moved to one file."""
        content = b"".join(record.scores or b"" for record in records)
        name = self._put("scores", content, PACKED) if content else ""
        self._is_sound[name] = True
        moved, start = [], 0
        for record in records:
            if record.scores is not None:
                place = ScoresPlace(name, start, len(record.scores))
                start += len(record.scores)
                record = dataclasses.replace(record, scores=None, scores_at=place)
            moved.append(record)
        return moved

    def has_scores(self, record: Record) -> bool:
        if record.scores_at is None:
            return False
        name = record.scores_at.file
        if name not in self._is_sound:
            self._is_sound[name] = self._checked(self.root / "scores" / name) is not None
        return self._is_sound[name]

    def scores(self, record: Record, n_labels: int) -> bytes:
        """A trial's packed prediction."""
        if record.scores_at and self.has_scores(record):
            name, start, size = record.scores_at
            with suppress(OSError), (self.root / "scores" / name).open("rb") as file:
                file.seek(start)
                content = file.read(size)
                if size is None:
                    return pack(thresholded(np.frombuffer(content, "<f8").reshape(-1, n_labels)))
                return content
        raise RunError(f"{self.root} lost a file during the run. Run the same command again.")

    def score_bytes(self) -> int:
        return sum(stat.st_size for stat in self._score_files().values())

    def free_scores(self, most_bytes: int, in_use: Container[str]) -> int:
        """Delete unused scores, oldest first, down to that size. Returns the size that is left.

        Those of format 1 stay, since they were stored only on request.
        """
        files = self._score_files()
        size = sum(stat.st_size for stat in files.values())
        for name in sorted(files, key=lambda name: files[name].st_mtime):
            if size > most_bytes and name not in in_use and name.endswith(PACKED):
                with suppress(OSError):
                    (self.root / "scores" / name).unlink()
                    size -= files[name].st_size
        return size

    def set_damaged_aside(self) -> None:
        for path in dict.fromkeys(self.damaged):
            note(f"{path} is damaged. It is set aside, and what is needed of it is fitted again.")
            with suppress(OSError):
                path.replace(path.with_suffix(".damaged"))

    @contextmanager
    def turn_to_write(self) -> Iterator[None]:
        """Keep other runs from writing the folder's tables meanwhile, where the disk has locks."""
        with writing(self.root), (self.root / "lock").open("ab") as lock:
            if sys.platform != "win32":
                import fcntl

                # Not flock, which the workers of another run in this process would inherit.
                with suppress(OSError):
                    fcntl.lockf(lock, fcntl.LOCK_EX)
            yield

    def _pages(self) -> Iterator[bytes]:
        """The sound files of trials. The others are listed in `damaged`."""
        paths = sorted((self.root / "trials").glob("[!.]*.json"))
        return filter(None, map(self._checked, paths))

    def _version(self) -> int | None:
        try:
            return int((self.root / "format").read_bytes())
        except (OSError, ValueError):
            return None

    def _score_files(self) -> dict[str, os.stat_result]:
        files = {}
        for path in (self.root / "scores").glob("[!.]*"):
            with suppress(OSError):  # another run may delete it meanwhile
                if path.suffix != ".damaged":
                    files[path.name] = path.stat()
        return files

    def _put(self, kind: str, content: bytes, suffix: str) -> str:
        name = hashlib.sha256(content).hexdigest() + suffix
        write_whole(self.root / kind / name, content)
        return name

    def _checked(self, path: Path) -> bytes | None:
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError:
            content = b""
        if hashlib.sha256(content).hexdigest() == path.stem:
            return content
        self.damaged.append(path)
        return None


def _row(record: Record, columns: Sequence[str], origin: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "key": record.key,
        "origin": origin,
        "figures": [record.figures.get(column) for column in columns],
        "selected": record.selected,
        "seconds": [record.fit_seconds, record.predict_seconds],
        "costs": record.costs,
        "notes": record.notes,
        "metric_notes": record.metric_notes,
        "only_decisions": record.only_decisions,
        "mostly_tied": record.mostly_tied,
        "objectives": record.objectives,
        "scores": record.scores_at,
    }


def _stored(row: Mapping[str, Any]) -> Stored:
    by_work = {work: seconds for work, seconds, _ in row.get("costs", ())}
    return Stored(row["key"], row["origin"], sum(row["seconds"]), sum(by_work.values()))


def _record(row: Mapping[str, Any], columns: Sequence[str], files: Container[str]) -> Record:
    """`files` are the files of scores that still exist."""
    values, place = row["figures"], row["scores"]
    place = [place] if isinstance(place, str) else place
    if None in values:
        columns = [c for c, value in zip(columns, values, strict=True) if value is not None]
        values = [value for value in values if value is not None]
    return Record(
        row["key"],
        figures=Figures(columns, values),
        selected=row["selected"],
        fit_seconds=row["seconds"][0],
        predict_seconds=row["seconds"][1],
        costs=tuple(starmap(_cost, row.get("costs", ()))),
        notes=tuple(row["notes"]),
        metric_notes=tuple(map(tuple, row.get("metric_notes", ()))),
        only_decisions=row["only_decisions"],
        mostly_tied=row.get("mostly_tied", False),
        objectives=tuple(starmap(_objective, row.get("objectives", ()))),
        scores_at=ScoresPlace(*place) if place and place[0] in files else None,
    )


_cost = lru_cache(maxsize=4096)(Cost)
"""The trials of a job share most of their costs."""


def _objective(step: str, iterations: Sequence[int], values: Sequence[float]) -> Objective:
    return Objective(step, tuple(iterations), tuple(values))
