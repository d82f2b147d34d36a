"""A method beside its variants, which stand in no other table."""

from collections.abc import Sequence

from mlexp.report.analysis.significance import Ranking
from mlexp.report.captions import method_cell, stem, titled
from mlexp.report.table import Cell, Table, names
from mlexp.report.tables import against_control
from mlexp.report.tables.scores import explained, marked
from mlexp.report.wording import with_arrow


def ablation_table(rankings: Sequence[Ranking]) -> Table:
    """The rankings are of the whole method, as their control, and of its variants."""
    study, comparison = rankings[0].study, rankings[0].comparison
    whole, methods = str(study.options.control), comparison.methods
    body = []
    for ranking in rankings:
        for dataset in comparison.datasets:
            scores = [comparison.score(dataset, name, ranking.measure.name) for name in methods]
            cells = zip(marked(scores, ranking.measure, study.options.digits), methods, strict=True)
            signed = (against_control.signed(cell, ranking, dataset, name) for cell, name in cells)
            body.append([*names(with_arrow(ranking.measure), dataset), *signed])
    table = Table(
        stem(comparison, "ablations", whole),
        titled(f"Ablations of {whole}", comparison),
        against_control.sentence(rankings),
        [Cell("Metric"), Cell("Dataset"), *(method_cell(study, name) for name in methods)],
        body,
        stubs=2,
    )
    return explained(table, study, [comparison], methods)
