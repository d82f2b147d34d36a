"""The decision metrics of the `mulan` convention, for a whole series of cuts at once."""

from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.errors import plain
from mlexp.methods.parameters import Check
from mlexp.methods.ties import first_best


class Measure(NamedTuple):
    average: str
    """Counts are taken in each row (example), in each label (macro) or over all cells (micro)."""
    kind: str

    def of_counts(self, right: Any, predicted: Any, relevant: Any, cells: Any) -> FloatArray:
        """The value of each row, label or table with these counts."""
        wrong = predicted + relevant - 2 * right
        top, bottom = {
            "loss": (wrong, cells),
            "exact": (wrong == 0, 1),
            "accuracy": (right, right + wrong),
            "precision": (right, predicted),
            "recall": (right, relevant),
            "f1": (2 * right, predicted + relevant),
        }[self.kind]
        is_empty = (predicted + relevant == 0) & (self.kind != "loss")
        return np.where(is_empty, 1.0, top / np.maximum(bottom, 1))

    def best(self, values: FloatArray) -> int:
        """The first of the best."""
        return first_best(-values if self.kind == "loss" else values)

    def units(self, shape: tuple[int, ...]) -> IndexArray:
        """For each cell, the number of the row, label or table that counts it."""
        rows, labels = np.indices(shape)
        units: IndexArray = {"example": rows, "macro": labels, "micro": 0 * rows}[self.average]
        return units

    def along(
        self, entries: IndexArray, n_cuts: int, truth: BoolArray, known: BoolArray
    ) -> FloatArray:
        """The measure at each of some ever laxer cuts. `entries` has, for each cell, the first cut
        that predicts it, or `n_cuts`. Some cell must be known."""
        units = self.units(truth.shape)[known]
        cells, places = np.bincount(units), units * (n_cuts + 1) + entries[known]
        right, predicted = (
            np.bincount(places, weights, len(cells) * (n_cuts + 1))
            .reshape(len(cells), -1)[cells > 0]
            .cumsum(axis=1)
            for weights in (truth[known], None)
        )
        values = self.of_counts(right, predicted, right[:, -1:], predicted[:, -1:])
        means: FloatArray = values.mean(axis=0)[:-1]
        return means


MEASURES = {
    "hamming_loss": Measure("micro", "loss"),
    "subset_accuracy": Measure("example", "exact"),
    "example_accuracy": Measure("example", "accuracy"),
} | {
    f"{average}_{kind}": Measure(average, kind)
    for average in ("example", "micro", "macro")
    for kind in ("precision", "recall", "f1")
}


class MeasureName(Check):
    def parse(self, value: Any) -> str:
        for name in MEASURES:
            if isinstance(value, str) and plain(value) == plain(name):
                return name
        raise ValueError(value)

    def __str__(self) -> str:
        return f"one of {', '.join(MEASURES)}"


def label_ranks(scores: FloatArray) -> IndexArray:
    """Each label's rank in its row, from 0. Of equal scores the higher index is first."""
    return np.argsort(np.argsort(scores, axis=1, kind="stable")[:, ::-1], axis=1)
