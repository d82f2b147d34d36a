"""Metrics of the 0/1 decisions."""

from functools import partial
from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, Labels
from mlexp.core.labels import is_sparse
from mlexp.metrics.evaluation import Evaluation, mean, ratio
from mlexp.metrics.registry import as_mulan, metric

gain = partial(metric, higher_is_better=True, of="decisions", routine=True)


class Counts(NamedTuple):
    """For each row (`example`), for each label (`macro`), or once for all cells (`micro`)."""

    right: FloatArray
    """Relevant and predicted."""
    predicted: FloatArray
    relevant: FloatArray

    @property
    def wrong(self) -> FloatArray:
        return self.predicted + self.relevant - 2 * self.right

    def quotient(self, kind: str) -> tuple[FloatArray, FloatArray]:
        """The top and the bottom of precision, recall or f1."""
        if kind == "f1":
            return 2 * self.right, self.predicted + self.relevant
        return self.right, self.predicted if kind == "precision" else self.relevant


def counts(case: Evaluation) -> dict[str, Counts]:
    return counts_of(case.relevant if case.is_cut else case.truth.view(bool), case.decisions)


def counts_of(truth: Labels, decisions: Labels) -> dict[str, Counts]:
    right = truth.multiply(decisions) if is_sparse(truth) else truth & decisions
    by_row, by_label = zip(*map(_margins, (right, decisions, truth)), strict=True)
    return {
        "example": Counts(*by_row),
        "micro": Counts(*(count.sum(keepdims=True) for count in by_label)),
        "macro": Counts(*by_label),
    }


@metric("hamming_loss", "Hamming loss", higher_is_better=False, of="decisions", routine=True)
def hamming_loss(case: Evaluation, convention: str) -> float:
    return float(case.shared(counts)["micro"].wrong[0] / case.labels_by_row.sum())


@gain("subset_accuracy", "Subset accuracy")
def subset_accuracy(case: Evaluation, convention: str) -> float:
    return mean(case.shared(counts)["example"].wrong == 0)


@gain("example_accuracy", "Example accuracy", follows=as_mulan("fair", "zhang", "meka"))
def example_accuracy(case: Evaluation, convention: str) -> float:
    rows = case.shared(counts)["example"]
    return mean(ratio(rows.right, rows.right + rows.wrong, convention == "mulan"))


def _averaged(average: str, kind: str, case: Evaluation, convention: str) -> float:
    found = case.shared(counts)[average]
    values = ratio(*found.quotient(kind), 0)
    is_absent = found.predicted + found.relevant == 0
    if convention == "fair":
        return mean(values[~is_absent])
    if convention == "mulan":
        values[is_absent] = 1
    return mean(values[case.rows_by_label > 0] if average == "macro" else values)


for _average in ("example", "micro", "macro"):
    for _kind, _title in {"precision": "precision", "recall": "recall", "f1": "F1"}.items():
        gain(
            f"{_average}_{_kind}",
            f"{_average.title()} {_title}",
            follows=as_mulan("zhang", *["fair"] * (_average != "macro")) | {"meka": "sklearn"},
        )(partial(_averaged, _average, _kind))


def _margins(cells: Labels) -> tuple[FloatArray, FloatArray]:
    """How many cells are set in each row, and in each column."""
    rows, columns = (
        cells.nonzero() if is_sparse(cells) else np.divmod(np.flatnonzero(cells), cells.shape[1])
    )
    return (
        np.bincount(rows, minlength=cells.shape[0]).astype(np.float64),
        np.bincount(columns, minlength=cells.shape[1]).astype(np.float64),
    )
