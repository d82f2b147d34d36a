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
from mlexp.core.report_options import rope_of
from mlexp.errors import counted
from mlexp.report.analysis import statistics
from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.inputs.source import NOISE, Splits, merit
from mlexp.report.wording import listed

MOST_IN_ALL_PAIRS = 30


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

    @property
    def control_difference(self) -> float:
        """The critical difference of the Bonferroni-Dunn test."""
        alpha = self.study.options.alpha
        return statistics.bonferroni_dunn(len(self.methods), len(self.datasets), alpha)

    @property
    def control(self) -> str | None:
        """The control, if it is among the ranked methods."""
        control = self.study.options.control
        return control if control in self.methods else None

    @cached_property
    def outcomes(self) -> dict[tuple[str, str], int]:
        """By dataset and method, the corrected t-test against the control, where one is possible.

        1 if the control is significantly better, -1 if it is worse, and otherwise 0.
        """
        options, ranked, outcomes = self.study.options, self.comparison.ranked, {}
        for dataset in self.comparison.datasets if options.control in ranked else ():
            splits = {name: self._splits(dataset, name) for name in ranked}
            ours = splits.pop(str(options.control))
            for name, theirs in splits.items():
                if ours and theirs and ours.digests == theirs.digests:
                    gaps = ours.figures - theirs.figures
                    p = statistics.corrected_t_test(gaps, ours.test_to_train)
                    outcomes[dataset, name] = int(np.sign(gaps.mean())) * (p <= options.alpha)
        return outcomes

    @cached_property
    def pairs(self) -> list[Pair]:
        return self.pairs_with(self.study.options.control)

    def pairs_with(self, control: str | None) -> list[Pair]:
        """Wilcoxon's test across datasets, or the corrected t-test across the splits of one."""
        if self.testable:
            merits = dict(zip(self.methods, self.merits.T, strict=True))
        else:
            merits = {name: splits.figures for name, splits in self._shared_splits.items()}
        if control is None:
            names = list(combinations(merits, 2))
        else:
            names = [(control, other) for other in merits if other != control and control in merits]
        gaps = [merits[a] - merits[b] for a, b in names]
        if self.testable:
            p = [statistics.wilcoxon(gap) for gap in gaps]
            leads = [statistics.signed_rank_lead(gap) for gap in gaps]
        else:
            ratios = [self._shared_splits[a].test_to_train for a, _ in names]
            p = list(map(statistics.corrected_t_test, gaps, ratios))
            leads = [float(gap.mean()) for gap in gaps]
        adjusted = statistics.holm(np.array(p)).tolist()
        return [Pair(*pair, *rest) for pair, *rest in zip(names, p, adjusted, leads, strict=True)]

    @cached_property
    def chances(self) -> dict[tuple[str, str], list[float]]:
        """The Bayesian signed-rank test of the control, or else the best, against each other."""
        if not self.testable or (self.control is None and len(self.methods) > MOST_IN_ALL_PAIRS):
            return {}
        merits = dict(zip(self.methods, self.merits.T, strict=True))
        leader = self.control or min(merits, key=self.average_ranks.__getitem__)
        ours, (rope, is_share) = merits.pop(leader), rope_of(self.study.options.rope)
        found = {}
        for name, theirs in merits.items():
            unit = np.maximum((abs(ours) + abs(theirs)) / 2, NOISE) if is_share else 1
            found[leader, name] = statistics.bayesian_signed_rank((ours - theirs) / unit, rope)
        return found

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
        chi2, p, f, p_f, exact = self.friedman if self.testable else (None,) * 5
        return {
            "ranks": self.average_ranks,
            "friedman": {"chi2": chi2, "p": p, "exact_p": exact},
            "iman_davenport": {"F": None if f == math.inf else f, "p": p_f},
            "nemenyi_cd": self.critical_difference if self.testable else None,
            "bonferroni_dunn_cd": self.control_difference if self.testable else None,
            "pairs": [{"a": x.a, "b": x.b, "p": x.p, "p_holm": x.p_holm} for x in self.pairs],
            "bayes": [
                dict(zip(("a", "b", "better", "equivalent", "worse"), (*pair, *p), strict=True))
                for pair, p in self.chances.items()
            ],
        }

    def _limits_on_one_dataset(self) -> list[str]:
        if len(self._shared_splits) < 2:
            return [
                "No test is possible: one dataset is too few for any difference to reach α, "
                "unless the methods share its cross-validation folds."
            ]
        if unpaired := [name for name in self.methods if name not in self._shared_splits]:
            return [f"Left out of the t-test, lacking figures on these splits: {listed(unpaired)}."]
        return []

    @cached_property
    def _shared_splits(self) -> dict[str, Splits]:
        """On the only dataset, the figures of each method on the splits that most methods share."""
        by_digests: dict[tuple[str, ...], dict[str, Splits]] = {}
        for name in self.methods:
            if splits := self._splits(self.datasets[0], name):
                by_digests.setdefault(splits.digests, {})[name] = splits
        return max(by_digests.values(), key=len, default={})

    def _splits(self, dataset: str, name: str) -> Splits | None:
        """The merits behind a cell, if it has one on each of several splits."""
        metric = self.measure.name
        shown = self.comparison.score(dataset, name, metric)
        for source, rows in self.study.methods[name].parts.items():
            for row in rows if shown.known else ():
                own = row.scores.get(metric)
                # The best of a sweep is a copy of one setting's figure.
                is_best = own and row.setting and own._replace(setting=row.setting) == shown
                is_behind = own is shown or (is_best and row.dataset == dataset)
                if is_behind and (splits := source.by_split(row, metric)):
                    is_whole = len(splits.figures) > 1 and not np.isnan(splits.figures).any()
                    merits = merit(splits.figures, self.measure)
                    return splits._replace(figures=merits) if is_whole else None
        return None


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
