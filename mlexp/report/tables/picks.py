"""Two picks side by side, to show how much a choice on the test rows adds."""

from mlexp.report.analysis.study import Study
from mlexp.report.captions import caption, method_cell, notes_on, stem, titled
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.tables.scores import gap_notes, lead, score_cell, shorten_settings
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
        return [
            Cell(label),
            method_cell(study, method),
            *(score_cell(s, digits) for s in pair),
            gap,
        ]

    def table(name: str, title: str, stub: str, body: list[list[Cell]]) -> Table:
        body, setting_notes = shorten_settings(biased, body)
        notes = ["The difference is best-on-test minus inner-cv.", *setting_notes]
        return Table(
            name,
            titled(f"{title}: inner-cv beside best-on-test", honest),
            caption(study, [honest, biased], lead(body)),
            names(stub, "Method", "inner-cv", "best-on-test", "Difference"),
            body,
            notes=[
                *notes,
                *gap_notes(body),
                *notes_on(study, [honest, biased], dict.fromkeys(m for _, m in cells)),
            ],
            stubs=2,
            subject=f"{title}, with parameters chosen on the training data and on the test data",
        )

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
