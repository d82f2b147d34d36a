"""Who leads a comparison, by how much, and whether that is significant."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.study import Study
from mlexp.report.inputs.source import NOISE


class Standing(NamedTuple):
    ranking: Ranking
    best: str
    second: str
    is_tied: bool
    lead: float
    """The mean over the datasets of how much better the best is than the second."""
    tally: tuple[int, int, int]
    """Its wins, ties and losses against the second, on the printed digits as in the tables."""
    tested: dict[str, bool]
    """For each method that it can be tested against, whether it beats it significantly."""

    @property
    def beaten(self) -> list[str]:
        return [name for name, is_beaten in self.tested.items() if is_beaten]


def standings(rankings: Sequence[Ranking]) -> list[Standing]:
    """For each metric on which two methods can be compared."""
    return [_standing(ranking) for ranking in rankings if len(ranking.methods) > 1]


def mean_ranks(rankings: Sequence[Ranking]) -> dict[str, float]:
    """Best first, the mean over the metrics of the average rank, for methods that have them all."""
    ranks = [ranking.average_ranks for ranking in rankings if ranking.methods]
    common = [name for name in (ranks[0] if ranks else ()) if all(name in some for some in ranks)]
    means = {name: float(np.mean([some[name] for some in ranks])) for name in common}
    return dict(sorted(means.items(), key=lambda item: item[1]))


def place_of(name: str, ranks: Mapping[str, float]) -> int:
    return 1 + sum(rank < ranks[name] for rank in ranks.values())


def featured(study: Study, ranks: Mapping[str, float], count: int) -> list[str]:
    """Who a crowded plot shows: the control, the user's own beside the benchmark, then the best."""

    def priority(name: str) -> tuple[bool, bool, float]:
        return name != study.options.control, study.methods[name].is_shipped, ranks[name]

    return sorted(ranks, key=priority)[:count]


def _standing(ranking: Ranking) -> Standing:
    ranks = ranking.average_ranks
    best, second, *_ = sorted(ranks, key=ranks.__getitem__)
    ours, theirs = (ranking.merits[:, ranking.methods.index(name)] for name in (best, second))
    gaps = ours - theirs
    digits = ranking.study.options.digits
    printed = [(round(a, digits), round(b, digits)) for a, b in np.c_[ours, theirs].tolist()]
    wins, losses = sum(a > b for a, b in printed), sum(a < b for a, b in printed)
    tally = wins, len(gaps) - wins - losses, losses
    is_tied = ranks[second] - ranks[best] <= NOISE
    return Standing(
        ranking, best, second, is_tied, float(gaps.mean()), tally, _tested(ranking, best)
    )


def _tested(ranking: Ranking, best: str) -> dict[str, bool]:
    alpha, ranks = ranking.study.options.alpha, ranking.average_ranks
    if ranking.testable:
        gap = ranking.control_difference if best == ranking.control else ranking.critical_difference
        differ = ranking.friedman.p_f <= alpha
        return {name: differ and ranks[name] - ranks[best] >= gap for name in ranks if name != best}
    # With another method as the control, most pairs with the best are untested.
    pairs = ranking.pairs_with(best if best == ranking.control else None)
    return {(p.b if p.a == best else p.a): p.p_holm <= alpha for p in pairs if best in (p.a, p.b)}
