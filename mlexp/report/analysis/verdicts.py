"""Judges a run's claims, and keeps the figures behind each verdict."""

from collections.abc import Iterable, Mapping
from itertools import combinations, compress
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.claims import SWEEP_VERBS, Claim, Scope, read_claim
from mlexp.errors import counted
from mlexp.report.analysis import statistics
from mlexp.report.analysis.study import Study
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import NOISE, Score, is_number, merit
from mlexp.report.wording import in_sentence, listed

SHARE_OF_PAIRS_IN_A_TREND = 0.75
DIGITS = 4


class Finding(NamedTuple):
    met: bool | None
    """None if a figure that it needs is missing or failed."""
    figures: str


class Verdict(NamedTuple):
    number: int
    claim: Claim
    pick: str
    condition: str
    holds: bool
    tally: str
    evidence: dict[str, Finding]
    """By dataset; for average ranks, by metric."""


def judge(run: Run) -> list[Verdict]:
    """A verdict for each claim, under each pick that bears on it and each condition."""
    if not run.config.get("claims"):
        return []
    studies = {condition: Study([run], condition=condition) for condition in run.conditions}
    claims = [read_claim(claim, _scope(run, claim)) for claim in run.config["claims"]]
    return [
        _Judge(studies[condition], claim, pick).verdict(number)
        for number, claim in enumerate(claims, start=1)
        for condition in claim.conditions or [""]
        for pick in claim.picks or [""]
    ]


def count_failed(verdicts: Iterable[Verdict]) -> int:
    """How many claims fail under some pick or condition."""
    return len({verdict.number for verdict in verdicts if not verdict.holds})


def _scope(run: Run, claim: Mapping[str, Any]) -> Scope:
    # The data may have trimmed a sweep to one value. A claim about that sweep can still name it.
    about_a_sweep = any(verb in claim for verb in SWEEP_VERBS)
    parameters = {
        method: {name for values in facts["settings"].values() for name in values}
        if about_a_sweep or method in run.swept
        else set()
        for method, facts in run.manifest["methods"].items()
    }
    picks = {pick: run.spread(pick) for pick in run.picks}
    conditions = list(filter(None, run.conditions))
    return Scope(list(run.manifest["datasets"]), parameters, list(run.measures), picks, conditions)


