"""Row-by-row gradient descent for a network of one hidden tanh layer, on a pairwise loss."""

import numpy as np

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.kernels.jit import helper, kernel


@helper
def _forward(inputs: FloatArray, weights: FloatArray, outputs: FloatArray) -> None:
    """The last row of `weights` holds the biases."""
    for unit in range(len(outputs)):
        outputs[unit] = weights[len(inputs), unit]
    for i in range(len(inputs)):
        value, line = inputs[i], weights[i]
        for unit in range(len(outputs)):
            outputs[unit] += value * line[unit]
    for unit in range(len(outputs)):
        outputs[unit] = np.tanh(outputs[unit])


@helper
def _update(inputs: FloatArray, weights: FloatArray, steps: FloatArray, kept: float) -> None:
    for i in range(len(weights)):
        value, line = inputs[i] if i < len(inputs) else 1.0, weights[i]
        for unit in range(len(steps)):
            line[unit] = kept * line[unit] + value * steps[unit]


@kernel
def descend(
    rows: FloatArray,
    signs: LabelArray,
    first: FloatArray,
    second: FloatArray,
    rate: float,
    decay: float,
) -> float:
    """Take a step on each row in turn, and return the sum of their losses before their steps.

    `signs` is 1 for a present label, -1 for an absent one and 0 for an unknown one. Each row must
    have a present and an absent label.
    """
    n_hidden, n_labels, total = first.shape[1], second.shape[1], 0.0
    hidden, hidden_steps = np.empty(n_hidden), np.empty(n_hidden)
    outputs, steps = np.empty(n_labels), np.empty(n_labels)
    for row in range(len(rows)):
        _forward(rows[row], first, hidden)
        _forward(hidden, second, outputs)
        # The mean of exp(absent - present) over the pairs is a product of two means.
        present = absent = n_present = n_absent = 0.0
        for label in range(n_labels):
            sign = signs[row, label]
            steps[label] = sign * np.exp(-sign * outputs[label])
            if sign > 0:
                present, n_present = present + steps[label], n_present + 1
            elif sign < 0:
                absent, n_absent = absent - steps[label], n_absent + 1
        n_pairs = n_present * n_absent
        total += present * absent / n_pairs
        for label in range(n_labels):
            others = absent if signs[row, label] > 0 else present
            steps[label] *= rate * others / n_pairs * (1 - outputs[label] * outputs[label])
        for unit in range(n_hidden):
            pull = 0.0
            for label in range(n_labels):
                pull += steps[label] * second[unit, label]
            hidden_steps[unit] = pull * (1 - hidden[unit] * hidden[unit])
        _update(hidden, second, steps, 1 - decay)
        _update(rows[row], first, hidden_steps, 1 - decay)
    return total
