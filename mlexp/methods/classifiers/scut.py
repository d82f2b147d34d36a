"""SCut: a threshold for each label, chosen on held-out training rows."""

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import DECISION_THRESHOLD, Prediction
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.pcut import PCut
from mlexp.methods.families.thresholding import Block, Validated
from mlexp.methods.numerics.cut_measures import MEASURES, Measure, MeasureName
from mlexp.methods.numerics.score_scales import CERTAIN
from mlexp.methods.parameters import Flag, param

MOST_PASSES = 100
SETTLED = 0.001
RARE = 0.1


class SCut(Validated):
    """Learns a threshold for each label.

    In each block the labels take turns, each trying the midpoints between its scores while the
    others stay, until the measure settles. The blocks' means are `thresholds_`.
    """

    name = "scut"
    grade = Grade.VERIFIED
    citation = PCut.citation
    choices = (
        f"It stops after {MOST_PASSES} passes over the labels.",
        "Mulan has no candidate above a label's top score, so it predicts a rare label whose "
        "scores are all equal for every row. `above_top: false` does the same.",
    )

    measure: str = param("hamming_loss", MeasureName(), "the metric that chooses the thresholds")
    above_top: bool = param(True, Flag(), "a label that is rare in a block may get no row there")

    def _learn(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        measure, midpoint = MEASURES[self._value("measure")], self._midpoint()
        start = DECISION_THRESHOLD if midpoint is None else midpoint
        totals, counts = np.zeros((2, Y.shape[1]))
        for block in self._blocks(X, Y, levels):
            cuts = _Search(block, measure, start, self._value("above_top")).run()
            # A model that saw one class of a label has no raw scores to average with the others'.
            is_usable = block.known.any(axis=0) & (np.abs(cuts) < CERTAIN / 2)
            totals += np.where(is_usable, cuts, 0)
            counts += is_usable
        self.thresholds_ = np.where(counts > 0, totals / np.maximum(counts, 1), start)

    def _decide(self, prediction: Prediction, X: Matrix) -> BoolArray:
        decisions: BoolArray = prediction.scores >= self.thresholds_
        return decisions


class _Search:
    """One block's thresholds. It keeps the measure's counts, so a label's turn is one sweep."""

    def __init__(self, block: Block, measure: Measure, start: float, above_top: bool) -> None:
        self._start, self._above_top = start, above_top
        scores, self._truth, known = block.prediction.scores, block.truth, block.known
        self._scores, self._known, self._measure = scores, known, measure
        self._cuts = np.full(scores.shape[1], start)
        self._units = np.zeros(scores.shape, dtype=np.int64)
        self._units[known] = np.unique(measure.units(scores.shape)[known], return_inverse=True)[1]
        predicted = scores >= start
        self._counts = np.array(
            [
                np.bincount(self._units[known], cells[known])
                for cells in (predicted & self._truth, predicted, self._truth, known)
            ]
        )
        """By unit: the cells that are right, predicted, relevant and known."""

    def run(self) -> FloatArray:
        labels = np.flatnonzero(self._known.any(axis=0)).tolist()
        first = last = np.array([self._turn(label) for label in labels])
        for _ in range(MOST_PASSES - 1):
            before, last = last, np.array([self._turn(label) for label in labels])
            if ((np.abs(last - before) < SETTLED * first) | (last == before)).all():
                break
        return self._cuts

    def _turn(self, label: int) -> float:
        """Move a label's threshold to its best candidate. Returns the sum of their measures."""
        rows = np.flatnonzero(self._known[:, label])
        rows = rows[np.argsort(self._scores[rows, label], kind="stable")]
        scores, truth, units = (a[rows, label] for a in (self._scores, self._truth, self._units))
        candidates = np.append(scores[0], (scores[:-1] + scores[1:]) / 2)
        self._count(units, truth, scores >= self._cuts[label], -1)
        values = self._from_each_row(units, truth)[np.searchsorted(scores, candidates)]
        total = float(values.sum())
        top = scores == scores[-1]
        if self._above_top and truth.mean() < RARE and 2 * truth[top].sum() < top.sum():
            candidates = np.append(candidates, max(self._start, np.nextafter(scores[-1], np.inf)))
            values = np.append(values, self._measure.of_counts(*self._counts).mean())
        self._cuts[label] = candidates[self._measure.best(values)]
        self._count(units, truth, scores >= self._cuts[label], 1)
        return total

    def _from_each_row(self, units: IndexArray, truth: BoolArray) -> FloatArray:
        """For each row, the measure if the label is predicted for it and all later rows."""
        without = self._measure.of_counts(*self._counts)
        right, predicted, relevant, cells = self._counts[:, units]
        if self._measure.average == "example":
            changes = self._measure.of_counts(right + truth, predicted + 1, relevant, cells)
            changes = _sums_to_end(changes - without[units])
        else:
            right, predicted = right + _sums_to_end(truth), predicted + np.arange(len(truth), 0, -1)
            changes = self._measure.of_counts(right, predicted, relevant, cells) - without[units]
        values: FloatArray = (without.sum() + changes) / len(without)
        return values

    def _count(self, units: IndexArray, truth: BoolArray, predicted: BoolArray, sign: int) -> None:
        n_units = self._counts.shape[1]
        self._counts[0] += sign * np.bincount(units, predicted & truth, n_units)
        self._counts[1] += sign * np.bincount(units, predicted, n_units)


def _sums_to_end(values: FloatArray | BoolArray) -> FloatArray:
    return np.cumsum(values[::-1], dtype=np.float64)[::-1]
