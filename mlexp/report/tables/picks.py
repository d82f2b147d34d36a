"""Two picks side by side, to show how much a choice on the test rows adds."""

from dataclasses import replace

from mlexp.report.analysis.study import Study
from mlexp.report.captions import method_cell, stem, titled
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.tables.scores import explained, score_cell
from mlexp.report.wording import with_arrow


def optimism_tables(study: Study) -> list[Table]:
    """`inner-cv` beside `best-on-test`: a table per metric, or one if there is one dataset."""
    if study.options.pick:
        return []
    honest, biased = study.under("inner-cv"), study.under("best-on-test")
    cells = [
        (dataset, method)
        for dataset in study.datasets
        for method in study.methods
        if (dataset, method) in honest.cells
        and honest.cells[dataset, method][0].pick == "inner-cv"
        and biased.cells[dataset, method][0].pick == "best-on-test"
    ]
    if not cells:
        return []
    digits = study.options.digits

    def row(label: str, dataset: str, method: str, metric: str) -> list[Cell]:
        pair = [comparison.score(dataset, method, metric) for comparison in (honest, biased)]
        gap = number(pair[1].mean - pair[0].mean, digits, signed=True)
        figures = [score_cell(score, digits) for score in pair]
        return [Cell(label), method_cell(study, method), *figures, gap]

    def table(name: str, topic: str, stub: str, body: list[list[Cell]]) -> Table:
        title = titled(f"{topic}: inner-cv beside best-on-test", honest)
        subject = f"{topic}, with parameters chosen on the training data and on the test data"
        header = names(stub, "Method", "inner-cv", "best-on-test", "Difference")
        made = Table(name, title, "", header, body, stubs=2, subject=subject)
        made = explained(made, study, [honest, biased], dict.fromkeys(m for _, m in cells))
        return replace(made, notes=["The difference is best-on-test minus inner-cv.", *made.notes])

    if len(study.datasets) == 1:
        body = [
            row(with_arrow(m), *cell, m.name) for m in study.measures.values() for cell in cells
        ]
        return [table(stem(honest, "picks"), study.datasets[0], "Metric", body)]
    return [
        table(
            stem(honest, "picks", metric),
            with_arrow(measure),
            "Dataset",
            [row(dataset, dataset, method, metric) for dataset, method in cells],
        )
        for metric, measure in study.measures.items()
    ]
