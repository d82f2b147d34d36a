"""Each test row's scores and decisions, and the results per label."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from mlexp.core.dataset import Dataset
from mlexp.core.prediction import Prediction
from mlexp.core.results import NAME_COLUMNS
from mlexp.core.trial import Record
from mlexp.engine.packing import unpack
from mlexp.engine.plan import Grid, Plan
from mlexp.engine.store import Store
from mlexp.io.filenames import slug
from mlexp.metrics import per_label
from mlexp.metrics.evaluation import Evaluation
from mlexp.results.folder import CsvTable

Reader: TypeAlias = Callable[[str], Prediction | None]
"""A trial's prediction by its key; None if the trial failed."""

PER_LABEL = "predictions/per_label.csv"
CELLS: dict[str, Callable[[Prediction], Any]] = {
    "scores": lambda prediction: prediction.probabilities,
    "decisions": lambda prediction: prediction.decisions.astype(np.int8),
    "raw": lambda prediction: prediction.scores,
}


def prediction_tables(
    plan: Plan, records: Mapping[str, Record], store: Store
) -> tuple[dict[str, CsvTable], list[dict[str, str]]]:
    """The tables by path, and the manifest's list of them.

    Their rows are read from the store as they are written, a trial at a time.
    """

    def read(key: str) -> Prediction | None:
        if records[key].error is not None:
            return None
        return unpack(store.scores(records[key], plan.n_labels_of(key)))

    tables, listing, label_rows = {}, [], []
    for grid in plan.grids:
        dataset = plan.datasets[grid.dataset]
        columns = ["setting", "split", "row", *dataset.label_names]
        predictions = (read(key) for keys in grid.keys for key in keys)
        has_raw = any(p is not None and p.midpoint is not None for p in predictions)
        folder = f"predictions/{slug(grid.dataset)}/{slug(grid.heading)}"
        paths = {kind: f"{folder}/{kind}.csv" for kind in CELLS if has_raw or kind != "raw"}
        for kind, path in paths.items():
            tables[path] = CsvTable(columns, _test_rows(grid, read, CELLS[kind]))
        listing.append({"dataset": grid.dataset, "method": grid.heading, **paths})
        label_rows.append(_label_rows(grid, dataset, read))
    columns = [*NAME_COLUMNS, "label", *per_label.COLUMNS]
    tables[PER_LABEL] = CsvTable(columns, (row for rows in label_rows for row in rows))
    return tables, listing


def _test_rows(grid: Grid, read: Reader, cells: Callable[[Prediction], Any]) -> Iterator[list[Any]]:
    for j, setting in enumerate(grid.settings):
        label = setting.label
        for split, keys in zip(grid.splits, grid.keys, strict=True):
            if (prediction := read(keys[j])) is not None:
                for row, values in zip(split.test.tolist(), cells(prediction), strict=True):
                    yield [label, split.name, row, *values.tolist()]


def _label_rows(grid: Grid, dataset: Dataset, read: Reader) -> Iterator[list[Any]]:
    """The splits' test rows are pooled, since many folds lack a rare label."""
    truth = dataset.Y[np.concatenate([split.test for split in grid.splits])]
    for j, setting in enumerate(grid.settings):
        parts = [part for keys in grid.keys if (part := read(keys[j])) is not None]
        if len(parts) == len(grid.splits):
            pooled = Prediction(
                np.vstack([part.scores for part in parts]),
                np.vstack([part.decisions for part in parts]),
            )
            columns = per_label.per_label(Evaluation(truth, pooled)).values()
            for cells in zip(dataset.label_names, *(c.tolist() for c in columns), strict=True):
                yield [grid.dataset, grid.heading, setting.label, *cells]
