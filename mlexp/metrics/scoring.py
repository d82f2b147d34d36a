"""The built-in metrics, for predictions made in Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlexp.core.hierarchy import Parents, links_of
from mlexp.core.labels import are_many, as_dense, is_sparse
from mlexp.core.metrics import CONVENTIONS, DEFAULT_METRICS
from mlexp.core.prediction import Prediction, thresholded
from mlexp.errors import ConfigError, DataError, suggest
from mlexp.metrics import find_metric, measure, names
from mlexp.metrics.evaluation import Evaluation, Training


def score(
    Y: Any,
    scores: Any,
    decisions: Any = None,
    metrics: str | Sequence[str] = DEFAULT_METRICS,
    *,
    known: Any = None,
    convention: str = "fair",
    train: Any = None,
    parents: Parents | None = None,
) -> dict[str, float]:
    """Each metric's value, by its name. The arrays are rows by labels.

    Without `decisions`, a probability of 0.5 predicts a label. `known` masks the cells to count.
    DataFrames are matched by their columns' names. `train` holds the training rows' labels, for
    `psp_at_K` and `psndcg_at_K`. `parents` is as in a `Dataset`.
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
        if train is None and metric.name.startswith(("psp_", "psndcg_")):
            raise ConfigError(f"{metric.name} needs {metric.needs}. Give their labels as `train`.")
    is_cut = is_sparse(scores) and are_many(scores.shape) and known is None
    truth, values = _cells("Y", Y, Y, is_cut), _cells("scores", scores, Y, is_cut)
    if is_cut and (deep := [m.name for m in chosen if m.needs_all(values.getnnz(1).max())]):
        raise DataError(f"{deep[0]} needs more of a row's scores than are stored.")
    if decisions is not None:
        prediction = Prediction(values, _cells("decisions", decisions, Y, is_cut) == 1)
    elif (values.min() < 0 or values.max() > 1) and not all(m.uses_scores for m in chosen):
        raise DataError("The scores are not within 0 to 1, so give the `decisions` too.")
    else:
        prediction = thresholded(values)
    case = Evaluation(
        truth,
        prediction,
        None if known is None else _cells("known", known, Y, False) == 1,
        None if train is None else Training.of(_cells("train", train, Y, is_cut)),
        None if parents is None else links_of(parents),
    )
    return {metric.name: measure(case, metric.name, convention) for metric in chosen}


def _cells(name: str, given: Any, Y: Any, is_cut: bool) -> Any:
    from scipy import sparse

    if hasattr(given, "columns") and hasattr(Y, "columns") and set(given.columns) == set(Y.columns):
        given = given[list(Y.columns)]
    cells = sparse.csr_matrix(given) if is_cut else np.asarray(as_dense(given), dtype=np.float64)
    first = int(name == "train")
    if cells.ndim != 2 or cells.shape[first:] != np.shape(Y)[first:]:
        raise DataError(f"{name} must be rows by labels, as Y is, not of shape {cells.shape}.")
    values = cells.data if is_cut else cells
    if np.isnan(values).any() or (name != "scores" and not np.isin(values, (0, 1)).all()):
        raise DataError(f"{name} must hold {'no NaN' if name == 'scores' else 'only 0 and 1'}.")
    return cells
