"""Everything that a report holds, each part built when it is first asked for."""

from functools import cached_property

from mlexp.report.analysis import significance
from mlexp.report.analysis.study import Study
from mlexp.report.analysis.verdicts import judge
from mlexp.report.plots import critical_difference, sweep_data, sweep_plots
from mlexp.report.plots.canvas import Plot
from mlexp.report.table import Table
from mlexp.report.tables.claims import claims_table
from mlexp.report.tables.facts import datasets_table, times_table
from mlexp.report.tables.scores import dataset_table, metric_table, optimism_tables
from mlexp.report.tables.significance import omissions, significance_tables

MOST_PLOTS_OF_A_KIND = 25


class Contents:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.rankings = [significance.rank(study, c) for c in study.comparisons]
        # Under `each` the tests leave out swept methods, so another pick does better.
        self.tested = [r for r in self.rankings if not r[0].comparison.spread] or self.rankings

    @cached_property
    def by_metric(self) -> list[Table]:
        return [metric_table(ranking) for rankings in self.rankings for ranking in rankings]

    @cached_property
    def by_dataset(self) -> list[Table]:
        study = self.study
        return [dataset_table(study, c, name) for c in study.comparisons for name in study.datasets]

    @cached_property
    def best_over_sweeps(self) -> list[Table]:
        study, best = self.study, self.study.best_over_sweeps()
        if best is None:
            return []
        if len(study.datasets) == 1:
            return [dataset_table(study, best, study.datasets[0])]
        return list(map(metric_table, significance.rank(study, best)))

    @cached_property
    def side_by_side(self) -> list[Table]:
        return optimism_tables(self.study)

    @cached_property
    def claims(self) -> list[Table]:
        judged = [(run, verdicts) for run in self.study.runs if (verdicts := judge(run))]
        return [
            claims_table(f"claims-{number}" if judged[1:] else "claims", run, verdicts)
            for number, (run, verdicts) in enumerate(judged, start=1)
        ]

    @property
    def headline(self) -> list[Table]:
        """The fewest tables that show every figure and every verdict."""
        scores = self.by_metric if len(self.study.datasets) > 1 else self.by_dataset
        return [*scores, *self.side_by_side, *self.claims]

    @cached_property
    def sections(self) -> dict[str, list[Table]]:
        """The tables in reading order, less a layout that would have one row or one column."""
        study = self.study
        several_metrics = len(study.measures) > 1
        sections = {
            "Datasets": [datasets_table(study)] if study.runs else [],
            "By metric": self.by_metric if study.datasets[1:] or not several_metrics else [],
            "By dataset": self.by_dataset if several_metrics else [],
            "Choice of settings": [*self.best_over_sweeps, *self.side_by_side],
            "Tests": [table for rankings in self.tested for table in significance_tables(rankings)],
            "Times": [times_table(study, c) for c in study.comparisons if study.runs],
            "Claims": self.claims,
        }
        return {title: tables for title, tables in sections.items() if tables}

    @property
    def tables(self) -> list[Table]:
        return [table for tables in self.sections.values() for table in tables]

    @property
    def remarks(self) -> list[str]:
        """What must be said of the tests, where no table of tests says it."""
        shown = {note for table in self.sections.get("Tests", ()) for note in table.notes}
        said = (remark for rankings in self.tested for remark in omissions(rankings))
        return [remark for remark in dict.fromkeys(said) if remark not in shown]

    @cached_property
    def figures(self) -> tuple[list[Plot], list[str]]:
        """The plots, and a sentence on each kind of plot that was left out."""
        study, plots, left_out = self.study, [], []
        for ranking in (r for rankings in self.tested for r in rankings if r.testable):
            if len(ranking.methods) <= critical_difference.MOST_METHODS:
                plots.append(critical_difference.rank_diagram(ranking))
            else:
                most = critical_difference.MOST_METHODS
                left_out = [f"No diagram is drawn of over {most} methods' ranks."]
        gathered = [sweep_data.gather(study, dataset) for dataset in study.datasets]
        curves = [chart for charts, _ in gathered for chart in charts]
        grids = [grid for _, some in gathered for grid in some]
        plots += [sweep_plots.curve_plot(study, chart) for chart in curves[:MOST_PLOTS_OF_A_KIND]]
        plots += [sweep_plots.heat_map(study, grid) for grid in grids[:MOST_PLOTS_OF_A_KIND]]
        for kind, count in (("plots of curves", len(curves)), ("heat maps", len(grids))):
            if count > MOST_PLOTS_OF_A_KIND:
                left_out.append(
                    f"Only the first {MOST_PLOTS_OF_A_KIND} of {count:,} {kind} are drawn; "
                    "folds.csv has the figures for them all."
                )
        return plots, left_out
