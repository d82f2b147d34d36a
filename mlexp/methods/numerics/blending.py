"""From several models' held-out probabilities to one calibrated probability for each cell."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from mlexp.core.arrays import BoolArray, FloatArray
from mlexp.core.prediction import Prediction

ROUNDS, NEWTON_STEPS = 20, 25
LEAST, LEAST_SHARE = 1e-9, 0.002
LEAST_SLOPE = 0.01


def log_odds(prediction: Prediction, is_share: bool = False) -> FloatArray:
    """A share of votes, which can be exactly 0 or 1, is first moved inside those."""
    if prediction.midpoint is not None:
        return np.clip(prediction.scores - prediction.midpoint, -1e6, 1e6)
    least = LEAST_SHARE if is_share else LEAST
    return np.asarray(logit(least + (1 - 2 * least) * np.clip(prediction.scores, 0, 1)))


def fit_logistic(inputs: Sequence[FloatArray], truth: BoolArray) -> FloatArray:
    """A weight for each input, then an intercept. The first input keeps a positive slope.

    A weak ridge pulls towards that input alone, so a few cells leave it nearly as it is.
    """
    X = np.column_stack([*inputs, np.ones(len(truth))])
    start = np.eye(X.shape[1])[0]

    def loss(w: FloatArray) -> float:
        z = X @ w
        return float(np.logaddexp(0, z).sum() - z[truth].sum() + ((w - start) ** 2).sum() / 2)

    weights, before = start, loss(start)
    for _ in range(NEWTON_STEPS):
        p = expit(X @ weights)
        slope = X.T @ (p - truth) + weights - start
        step = np.linalg.solve((X.T * (p * (1 - p))) @ X + np.eye(len(start)), slope)
        for _ in range(40):
            if (after := loss(weights - step)) <= before:
                weights, before = weights - step, after
                break
            step /= 2
        if step @ slope < 1e-4 * before:
            break
    if weights[0] < LEAST_SLOPE:
        zero = 0 * inputs[0]
        weights = np.append(LEAST_SLOPE, fit_logistic([zero, *inputs[1:]], truth)[1:])
    return np.asarray(weights)


def greedy_weights(probabilities: Sequence[FloatArray], truth: BoolArray) -> FloatArray:
    """Selection with replacement, on the Brier score (Caruana et al. 2004)."""
    errors = np.array([p - truth for p in probabilities])
    products, counts = errors @ errors.T, np.zeros(len(errors))
    for _ in range(ROUNDS):
        counts[np.argmin(2 * products @ counts + np.diag(products))] += 1
    return counts / ROUNDS


class Blend:
    """Calibrates each member, weights them, and calibrates the mix by its row and its label."""

    def __init__(
        self,
        predictions: Sequence[Prediction],
        truth: BoolArray,
        known: BoolArray,
        shares: FloatArray,
    ) -> None:
        self._are_shares = [bool(np.isin(p.scores, (0, 1)).any()) for p in predictions]
        odds = list(map(log_odds, predictions, self._are_shares))
        self._lines = np.array([fit_logistic([z[known]], truth[known]) for z in odds])
        own = [self.calibrated(member, p) for member, p in enumerate(predictions)]
        self.weights = greedy_weights([p[known] for p in own], truth[known])
        self._priors = logit(shares)
        inputs = self._inputs(dict(enumerate(predictions)))
        self._last = fit_logistic([values[known] for values in inputs], truth[known])

    def calibrated(self, member: int, prediction: Prediction) -> FloatArray:
        slope, intercept = self._lines[member]
        return np.asarray(expit(slope * log_odds(prediction, self._are_shares[member]) + intercept))

    def __call__(self, predictions: dict[int, Prediction]) -> FloatArray:
        """From the predictions of the members that have a weight, by their positions."""
        terms = (
            w * values for w, values in zip(self._last, self._inputs(predictions), strict=False)
        )
        return np.asarray(expit(sum(terms) + self._last[-1]))

    def _inputs(self, predictions: dict[int, Prediction]) -> list[FloatArray]:
        mix = np.sum(
            [self.weights[m] * self.calibrated(m, p) for m, p in predictions.items()], axis=0
        )
        mix = LEAST + (1 - 2 * LEAST) * mix
        of_row = (np.log(total(mix, axis=1, keepdims=True)) for total in (np.sum, np.max))
        return list(np.broadcast_arrays(logit(mix), *of_row, self._priors))
