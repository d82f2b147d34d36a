"""Time against quality."""

from collections.abc import Sequence

import numpy as np

from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.standings import featured, mean_ranks
from mlexp.report.captions import caption, key_to_signs, method_label, notes_on, stem, titled
from mlexp.report.inputs.source import merit
from mlexp.report.plots import lines
from mlexp.report.plots.canvas import Plot
from mlexp.report.wording import with_arrow

MOST_METHODS = 40
"""With more, only a few are named."""


def time_plots(rankings: Sequence[Ranking]) -> list[Plot]:
    """One plot, or none unless two methods have a time and a figure."""
    study, comparison = rankings[0].study, rankings[0].comparison
    order, panels = list(study.methods), []
    shown: dict[str, None] = {}
    is_crowded = any(len(ranking.methods) > MOST_METHODS for ranking in rankings)
    named = featured(study, mean_ranks(rankings), lines.MOST_UNNUMBERED) if is_crowded else order
    for ranking in rankings:
        series = []
        for name, merits in zip(ranking.methods, ranking.merits.T, strict=True):
            seconds = sum(comparison.seconds(dataset, name) for dataset in ranking.datasets)
            rank, figure = ranking.average_ranks[name], merit(merits[0], ranking.measure)
            ys = np.array([rank if ranking.testable else figure])
            if seconds > 0 and name in named:
                label = method_label(study, name)
                series.append(lines.Series(label, named.index(name), [seconds], ys))
                shown[name] = None
            elif seconds > 0:
                series.append(lines.Series("", -1, [seconds], ys))
        if ranking.testable:
            title, ylabel = ranking.measure.title, "Average rank ↓"
        else:
            title, ylabel = with_arrow(ranking.measure), ""
        if len(series) > 1:
            xlabel = f"CPU seconds {'for all datasets' if ranking.testable else 'per split'}"
            panels.append(lines.Panel(title, xlabel, ylabel, series))
    if not panels:
        return []
    title = titled("Time against quality", comparison)
    summed = ", and is summed over the datasets" if any(r.testable for r in rankings) else ""
    left_out = dict.fromkeys(remark for ranking in rankings for remark in ranking.left_out())
    grey = ["Grey dots are the other methods."] * is_crowded
    key = " ".join([key_to_signs(study, shown, comparison), *grey]).strip()
    return [
        Plot(
            stem(comparison, "time-quality"),
            title,
            "Quality against CPU time, on a logarithmic axis. The time covers fitting and "
            f"predicting over all settings and inner folds{summed}. {caption(study, [comparison])}",
            [*grey, *left_out, *notes_on(study, [comparison], shown)],
            lines.draw_points,
            lines.Chart(title, key, panels),
        )
    ]
