"""Reads and writes the tables and the manifest of a results folder."""

import codecs
import csv
import io
import json
import sys
import zlib
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.experiment import Experiment
from mlexp.core.results import NAME_COLUMNS, TEXT_COLUMNS, Columns, Results
from mlexp.engine.store import STORE_NAME, refuse_newer
from mlexp.errors import DataError, note
from mlexp.io.atomic import drafts, writing
from mlexp.io.spreadsheets import csv_writer
from mlexp.results.leftovers import remove_leftovers

MANIFEST = "manifest.json"
NEEDED_COLUMNS = {
    "summary": (*NAME_COLUMNS, "pick", "splits", "status"),
    "folds": (*NAME_COLUMNS, "split", "status"),
    "picks": (*NAME_COLUMNS, "split", "inner_score"),
    "baselines": (*NAME_COLUMNS, "split", "status"),
    "selected": (*NAME_COLUMNS, "split", "features"),
}
LATER_COLUMNS = {
    "tuned": (*NAME_COLUMNS, "pick", "split", "status"),
    "per_label": (*NAME_COLUMNS, "pick", "label"),
    "convergence": (*NAME_COLUMNS, "step", "iteration", "objective"),
}
"""The tables that format 1 lacks."""
WHOLE_COLUMNS = frozenset({"splits", "iteration"})
REMEDY = "Run `mlexp run` on its config again: the stored trials are not refitted."


class CsvTable(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def read_results(folder: str | PathLike[str]) -> Results:
    """The results that a run wrote in `folder`."""
    folder = Path(folder)
    manifest = _read_manifest(folder)
    written = manifest.get("tables")
    tables = {}
    for name, needed in (NEEDED_COLUMNS | LATER_COLUMNS).items():
        facts = written.get(f"{name}.csv") if isinstance(written, dict) else None
        if facts is None and name in LATER_COLUMNS:
            tables[name] = {column: _column(column, ()) for column in needed}
        else:
            tables[name] = _read_table(folder / f"{name}.csv", needed, facts)
    results = Results(tables, manifest, folder)
    if written is None:
        _check_format_1(results)
    return results


def name_columns(experiment: Experiment) -> list[str]:
    """The columns that start every table."""
    return ["dataset", *["condition"] * bool(experiment.protocol.conditions), "method"]


def check_destination(folder: Path) -> None:
    """Refuse a folder in which a run would overwrite something that it does not understand."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise DataError(f"{nearest} is a file, so it cannot hold results. Name a folder in --out.")
    if manifest := _earlier_manifest(folder):
        refuse_newer(manifest["format"], folder)
    elif not (folder / STORE_NAME).is_dir():
        for name in (
            MANIFEST,
            "report.html",
            *(f"{name}.csv" for name in NEEDED_COLUMNS | LATER_COLUMNS),
        ):
            if (folder / name).exists():
                raise DataError(
                    f"{folder / name} does not come from `mlexp run`, and would be overwritten. "
                    "Move it, or name another folder in --out."
                )


def write_results(
    folder: Path, tables: Mapping[str, CsvTable], manifest: Mapping[str, Any]
) -> None:
    """Replace the tables, by their paths in the folder, and the manifest: all or none."""
    earlier, written = _earlier_manifest(folder), {}
    with writing(folder), drafts() as draft_of:
        for name, table in tables.items():
            draft = draft_of(folder / name)
            with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                writer = csv_writer(file)
                writer.writerow(table.columns)
                n_rows = 0
                for row in table.rows:
                    # Only NaN differs from itself.
                    writer.writerow([cell if cell == cell else "" for cell in row])
                    n_rows += 1
            if "/" not in name:
                written[name] = {"rows": n_rows, "crc32": _checksum(draft.read_bytes())}
        text = json.dumps({**manifest, "tables": written}, indent=1, ensure_ascii=False)
        # A lone surrogate becomes its escape, which JSON reads back.
        draft_of(folder / MANIFEST).write_text(text + "\n", "utf-8", errors="backslashreplace")
    remove_leftovers(folder, earlier, manifest)


def _checksum(content: bytes) -> int:
    """Git and editors may change the line ends, or add a byte-order mark."""
    return zlib.crc32(content.removeprefix(codecs.BOM_UTF8).replace(b"\r", b""))


def _earlier_manifest(folder: Path) -> dict[str, Any]:
    """Empty if the folder has no manifest of ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    return dict(manifest) if _is_ours(manifest) else {}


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


def _read_table(path: Path, needed: Sequence[str], facts: Any) -> Columns:
    """`facts` is what the manifest says of the file, if anything."""
    try:
        content = path.read_bytes()
        csv.field_size_limit(2**31 - 1)
        lines = filter(None, csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
        header, rows = next(lines, []), list(lines)
        for column in needed:
            if column not in header:
                raise ValueError(f"it has no column {column!r}")
        if any(len(row) > len(header) for row in rows):
            raise ValueError("a row has more cells than the header")
        if any(len(row) < len(header) for row in rows):
            raise ValueError("a row is cut short")
        table = {name: _column(name, [row[j] for row in rows]) for j, name in enumerate(header)}
        if "status" in needed and not set(table["status"]) <= {"ok", "failed"}:
            raise ValueError("a row is cut short")
        if isinstance(facts, dict) and _checksum(content) != facts.get("crc32"):
            if len(rows) != facts.get("rows"):
                raise ValueError(
                    f"it has {len(rows):,} rows, but the run wrote {facts.get('rows')}"
                )
            if not content.endswith((b"\n", b"\r")):
                raise ValueError("its last row is cut short")
            note(f"{path} has changed since the run wrote it. {REMEDY}")
    except (OSError, ValueError, OverflowError, csv.Error) as error:
        reason = getattr(error, "strerror", None) or str(error).strip()
        raise DataError(f"{path} cannot be read: {reason}. {REMEDY}") from None
    return table


def _column(name: str, cells: Sequence[str]) -> Any:
    if name in TEXT_COLUMNS or name.endswith("_setting"):
        return np.array(list(map(sys.intern, cells)), dtype=object)
    numbers = [float(cell or "nan") for cell in cells]
    return np.array(numbers, dtype=int if name in WHOLE_COLUMNS else float)


def _check_format_1(results: Results) -> None:
    """Its manifest has no counts of rows, but the last rows of each table can be foreseen."""
    manifest, folds = results.manifest, results.folds
    cells = len(manifest["datasets"]) * len(manifest["methods"])
    splits = {name: len(facts.get("splits", ())) for name, facts in manifest["datasets"].items()}
    by_setting = folds.groupby(list(NAME_COLUMNS)).size()
    picks = manifest["config"].get("pick", ())
    summary_rows = sum(len(by_setting) if pick == "each" else cells for pick in picks)
    if len(folds.groupby(["dataset", "method"])) < cells or any(
        count < splits.get(names[0], 0) for names, count in by_setting.items()
    ):
        cut = "folds.csv"
    elif len(results.summary) != summary_rows:
        cut = "summary.csv" if len(results.summary) < summary_rows else "folds.csv"
    else:
        return
    raise DataError(f"{results.folder / cut} cannot be read: it has lost rows. {REMEDY}")
