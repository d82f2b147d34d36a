"""Decides which test suits a comparison, runs it, and says what it left out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray
from mlexp.core.metrics import Metric
from mlexp.report.analysis import statistics
from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.inputs.source import merit
from mlexp.report.wording import counted, listed


class Pair(NamedTuple):
    a: str
    b: str
    p: float
    p_holm: float
    lead: float
    """Positive if the test favours `a`."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """One metric of a comparison, cut down to the block in which no figure is missing."""

    study: Study
    comparison: Comparison
    measure: Metric
    datasets: list[str]
    methods: list[str]
    merits: FloatArray

    @property
    def testable(self) -> bool:
        """Whether tests across datasets apply."""
        return len(self.datasets) > 1 and len(self.methods) > 1

    @cached_property
    def average_ranks(self) -> dict[str, float]:
        if not self.datasets:
            return {}
        ranks = statistics.ranks(self.merits).mean(axis=0)
        return dict(zip(self.methods, ranks.tolist(), strict=True))

    @cached_property
    def friedman(self) -> statistics.Friedman:
        return statistics.friedman(statistics.ranks(self.merits))

    @property
    def critical_difference(self) -> float:
        alpha = self.study.options.alpha
        return statistics.critical_difference(len(self.methods), len(self.datasets), alpha)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Wilcoxon's test across datasets, or the corrected t-test across the splits of one."""
        if self.testable:
            merits = dict(zip(self.methods, self.merits.T, strict=True))
        else:
            merits = self._split_merits
        control = self.study.options.control
        if control is None:
            names = list(combinations(merits, 2))
        else:
            names = [(control, other) for other in merits if other != control and control in merits]
        gaps = [merits[a] - merits[b] for a, b in names]
        if self.testable:
            p = [statistics.wilcoxon(gap) for gap in gaps]
            leads = [statistics.signed_rank_lead(gap) for gap in gaps]
        else:
            p = [statistics.corrected_t_test(gap, self._test_to_train) for gap in gaps]
            leads = [float(gap.mean()) for gap in gaps]
        adjusted = statistics.holm(np.array(p)).tolist()
        return [Pair(*pair, *rest) for pair, *rest in zip(names, p, adjusted, leads, strict=True)]

    def left_out(self) -> list[str]:
        """A sentence for each kind of thing that the ranks and tests do not cover."""
        comparison, said = self.comparison, []
        if comparison.spread:
            said.append(
                f"Left out of ranks and tests, having a figure for each setting: "
                f"{listed(comparison.spread)}. Another `pick` gives one figure."
            )
        missing = [name for name in comparison.ranked if name not in self.methods]
        if self.methods:
            missing += [name for name in comparison.datasets if name not in self.datasets]
        if missing:
            said.append(
                f"Left out of ranks and tests, for missing or failed figures: {listed(missing)}."
            )
        return said

    def limits(self) -> list[str]:
        """Says when a test cannot be made, or cannot find anything whatever the figures."""
        n, k, alpha = len(self.datasets), len(self.methods), self.study.options.alpha
        if k < 2:
            return ["No test is possible: fewer than two methods have figures to compare."]
        if n == 1:
            return self._limits_on_one_dataset()
        said = []
        too_few = f"{counted(n, 'dataset')} are too few for any"
        if self.critical_difference > k - 1:
            needed = math.ceil(n * (self.critical_difference / (k - 1)) ** 2)
            said.append(
                f"{too_few} difference to reach α = {alpha:g} in Nemenyi's test; it needs {needed}."
            )
        pairs = k * (k - 1) // 2 if self.study.options.control is None else k - 1
        if n < (needed := statistics.datasets_for_wilcoxon(pairs, alpha)):
            said.append(
                f"{too_few} difference to reach α = {alpha:g} in Wilcoxon's test of "
                f"{counted(pairs, 'pair')}; it needs {needed}."
            )
        return said

    def as_data(self) -> dict[str, Any]:
        """JSON has no infinity, so an unbounded F is null, like a test that was not possible."""
        chi2, p, f, p_f = self.friedman if self.testable else (None,) * 4
        return {
            "ranks": self.average_ranks,
            "friedman": {"chi2": chi2, "p": p},
            "iman_davenport": {"F": None if f == math.inf else f, "p": p_f},
            "nemenyi_cd": self.critical_difference if self.testable else None,
            "pairs": [{"a": x.a, "b": x.b, "p": x.p, "p_holm": x.p_holm} for x in self.pairs],
        }

    def _limits_on_one_dataset(self) -> list[str]:
        if len(self._split_merits) < 2:
            return [
                "No test is possible: one dataset is too few for any difference to reach α, "
                "unless the methods share its cross-validation folds."
            ]
        if unpaired := [name for name in self.methods if name not in self._split_merits]:
            return [f"Left out of the t-test, lacking figures on these splits: {listed(unpaired)}."]
        return []

    @cached_property
    def _split_merits(self) -> dict[str, FloatArray]:
        """The figures of each method on the splits that most methods share."""
        by_splits: dict[tuple[str, ...], dict[str, FloatArray]] = {}
        for name in self.methods:
            figures = self._by_split(name)
            values = np.array(list(figures.values()))
            if len(values) > 1 and not np.isnan(values).any():
                by_splits.setdefault(tuple(figures), {})[name] = merit(values, self.measure)
        return max(by_splits.values(), key=len, default={})

    def _by_split(self, name: str) -> dict[str, float]:
        contender, dataset, metric = self.study.methods[name], self.datasets[0], self.measure.name
        shown = self.comparison.cells[dataset, name][0]
        for run in contender.runs:
            # The correction holds for splits of one size only.
            protocol = run.config["protocol"]
            if isinstance(protocol, str) or len(protocol.get("ratios", ())) > 1:
                continue
            for row in contender.parts[run]:
                if row.dataset == dataset and row.scores.get(metric) is shown.scores[metric]:
                    return run.by_split(row, metric)
        return {}

    @cached_property
    def _test_to_train(self) -> float:
        dataset, contender = self.datasets[0], self.study.methods[next(iter(self._split_merits))]
        run = next(run for run in contender.runs if dataset in run.manifest["datasets"])
        splits = run.manifest["datasets"][dataset]["splits"]
        return float(sum(s["test"] for s in splits) / sum(s["train"] for s in splits))


