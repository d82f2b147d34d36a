"""Each test row's scores and decisions, and the results per label."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mlexp.core.dataset import Dataset
from mlexp.core.labels import is_sparse, label_counts
from mlexp.core.prediction import Prediction, joined
from mlexp.core.trial import Record
from mlexp.engine.packing import unpack
from mlexp.engine.plan import Grid, Plan
from mlexp.engine.store import Store
from mlexp.errors import note
from mlexp.io.filenames import readable_names
from mlexp.io.spreadsheets import as_text
from mlexp.metrics import per_label
from mlexp.metrics.evaluation import Evaluation
from mlexp.results.diagnosis import diagnose
from mlexp.results.folder import CsvTable, name_columns
from mlexp.results.leftovers import PER_LABEL
from mlexp.results.listing import best_headings, best_labels, tags_of
from mlexp.results.tables import Finalist

OWN_COLUMNS = ("setting", "split", "row")
LABEL_COLUMNS = ("label", *per_label.COLUMNS, "frequency")
CELLS: dict[str, Callable[[Prediction], Any]] = {
    "scores": lambda prediction: prediction.probabilities,
    "decisions": lambda prediction: prediction.decisions.astype(np.int8),
    "raw": lambda prediction: prediction.scores,
}


class Predictions:
    """Tables whose rows are read from the store as they are written, a trial at a time."""

    def __init__(self, plan: Plan, records: Mapping[str, Record], store: Store) -> None:
        self._plan, self._records, self._store = plan, records, store
        self._names = name_columns(plan.experiment)

    def per_label(self, finalists: Iterable[Finalist]) -> CsvTable:
        """For the figures that a report shows, where their scores are stored."""
        rows = (
            row
            for grid, pick, keys in finalists
            for row in self._label_rows(grid, ["" if pick else grid.settings[0].label, pick], keys)
        )
        return CsvTable([*self._names, "setting", "pick", *LABEL_COLUMNS], rows)

    def diagnoses(self, finalists: Sequence[Finalist]) -> list[dict[str, Any]]:
        """On each of the user's own datasets, the errors of the best method by the first metric."""
        experiment, found = self._plan.experiment, []
        metric = experiment.definitions[experiment.metrics[0]]

        def merit(finalist: Finalist) -> float:
            figures = (self._records[key].figures for key in finalist[2])
            mean = np.mean([own.get(self._plan.columns[metric.name], np.nan) for own in figures])
            return float(np.nan_to_num(mean if metric.higher_is_better else -mean, nan=-np.inf))

        for name in (source.name for source in experiment.datasets if source.catalogue is None):
            own = [f for f in finalists if f[0].dataset == name and not f[0].condition]
            if own and (pooled := self._pooled((best := max(own, key=merit))[2])):
                rows = np.concatenate([split.test for split in best[0].splits])
                found.append(
                    best[0].names
                    | diagnose(
                        self._plan.datasets[name],
                        rows,
                        pooled._replace(scores=pooled.probabilities),
                    )
                )
        return found

    def _pooled(self, keys: Sequence[str]) -> Prediction | None:
        """The splits' test rows in turn, since many folds lack a rare label."""
        if not all(self._store.has_scores(self._records[key]) for key in keys):
            return None
        return joined([part for key in keys if (part := self._read(key)) is not None])

    def of_every_trial(self) -> tuple[dict[str, CsvTable], list[dict[str, str]]]:
        """The tables of predictions/ by path, and the manifest's list of them."""
        tables, listing, grids = {}, [], self._plan.grids
        parts = {key: readable_names(grid.names[key] for grid in grids) for key in self._names}
        for grid in grids:
            dataset = self._plan.datasets[grid.dataset]
            predictions = (self._read(key) for keys in grid.keys for key in keys)
            has_raw = any(p is not None and p.midpoint is not None for p in predictions)
            folder = "/".join(["predictions", *(parts[k][name] for k, name in grid.names.items())])
            paths = {kind: f"{folder}/{kind}.csv" for kind in CELLS if has_raw or kind != "raw"}
            for kind, path in paths.items():
                headings, cells = _layout(dataset, kind)
                tables[path] = CsvTable(_columns(dataset, headings), self._test_rows(grid, cells))
            listing.append({**grid.names, **paths})
        rows = (
            row
            for grid in grids
            for setting, keys in zip(grid.settings, zip(*grid.keys, strict=True), strict=True)
            for row in self._label_rows(grid, [setting.label], keys)
        )
        tables[PER_LABEL] = CsvTable([*self._names, "setting", *LABEL_COLUMNS], rows)
        return tables, listing

    def _read(self, key: str) -> Prediction | None:
        """None if the trial failed."""
        if self._records[key].error is not None:
            return None
        return unpack(self._store.scores(self._records[key], self._plan.n_labels_of(key)))

    def _test_rows(self, grid: Grid, cells: Callable[[Prediction], Any]) -> Iterator[list[Any]]:
        ids = self._plan.datasets[grid.dataset].ids
        for j, setting in enumerate(grid.settings):
            label = setting.label
            for split, keys in zip(grid.splits, grid.keys, strict=True):
                if (prediction := self._read(keys[j])) is not None:
                    for row, values in zip(split.test.tolist(), cells(prediction), strict=True):
                        own_id = [] if ids is None else [as_text(ids[row])]
                        yield [label, split.name, row, *own_id, *values]

    def _label_rows(self, grid: Grid, names: list[str], keys: Sequence[str]) -> Iterator[list[Any]]:
        if (pooled := self._pooled(keys)) is None:
            return
        dataset = self._plan.datasets[grid.dataset]
        rows = np.concatenate([split.test for split in grid.splits])
        known = None if dataset.known is None else dataset.known[rows]
        figures = per_label.per_label(Evaluation(dataset.Y[rows], pooled, known))
        columns = [*figures.values(), label_counts(dataset.Y)]
        for cells in zip(dataset.label_names, *(c.tolist() for c in columns), strict=True):
            yield [*grid.names.values(), *names, *cells]


def _layout(dataset: Dataset, kind: str) -> tuple[list[str], Callable[[Prediction], Iterable[Any]]]:
    """The headings and the rows of a file. Sparse labels are listed, and have no column each."""
    names, cells = dataset.label_names, CELLS[kind]
    if not is_sparse(dataset.Y):
        return names, lambda prediction: (row.tolist() for row in cells(prediction))
    if kind == "decisions":
        return ["tags"], lambda prediction: ([tags] for tags in tags_of(prediction, names))
    count = min(dataset.top_k, len(names))
    return best_headings(count), lambda p: best_labels(p, cells(p), names, count)


def _columns(dataset: Dataset, labels: list[str]) -> list[str]:
    """Ours keep their names, since scripts rely on them."""
    id_column = [] if dataset.ids is None else [dataset.origin.id or "id"]
    columns = dict.fromkeys(OWN_COLUMNS)
    taken = {*OWN_COLUMNS, *id_column, *labels}
    for name, kind in [
        *((n, "id") for n in id_column),
        *((n, "label") for n in labels),
    ]:
        column = name
        if name in columns:
            while column in taken:
                column += f" ({kind})"
            taken.add(column)
            note(f"{dataset.name}: in predictions/, the {kind} {name!r} is headed {column!r}.")
        columns[column] = None
    return list(columns)
