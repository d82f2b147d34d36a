"""The tables that describe a study: its datasets, and the time that it took."""

from collections.abc import Callable, Sequence
from math import isnan, nan

from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.captions import caption, method_cell, notes_on, stem, titled
from mlexp.report.table import Cell, Table, names, number

DATASET_COLUMNS = {
    "instances": ("Instances", 0),
    "features": ("Features", 0),
    "nominal": ("Nominal", 0),
    "labels": ("Labels", 0),
    "cardinality": ("Cardinality", 3),
    "density": ("Density", 3),
    "distinct": ("Distinct", 0),
    "mean_ir": ("MeanIR", 2),
    "scumble": ("SCUMBLE", 3),
}


def datasets_table(studies: Sequence[Study]) -> Table:
    # Different data under one name get a row each.
    datasets = {
        (name, facts["digest"]): facts
        for study in studies
        for name in study.datasets
        for run in study.runs
        if (facts := run.manifest["datasets"].get(name))
    }
    return Table(
        "datasets",
        "Datasets",
        "Cardinality is the mean number of labels of an instance, density that number as a share "
        "of all labels, and distinct the number of different label sets. MeanIR is how many times "
        "rarer a label is than the commonest, and SCUMBLE how far rare and common labels concur.",
        names("Dataset", *(title for title, _ in DATASET_COLUMNS.values())),
        [
            [
                Cell(name),
                *(number(facts.get(key, nan), d) for key, (_, d) in DATASET_COLUMNS.items()),
            ]
            for (name, _), facts in datasets.items()
        ],
        subject="Characteristics of the datasets",
    )


def times_tables(study: Study, comparison: Comparison) -> list[Table]:
    """With the search; and without it, if inner folds chose a setting."""

    chosen = {
        (dataset, name): run.seconds_of_chosen(dataset, study.methods[name].heading, rows[0].pick)
        for (dataset, name), rows in comparison.cells.items()
        if (run := study.methods[name].run_on(dataset))
        and run.choices(dataset, study.methods[name].heading, rows[0].pick)
    }

    def of_one_fit(dataset: str, name: str) -> float:
        return chosen.get((dataset, name), comparison.seconds(dataset, name))

    whole = ("times", "per split", "summed over all settings and inner folds", comparison.seconds)
    covered = "with the setting that inner folds chose; where they chose none, with all settings"
    alone = ("times-one-fit", "of one fit", covered, of_one_fit)
    is_tuned = not all(map(isnan, chosen.values()))
    return [_times_table(study, comparison, *kind) for kind in (whole, alone)[: 1 + is_tuned]]


def _times_table(
    study: Study,
    comparison: Comparison,
    name: str,
    title: str,
    covered: str,
    seconds: Callable[[str, str], float],
) -> Table:
    methods = [method for method in comparison.methods if study.methods[method].runs]
    times = {
        dataset: [seconds(dataset, method) for method in methods]
        for dataset in comparison.datasets
        if any((dataset, method) in comparison.cells for method in methods)
    }
    totals = [number(sum(column), 3) for column in zip(*times.values(), strict=True)]
    return Table(
        stem(comparison, name),
        titled(f"CPU seconds {title}", comparison),
        caption(study, [study.scope], "Times are the mean over")
        + f" They cover fitting and predicting, {covered}.",
        [Cell("Dataset"), *(method_cell(study, method) for method in methods)],
        [[Cell(dataset), *(number(time, 3) for time in row)] for dataset, row in times.items()],
        [[Cell("Total"), *totals]] if len(times) > 1 else [],
        [
            "Each time is what the method would take alone. Work that its settings share counts "
            "once.",
            *notes_on(study, [comparison], methods, ()),
        ],
        subject=f"CPU time in seconds {title}",
        across="Method",
    )