def rank(study: Study, comparison: Comparison) -> list[Ranking]:
    """A ranking for each metric."""
    own = np.array([bool(study.methods[name].runs) for name in comparison.ranked], dtype=bool)
    rankings = []
    for measure in study.measures.values():
        means = comparison.means(measure.name, comparison.datasets, comparison.ranked)
        rows, columns = _complete_block(~np.isnan(means), own)
        datasets = [comparison.datasets[row] for row in rows]
        methods = [comparison.ranked[column] for column in columns]
        merits = merit(means[np.ix_(rows, columns)], measure)
        rankings.append(Ranking(study, comparison, measure, datasets, methods, merits))
    return rankings


def _complete_block(known: Any, own: BoolArray) -> tuple[Sequence[int], Sequence[int]]:
    """Drop the datasets with gaps; but sooner than be left with one, drop the sparsest methods.

    Quoted methods alone are no answer while one of the user's `own` can be compared with them.
    """
    columns = [int(column) for column in np.flatnonzero(known.any(axis=0))]
    wanted = min(2, int((known.sum(axis=1) > 1).sum())) or 1
    blocks: list[tuple[list[int], list[int]]] = []
    while columns:
        rows = np.flatnonzero(known[:, columns].all(axis=1)).tolist()
        loses_own = blocks and own[blocks[0][1]].any() and not own[columns].any()
        if len(rows) >= wanted and len(columns) > 1 and not loses_own:
            return rows, columns
        if rows:
            blocks.append((rows, list(columns)))
        columns.remove(min(reversed(columns), key=lambda column: known[:, column].sum()))
    return blocks[0] if blocks else ([], [])
