"""A chain of steps fitted on all the rows, with made-up rows that show it still scores the same."""

from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.core.dataset import Dataset
from mlexp.core.prediction import DECISION_THRESHOLD, Prediction
from mlexp.core.spec import Chain, Spec, converted, every_step
from mlexp.errors import RunError, note
from mlexp.methods.base import TrainingData
from mlexp.methods.base.outputs import array_output
from mlexp.methods.base.texts import Texts, as_texts, reading
from mlexp.methods.external.function import FunctionSelector
from mlexp.methods.families.base_learner import has_own_decisions
from mlexp.methods.families.blended import Blended
from mlexp.methods.families.chained import predict_chain
from mlexp.methods.inputs import to_dense
from mlexp.steps.groups import facts_read
from mlexp.steps.shared_fits import finished, fit_alone
from mlexp.terminal import narrating
from mlexp.user_code import inputs, module_state

SPLIT_NAME = "given"
"""The seeds are then those of `mlexp.build`."""
PROBE_ROWS, MIXED_CELLS = 8, 4


class Fitted(NamedTuple):
    steps: list[Any]
    probe: Matrix
    probe_scores: FloatArray
    probe_texts: dict[str, list[str]] | None = None
    parents: Matrix | None = None
    top_k: int | None = None

    def predict(self, X: Matrix, texts: Texts | None) -> Prediction:
        # A user's step may draw from the global generators.
        with array_output(), module_state.seeded(0), reading(texts):
            prediction = predict_chain(self.steps, X)
        shape = X.shape[0], self.probe_scores.shape[1]
        return finished(prediction, shape, self.parents, self.top_k)

    def scored_again(self) -> FloatArray:
        texts = as_texts(self.probe_texts) if self.probe_texts else None
        return to_dense(self.predict(self.probe, texts).probabilities)


def fit_on_all(chain: Chain, dataset: Dataset, seed: int) -> Fitted:
    data = TrainingData.of(dataset, {"parents"}.union(*map(facts_read, chain)))
    probe = _probe(data.X, data.levels)
    texts = None if data.texts is None else _probe_texts(probe, dataset.origin.text)
    with threadpool_limits(1), narrating():
        outcome = fit_alone(
            tuple(map(_for_any_batch, chain)),
            data,
            probe,
            as_texts(texts) if texts else None,
            seed,
            SPLIT_NAME,
        )
    for text in outcome.notes:
        if not text.startswith(inputs.MARK):
            note(text)
    if outcome.prediction is None:
        failed = [spec for spec in chain if str(outcome.error).startswith(spec.use)]
        details = f"\n\n{outcome.traceback}" * any(":" in spec.use for spec in every_step(failed))
        raise RunError(f"The fit on {dataset.name} failed: {outcome.error}{details}")
    for step in outcome.steps:
        if isinstance(step, FunctionSelector):
            # Its choice is made, and skops cannot save a lambda or a decorated function.
            step.function = step.params = None
    scores = to_dense(outcome.prediction.probabilities)
    return Fitted(list(outcome.steps), probe, scores, texts, data.parents, data.top_k)


def facts_of(fitted: Fitted) -> dict[str, Any]:
    """For the card."""
    last, n_labels = fitted.steps[-1], fitted.probe_scores.shape[1]
    facts = dict(getattr(last, "summary_", {})) if isinstance(last, Blended) else {}
    cuts = getattr(last, "thresholds_", getattr(last, "threshold_", None))
    if cuts is None and not has_own_decisions(last):
        cuts = DECISION_THRESHOLD
    elif getattr(last, "name", "") != "one_threshold" and cuts is not None:
        cuts = Prediction(np.asarray(cuts), cuts, last._midpoint()).probabilities
    if cuts is not None and np.size(cuts) in (1, n_labels):
        facts["thresholds"] = np.broadcast_to(cuts, n_labels).tolist()
    return facts


def _for_any_batch(spec: Spec) -> Spec:
    """A model must give a row the same labels, whichever rows come with it."""
    params = converted(spec.params, _for_any_batch)
    return replace(spec, params=params | ({"fixed": True} if spec.use == "pcut" else {}))


def _probe_texts(probe: Matrix, vocabularies: dict[str, list[str]]) -> dict[str, list[str]]:
    """The words that the made-up rows count, so that no training text is copied."""
    texts, start = {}, probe.shape[1] - sum(map(len, vocabularies.values()))
    for name, words in vocabularies.items():
        counts = to_dense(probe[:, start : (start := start + len(words))])
        texts[name] = [" ".join(compress(words, row)) for row in counts]
    return texts


def _probe(X: Matrix, levels: IndexArray) -> Matrix:
    """Each number is a random mix of cells from its column, so realistic, and none of them."""
    rng, shape = np.random.default_rng(0), (PROBE_ROWS, X.shape[1], MIXED_CELLS)
    rows, columns = rng.integers(X.shape[0], size=shape), np.indices(shape)[1]
    cells = np.asarray(X[rows.ravel(), columns.ravel()]).reshape(shape)
    mixed = (np.nan_to_num(cells) * rng.dirichlet(np.ones(MIXED_CELLS), shape[:2])).sum(axis=2)
    is_whole = (np.nan_to_num(cells) % 1 == 0).all(axis=(0, 2))
    numbers = np.where(np.isnan(cells[..., 0]), np.nan, np.where(is_whole, np.rint(mixed), mixed))
    probe = np.where(levels > 0, np.floor(rng.random(shape[:2]) * levels), numbers)
    return sparse.csr_matrix(probe) if sparse.issparse(X) else probe
