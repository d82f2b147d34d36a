"""Everything that a report holds, each part built when it is first asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from mlexp.core.report_options import Options, is_wanted
from mlexp.errors import counted
from mlexp.io.filenames import readable_names
from mlexp.report.analysis.labels import Labels, bands, per_label
from mlexp.report.analysis.significance import Ranking, rank
from mlexp.report.analysis.study import studies
from mlexp.report.analysis.verdicts import Verdict, count_failed, judge
from mlexp.report.captions import LONGEST_NAME, warnings_on
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import Source
from mlexp.report.plots.canvas import Plot
from mlexp.report.plots.math_names import SETTABLE
from mlexp.report.plots.selection import select
from mlexp.report.table import Table
from mlexp.report.tables import overview
from mlexp.report.tables.ablations import ablation_table
from mlexp.report.tables.claims import claims_table
from mlexp.report.tables.conditions import level_tables
from mlexp.report.tables.facts import datasets_table, times_tables
from mlexp.report.tables.frequency import frequency_table
from mlexp.report.tables.grids import grid_tables, searches
from mlexp.report.tables.labels import label_table
from mlexp.report.tables.leaderboard import leaderboard_tables, places
from mlexp.report.tables.picks import optimism_tables
from mlexp.report.tables.scores import dataset_table, metric_table
from mlexp.report.tables.significance import omissions, remarks, significance_tables
from mlexp.report.tables.stability import stability_tables

Rankings = list[Ranking]
"""One comparison, with a ranking for each metric."""


class Contents:
    def __init__(self, sources: Sequence[Source], options: Options) -> None:
        self.sources, self.options = sources, options
        self.runs = [source for source in sources if isinstance(source, Run)]
        self.studies = studies(sources, options)
        self.rankings: list[Rankings] = []
        self.tested: list[Rankings] = []
        for study in self.studies:
            rankings = [rank(study, comparison) for comparison in study.comparisons]
            self.rankings += rankings
            # Under `each` the tests leave out swept methods, so another pick does better.
            self.tested += [r for r in rankings if not r[0].comparison.spread] or rankings

    @cached_property
    def leading(self) -> list[Rankings]:
        """The comparisons that give the answer. A sweep under `each` enters with its best."""
        best = {some[0].study: some for some in self._best_over_sweeps}
        return [best.get(r[0].study, r) if r[0].comparison.spread else r for r in self.tested]

    @cached_property
    def answers(self) -> list[str]:
        said = ([overview.answer(some), *places(some)] for some in self.leading)
        return [sentence for sentences in said for sentence in sentences if sentence]

    @cached_property
    def by_condition(self) -> list[Table]:
        return overview.condition_tables(self.firsts(self.leading))

    @cached_property
    def by_level(self) -> list[Table]:
        return level_tables(self.firsts(self.leading))

    def firsts(self, comparisons: Sequence[Rankings]) -> list[Rankings]:
        """Of these, the first of each study."""
        return [next(r for r in comparisons if r[0].study is study) for study in self.studies]

    @cached_property
    def by_metric(self) -> list[Table]:
        return [metric_table(ranking) for rankings in self.rankings for ranking in rankings]

    @cached_property
    def by_dataset(self) -> list[Table]:
        return [dataset_table(r, name) for r in self.rankings for name in r[0].study.datasets]

    @cached_property
    def side_by_side(self) -> list[Table]:
        return _gathered(optimism_tables, self.studies)

    @cached_property
    def ablations(self) -> list[Table]:
        tables = []
        for whole, variants in self.options.ablations.items():
            options = replace(self.options, ablations={}, methods=[whole, *variants], control=whole)
            for study in studies(self.sources, options) if variants else ():
                single = [c for c in study.comparisons if not c.spread]
                shown = single or filter(None, [study.best_over_sweeps()])
                tables += [ablation_table(rank(study, comparison)) for comparison in shown]
        return tables

    @cached_property
    def edge_cautions(self) -> list[str]:
        found = (s for r in self.tested for s in searches(r[0].study, r[0].comparison))
        return list(dict.fromkeys(search.caution for search in found if search.caution))

    @cached_property
    def verdicts(self) -> list[tuple[Run, list[Verdict]]]:
        return [(run, verdicts) for run in self.runs if (verdicts := judge(run))]

    def claims(self, *, brief: bool = False) -> list[Table]:
        return [
            claims_table(f"claims-{number}" if self.verdicts[1:] else "claims", *pair, brief=brief)
            for number, pair in enumerate(self.verdicts, start=1)
        ]

    @property
    def names(self) -> list[str]:
        """Of the methods and datasets."""
        return [name for study in self.studies for name in (*study.methods, *study.datasets)]

    @property
    def has_one_dataset(self) -> bool:
        return all(len(study.datasets) == 1 for study in self.studies)

    @property
    def sections(self) -> dict[str, list[Table]]:
        """The tables in reading order, less a layout that would have one row or one column."""
        several_metrics = any(len(study.measures) > 1 for study in self.studies)
        shown = {"By metric": not (self.has_one_dataset and several_metrics)}
        shown["By dataset"] = several_metrics
        return {title: some for title, some in self._sections.items() if shown.get(title, True)}

    @property
    def tables(self) -> list[Table]:
        return [table for tables in self.sections.values() for table in tables]

    @property
    def table_files(self) -> list[Table]:
        """Those that `tables` asks for; by default, what a paper prints."""
        extra = ["summary", "times", "labels", "frequency"] if self.by_level else []
        if len({name for study in self.studies for name in study.datasets}) > 1:
            extra += ["dataset", "labels", "frequency"]
        every = (table for tables in self._sections.values() for table in tables)
        return [table for table in every if is_wanted(table.name, self.options.tables, extra)]

    @property
    def remarks(self) -> list[str]:
        """What must be said of the tests, where no table of tests says it."""
        shown = {note for table in self.sections.get("Tests", ()) for note in table.notes}
        said = (remark for rankings in self.tested for remark in omissions(rankings))
        return [remark for remark in dict.fromkeys(said) if remark not in shown]

    @property
    def cautions(self) -> list[str]:
        """What could make the answer misleading."""
        said = [
            f"{counted(len(failures), 'fit')} of {run.name} failed, or could not be measured."
            for run in self.runs
            if (failures := run.manifest.get("failures"))
        ]
        for run, verdicts in self.verdicts:
            if failed := count_failed(verdicts):
                said.append(f"Claims of {run.name} that fail: {failed} of {verdicts[-1].number}.")
        for rankings in self.leading:
            study, comparison = rankings[0].study, rankings[0].comparison
            said += warnings_on(study, [comparison], comparison.methods)
            said += remarks(rankings) if len(study.methods) > 1 else []
        return list(dict.fromkeys([*said, *self.edge_cautions]))

    @cached_property
    def figures(self) -> tuple[dict[str, list[Plot]], list[str]]:
        """The plots by section, and a sentence on each kind of plot that was left out."""
        sections, left_out = select(
            self.studies, self.tested, self._labels[0], self.options.figures
        )
        latex = self.options.latex_names
        spelt = {n: tex for n, tex in latex.items() if SETTABLE.fullmatch(tex)}
        spelt = spelt and dict.fromkeys(self.names, "") | spelt
        named = {
            title: [plot._replace(names=spelt) for plot in plots]
            for title, plots in sections.items()
        }
        return named, left_out

    @cached_property
    def _labels(self) -> list[list[Labels]]:
        return [[x for name in s.datasets if (x := per_label(s, name))] for s in self.studies]

    @cached_property
    def _best_over_sweeps(self) -> list[Rankings]:
        return [rank(study, best) for study in self.studies if (best := study.best_over_sweeps())]

    @cached_property
    def _sections(self) -> dict[str, list[Table]]:
        def best_tables(rankings: Rankings) -> list[Table]:
            if self.has_one_dataset:
                return [dataset_table(rankings, rankings[0].study.datasets[0])]
            return list(map(metric_table, rankings))

        pairs = zip(self.studies, self._labels, strict=True)
        labels = [(study, some) for study, found in pairs for some in found]
        compared = [(study, each) for study in self.studies for each in study.comparisons]
        sections = {
            "Summary": [
                *_gathered(leaderboard_tables, self.leading),
                *self.by_condition,
                *_gathered(overview.summary_tables, self.leading),
                *_gathered(overview.rank_tables, self.leading),
            ],
            "Datasets": [datasets_table(self.studies)] if self.runs else [],
            "By level": self.by_level,
            "By metric": self.by_metric,
            "By dataset": self.by_dataset,
            "Ablations": self.ablations,
            "Choice of settings": [
                *(table for pair in compared for table in grid_tables(*pair)),
                *_gathered(best_tables, self._best_over_sweeps),
                *self.side_by_side,
            ],
            "Tests": _gathered(significance_tables, self.tested),
            "Stability": _gathered(stability_tables, self.tested),
            "Labels": [label_table(*pair) for pair in labels],
            "Label frequency": [frequency_table(*pair) for pair in labels if bands(pair[1])],
            "Times": [table for pair in compared if pair[0].runs for table in times_tables(*pair)],
            "Claims": self.claims(),
        }
        names = readable_names((t.name for some in sections.values() for t in some), LONGEST_NAME)
        return {
            title: [replace(table, name=names[table.name]) for table in tables]
            for title, tables in sections.items()
            if tables
        }


def _gathered(make: Callable[..., list[Table]], items: Iterable[object]) -> list[Table]:
    return [table for item in items for table in make(item)]
