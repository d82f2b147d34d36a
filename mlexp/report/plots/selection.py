"""Decides which plots a report has."""

from collections.abc import Sequence
from typing import TypeVar

from mlexp.core.report_options import is_wanted
from mlexp.io.filenames import readable_names
from mlexp.report.analysis.labels import Labels, bands
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.study import Study
from mlexp.report.captions import LONGEST_NAME
from mlexp.report.plots import costs, critical_difference, curves, levels, radar, sweep_data
from mlexp.report.plots.canvas import Plot
from mlexp.report.plots.convergence import convergence_plots
from mlexp.report.plots.frequency import frequency_plot
from mlexp.report.plots.heat_maps import heat_map
from mlexp.report.plots.labels import label_plot

MOST_PLOTS_OF_A_KIND = 25

Item = TypeVar("Item")


def select(
    studies: Sequence[Study],
    tested: Sequence[Sequence[Ranking]],
    labels: Sequence[Labels],
    asked: Sequence[str],
) -> tuple[dict[str, list[Plot]], list[str]]:
    """The plots by section, and a sentence on each kind of plot that was left out.

    `labels` are of the first study.
    """
    left_out: list[str] = []

    is_one = len({name for study in studies for name in study.datasets}) == 1
    extra = ["radar", "time-quality", *(() if is_one else ("labels", "frequency"))]
    # On several datasets a curve is drawn once: in a heat map, or beside the other datasets'.
    doubles = is_one or is_wanted("curve", asked, ["curve"])

    def capped(name: str, kind: str, items: Sequence[Item]) -> Sequence[Item]:
        if not is_wanted(name, [word.partition("-")[0] for word in asked], extra):
            return []
        if len(items) > MOST_PLOTS_OF_A_KIND:
            left_out.append(
                f"Only the first {MOST_PLOTS_OF_A_KIND} of {len(items):,} {kind} are drawn; "
                "`mlexp compare` draws others with --dataset, --metric or --condition."
            )
        return items[:MOST_PLOTS_OF_A_KIND]

    rankings = [ranking for some in tested for ranking in some if ranking.testable]
    drawn = [r for r in rankings if len(r.methods) <= critical_difference.MOST_METHODS]
    if len(drawn) < len(rankings):
        most = critical_difference.MOST_METHODS
        left_out.append(
            f"No diagram is drawn of over {most} methods' ranks; `mlexp compare` draws one of "
            "those that --method names."
        )
    diagrams = [
        critical_difference.rank_diagram(ranking, control)
        for ranking in drawn
        for control in dict.fromkeys([None, ranking.control])
    ]
    webs = [r for r in rankings if len(r.datasets) >= radar.LEAST_DATASETS]
    main = [
        (tested[0][0].study, group)
        for group in levels.over_levels([(some[0].study, some[0].comparison) for some in tested])
    ]
    others, grids = [], []
    for study in studies:
        by_axis: dict[str, list[sweep_data.Curves]] = {}
        for dataset in study.datasets:
            charts, some = sweep_data.gather(study, dataset)
            grids += [(study, grid) for grid in some]
            mapped = {(grid.method, name) for grid in some for name in grid.parameters[:2]}
            for chart in charts:
                shown = {(method, chart.axis) for method in chart.methods}
                if doubles or chart.is_over_size or not shown <= mapped:
                    by_axis.setdefault(chart.axis, []).append(chart)
        main += [(study, group) for group in by_axis.values() if group[0].is_over_size]
        others += [(study, group) for group in by_axis.values() if not group[0].is_over_size]
    by_metric = [p for study, group in main if group[1:] for p in curves.metric_plots(study, group)]
    single = main if doubles else [p for p in main if not p[1][1:]]
    by_dataset = [(study, chart) for study, group in (*single, *others) for chart in group]
    sections = {
        "Curves": [
            *capped("curves", "plots of a metric's curves", by_metric),
            *(
                curves.dataset_plot(*pair)
                for pair in capped("curve", "plots of curves", by_dataset)
            ),
        ],
        "Tests": [*diagrams, *map(radar.radar_plot, capped("radar", "radar plots", webs))],
        "Sensitivity": [heat_map(*pair) for pair in capped("heat", "heat maps", grids)],
        "Convergence": list(
            capped("convergence", "plots of convergence", [*convergence_plots(studies[0])])
        ),
        "Labels": [
            label_plot(studies[0], some) for some in capped("labels", "plots of labels", labels)
        ],
        "Label frequency": [
            frequency_plot(studies[0], some)
            for some in capped("frequency", "plots by frequency", list(filter(bands, labels)))
        ],
        "Times": [plot for some in tested for plot in costs.time_plots(some)],
    }
    every = (plot.name for plots in sections.values() for plot in plots)
    names = readable_names(every, LONGEST_NAME)
    return {
        title: [
            p._replace(name=names[p.name]) for p in some if is_wanted(names[p.name], asked, extra)
        ]
        for title, some in sections.items()
    }, left_out
