"""The metrics of papers on hierarchies."""

import math
from functools import partial

import numpy as np

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.core.hierarchy import with_ancestors
from mlexp.metrics.decisions import Counts, counts, counts_of
from mlexp.metrics.evaluation import Evaluation, ratio
from mlexp.metrics.registry import metric

gain = partial(metric, higher_is_better=True)


@gain("pooled_auprc", "Pooled AUPRC", of="scores")
def pooled_auprc(case: Evaluation, convention: str) -> float:
    """As in Clus: between two thresholds, false positives rise in step with the true ones."""
    counted = np.broadcast_to(case.truth.any(axis=0), case.truth.shape)
    counted = counted if case.known is None else counted & case.known
    if not counted.any():
        return math.nan
    right, wrong = _curve(case.truth[counted], case.scores[counted])
    found = np.arange(1, right[-1] + 1)
    end = np.searchsorted(right, found)
    slope = np.diff(wrong)[end - 1] / np.diff(right)[end - 1]
    mistakes = wrong[end - 1] + (found - right[end - 1]) * slope
    after = found / (found + mistakes)
    before = ratio(found - 1, found - 1 + mistakes - slope, after[0])
    return float((before + after).mean() / 2)


@gain("micro_average_precision", "Micro average precision", of="scores")
def micro_average_precision(case: Evaluation, convention: str) -> float:
    right, wrong = _curve(*case.cells())
    precisions = right[1:] / (right + wrong)[1:]
    return float(np.diff(right) @ precisions / right[-1]) if right[-1] else math.nan


def _curve(truth: LabelArray, scores: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The true and the false positives above all scores, and then at each distinct one."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])) + 1, len(order))
    right = truth[order].cumsum(dtype=np.float64)[ends - 1]
    return np.append(0, right), np.append(0, ends - right)


def _closed_counts(case: Evaluation) -> Counts:
    if case.parents is None:
        return case.shared(counts)["micro"]
    closed = [with_ancestors(cells, case.parents) for cells in (case.relevant, case.decisions)]
    if case.known is not None:
        closed = [cells.multiply(case.known) for cells in closed]
    return counts_of(*closed)["micro"]


def _with_ancestors(kind: str, case: Evaluation, convention: str) -> float:
    return float(ratio(*case.shared(_closed_counts).quotient(kind), 0)[0])


for _kind, _title in {"precision": "precision", "recall": "recall", "f1": "F1"}.items():
    gain(f"h_{_kind}", f"Hierarchical {_title}", of="decisions")(partial(_with_ancestors, _kind))
