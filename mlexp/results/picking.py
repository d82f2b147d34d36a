"""Reduces a sweep's trials to the figures of a pick. Picks are derived, and never stored."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray
from mlexp.core.experiment import Setting, label_of
from mlexp.core.metrics import Metric
from mlexp.errors import note
from mlexp.methods.ties import first_best


class Block(NamedTuple):
    """Trials in rows by settings. A row is a split or an inner fold."""

    figures: FloatArray
    """With a last axis over metrics; NaN where `measured` is false."""
    seconds: FloatArray
    """With a last axis over `TIME_COLUMNS`."""
    ok: BoolArray
    measured: BoolArray
    """With a last axis over metrics; false where the fit or the metric failed."""

    def at(self, settings: Any) -> "Block":
        return Block._make(array[:, settings] for array in self)

    def merged(self, figures: FloatArray) -> "Block":
        """All the settings as one that has these figures, and the cost of them all."""
        return Block._make(
            [figures, self.seconds.sum(axis=1), self.ok.all(axis=1), self.measured.all(axis=1)]
        )


class Choice(NamedTuple):
    position: int | None
    """Of the setting that won on the inner folds; None if one of their trials failed."""
    score: float


class Point(NamedTuple):
    """One setting, or the several that a rule has made one."""

    values: Mapping[str, Any]
    """Of the parameters that no rule has reduced yet."""
    trials: Block
    """Without the axis over settings."""
    choices: Sequence[Choice] = ()
    """Under `inner-cv`, for each split."""
    bests: Sequence[str] = ()
    """Under `best-on-test`, the setting for each metric."""

    @property
    def label(self) -> str:
        return label_of(self.values)


class Picker:
    """Applies the rules in turn: `inner-cv`, `best-on-test`, then `mean`."""

    def __init__(
        self,
        place: str,
        settings: Sequence[Setting],
        outer: Block,
        inner: Sequence[Block],
        metrics: Sequence[Metric],
        tuned_by: Metric,
        seconds_alone: Callable[[int, Sequence[int]], Any],
    ) -> None:
        """`seconds_alone` times some of the settings on a split, as if there were no others."""
        self._seconds_alone = seconds_alone
        self._place, self._inner, self._metrics, self._tuned_by = place, inner, metrics, tuned_by
        self._points = [Point(setting.values, outer.at(j)) for j, setting in enumerate(settings)]

    def tuned(self, rules: Mapping[str, str]) -> list[Point]:
        """The points that are left when the parameters to be tuned are chosen."""
        if not _applies("inner-cv", rules, self._points):
            return self._points
        points = [self._inner_cv(*cell) for cell in _cells(self._points, "inner-cv", rules)]
        # The chosen settings bear all the work that they shared with those that were not chosen.
        for split in range(len(self._inner)):
            chosen = [point.choices[split].position or 0 for point in points]
            for point, seconds in zip(points, self._seconds_alone(split, chosen), strict=True):
                point.trials.seconds[split] += seconds
        return points

    def best_on_test(self, points: list[Point], rules: Mapping[str, str]) -> list[Point]:
        if not _applies("best-on-test", rules, points):
            return points
        cells = _cells(points, "best-on-test", rules)
        return [
            self._best_on_test(values, [points[j] for j in members]) for values, members in cells
        ]

    def averaged(self, points: list[Point], rules: Mapping[str, str]) -> list[Point]:
        if not _applies("mean", rules, points):
            return points
        averages = []
        for values, members in _cells(points, "mean", rules):
            block = _stacked([points[j] for j in members])
            averages.append(Point(values, block.merged(block.figures.mean(axis=1))))
        return averages

    def _inner_cv(self, values: Mapping[str, Any], members: list[int]) -> Point:
        splits = range(len(self._points[0].trials.ok))
        if not self._inner:
            return Point(values, self._points[0].trials, [Choice(0, np.nan) for _ in splits])
        folds = [block.at(members) for block in self._inner]
        choices = [self._choose(block, members) for block in folds]
        chosen = [self._points[members[0] if c.position is None else c.position] for c in choices]
        figures, _, ok, measured = (
            np.array([chosen[i].trials[field][i] for i in splits]) for field in range(4)
        )
        is_chosen = np.array([choice.position is not None for choice in choices])
        figures[~is_chosen], measured[~is_chosen] = np.nan, False
        seconds = np.array([block.seconds.sum(axis=(0, 1)) for block in folds])
        return Point(values, Block(figures, seconds, ok & is_chosen, measured), choices)

    def _choose(self, folds: Block, members: list[int]) -> Choice:
        if not folds.measured.all():
            return Choice(None, np.nan)
        note_gaps(self._place, folds.figures, self._tuned_by)
        best, score = best_column(folds.figures[:, :, 0], self._tuned_by)
        return Choice(members[best], score)

    def _best_on_test(self, values: Mapping[str, Any], members: list[Point]) -> Point:
        block = _stacked(members)
        figures, measured = block.figures, block.measured
        columns, labels = [], []
        for m, metric in enumerate(self._metrics):
            means = figures[:, :, m].mean(axis=0)
            best, is_whole = _best(means, metric), measured[:, :, m].all()
            columns.append(np.where(is_whole, figures[:, best, m], np.nan))
            labels.append(members[best].label if is_whole and not np.isnan(means[best]) else "")
        return Point(values, block.merged(np.column_stack(columns)), bests=labels)


def best_column(figures: FloatArray, metric: Metric) -> tuple[int, float]:
    """The best of some settings, and its mean over the rows on which they can be compared.

    The labels can leave a metric undefined on a row, and a setting's scores can on all the rows.
    """
    is_known = ~np.isnan(figures)
    rows = is_known[:, is_known.any(axis=0)].all(axis=1)
    if not rows.any():
        return 0, np.nan
    means = figures[rows].mean(axis=0)
    best = _best(means, metric)
    return best, float(means[best])


def note_gaps(place: str, inner_figures: FloatArray, metric: Metric) -> None:
    if np.isnan(inner_figures).any():
        note(
            f"{place}: {metric.name} is undefined on some inner folds. A setting is chosen on the "
            "others, or is the first if there are none."
        )


def _applies(rule: str, rules: Mapping[str, str], points: Sequence[Point]) -> bool:
    return any(rules[name] == rule for name in points[0].values)


def _cells(
    points: Sequence[Point], rule: str, rules: Mapping[str, str]
) -> Iterator[tuple[Mapping[str, Any], list[int]]]:
    """The positions of the points that differ only in the parameters under this rule."""
    cells: dict[str, tuple[Mapping[str, Any], list[int]]] = {}
    for position, point in enumerate(points):
        others = {name: value for name, value in point.values.items() if rules[name] != rule}
        cells.setdefault(label_of(others), (others, []))[1].append(position)
    return iter(cells.values())


def _stacked(points: Sequence[Point]) -> Block:
    fields = zip(*(point.trials for point in points), strict=True)
    return Block._make(np.stack(arrays, axis=1) for arrays in fields)


def _best(means: FloatArray, metric: Metric) -> int:
    """The position of the best setting. A tie goes to the first."""
    gains = means if metric.higher_is_better else -means
    return first_best(np.where(np.isnan(gains), -np.inf, gains))
