"""Steps of first-order methods, and the terms of their objectives."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.errors import note

STEADY = 1e-3
"""A method with a fixed number of rounds has converged if its objective moves by a lesser share."""
SUFFICIENT_FALL = 1e-4
MOST_TRIALS = 25

Evaluated = tuple[float, Callable[[], FloatArray]]
"""A point's cost, and a function for its gradient that can reuse the cost's products."""
Cost = Callable[[FloatArray], Evaluated]


def dot(A: FloatArray, B: FloatArray) -> float:
    """tr(A'B)."""
    return float(np.vdot(A, B))


def ssq(A: FloatArray) -> float:
    return dot(A, A)


def soft(A: FloatArray, amount: float) -> FloatArray:
    """Each entry moved towards 0 by `amount`, stopping there."""
    return A - np.clip(A, -amount, amount)


def momentum(rounds: int) -> Iterator[float]:
    """Nesterov's weights, one round later than in FISTA, as in Huang's code."""
    before = now = 1.0
    for _ in range(rounds):
        yield (before - 1) / now
        before, now = now, (1 + (1 + 4 * now**2) ** 0.5) / 2


class Iterate:
    """A matrix that remembers its last value, to look ahead along its last step."""

    def __init__(self, start: FloatArray) -> None:
        self.now = self._before = start

    def ahead(self, weight: float) -> FloatArray:
        return self.now + weight * (self.now - self._before)

    def move_to(self, value: FloatArray) -> FloatArray:
        self._before, self.now = self.now, value
        return value


def descend(
    cost: Cost,
    point: FloatArray,
    steps: int,
    project: Callable[[FloatArray], FloatArray] = lambda point: point,
) -> FloatArray:
    """Steepest descent with Armijo's backtracking, by the step sizes and stops of Manopt."""
    value, gradient = cost(point)
    falls: list[float] = []
    for _ in range(steps):
        direction = gradient()
        length = ssq(direction) ** 0.5
        if length < 1e-6 or (len(falls) > 3 and max(falls[-4:-1]) < 1e-5):
            break
        size = 4 * falls[-1] / length**2 if falls else 0.0
        size = 2 * (size if size * length > 2e-16 else 1 / length)
        for _ in range(MOST_TRIALS):
            size /= 2
            trial = project(point - size * direction)
            trial_value, gradient = cost(trial)
            if trial_value <= value - SUFFICIENT_FALL * size * length**2:
                break
        if not trial_value <= value:
            break
        falls.append(value - trial_value)
        point, value = trial, trial_value
        if size * length < 1e-10:
            break
    return point


def is_steady(values: Sequence[float]) -> bool:
    return len(values) > 1 and abs(values[-1] - values[-2]) <= STEADY * abs(values[-2])


def note_unfinished(name: str, parameter: str, rounds: int) -> None:
    note(
        f"{name} stopped at {parameter}={rounds}, short of converging. "
        "More rounds would change its results."
    )
