"""The built-in metrics, for predictions made in Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlexp.core.metrics import CONVENTIONS, DEFAULT_METRICS
from mlexp.core.prediction import Prediction, thresholded
from mlexp.errors import ConfigError, DataError, suggest
from mlexp.metrics import find_metric, measure, names
from mlexp.metrics.evaluation import Evaluation


def score(
    Y: Any,
    scores: Any,
    decisions: Any = None,
    metrics: str | Sequence[str] = DEFAULT_METRICS,
    *,
    known: Any = None,
    convention: str = "fair",
) -> dict[str, float]:
    """Each metric's value, by its name. The arrays are rows by labels.

    Without `decisions`, a probability of 0.5 predicts a label. `known` masks the cells to count.
    DataFrames are matched by their columns' names.
    """
    if convention not in CONVENTIONS:
        raise ConfigError(
            f"convention must be one of {', '.join(CONVENTIONS)}, not {convention!r}."
        )
    chosen = []
    for name in [metrics] if isinstance(metrics, str) else metrics:
        if not (metric := find_metric(name)):
            raise ConfigError(f"There is no metric {name!r}.{suggest(name, names())}")
        chosen.append(metric)
    truth, values = _cells("Y", Y, Y), _cells("scores", scores, Y)
    if decisions is not None:
        prediction = Prediction(values, _cells("decisions", decisions, Y) == 1)
    elif ((values < 0) | (values > 1)).any() and not all(m.uses_scores for m in chosen):
        raise DataError("The scores are not within 0 to 1, so give the `decisions` too.")
    else:
        prediction = thresholded(values)
    case = Evaluation(truth, prediction, None if known is None else _cells("known", known, Y) == 1)
    return {metric.name: measure(case, metric.name, convention) for metric in chosen}


def _cells(name: str, given: Any, Y: Any) -> Any:
    if hasattr(given, "columns") and hasattr(Y, "columns") and set(given.columns) == set(Y.columns):
        given = given[list(Y.columns)]
    cells = np.asarray(given.toarray() if hasattr(given, "toarray") else given, dtype=np.float64)
    if cells.ndim != 2 or cells.shape != np.shape(Y):
        raise DataError(f"{name} must be rows by labels, as Y is, not of shape {cells.shape}.")
    if np.isnan(cells).any() or (name != "scores" and not np.isin(cells, (0, 1)).all()):
        raise DataError(f"{name} must hold {'no NaN' if name == 'scores' else 'only 0 and 1'}.")
    return cells
