"""Reads and writes the tables and the manifest of a results folder."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import pandas as pd

from mlexp.core.results import NAME_COLUMNS, TEXT_COLUMNS, Results
from mlexp.engine.store import STORE_NAME, refuse_newer
from mlexp.errors import DataError
from mlexp.io.atomic import drafts, writing

MANIFEST = "manifest.json"
NEEDED_COLUMNS = {
    "summary": (*NAME_COLUMNS, "pick", "splits", "status"),
    "folds": (*NAME_COLUMNS, "split", "status"),
    "picks": (*NAME_COLUMNS, "split", "inner_score"),
    "baselines": (*NAME_COLUMNS, "split", "status"),
    "selected": (*NAME_COLUMNS, "split", "features"),
}
REMEDY = "Run `mlexp run` on its config again: the stored trials are not refitted."


class CsvTable(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


class _UnixLines(NamedTuple):
    """Ends rows in LF. If told to do so itself, `csv` would leave a CR in a name unquoted."""

    file: TextIO

    def write(self, row: str) -> int:
        return self.file.write(row.removesuffix("\r\n") + "\n")


def read_results(folder: str | PathLike[str]) -> Results:
    """The results that a run wrote in `folder`."""
    folder = Path(folder)
    manifest = _read_manifest(folder)
    tables = {
        name: _read_table(folder / f"{name}.csv", needed) for name, needed in NEEDED_COLUMNS.items()
    }
    return Results(**tables, manifest=manifest, folder=folder)


def check_destination(folder: Path) -> None:
    """Refuse a folder in which a run would overwrite something that it does not understand."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise DataError(f"{nearest} is a file, so it cannot hold results. Name a folder in --out.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        manifest = None
    if _is_ours(manifest):
        refuse_newer(manifest["format"], folder)
    elif not (folder / STORE_NAME).is_dir():
        for name in (MANIFEST, "report.html", *(f"{name}.csv" for name in NEEDED_COLUMNS)):
            if (folder / name).exists():
                raise DataError(
                    f"{folder / name} does not come from `mlexp run`, and would be overwritten. "
                    "Move it, or name another folder in --out."
                )


def write_results(
    folder: Path, tables: Mapping[str, CsvTable], manifest: Mapping[str, Any]
) -> None:
    """Replace the tables, by their paths in the folder, and the manifest: all or none."""
    with writing(folder), drafts() as draft_of:
        for name, table in tables.items():
            with draft_of(folder / name).open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(_UnixLines(file))
                writer.writerow(table.columns)
                # Only NaN differs from itself.
                writer.writerows([c if c == c else "" for c in row] for row in table.rows)
        text = json.dumps(manifest, indent=1, ensure_ascii=False)
        draft_of(folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def _is_ours(manifest: Any) -> bool:
    return isinstance(manifest, dict) and isinstance(manifest.get("format"), int)


def _read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        if (folder / STORE_NAME).is_dir():
            raise DataError(f"{folder} holds a run that has not finished. {REMEDY}")
        raise DataError(f"{folder} is not a results folder: it has no {MANIFEST}.")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise DataError(f"{path} cannot be read ({error}). {REMEDY}") from None
    if not _is_ours(manifest):
        raise DataError(f"{path} does not come from `mlexp run`: it has no format version.")
    refuse_newer(manifest["format"], folder)
    for key in ("config", "datasets", "methods"):
        if not isinstance(manifest.get(key), dict):
            raise DataError(f"{path} lacks {key!r}. {REMEDY}")
    return manifest


def _read_table(path: Path, needed: Sequence[str]) -> pd.DataFrame:
    try:
        # As text first, so that `NA` and `1e3` stay names, and no digit of a number is lost.
        table = pd.read_csv(path, dtype=str, na_filter=False, encoding="utf-8-sig")
        for column in needed:
            if column not in table:
                raise ValueError(f"it has no column {column!r}")
        for column in table:
            if column not in TEXT_COLUMNS and not column.endswith("_setting"):
                numbers = [float(cell or "nan") for cell in table[column].tolist()]
                table[column] = pd.Series(numbers, dtype=int if column == "splits" else float)
        if "status" in needed and not table["status"].isin(["ok", "failed"]).all():
            raise ValueError("a row is cut short")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error).strip()
        raise DataError(f"{path} cannot be read: {reason}. {REMEDY}") from None
    return table
