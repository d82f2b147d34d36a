"""Gaussian naive Bayes for all labels at once. Features come as CSC arrays; zeros cost nothing.

Means and deviations are features by sides (negative, positive) by labels.
"""

import math

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import helper, kernel

FLOOR = 1e-20
"""Added to every density, so that no one feature can rule a side out."""
LOG_FLOOR = math.log(FLOOR)
UNFELT = 38.0
"""A term this far below another, in logarithms, is under the rounding error of their sum."""
ROOT_TWO_PI = math.sqrt(2 * math.pi)


@kernel
def fit_gaussians(
    starts: IndexArray, rows: IndexArray, values: FloatArray, Y: LabelArray
) -> tuple[FloatArray, FloatArray]:
    """Means and sample standard deviations.

    A side on which a feature is constant gets its deviation over all rows. A feature that is
    constant throughout, and a label with under 2 rows on a side, get deviation 0.
    """
    n_rows, n_labels = Y.shape
    sizes = np.zeros((2, n_labels))
    for i in range(n_rows):
        for label in range(n_labels):
            sizes[Y[i, label], label] += 1
    n_features = len(starts) - 1
    means, deviations = np.zeros((n_features, 2, n_labels)), np.zeros((n_features, 2, n_labels))
    for j in range(n_features):
        column, present = values[starts[j] : starts[j + 1]], rows[starts[j] : starts[j + 1]]
        overall = _deviation(column, n_rows)
        if overall == 0:
            continue
        _fit_sides(column, present, Y, sizes, overall, means[j], deviations[j])
    return means, deviations


@helper
def _deviation(column: FloatArray, n_rows: int) -> float:
    """The sample deviation of `column` padded with zeros; exactly 0 if that is constant."""
    n_zeros = n_rows - len(column)
    origin = 0.0 if n_zeros else column[0]
    unit = total = 0.0
    for value in column:
        unit = max(unit, abs(value - origin))
        total += value - origin
    if unit == 0:
        return 0.0
    mean = total / n_rows
    squares = n_zeros * (mean / unit) ** 2
    for value in column:
        squares += ((value - origin - mean) / unit) ** 2
    return unit * math.sqrt(squares / (n_rows - 1))


@helper
def _fit_sides(
    column: FloatArray,
    present: IndexArray,
    Y: LabelArray,
    sizes: FloatArray,
    overall: float,
    means: FloatArray,
    deviations: FloatArray,
) -> None:
    """Welford's update, which leaves exactly 0 where all values are equal."""
    n_labels = Y.shape[1]
    counts, squares = np.zeros((2, n_labels)), np.zeros((2, n_labels))
    per_unit = 1 / overall
    for k in range(len(column)):
        value, truth = column[k], Y[present[k]]
        for side in range(2):
            count, mean, square = counts[side], means[side], squares[side]
            for label in range(n_labels):
                member = 1.0 if truth[label] == side else 0.0
                count[label] += member
                gap = member * (value - mean[label])
                mean[label] += gap / max(count[label], 1.0)
                square[label] += gap * per_unit * ((value - mean[label]) * per_unit)
    for label in range(n_labels):
        if min(sizes[0, label], sizes[1, label]) < 2:
            continue
        for side in range(2):
            size, stored = sizes[side, label], counts[side, label]
            with_zeros = (means[side, label] * per_unit) ** 2 * stored * (size - stored) / size
            variance = (squares[side, label] + with_zeros) / (size - 1)
            means[side, label] *= stored / size
            deviations[side, label] = overall * math.sqrt(variance) if variance > 0 else overall


@kernel
def log_likelihood_ratios(
    starts: IndexArray,
    rows: IndexArray,
    values: FloatArray,
    n_rows: int,
    means: FloatArray,
    deviations: FloatArray,
) -> FloatArray:
    """Rows by labels: the positive side's sum of log(density + FLOOR), less the negative's."""
    n_features, _, n_labels = means.shape
    ratios = np.zeros((n_rows, n_labels))
    of_zero_row, at_zero, at_value = np.zeros(n_labels), np.zeros(n_labels), np.zeros(n_labels)
    for j in range(n_features):
        mean, deviation = means[j], deviations[j]
        peaks = _log_peaks(deviation)
        _log_ratios(0.0, mean, deviation, peaks, at_zero)
        for label in range(n_labels):
            of_zero_row[label] += at_zero[label]
        last = math.nan
        for k in range(starts[j], starts[j + 1]):
            if values[k] != last:
                last = values[k]
                _log_ratios(last, mean, deviation, peaks, at_value)
            for label in range(n_labels):
                ratios[rows[k], label] += at_value[label] - at_zero[label]
    for i in range(n_rows):
        for label in range(n_labels):
            ratios[i, label] += of_zero_row[label]
    return ratios


@kernel
def log_ratios_by_feature(X: FloatArray, means: FloatArray, deviations: FloatArray) -> FloatArray:
    """The terms that `log_likelihood_ratios` sums, for dense X: features by rows by labels."""
    n_features, _, n_labels = means.shape
    ratios = np.zeros((n_features, len(X), n_labels))
    for j in range(n_features):
        peaks = _log_peaks(deviations[j])
        for i in range(len(X)):
            _log_ratios(X[i, j], means[j], deviations[j], peaks, ratios[j, i])
    return ratios


@helper
def _log_peaks(deviation: FloatArray) -> FloatArray:
    peaks = np.zeros(deviation.shape)
    for side in range(2):
        for label in range(deviation.shape[1]):
            peaks[side, label] = -math.log(ROOT_TWO_PI * deviation[side, label])
    return peaks


@helper
def _log_ratios(
    value: float, mean: FloatArray, deviation: FloatArray, peaks: FloatArray, out: FloatArray
) -> None:
    for label in range(len(out)):
        if deviation[0, label] == 0:
            out[label] = 0.0
            continue
        negative = (value - mean[0, label]) / deviation[0, label]
        positive = (value - mean[1, label]) / deviation[1, label]
        out[label] = _floored(peaks[1, label] - 0.5 * positive * positive) - _floored(
            peaks[0, label] - 0.5 * negative * negative
        )


@helper
def _floored(log_density: float) -> float:
    """log(density + FLOOR)."""
    larger, gap = max(log_density, LOG_FLOOR), abs(log_density - LOG_FLOOR)
    return larger if gap > UNFELT else larger + math.log1p(math.exp(-gap))
