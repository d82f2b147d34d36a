"""Elo ratings, which can order methods that did not all run on the same datasets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.report.analysis.significance import Ranking
from mlexp.report.inputs.source import NOISE, merit

MEAN, POINTS_FOR_TENFOLD_ODDS = 1000, 400
RESAMPLES = 200
MOST_STEPS, SETTLED = 500, 1e-5


class Rating(NamedTuple):
    rating: float
    low: float
    high: float
    """With `low`, the middle 95% over resamples of the datasets."""
    win_rate: float
    datasets: int


def ratings(rankings: Sequence[Ranking]) -> dict[str, Rating]:
    """Best first. On each dataset, two methods play one game, divided evenly among the metrics."""
    methods = rankings[0].comparison.ranked
    wins = np.mean([_wins(ranking) for ranking in rankings], axis=0)
    played = np.flatnonzero((wins.sum(axis=1) + wins.sum(axis=2)).any(axis=0))
    if not len(played):
        return {}
    wins = wins[wins.any(axis=(1, 2))][:, played][:, :, played]
    games, n = wins.sum(axis=1) + wins.sum(axis=2), len(wins)
    draws = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES)
    own, *resampled = bradley_terry(np.tensordot(np.vstack([np.ones(n), draws]), wins, axes=1))
    low, high = np.percentile(resampled, [2.5, 97.5], axis=0)
    columns = own, low, high, wins.sum(axis=(0, 2)) / games.sum(axis=0), (games > 0).sum(axis=0)
    rows = zip(*(column.round(6).tolist() for column in columns), strict=True)
    found = {methods[at]: Rating(*row) for at, row in zip(played, rows, strict=True)}
    return dict(sorted(found.items(), key=lambda item: -item[1].rating))


def bradley_terry(wins: FloatArray) -> FloatArray:
    """The likeliest ratings for each table of wins, by Newman's (2023) iteration.

    One tie is added to each method, spread over its rivals, so that a clean sweep is finite.
    """
    k = wins.shape[-1]
    wins = wins + (1 - np.eye(k)) / (2 * (k - 1))
    losses, logs = wins.swapaxes(-1, -2).copy(), np.zeros(wins.shape[:-1])
    for _ in range(MOST_STEPS):
        strengths = np.exp(logs)
        shares = 1 / (strengths[..., None] + strengths[..., None, :])
        won = np.einsum("...ij,...ij,...j->...i", wins, shares, strengths)
        step = np.log(won / np.einsum("...ij,...ij->...i", losses, shares)) - logs
        # All move at once, so a whole step can swing for ever.
        logs = logs + 0.7 * step
        if abs(step).max() < SETTLED:
            break
    logs -= logs.mean(axis=-1, keepdims=True)
    return MEAN + POINTS_FOR_TENFOLD_ODDS / np.log(10) * logs


def _wins(ranking: Ranking) -> FloatArray:
    """By dataset, winner and loser. A tie is half a win, and a failed fit loses."""
    comparison, measure = ranking.comparison, ranking.measure
    methods = comparison.ranked
    scores = [comparison.score(d, m, measure.name) for d in comparison.datasets for m in methods]
    merits = np.array([-1e300 if s.failed else merit(s.mean, measure) for s in scores])
    merits = merits.reshape(len(comparison.datasets), len(methods))
    gaps = merits[:, :, None] - merits[:, None, :]
    return np.asarray(((gaps > NOISE) + (abs(gaps) <= NOISE) / 2) * (1 - np.eye(len(methods))))
