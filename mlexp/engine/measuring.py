"""From a prediction to a trial's figures, with users' own metrics among them."""

import math
import traceback
import warnings
from collections.abc import Iterable
from copy import deepcopy
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.metrics import Figures, Metric
from mlexp.core.trial import MetricFailure
from mlexp.errors import MlexpError, encodable
from mlexp.methods.external.calling import guarded
from mlexp.metrics import measure
from mlexp.metrics.evaluation import Evaluation
from mlexp.metrics.registry import routine_figures
from mlexp.steps.build import target_of
from mlexp.steps.isolation import isolated, start_afresh
from mlexp.user_code.inputs import MARK

SEED = 0
"""For a metric that draws from the global generators: every method then gets the same draws."""


class Measured(NamedTuple):
    figures: Figures
    failures: tuple[MetricFailure, ...]
    notes: tuple[tuple[str, str], ...]
    """Warnings, each after its metric's column."""


def measure_all(
    case: Evaluation, metrics: Iterable[Metric], convention: str, *, routine: bool
) -> Measured:
    """A user's metric that fails has no figure, and leaves the others as they are."""
    values = dict(routine_figures(case)) if routine else {}
    failures, notes = [], []
    for metric in metrics:
        column = metric.column(convention)
        if column in values:
            continue
        if metric.code is None:
            values[column] = measure(case, metric.name, convention)
            continue
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                start_afresh(metric.code)
                with isolated(metric.code, SEED, ""):
                    values[column] = _call(metric, case)
            except Exception as error:
                kind = "" if isinstance(error, MlexpError) else f"{type(error).__name__}: "
                text = _about(metric, f"{kind}{error}")
                failures.append(MetricFailure(column, text, traceback.format_exc()))
        texts = (str(warning.message) for warning in caught)
        notes += [(column, t if t.startswith(MARK) else _about(metric, t)) for t in texts]
    return Measured(Figures(values, values.values()), tuple(failures), tuple(dict.fromkeys(notes)))


def _call(metric: Metric, case: Evaluation) -> float:
    assert metric.code is not None
    truth, prediction, known = case.given
    given = getattr(prediction, metric.of)
    # Copies, as the function may write to them; int64, as a product of int8 overflows.
    given = given.astype(np.int64 if metric.of == "decisions" else np.float64)
    function = target_of(metric.code)
    arguments = deepcopy(dict(metric.code.params))
    if metric.takes_known:
        arguments["known"] = np.ones(truth.shape, bool) if known is None else known.copy()
    elif case.known is not None:
        raise MlexpError(
            "some test labels are unknown, and it would count them as absent. Give it a "
            "parameter called `known`, which gets a mask of the cells to count."
        )
    with guarded("it", SEED):
        value = function(truth.astype(np.int64), given, **arguments)
    return _as_number(value)


def _as_number(value: Any) -> float:
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if isinstance(value, Real) and not math.isinf(value):
        return float(value)
    if isinstance(value, np.ndarray):
        what = f"an array of shape {value.shape}"
    else:
        what = (
            repr(value) if value is None or isinstance(value, Real) else f"a {type(value).__name__}"
        )
    raise MlexpError(f"it returned {what}, not one finite number.")


def _about(metric: Metric, message: str) -> str:
    first_line = message.strip().partition("\n")[0]
    return encodable(f"the metric {metric.name}: {first_line}")
