"""Decides which plots a report has."""

from collections.abc import Sequence
from typing import TypeVar

from mlexp.report.analysis.labels import Labels, bands
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.study import Study
from mlexp.report.plots import costs, critical_difference, curves, levels, radar, sweep_data
from mlexp.report.plots.canvas import Plot
from mlexp.report.plots.convergence import convergence_plots
from mlexp.report.plots.frequency import frequency_plot
from mlexp.report.plots.heat_maps import heat_map
from mlexp.report.plots.labels import label_plot

MOST_PLOTS_OF_A_KIND = 25

Item = TypeVar("Item")


def select(
    studies: Sequence[Study], tested: Sequence[Sequence[Ranking]], labels: Sequence[Labels]
) -> tuple[dict[str, list[Plot]], list[str]]:
    """The plots by section, and a sentence on each kind of plot that was left out.

    `labels` are of the first study.
    """
    left_out: list[str] = []

    def capped(kind: str, items: Sequence[Item]) -> Sequence[Item]:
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
    webs = capped("radar plots", [r for r in rankings if len(r.datasets) >= radar.LEAST_DATASETS])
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
            for chart in charts:
                by_axis.setdefault(chart.axis, []).append(chart)
        main += [(study, group) for group in by_axis.values() if group[0].is_over_size]
        others += [(study, group) for group in by_axis.values() if not group[0].is_over_size]
    by_metric = [p for study, group in main if group[1:] for p in curves.metric_plots(study, group)]
    by_dataset = [(study, chart) for study, group in (*main, *others) for chart in group]
    sections = {
        "Curves": [
            *capped("plots of a metric's curves", by_metric),
            *(curves.dataset_plot(*pair) for pair in capped("plots of curves", by_dataset)),
        ],
        "Tests": [*diagrams, *map(radar.radar_plot, webs)],
        "Sensitivity": [heat_map(*pair) for pair in capped("heat maps", grids)],
        "Convergence": list(capped("plots of convergence", [*convergence_plots(studies[0])])),
        "Labels": [label_plot(studies[0], some) for some in capped("plots of labels", labels)],
        "Label frequency": [
            frequency_plot(studies[0], some)
            for some in capped("plots by frequency", list(filter(bands, labels)))
        ],
        "Times": [plot for some in tested for plot in costs.time_plots(some)],
    }
    return sections, left_out
