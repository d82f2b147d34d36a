"""The significance tests, on plain arrays. docs/statistics.md gives the formulas.

They use `scipy.special` alone, and import it late. `scipy.stats` takes longer to import, and to
find one quantile, than a whole report takes to build.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.report.inputs.source import NOISE, NOISE_DIGITS

MOST_EXACT_PAIRS = 50
MOST_EXACT_PAIRS_WITH_TIES = 13
"""SciPy's limits, so that its `wilcoxon` gives the same p."""
POSTERIOR_SAMPLES = 20_000
MOST_EXACT_WORK = 120_000
"""k! n^k, for the exact Friedman test: 244 datasets of 2 methods, 27 of 3, 8 of 4, or 3 of 5."""


class Friedman(NamedTuple):
    chi2: float
    p: float
    f: float
    """Iman and Davenport's statistic: infinite if all datasets rank the methods alike."""
    p_f: float
    exact: float | None
    """The p over all orders of each dataset's ranks, where those are few enough to count."""

    @property
    def best_p(self) -> float:
        return self.p_f if self.exact is None else self.exact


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
    alike = math.exp((1 - n) * math.lgamma(k + 1))
    p_f = float(fdtrc(k - 1, (k - 1) * (n - 1), f)) if room else alike
    exact = _exact_friedman(ranked) if math.factorial(k) * n**k <= MOST_EXACT_WORK else None
    return Friedman(float(chi2), float(chdtrc(k - 1, float(chi2))), f, p_f, exact)


def _exact_friedman(ranked: FloatArray) -> float:
    """The share of the orders whose rank sums are at least as uneven."""
    ways = Counter({(0.0,) * ranked.shape[1]: 1})
    for row in ranked.tolist():
        before, ways = ways, Counter()
        for order in permutations(row):
            for sums, count in before.items():
                ways[tuple(sorted(map(float.__add__, sums, order)))] += count
    seen = (ranked.sum(axis=0) ** 2).sum()
    return sum(n for sums, n in ways.items() if sum(s * s for s in sums) >= seen) / ways.total()


def critical_difference(methods: int, datasets: int, alpha: float) -> float:
    """The least gap in average rank that Nemenyi's test finds significant."""
    return _range_quantile(methods, alpha) / math.sqrt(2) * _rank_error(methods, datasets)


def bonferroni_dunn(methods: int, datasets: int, alpha: float) -> float:
    """The least gap to the control's average rank that is significant."""
    from scipy.special import ndtri

    return float(-ndtri(alpha / (2 * (methods - 1))) * _rank_error(methods, datasets))


def _rank_error(methods: int, datasets: int) -> float:
    return math.sqrt(methods * (methods + 1) / (6 * datasets))


@cache
def _range_quantile(count: int, alpha: float) -> float:
    """What the range of that many standard normal values exceeds with probability alpha."""
    from scipy.special import ndtr

    # The trapezoid rule is exact to rounding for a smooth function that vanishes at both ends.
    z, step = np.linspace(-10, 10, 801, retstep=True)
    weights = count * step * np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    low, high = 0.0, 20.0
    for _ in range(50):
        q = (low + high) / 2
        within = weights @ (ndtr(z) - ndtr(z - q)) ** (count - 1)
        low, high = (q, high) if within < 1 - alpha else (low, q)
    return q


def wilcoxon(differences: FloatArray) -> float:
    """The two-sided p of the signed-rank test. Zero differences are dropped."""
    differences = differences.round(NOISE_DIGITS)
    nonzero = differences[differences != 0]
    if not len(nonzero):
        return 1.0
    doubled = (2 * ranks(-abs(nonzero))).astype(int)
    has_ties = len(set(doubled.tolist())) < len(differences)
    if len(differences) > (MOST_EXACT_PAIRS_WITH_TIES if has_ties else MOST_EXACT_PAIRS):
        z = abs(np.sign(nonzero) @ doubled) / math.sqrt(doubled @ doubled)
        return math.erfc(z / math.sqrt(2))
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


def bayesian_signed_rank(differences: FloatArray, rope: float) -> list[float]:
    """How probable it is that the difference is mostly above the rope, within it, or below it.

    The test of Benavoli et al. (2017), with their prior: half a dataset on which the two tie.
    """
    padded = np.append(0.0, differences)
    sums = (padded[:, None] + padded).round(NOISE_DIGITS)
    weights = _posterior_weights(len(differences))
    above, below = (((weights @ (s > 2 * rope)) * weights).sum(axis=1) for s in (sums, -sums))
    regions = np.argmax([above, 1 - above - below, below], axis=0)
    return [float(np.mean(regions == region)) for region in range(3)]


@cache
def _posterior_weights(datasets: int) -> FloatArray:
    return np.random.default_rng(0).dirichlet([0.5, *[1] * datasets], POSTERIOR_SAMPLES)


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
