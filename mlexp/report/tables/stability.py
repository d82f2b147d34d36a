"""The table of selection stability."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from mlexp.core.metrics import Metric
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.stability import Stability, of_method
from mlexp.report.captions import method_cell, setup_phrase, stem, titled, warnings_on
from mlexp.report.inputs.source import Score
from mlexp.report.table import Cell, Table
from mlexp.report.tables.scores import marked

STABILITY = Metric("stability", "Stability", True)
MOST_DIGITS = 3


def stability_tables(rankings: Sequence[Ranking]) -> list[Table]:
    """One table, or none if no method selects features on several splits."""
    study, comparison = rankings[0].study, rankings[0].comparison

    def measured(dataset: str, name: str) -> Stability:
        contender, rows = study.methods[name], comparison.cells.get((dataset, name))
        if rows and (run := contender.run_on(dataset)):
            return of_method(run, dataset, contender.heading, rows[0].pick)
        return Stability()

    found = {m: [measured(d, m) for d in comparison.datasets] for m in comparison.methods}
    found = {m: some for m, some in found.items() if not np.isnan([s.value for s in some]).all()}
    if not found:
        return []
    digits, alpha = min(study.options.digits, MOST_DIGITS), study.options.alpha
    z = NormalDist().inv_cdf(1 - alpha / 2)

    def score(one: Stability) -> Score:
        low, high = (one.value + side * z * math.sqrt(one.variance) for side in (-1, 1))
        interval = "" if math.isnan(low) else f"{low:z.{digits}f} to {high:z.{digits}f}"
        return Score(one.value, setting=interval)

    body = [
        [Cell(dataset), *marked(list(map(score, row)), STABILITY, digits)]
        for dataset, *row in zip(comparison.datasets, *found.values(), strict=True)
    ]
    means = [Score(float(np.mean([one.value for one in some]))) for some in found.values()]
    cells = [cell for row in body for cell in row[1:]]
    sentences = [
        "Entries are Nogueira's measure over the subsets selected on the training parts of "
        f"{setup_phrase(study.runs)}: 1 for identical subsets, and 0 for random ones."
    ]
    if any(cell.aside for cell in cells):
        sentences.append(f"Brackets hold the {100 * (1 - alpha):.4g}% confidence interval.")
    if any(cell.numeric and not cell.aside for cell in cells):
        sentences.append("Where several sizes or settings remain after tuning, it is their mean.")
    notes = [
        "Splits share most of their training rows, which raises the measure, so compare it only "
        "within one protocol. A selector that ignores the data scores 1."
    ]
    if not all(cell.numeric for cell in cells):
        notes.append("–: undefined, or a fit failed.")
    return [
        Table(
            stem(comparison, "stability"),
            titled("Selection stability ↑", comparison),
            " ".join(sentences),
            [Cell("Dataset"), *(method_cell(study, method) for method in found)],
            body,
            [[Cell("Mean"), *marked(means, STABILITY, digits)]] if body[1:] else [],
            [*notes, *warnings_on(study, [], found, ())],
            subject="Stability of feature selection (higher is better)",
            across="Method",
        )
    ]
