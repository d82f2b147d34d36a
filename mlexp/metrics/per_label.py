"""The counts and metrics of each label."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.metrics.across_rows import roc_areas
from mlexp.metrics.decisions import counts
from mlexp.metrics.evaluation import Evaluation, ratio

COLUMNS = ("positives", "predicted", "accuracy", "precision", "recall", "f1", "auc")


def per_label(case: Evaluation) -> dict[str, FloatArray | IndexArray]:
    """By `COLUMNS`; NaN where a value is 0/0."""
    found, n_rows = case.shared(counts)["macro"], case.rows_by_label
    return {
        "positives": found.relevant.astype(np.int64),
        "predicted": found.predicted.astype(np.int64),
        "accuracy": ratio(n_rows - found.wrong, n_rows, np.nan),
        **{kind: ratio(*found.quotient(kind), np.nan) for kind in ("precision", "recall", "f1")},
        "auc": np.full(len(n_rows), np.nan) if case.is_cut else roc_areas(case),
    }
