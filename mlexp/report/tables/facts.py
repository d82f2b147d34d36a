"""The tables that describe a study: its datasets, and the time that it took."""

import math

from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.captions import caption, footnotes, method_cell
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.tables.scores import stem, titled

DATASET_COLUMNS = {
    "instances": ("Instances", 0),
    "features": ("Features", 0),
    "nominal": ("Nominal", 0),
    "labels": ("Labels", 0),
    "cardinality": ("Cardinality", 3),
    "density": ("Density", 3),
    "distinct": ("Distinct", 0),
}


def datasets_table(study: Study) -> Table:
    # Different data under one name get a row each.
    datasets = {
        (name, facts["digest"]): facts
        for run in study.runs
        for name, facts in run.manifest["datasets"].items()
    }
    return Table(
        "datasets",
        "Datasets",
        "Cardinality is the mean number of labels of an instance, density that number as a share "
        "of all labels, and distinct the number of different label sets.",
        names("Dataset", *(title for title, _ in DATASET_COLUMNS.values())),
        [
            [Cell(name), *(number(facts[key], d) for key, (_, d) in DATASET_COLUMNS.items())]
            for (name, _), facts in datasets.items()
        ],
    )


def times_table(study: Study, comparison: Comparison) -> Table:
    methods = [name for name in comparison.methods if study.methods[name].runs]

    def seconds(dataset: str, method: str) -> float:
        rows = comparison.cells.get((dataset, method))
        failed = not rows or any(all(s.failed for s in row.scores.values()) for row in rows)
        return math.nan if failed else sum(row.seconds for row in rows or ())

    times = {
        dataset: [seconds(dataset, method) for method in methods]
        for dataset in comparison.datasets
        if any((dataset, method) in comparison.cells for method in methods)
    }
    totals = [number(sum(column), 3) for column in zip(*times.values(), strict=True)]
    return Table(
        stem("times", comparison),
        titled("CPU seconds per split", comparison),
        caption(study, [comparison]),
        [Cell("Dataset"), *(method_cell(study, method) for method in methods)],
        [[Cell(name), *(number(time, 3) for time in row)] for name, row in times.items()],
        [[Cell("Total"), *totals]] if len(times) > 1 else [],
        [
            "Fitting and predicting, over all settings and inner folds. Work that methods or "
            "settings share is divided among them, so that it counts once.",
            *footnotes(study, methods),
        ],
    )
