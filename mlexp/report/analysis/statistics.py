"""The significance tests, on plain arrays. docs/statistics.md gives the formulas.

SciPy is imported late: a run of one method tests nothing, and should not pay for it.
"""

import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.report.inputs.source import NOISE, NOISE_DIGITS

MOST_PAIRS_TO_ENUMERATE = 13
"""Up to here SciPy tries every pattern of signs when there are ties, at up to a second a test."""


class Friedman(NamedTuple):
    chi2: float
    p: float
    f: float
    """Iman and Davenport's statistic: infinite if all datasets rank the methods alike."""
    p_f: float


def ranks(merits: FloatArray) -> FloatArray:
    """Rank 1 for the highest value of each row. Ties share the mean of their ranks."""
    gaps = merits[..., None, :] - merits[..., :, None]
    return np.asarray((gaps > NOISE).sum(axis=-1) + ((abs(gaps) <= NOISE).sum(axis=-1) + 1) / 2)


def friedman(ranked: FloatArray) -> Friedman:
    """Test ranks, datasets by methods."""
    from scipy.special import chdtrc, fdtrc

    n, k = ranked.shape
    # Fractions keep the denominator of F at exactly 0 when all datasets agree.
    squares = sum((Fraction(total) / n) ** 2 for total in ranked.sum(axis=0).tolist())
    chi2 = Fraction(12 * n, k * (k + 1)) * (squares - Fraction(k * (k + 1) ** 2, 4))
    room = n * (k - 1) - chi2
    f = float((n - 1) * chi2 / room) if room else math.inf
    p_f = float(fdtrc(k - 1, (k - 1) * (n - 1), f)) if room else 0.0
    return Friedman(float(chi2), float(chdtrc(k - 1, float(chi2))), f, p_f)


@cache
def critical_difference(methods: int, datasets: int, alpha: float) -> float:
    """The least gap in average rank that Nemenyi's test finds significant."""
    from scipy.stats import studentized_range

    q = studentized_range.ppf(1 - alpha, methods, np.inf) / math.sqrt(2)
    return float(q * math.sqrt(methods * (methods + 1) / (6 * datasets)))


def wilcoxon(differences: FloatArray) -> float:
    """The two-sided p of the signed-rank test. Zero differences are dropped."""
    differences = differences.round(NOISE_DIGITS)
    nonzero = differences[differences != 0]
    if not len(nonzero):
        return 1.0
    if len(differences) > MOST_PAIRS_TO_ENUMERATE:
        from scipy import stats

        return float(stats.wilcoxon(differences).pvalue)
    doubled = (2 * ranks(-abs(nonzero))).astype(int)
    ways = np.zeros(doubled.sum() + 1)
    ways[0] = 1
    for rank in doubled:
        ways[rank:] = ways[rank:] + ways[:-rank]
    smaller_sum = min(doubled[nonzero > 0].sum(), doubled[nonzero < 0].sum())
    return min(1.0, float(2 * ways[: smaller_sum + 1].sum() / ways.sum()))


def signed_rank_lead(differences: FloatArray) -> float:
    """The ranks of the positive differences less those of the negative ones."""
    differences = differences.round(NOISE_DIGITS)
    nonzero = differences[differences != 0]
    return float(np.sign(nonzero) @ ranks(-abs(nonzero)))


def corrected_t_test(differences: FloatArray, test_to_train: float) -> float:
    """The two-sided p of Nadeau and Bengio's test, which allows for overlapping training sets."""
    from scipy.special import stdtr

    mean, n = abs(float(differences.mean())), len(differences)
    error = math.sqrt((1 / n + test_to_train) * differences.var(ddof=1))
    if mean <= NOISE:
        return 1.0
    return float(2 * stdtr(n - 1, -mean / error)) if error else 0.0


def holm(p_values: FloatArray) -> FloatArray:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def datasets_for_wilcoxon(pairs: int, alpha: float) -> int:
    """The fewest datasets on which a clean sweep is significant after Holm's correction."""
    return math.ceil(1 + math.log2(pairs / alpha))
