"""A chain of steps fitted on all the rows, with made-up rows that show it still scores the same."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.dataset import Dataset
from mlexp.core.prediction import Prediction
from mlexp.core.spec import Chain, every_step
from mlexp.errors import DataError, RunError, note
from mlexp.methods.base import TrainingData
from mlexp.methods.base.outputs import array_output
from mlexp.methods.base.shared_work import Memory
from mlexp.methods.external.function import FunctionSelector
from mlexp.methods.families.chained import of_kept_columns
from mlexp.methods.inputs import as_matrix
from mlexp.steps.build import build_step
from mlexp.steps.isolation import isolated, start_afresh
from mlexp.steps.metering import metered
from mlexp.user_code import module_state

SPLIT_NAME = "given"
"""The seeds are then those of `mlexp.build`."""
PROBE_ROWS = 8


class Fitted(NamedTuple):
    steps: list[Any]
    probe: Matrix
    probe_scores: FloatArray


def fit_chain(chain: Chain, dataset: Dataset, seed: int) -> Fitted:
    X, levels, words = as_matrix(dataset.X), dataset.levels, dataset.words
    probe, steps = _probe(X), []
    for spec in chain:
        on_all = spec.fit_on == "all"
        data = TrainingData(X, dataset.Y, levels, dataset.groups, dataset.known, words)
        with (
            threadpool_limits(1),
            metered(spec, Memory(())) as meter,
            isolated(spec, seed, SPLIT_NAME),
        ):
            start_afresh(spec)
            step: Any = build_step(spec, seed, SPLIT_NAME)
            steps.append(step._fit_on(data.with_labels(None) if on_all else data))
            if len(steps) < len(chain):
                X, levels = as_matrix(step.transform(X)), step.levels_out_
                words = None if words is None else of_kept_columns(step, words)
            else:
                scores = predict(steps, probe, dataset.Y.shape[1]).probabilities
        for text in dict.fromkeys(meter.notes):
            note(text)
        if meter.error:
            is_own_code = any(":" in each.use for each in every_step((spec,)))
            details = f"\n\n{meter.traceback}" * is_own_code
            raise RunError(f"The fit on {dataset.name} failed: {meter.error}{details}")
        if isinstance(step, FunctionSelector):
            # Its choice is made, and skops cannot save a lambda or a decorated function.
            step.function = step.params = None
    return Fitted(steps, probe, scores)


def predict(steps: Sequence[Any], X: Matrix, n_labels: int) -> Prediction:
    # A user's step may draw from the global generators.
    with array_output(), module_state.seeded(0):
        for step in steps[:-1]:
            X = as_matrix(step.transform(X))
        prediction: Prediction = steps[-1]._prediction(X)
    shape = X.shape[0], n_labels
    is_whole = prediction.scores.shape == prediction.decisions.shape == shape
    if not is_whole or np.isnan(prediction.scores).any():
        raise DataError(f"the method must give {shape[0]} by {shape[1]} scores, none of them NaN.")
    return prediction


def _probe(X: Matrix) -> Matrix:
    """Each cell comes from a row of its own, so the values are realistic and no row is copied."""
    rows = np.random.default_rng(0).integers(X.shape[0], size=(PROBE_ROWS, X.shape[1]))
    columns = np.tile(np.arange(X.shape[1]), (PROBE_ROWS, 1))
    cells = X[rows.ravel(), columns.ravel()]
    probe = np.asarray(cells).reshape(rows.shape)
    return sparse.csr_matrix(probe) if sparse.issparse(X) else probe
