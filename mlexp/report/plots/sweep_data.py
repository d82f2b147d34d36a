"""Gathers what the figures of sweeps show: curves over one parameter, and grids over two."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.core.report_options import rules_of
from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.captions import caption, method_label, pick_sentences
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import NOISE, Row, is_number
from mlexp.report.wording import SIZE_PARAMETERS, listed

MOST_LINES_PER_METHOD = 4
MOST_FIXED_METHODS = 6
SIZE_AXIS = "Number of features"


class Point(NamedTuple):
    values: Mapping[str, Any]
    figures: FloatArray
    """One for each metric of the study."""


class Line(NamedTuple):
    method: str
    label: str
    xs: list[Any]
    """Empty for a level line."""
    figures: FloatArray
    """Points by metrics."""


Figured = TypeVar("Figured", Point, Line)


@dataclass
class Curves:
    dataset: str
    axis: str
    key: str
    """The axis, in the names of files."""
    phrase: str
    """The axis, in a sentence."""
    scope: Comparison
    """For its label and its condition."""
    basis: Comparison
    """For the picks behind the lines."""
    caption: str = ""
    lines: list[Line] = field(default_factory=list)
    baselines: list[Line] = field(default_factory=list)
    remarks: Sequence[str] = ()

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(line.method for line in self.lines))

    @property
    def is_over_size(self) -> bool:
        return self.axis.startswith((SIZE_AXIS, *SIZE_PARAMETERS))


class Sweep(NamedTuple):
    method: str
    points: list[Point]
    baselines: list[Point]
    pick: str
    """A pick that has a rule for each parameter, or empty."""
    tuned: list[Point]
    """What that pick leaves when it has chosen the parameters that it tunes."""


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
    picks: dict[str, dict[str, str]] = defaultdict(dict)
    grids, sweeps = [], list(_sweeps(study, dataset))
    for method, points, baselines, pick, tuned in sweeps:
        varied, left = _varied(points), _varied(tuned)
        # A line through two points adds nothing to the heat map.
        always = {next(iter(varied), None), *left}
        for parameter in (name for name in varied if len(varied[name]) > 2 or name in always):
            axis = _axis(parameter, varied[parameter], list(varied))
            chart = curves.setdefault(axis, _empty_chart(study, dataset, axis))
            others = [name for name in varied if name != parameter]
            label = method_label(study, method)
            if parameter in left and len(left) < len(varied):
                rest = [name for name in left if name != parameter]
                chart.lines += _lines(method, label, tuned, parameter, rest)
                picks[axis][method] = pick
            else:
                chart.lines += _lines(method, label, points, parameter, others)
            if parameter.rpartition(".")[2] == "n_features":
                # With all the features, the selector's own parameters change nothing.
                distinct = _distinct_figures(baselines)
                chart.baselines += _lines(method, "", distinct, None, list(_varied(distinct)))
        if len(varied) > 1:
            grids.append(_grid(study, dataset, method, points, varied))
    for axis, chart in curves.items():
        chart.baselines = _named_baselines(chart.baselines)
        picks[axis] |= _add_fixed_methods(study, chart, sweeps)
        cells = {(dataset, m): [Row(dataset, m, {}, pick=pick)] for m, pick in picks[axis].items()}
        chart.basis = replace(study.scope, cells=cells)
        opening = caption(study, [study.scope], "Each point is the mean on the test data over")
        chosen = pick_sentences(study, picks[axis].items(), only_chosen=True)
        chart.caption = " ".join([opening, *chosen])
    return list(curves.values()), grids


def _empty_chart(study: Study, dataset: str, axis: str) -> Curves:
    key = axis.lower() if axis == SIZE_AXIS else axis
    phrase = f"the {key}" if axis == SIZE_AXIS else key
    return Curves(dataset, axis, key, phrase, study.scope, study.scope)


def _sweeps(study: Study, dataset: str) -> Iterator[Sweep]:
    def points(run: Run, heading: str, table: str, pick: str = "") -> list[Point]:
        means = run.sweep(dataset, heading, table, pick)
        if means is None:
            return []
        figures = means.reindex(columns=list(study.measures)).to_numpy(float)
        values = [run.values(heading, setting) for setting in means.index.tolist()]
        return list(map(Point, values, figures))

    for name, contender in study.methods.items():
        heading = contender.heading
        for run in contender.runs:
            if heading in run.swept and len(sweep := points(run, heading, "folds")) > 1:
                picks = [study.options.pick] if study.options.pick else run.picks
                pick = next((pick for pick in picks if len(rules_of(pick)) > 1), "")
                tuned = points(run, heading, "tuned", pick) if pick else []
                yield Sweep(name, sweep, points(run, heading, "baselines"), pick, tuned)
                break


def _varied(points: Sequence[Point]) -> dict[str, list[Any]]:
    """The values of each parameter that has several, the longest list first."""
    names = dict.fromkeys(name for point in points for name in point.values)
    distinct = {name: values for name in names if len(values := _distinct(points, name)) > 1}
    return dict(sorted(distinct.items(), key=lambda item: -len(item[1])))


def _grid(
    study: Study, dataset: str, method: str, points: Sequence[Point], varied: dict[str, list[Any]]
) -> Grid:
    """The size has its curve, so two other parameters go first."""
    others = [name for name in varied if name.rpartition(".")[2] not in SIZE_PARAMETERS]
    names = list(dict.fromkeys([*others, *varied])) if others[1:] else list(varied)
    xs, ys, cells = varied[names[0]], varied[names[1]], _grouped(points, names[:2])
    blank = np.full(len(study.measures), np.nan)
    figures = [[_mean(cells.get((str(x), str(y))), blank) for x in xs] for y in ys]
    return Grid(dataset, method, names, xs, ys, np.array(figures))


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
    method: str, label: str, points: Sequence[Point], parameter: str | None, others: Sequence[str]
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
            yield Line(method, name, [], np.array([_mean(members)]))
        else:
            xs, at = _distinct(members, parameter), _grouped(members, [parameter])
            yield Line(method, name, xs, np.array([_mean(at[str(x),]) for x in xs]))


def _is_among(figures: FloatArray, lines: Sequence[Line | Point]) -> bool:
    return any(np.allclose(figures, line.figures, 0, NOISE, equal_nan=True) for line in lines)


def _distinct_figures(items: Sequence[Figured]) -> list[Figured]:
    distinct: list[Figured] = []
    for item in items:
        if not _is_among(item.figures, distinct):
            distinct.append(item)
    return distinct


def _named_baselines(baselines: list[Line]) -> list[Line]:
    """Selectors that feed the same classifier have one all-features line between them."""
    distinct = _distinct_figures(baselines)
    several = len({line.method for line in distinct}) > 1
    return [
        line._replace(label=f"All features{f' ({line.method})' * several}{line.label}")
        for line in distinct
    ]


def _add_fixed_methods(study: Study, chart: Curves, sweeps: Sequence[Sweep]) -> dict[str, str]:
    """Methods with one setting, or wholly tuned, as level lines unless they would crowd the plot.

    Returns the pick of each tuned one that it adds.
    """
    comparison, dataset = study.comparisons[0], chart.dataset
    fixed = {
        name: np.array([[comparison.score(dataset, name, m).mean for m in study.measures]])
        for name in study.methods
        if (dataset, name) in comparison.cells and not comparison.cells[dataset, name][0].pick
    }
    tuned = [s for s in sweeps if len(s.tuned) == 1 and s.method not in chart.methods]
    fixed |= {sweep.method: np.array([sweep.tuned[0].figures]) for sweep in tuned}
    for name, figures in fixed.items() if len(fixed) <= MOST_FIXED_METHODS else ():
        if not _is_among(figures, chart.baselines):
            chart.lines.append(Line(name, method_label(study, name), [], figures))
    return {sweep.method: sweep.pick for sweep in tuned if sweep.method in chart.methods}
