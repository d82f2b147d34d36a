"""Every metric in every convention. docs/statistics.md defines them."""

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray
from mlexp.core.metrics import METRICS
from mlexp.core.prediction import DECISION_THRESHOLD
from mlexp.kernels import ranking

VERSION = 1
"""Raise it with any change to a metric's value, so that stored results are measured again."""


def measure(Y: LabelArray, scores: FloatArray) -> dict[str, dict[str, float]]:
    """Values by convention, then by metric. A metric that no row or label defines is NaN."""
    Y, scores = _checked(Y, scores)
    areas = _areas(Y, scores)
    area = _mean(areas[~np.isnan(areas)])
    empty_is_right, empty_is_wrong = _decision_metrics(Y, scores)
    by_convention = {}
    for convention, ranked in _ranking_metrics(Y, scores).items():
        values = ranked | (empty_is_wrong if convention == "sklearn" else empty_is_right)
        values |= {"macro_auc": area, "coverage_normalised": values["coverage"] / Y.shape[1]}
        by_convention[convention] = {name: values[name] for name in METRICS}
    return by_convention


def per_label(Y: LabelArray, scores: FloatArray) -> dict[str, FloatArray | IndexArray]:
    """Counts and metrics of each label; NaN where one is 0/0."""
    Y, scores = _checked(Y, scores)
    truth, said = Y.astype(bool), scores >= DECISION_THRESHOLD
    positives, predicted, right = truth.sum(0), said.sum(0), (truth & said).sum(0)
    return {
        "positives": positives,
        "predicted": predicted,
        "accuracy": (truth == said).mean(axis=0),
        "precision": _ratio(right, predicted, np.nan),
        "recall": _ratio(right, positives, np.nan),
        "f1": _ratio(2 * right, positives + predicted, np.nan),
        "auc": _areas(Y, scores),
    }


def _checked(Y: LabelArray, scores: FloatArray) -> tuple[LabelArray, FloatArray]:
    Y, scores = np.ascontiguousarray(Y, np.int8), np.ascontiguousarray(scores, np.float64)
    if Y.ndim != 2 or Y.shape != scores.shape:
        raise ValueError(f"the scores have shape {scores.shape}, but the labels {Y.shape}")
    if np.isnan(scores).any():
        raise ValueError("a score is NaN")
    return Y, scores


def _ranking_metrics(Y: LabelArray, scores: FloatArray) -> dict[str, dict[str, float]]:
    sums = ranking.rank_sums(Y, scores)
    relevant = sums[ranking.RELEVANT]
    pairs = relevant * (Y.shape[1] - relevant)
    labelled, mixed = relevant > 0, pairs > 0
    depth = sums[ranking.DEPTH_INDEX]
    precision = _ratio(sums[ranking.PRECISION_INDEX], relevant, 1)
    swaps_with_ties = _ratio(sums[ranking.SWAPS_WORST], pairs, 0)
    return {
        "mulan": {
            "one_error": _mean(1 - sums[ranking.HIT_INDEX]),
            "coverage": _mean(np.maximum(depth - 1, 0)),
            "ranking_loss": _mean(_ratio(sums[ranking.SWAPS_INDEX], pairs, 0)),
            "average_precision": _mean(precision[labelled]),
        },
        "zhang": {
            "one_error": _mean(1 - sums[ranking.HIT_BEST][mixed]),
            "coverage": _mean(depth - 1),
            "ranking_loss": _mean(swaps_with_ties[mixed]),
            "average_precision": _mean(precision[mixed]),
        },
        "sklearn": {
            "one_error": _mean(1 - sums[ranking.HIT_WORST]),
            "coverage": _mean(sums[ranking.DEPTH_WORST]),
            "ranking_loss": _mean(swaps_with_ties),
            "average_precision": _mean(_ratio(sums[ranking.PRECISION_WORST], relevant, 1)),
        },
    }


def _decision_metrics(Y: LabelArray, scores: FloatArray) -> list[dict[str, float]]:
    """Twice: with an F1 of 0/0 counted as 1, and as 0."""
    truth, said = Y.view(bool), scores >= DECISION_THRESHOLD
    right_by_row, right_by_label = _margins(truth & said)
    wrong_by_row, wrong_by_label = _margins(truth ^ said)
    right, wrong = right_by_label.sum(keepdims=True), wrong_by_label.sum(keepdims=True)

    def f1(right: FloatArray, wrong: FloatArray, empty: int) -> float:
        return _mean(_ratio(2 * right, 2 * right + wrong, empty))

    return [
        {
            "hamming_loss": float(wrong[0] / Y.size),
            "subset_accuracy": _mean(wrong_by_row == 0),
            "example_f1": f1(right_by_row, wrong_by_row, empty),
            "micro_f1": f1(right, wrong, empty),
            "macro_f1": f1(right_by_label, wrong_by_label, empty),
        }
        for empty in (1, 0)
    ]


def _margins(cells: BoolArray) -> tuple[FloatArray, FloatArray]:
    """How many cells are set in each row, and in each column."""
    rows, columns = np.divmod(np.flatnonzero(cells), cells.shape[1])
    return (
        np.bincount(rows, minlength=cells.shape[0]).astype(np.float64),
        np.bincount(columns, minlength=cells.shape[1]).astype(np.float64),
    )


def _areas(Y: LabelArray, scores: FloatArray) -> FloatArray:
    ascending = scores.T.copy()
    ascending.sort(axis=1)
    return ranking.areas_under_curve(Y, scores, ascending)


def _ratio(top: FloatArray, bottom: FloatArray, if_empty: float) -> FloatArray:
    ratio: FloatArray = np.full(len(top), float(if_empty))
    np.divide(top, bottom, out=ratio, where=bottom > 0)
    return ratio


def _mean(values: FloatArray | BoolArray) -> float:
    return float(values.mean()) if len(values) else float("nan")
