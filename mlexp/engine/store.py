"""Finished trials on disk. A file is written once and named by its own SHA-256.

So runs that share a folder need no lock, and damage is always noticed. Nothing is deleted.
"""

import dataclasses
import hashlib
import json
import sys
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from mlexp.core.results import FORMAT_VERSION
from mlexp.core.trial import METRIC_COLUMNS, Record
from mlexp.errors import DataError, RunError, note
from mlexp.io.atomic import write_whole, writing
from mlexp.version import __version__

STORE_NAME = ".store"
_COLUMNS = [f"{convention} {metric}" for convention, metric in METRIC_COLUMNS]


class Stored(NamedTuple):
    record: Record
    job: Mapping[str, Any]
    trial: Mapping[str, Any]
    """With `job`, what the writer said of where the record came from."""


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
        refuse_newer(self._version(), folder)

    def create(self) -> None:
        if self._version() != FORMAT_VERSION:
            write_whole(self.root / "format", f"{FORMAT_VERSION}\n".encode())

    def read(self) -> Iterator[Stored]:
        """Every sound record, in a fixed order. The other files are listed in `damaged`."""
        for path in sorted((self.root / "trials").glob("[!.]*.json")):
            content = self._checked(path)
            if content is None:
                continue
            page = json.loads(content)
            if page["figures"] == _COLUMNS:
                for row in page["trials"]:
                    yield Stored(_record(row), page["job"], row["origin"])

    def save(
        self, job: Mapping[str, Any], records: Sequence[tuple[Record, Mapping[str, Any]]]
    ) -> None:
        rows = [_row(record, origin) for record, origin in records]
        page = {"job": job, "figures": _COLUMNS, "trials": rows}
        self._put("trials", json.dumps(page, separators=(",", ":")).encode(), ".json")

    def put_scores(self, record: Record) -> Record:
        """The record, with its scores moved to a file."""
        if record.scores is None:
            return record
        name = self._put("scores", record.scores, ".f64")
        return dataclasses.replace(record, scores=None, scores_file=name)

    def has_scores(self, record: Record) -> bool:
        return self._scores(record) is not None

    def scores(self, record: Record) -> bytes:
        content = self._scores(record)
        if content is None:
            raise RunError(f"{self.root} lost a file during the run. Run the same command again.")
        return content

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

    def _version(self) -> int | None:
        try:
            return int((self.root / "format").read_bytes())
        except (OSError, ValueError):
            return None

    def _scores(self, record: Record) -> bytes | None:
        name = record.scores_file
        return self._checked(self.root / "scores" / name) if name else None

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


def _row(record: Record, origin: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "key": record.key,
        "origin": origin,
        "figures": list(record.figures),
        "selected": record.selected,
        "seconds": [record.fit_seconds, record.predict_seconds],
        "notes": record.notes,
        "only_decisions": record.only_decisions,
        "scores": record.scores_file,
    }


def _record(row: Mapping[str, Any]) -> Record:
    return Record(
        row["key"],
        figures=array("d", row["figures"]),
        selected=row["selected"],
        fit_seconds=row["seconds"][0],
        predict_seconds=row["seconds"][1],
        notes=tuple(row["notes"]),
        only_decisions=row["only_decisions"],
        scores_file=row["scores"],
    )