class _Judge:
    def __init__(self, study: Study, claim: Claim, pick: str) -> None:
        self.claim, self.pick, self.run = claim, pick, study.runs[0]
        self.comparison, self.condition = study.under(pick), study.condition

    def verdict(self, number: int) -> Verdict:
        if self.claim.verb == "outranks":
            return self._on_average_ranks(number)
        claim = self.claim
        on_dataset = self._beats if claim.verb == "beats" else self._by_metric
        evidence = {name: on_dataset(name) for name in (*claim.datasets, *claim.nowhere)}
        met = sum(evidence[name].met is True for name in claim.datasets)
        strays = [name for name in claim.nowhere if evidence[name].met]
        gaps = [name for name, finding in evidence.items() if finding.met is None]
        tally = f"true on {met} of {counted(len(claim.datasets), 'dataset')}"
        if strays:
            tally += f", but also on {listed(strays)}"
        if gaps:
            tally += f"; figures are missing or failed on {listed(gaps)}"
        holds = claim.at_least <= met <= claim.at_most and not strays and not gaps
        return Verdict(number, claim, self.pick, self.condition, holds, tally, evidence)

    def _enough(self, findings: list[Finding]) -> bool | None:
        """Whether findings, one for each metric, are met on as many metrics as are claimed."""
        if any(finding.met is None for finding in findings):
            return None
        met = sum(finding.met is True for finding in findings)
        return met == len(findings) if self.claim.every_metric else 2 * met > len(findings)

    def _by_metric(self, dataset: str) -> Finding:
        finders = {"equals": self._equals, "best": self._best, "worsens_with": self._worsens}
        findings = [finders[self.claim.verb](dataset, metric) for metric in self.claim.metrics]
        return Finding(self._enough(findings), self._titled(f.figures for f in findings))

    def _titled(self, figures: Iterable[str]) -> str:
        pairs = zip(self.claim.metrics, figures, strict=True)
        return "; ".join(f"{in_sentence(self.run.measures[name])} {text}" for name, text in pairs)

    def _beats(self, dataset: str) -> Finding:
        claim, figures = self.claim, []
        by_rival = {
            rival: [self._better(dataset, rival, metric) for metric in claim.metrics]
            for rival in claim.rivals
        }
        outcomes = [self._enough(findings) for findings in by_rival.values()]
        for position, metric in enumerate(claim.metrics):
            score = self.comparison.score(dataset, claim.method, metric)
            own = _shown(score, self._digits(dataset, metric))
            theirs = [
                found[position].figures + (f" ({rival})" if len(by_rival) > 1 else "")
                for rival, found in by_rival.items()
            ]
            figures.append(f"{own} {', '.join(theirs)}")
        met = None if None in outcomes else all(outcomes)
        return Finding(met, self._titled(figures))

    def _better(self, dataset: str, rival: str, metric: str) -> Finding:
        own, other = (self.comparison.score(dataset, m, metric) for m in (self.claim.method, rival))
        if not (own.known and other.known):
            return Finding(None, f"against {_shown(other)}")
        lead = merit(own.mean - other.mean, self.run.measures[metric])
        verb = "beats" if lead > NOISE else "trails" if lead < -NOISE else "ties"
        return Finding(lead > NOISE, f"{verb} {_shown(other, self._digits(dataset, metric))}")

    def _digits(self, dataset: str, metric: str) -> int:
        """Enough that a figure never seems to beat or trail its equal."""
        methods = (self.claim.method, *self.claim.rivals)
        own, *others = self.comparison.means(metric, [dataset], methods)[0]
        apart = [other for other in others if abs(own - other) > NOISE]
        digits = DIGITS
        while any(f"{own:.{digits}f}" == f"{other:.{digits}f}" for other in apart):
            digits += 1
        return digits

    def _equals(self, dataset: str, metric: str) -> Finding:
        score = self.comparison.score(dataset, self.claim.method, metric)
        return Finding(self._within(score.mean) if score.known else None, _shown(score))

    def _within(self, value: Any) -> bool:
        low, high = self.claim.bounds
        return is_number(value) and low - NOISE <= value <= high + NOISE

    def _curve(self, dataset: str, metric: str) -> list[tuple[Any, float]]:
        """The parameter's value and the figure at each setting; empty if any figure is missing."""
        means = self.run.sweep(dataset, self.claim.method)[metric]
        values = [
            self.run.values(self.claim.method, s).get(self.claim.parameter) for s in means.index
        ]
        if means.isna().any() or None in values:
            return []
        return list(zip(values, means.tolist(), strict=True))

    def _best(self, dataset: str, metric: str) -> Finding:
        if not (curve := self._curve(dataset, metric)):
            return Finding(None, "has no whole curve")
        measure = self.run.measures[metric]
        top = max(merit(mean, measure) for _, mean in curve)
        best = [(value, mean) for value, mean in curve if merit(mean, measure) >= top - NOISE]
        value, mean = next((point for point in best if self._within(point[0])), best[0])
        return Finding(self._within(value), f"{mean:.4f} at {value}")

    def _worsens(self, dataset: str, metric: str) -> Finding:
        by_value: dict[Any, list[float]] = {}
        for value, mean in self._curve(dataset, metric):
            by_value.setdefault(value if is_number(value) else None, []).append(mean)
        if len(by_value) < 2 or None in by_value:
            return Finding(None, "has no whole curve over numbers")
        values = sorted(by_value)
        means = [float(np.mean(by_value[value])) for value in values]
        merits = [merit(mean, self.run.measures[metric]) for mean in means]
        falls = sum(later < earlier - NOISE for earlier, later in combinations(merits, 2))
        pairs = len(merits) * (len(merits) - 1) // 2
        return Finding(
            merits[-1] < merits[0] - NOISE and falls >= SHARE_OF_PAIRS_IN_A_TREND * pairs,
            f"{means[0]:.4f} at {values[0]} to {means[-1]:.4f} at {values[-1]}, "
            f"worse in {falls} of {counted(pairs, 'pair')}",
        )

    def _on_average_ranks(self, number: int) -> Verdict:
        claim, evidence = self.claim, {}
        methods = (claim.method, *claim.rivals)
        for metric in claim.metrics:
            measure = self.run.measures[metric]
            means = self.comparison.means(metric, claim.datasets, methods)
            if gaps := listed(compress(claim.datasets, map(any, np.isnan(means)))):
                evidence[measure.title] = Finding(None, f"figures are missing or failed on {gaps}")
                continue
            ranks = statistics.ranks(merit(means, measure)).mean(axis=0)
            figures = ", ".join(f"{m} {r:.2f}" for m, r in zip(methods, ranks, strict=True))
            evidence[measure.title] = Finding(bool(ranks[0] < ranks[1:].min() - NOISE), figures)
        findings = list(evidence.values())
        met = sum(finding.met is True for finding in findings)
        tally = f"first on {met} of {counted(len(findings), 'metric')}"
        holds = self._enough(findings) is True
        return Verdict(number, claim, self.pick, self.condition, holds, tally, evidence)


def _shown(score: Score, digits: int = DIGITS) -> str:
    return f"{score.mean:.{digits}f}" if score.known else "failed" if score.failed else "missing"
