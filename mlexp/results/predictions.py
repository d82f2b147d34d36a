"""Each test row's scores and decisions, and the results per label."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.core.dataset import Dataset
from mlexp.core.prediction import DECISION_THRESHOLD
from mlexp.core.trial import Record
from mlexp.engine.plan import Grid, Plan
from mlexp.engine.store import Store
from mlexp.io.filenames import slug
from mlexp.metrics import per_label
from mlexp.results.folder import NAMES, CsvTable

PER_LABEL = "predictions/per_label.csv"


def prediction_files(grid: Grid) -> dict[str, str]:
    """Where a method's scores and decisions on a dataset go, within the results folder."""
    folder = f"predictions/{slug(grid.dataset)}/{slug(grid.heading)}"
    return {kind: f"{folder}/{kind}.csv" for kind in ("scores", "decisions")}


def prediction_tables(
    plan: Plan, records: Mapping[str, Record], store: Store
) -> dict[str, CsvTable]:
    """Tables whose rows are read from the store as they are written, a trial at a time."""

    def scores_of(key: str, dataset: Dataset) -> FloatArray | None:
        if records[key].error is not None:
            return None
        values = np.frombuffer(store.scores(records[key]), dtype="<f8")
        return values.astype(np.float64).reshape(-1, dataset.Y.shape[1])

    tables, label_rows = {}, []
    for grid in plan.grids:
        dataset = plan.datasets[grid.dataset]
        read = partial(scores_of, dataset=dataset)
        columns = ["setting", "split", "row", *dataset.label_names]
        for kind, path in prediction_files(grid).items():
            tables[path] = CsvTable(columns, _test_rows(grid, read, decide=kind == "decisions"))
        label_rows.append(_label_rows(grid, dataset, read))
    columns = [*NAMES, "label", *per_label(np.zeros((1, 1), np.int8), np.zeros((1, 1)))]
    return {**tables, PER_LABEL: CsvTable(columns, (row for rows in label_rows for row in rows))}


def _test_rows(
    grid: Grid, read: Callable[[str], FloatArray | None], *, decide: bool
) -> Iterator[list[Any]]:
    for j, setting in enumerate(grid.settings):
        label = setting.label
        for split, keys in zip(grid.splits, grid.keys, strict=True):
            if (scores := read(keys[j])) is not None:
                cells = (scores >= DECISION_THRESHOLD).astype(np.int8) if decide else scores
                for row, values in zip(split.test.tolist(), cells, strict=True):
                    yield [label, split.name, row, *values.tolist()]


def _label_rows(
    grid: Grid, dataset: Dataset, read: Callable[[str], FloatArray | None]
) -> Iterator[list[Any]]:
    """The splits' test rows are pooled, since a rare label is absent from many a fold."""
    truth = dataset.Y[np.concatenate([split.test for split in grid.splits])]
    for j, setting in enumerate(grid.settings):
        scores = [part for keys in grid.keys if (part := read(keys[j])) is not None]
        if len(scores) == len(grid.splits):
            columns = [column.tolist() for column in per_label(truth, np.vstack(scores)).values()]
            for cells in zip(dataset.label_names, *columns, strict=True):
                yield [grid.dataset, grid.heading, setting.label, *cells]
