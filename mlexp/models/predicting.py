"""Writes a file's predictions as CSV, and measures them if the file has the labels."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from mlexp.core.arrays import Labels, stack
from mlexp.core.metrics import Metric
from mlexp.core.prediction import Prediction, joined
from mlexp.datasets.raw_table import ROW_NUMBERS
from mlexp.engine.measuring import measure_all
from mlexp.errors import ConfigError, DataError, note, shown
from mlexp.io.atomic import drafts, saving
from mlexp.io.spreadsheets import as_text, csv_writer
from mlexp.metrics.evaluation import Evaluation, Training
from mlexp.metrics.per_label import per_label
from mlexp.metrics.registry import find_metric
from mlexp.models.archive import is_model
from mlexp.models.batches import Batch
from mlexp.models.card import Card, code_spec
from mlexp.models.fitted import Fitted
from mlexp.models.model import Model
from mlexp.results.listing import best_headings, best_labels, tags_of
from mlexp.user_code.inputs import MARK

MEASURED_CELLS = 20_000_000
"""AUC and its like need all their scores at once, so this bounds the memory of the metrics."""
TABLES = (".csv", ".tsv", ".txt", "")
OTHER_FORMATS = (".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".arff", ".mat", ".gz", ".zip")


class Outcome(NamedTuple):
    rows: int
    measured_rows: int
    figures: list[tuple[Metric, float]]
    by_label: dict[str, Any]


class Form(NamedTuple):
    """What to write of a prediction."""

    scores: bool = False
    tags: bool = False
    top: int | None = None
    at_least: int = 0

    def header(self, labels: list[str]) -> list[str]:
        if self.top:
            return ["tags"] * self.tags + best_headings(min(self.top, len(labels)))
        return ["tags"] * self.tags + labels * (self.scores or not self.tags)

    def rows(self, prediction: Prediction, labels: list[str]) -> list[list[Any]]:
        scores = prediction.probabilities
        rows: list[list[Any]] = [[]] * scores.shape[0]
        if self.top:
            rows = list(best_labels(prediction, scores, labels, min(self.top, len(labels))))
        elif self.scores or not self.tags:
            rows = (scores if self.scores else prediction.decisions.astype(np.int8)).tolist()
        if not self.tags:
            return rows
        return [[tags, *row] for tags, row in zip(tags_of(prediction, labels), rows, strict=True)]

    def within(self, top_k: int | None) -> "Form":
        """A model of very many labels lists them, and gives them no column each."""
        if top_k is None:
            return self
        if (asked := max(self.top or 0, self.at_least)) > top_k:
            raise ConfigError(
                f"This model keeps each row's best {top_k:,} labels, so it cannot give {asked:,}. "
                "Train it with a larger `top_k`."
            )
        if self.scores:
            return self._replace(top=top_k)
        return self if self.top else self._replace(tags=True)


def write_predictions(
    model: Model,
    data: Path,
    out: Path | None,
    form: Form,
    *,
    trust: bool,
    encoding: str | None = None,
) -> Outcome:
    """To `out` or standard output, whole or not at all. `trust` lets users' metrics run."""
    card, form, labels, n_rows = model._card, form.within(model._fitted.top_k), model.labels, 0
    if encoding is not None:
        model = Model(replace(card, reading=card.reading | {"encoding": encoding}), model._fitted)
    if out is not None:
        _check_destination(out, data, card)
    labelled = _Labelled(card, model._fitted)
    with whole_output(out) as file:
        is_tabbed = out is not None and out.suffix.lower() == ".tsv"
        writer = csv_writer(file, "\t" if is_tabbed else ",")
        for batch, prediction in model._predictions(data, form.at_least, with_labels=True):
            if not n_rows:
                has_ids = batch.ids is not None
                writer.writerow(_header(card, form.header(labels), data, has_ids=has_ids))
            rows = form.rows(prediction, labels)
            if has_ids:
                ids = map(as_text, batch.ids or [""] * len(rows))
                rows = [[name, *row] for name, row in zip(ids, rows, strict=True)]
            n_rows += len(rows)
            if not has_ids and batch.gaps.any():
                rows = _with_gaps(rows, batch.gaps.tolist())
            writer.writerows(rows)
            labelled.add(batch, prediction)
    return Outcome(n_rows, *labelled.measured(data, trust=trust))


def _with_gaps(rows: list[list[Any]], gaps: list[list[int]]) -> list[list[Any]]:
    """Only its place ties a row to its prediction, so the output has the input's empty rows."""
    lines: list[list[Any]] = []
    for row, (blank, empty) in zip(rows, gaps, strict=True):
        lines += [*[[]] * blank, *[[""] * len(row)] * empty, row]
    return lines


