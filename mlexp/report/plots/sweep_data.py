"""Gathers what the figures of sweeps show: curves over one parameter, and grids over two."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.report.analysis.study import Study
from mlexp.report.captions import method_label
from mlexp.report.inputs.source import NOISE, Run, is_number
from mlexp.report.wording import listed

MOST_LINES_PER_METHOD = 4
MOST_FIXED_METHODS = 6
SIZE_PARAMETERS = ("n_features", "n_components")
SIZE_AXIS = "Number of features"


class Point(NamedTuple):
    values: Mapping[str, Any]
    figures: FloatArray
    """One for each metric of the study."""


class Line(NamedTuple):
    label: str
    xs: list[Any]
    """Empty for a level line."""
    figures: FloatArray
    """Points by metrics."""


@dataclass
class Curves:
    dataset: str
    axis: str
    lines: list[Line] = field(default_factory=list)
    baselines: list[Line] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)


class Grid(NamedTuple):
    dataset: str
    method: str
    parameters: list[str]
    """Across, up, and then those that are averaged over."""
    xs: list[Any]
    ys: list[Any]
    figures: FloatArray
    """ys by xs by metrics."""


def gather(study: Study, dataset: str) -> tuple[list[Curves], list[Grid]]:
    curves: dict[str, Curves] = {}
    grids = []
    for method, points, baselines in _sweeps(study, dataset):
        distinct = {name: _distinct(points, name) for name in points[0].values}
        varied = sorted(
            (n for n in distinct if len(distinct[n]) > 1), key=lambda n: -len(distinct[n])
        )
        label = method_label(study, method)
        # A line through two points adds nothing to the heat map.
        for parameter in varied[:1] + [name for name in varied[1:] if len(distinct[name]) > 2]:
            axis = _axis(parameter, distinct[parameter], varied)
            chart = curves.setdefault(axis, Curves(dataset, axis))
            others = [name for name in varied if name != parameter]
            chart.methods.append(method)
            chart.lines += _lines(label, points, parameter, others)
            if parameter.rpartition(".")[2] == "n_features":
                chart.baselines += _lines(label, baselines, None, others)
        if len(varied) > 1:
            xs, ys = distinct[varied[0]], distinct[varied[1]]
            cells = _grouped(points, varied[:2])
            blank = np.full(len(study.measures), np.nan)
            figures = [[_mean(cells.get((str(x), str(y))), blank) for x in xs] for y in ys]
            grids.append(Grid(dataset, method, varied, xs, ys, np.array(figures)))
    for chart in curves.values():
        chart.baselines = _named_baselines(chart.baselines)
        _add_fixed_methods(study, chart)
    return list(curves.values()), grids


def _sweeps(study: Study, dataset: str) -> Iterator[tuple[str, list[Point], list[Point]]]:
    def points(run: Run, heading: str, *, baseline: bool) -> list[Point]:
        means = run.sweep(dataset, heading, baseline=baseline)
        if means is None:
            return []
        figures = means.reindex(columns=list(study.measures)).to_numpy(float)
        values = [run.values(heading, setting) for setting in means.index.tolist()]
        return list(map(Point, values, figures))

    for name, contender in study.methods.items():
        for run in contender.runs:
            if contender.heading not in run.swept:
                continue
            if len(sweep := points(run, contender.heading, baseline=False)) > 1:
                yield name, sweep, points(run, contender.heading, baseline=True)
                break


def _distinct(points: Sequence[Point], parameter: str) -> list[Any]:
    """In ascending order if they are all numbers, and otherwise as the config has them."""
    values = {str(value): value for value in (point.values.get(parameter) for point in points)}
    return sorted(values.values()) if all(map(is_number, values.values())) else [*values.values()]


def _axis(parameter: str, values: Sequence[Any], varied: Sequence[str]) -> str:
    """Methods share a plot if their axes have one name. Selectors and projections do."""

    def kind(name: str) -> str:
        last = name.rpartition(".")[2]
        return SIZE_AXIS if last in SIZE_PARAMETERS else last

    if [kind(name) for name in varied].count(kind(parameter)) > 1:
        return parameter
    if kind(parameter) == SIZE_AXIS and not all(isinstance(value, int) for value in values):
        return f"{parameter} (share)"
    return kind(parameter)


def _grouped(points: Sequence[Point], names: Sequence[str]) -> dict[tuple[str, ...], list[Point]]:
    groups = defaultdict(list)
    for point in points:
        groups[tuple(str(point.values.get(name)) for name in names)].append(point)
    return groups


def _mean(points: Sequence[Point] | None, blank: Any = None) -> Any:
    return sum(point.figures for point in points) / len(points) if points else blank


def _lines(
    label: str, points: Sequence[Point], parameter: str | None, others: Sequence[str]
) -> Iterator[Line]:
    """A line for each setting of the other parameters; or their mean, if those are many."""
    groups = {
        ", ".join([label, *(f"{n}={v}" for n, v in zip(others, key, strict=True))]): members
        for key, members in _grouped(points, others).items()
    }
    if len(groups) > MOST_LINES_PER_METHOD:
        groups = {f"{label}, mean over {listed(others)}": list(points)}
    for name, members in groups.items():
        if parameter is None:
            yield Line(name, [], np.array([_mean(members)]))
        else:
            xs, at = _distinct(members, parameter), _grouped(members, [parameter])
            yield Line(name, xs, np.array([_mean(at[str(x),]) for x in xs]))


def _named_baselines(baselines: list[Line]) -> list[Line]:
    """Selectors that feed the same classifier have one all-features line between them."""
    distinct: dict[bytes, Line] = {}
    for line in baselines:
        distinct.setdefault(line.figures.tobytes(), line)
    return [
        line._replace(label="All features" + (f" ({line.label})" if len(distinct) > 1 else ""))
        for line in distinct.values()
    ]


def _add_fixed_methods(study: Study, chart: Curves) -> None:
    """Methods with one setting, as level lines, unless they would crowd the plot."""
    comparison = study.comparisons[0]
    fixed = [
        name
        for name in study.methods
        if (chart.dataset, name) in comparison.cells
        and not comparison.cells[chart.dataset, name][0].pick
    ]
    for name in fixed if len(fixed) <= MOST_FIXED_METHODS else ():
        figures = np.array(
            [[comparison.score(chart.dataset, name, m).mean for m in study.measures]]
        )
        if not any(np.allclose(figures, line.figures, 0, NOISE) for line in chart.baselines):
            chart.methods.append(name)
            chart.lines.append(Line(method_label(study, name), [], figures))