class _Labelled:
    """Keeps the rows whose labels are known, up to the limit."""

    def __init__(self, card: Card, fitted: Fitted) -> None:
        self._card, self._fitted = card, fitted
        self._room = max(1, MEASURED_CELLS // (fitted.top_k or len(card.labels)))
        self._parts: list[tuple[Labels, Labels, Prediction]] = []
        self._is_cut = self._lacks_labels = False

    def add(self, batch: Batch, prediction: Prediction) -> None:
        if batch.Y is None or batch.unknown is None:
            self._lacks_labels = True
            return
        # A row's best scores alone cannot be ranked without its unknown labels.
        most_unknown = 0 if self._fitted.top_k else batch.Y.shape[1] - 1
        rows = np.flatnonzero(np.diff(batch.unknown.indptr) <= most_unknown)
        self._is_cut |= len(rows) > self._room
        if len(rows := rows[: self._room]):
            self._parts.append((batch.Y[rows], batch.unknown[rows], prediction.rows(rows)))
            self._room -= len(rows)

    def measured(
        self, data: Path, *, trust: bool
    ) -> tuple[int, list[tuple[Metric, float]], dict[str, Any]]:
        if self._lacks_labels or not self._parts:
            return 0, [], {}
        Ys, unknowns, predictions = zip(*self._parts, strict=True)
        Y, unknown, prediction = stack(Ys), stack(unknowns), joined(predictions)
        del predictions, self._parts
        if not Y.nnz:
            note(f"{data}: no row has a label, so no metrics are reported.")
            return 0, [], {}
        if self._is_cut:
            note(f"{data}: to bound memory, metrics cover its first {Y.shape[0]:,} labelled rows.")
        if _is_training_file(data, self._card):
            note(f"{data} looks like a training file, so these metrics are optimistic.")
        positives = self._card.fit.get("positives")
        training = None if positives is None else Training(self._card.rows, np.array(positives))
        known = unknown.toarray() == 0 if unknown.nnz else None
        case = Evaluation(Y, prediction, known, training, self._fitted.parents)
        metrics, convention = list(_metrics(self._card, trust=trust)), self._card.convention
        figures, failures, notes = measure_all(case, metrics, convention, routine=False)
        for text in (*(text for _, text in notes), *(failure.error for failure in failures)):
            if not text.startswith(MARK):
                note(text)
        columns = ((metric, metric.column(convention)) for metric in metrics)
        found = [(metric, figures[key]) for metric, key in columns if key in figures]
        return Y.shape[0], found, {"label": self._card.labels, **per_label(case)}


def _metrics(card: Card, *, trust: bool) -> Iterator[Metric]:
    for entry in card.metrics:
        if "code" not in entry:
            yield from filter(None, [find_metric(entry["name"])])
        elif trust:
            metric = Metric(entry["name"], entry["title"], entry["better"] == "higher", entry["of"])
            yield replace(metric, code=code_spec(entry["code"]), takes_known=entry["takes_known"])
        else:
            note(f"The metric {entry['name']} is left out: it runs code, which needs --trust.")


def _header(card: Card, columns: list[str], data: Path, *, has_ids: bool) -> list[str]:
    name = card.schema["id"]
    if name in (None, ROW_NUMBERS):
        name = "id"
    elif not has_ids:
        note(f"{data}: has no column {shown(name)}, so the predictions have no ids.")
    own = [f"{name} (id)" if name in columns else name] * has_ids
    return [as_text(heading) for heading in (*own, *columns)]


def _is_training_file(path: Path, card: Card) -> bool:
    return path.is_file() and card.files.get(path.name) == path.stat().st_size


def _check_destination(out: Path, data: Path, card: Card) -> None:
    with saving(out):
        if what := _precious(out, data, card):
            raise DataError(f"{out} is {what}, and would be overwritten. Name another file.")
        if out.is_dir() or out.suffix.lower() in OTHER_FORMATS:
            raise DataError(f"{out}: predictions are written as text. Name a .csv or .tsv file.")


def _precious(out: Path, data: Path, card: Card) -> str:
    """What a file is, if it cannot be earlier predictions."""
    if not out.is_file() or not out.stat().st_size:
        return ""
    if data.exists() and out.samefile(data):
        return "the data"
    if out.name in card.files:
        return "the training data"
    if is_model(out):
        return "a model"
    return "" if out.suffix.lower() in TABLES else "not a table"


@contextmanager
def whole_output(out: Path | None) -> Iterator[IO[str]]:
    with saving(out or "the predictions"):
        if out is not None and (out.is_file() or not out.exists()):
            with drafts(sweeps=True) as draft_of, _opened(draft_of(out.resolve())) as file:
                yield file
            return
        # A pipe or a device cannot be replaced, so the rows wait in a file until all are there.
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
            yield spool
            spool.seek(0)
            with nullcontext(sys.stdout) if out is None else _opened(out) as stream:
                shutil.copyfileobj(spool, stream)


def _opened(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")
