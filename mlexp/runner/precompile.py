"""Compiles or loads the kernels in the driver, so that the workers do not each do it.

Each step is rehearsed on a scrap of data like the study's, which reaches the kernels that the
study needs and no others. A kernel that it misses is left to the workers.
"""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.core.dataset import Dataset
from mlexp.core.prediction import thresholded
from mlexp.core.spec import Chain, Spec, converted, every_step
from mlexp.core.trial import Job
from mlexp.methods import registry
from mlexp.methods.inputs import stored_values
from mlexp.metrics.evaluation import Evaluation
from mlexp.metrics.registry import routine_figures
from mlexp.runner.compiling import compile_side_by_side
from mlexp.steps.build import build_step

ROWS, FEATURES, LABELS = 40, 4, 3
SPARSE_BELOW = 0.25
REPEATS = ("generations", "max_iter", "n_chains", "n_models", "n_trees")
"""Parameters that only repeat work, of which one round reaches every kernel."""


@dataclass(frozen=True)
class Rehearsal:
    """A built-in step, and what it will be given. A user's code never runs here."""

    spec: Spec = field(compare=False)
    uses: tuple[str, ...]
    """Of the step and of those nested in it."""
    is_sparse: bool
    has_missing: bool
    on_curve: bool

    def __call__(self) -> None:
        X, Y = _scrap()
        if self.spec.use == "dec":
            from mlexp.methods.numerics.eigenpairs import last_eigenpairs

            last_eigenpairs(np.eye(ROWS, k=-1), 1)  # the scrap is too narrow to reach its kernel
        if self.is_sparse:
            X[np.arange(X.size).reshape(X.shape) % 7 > 0] = 0
        if self.has_missing:
            X[0] = np.nan
        # A parameter that suits the real data, such as an order of its labels, may not suit this.
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            step: Any = build_step(_once(self.spec), 0, "").fit(X, Y)
            (step.predict_proba if step.role == "classifier" else step.transform)(X)
            if self.on_curve and step.role == "classifier":
                levels = np.zeros(FEATURES, np.int64)
                step._along_subsets(X, Y, levels, X, [np.arange(1), np.arange(2)])


def warm_up(jobs: Iterable[Job], datasets: Mapping[str, Dataset], workers: int) -> None:
    chains: dict[str, dict[Chain, None]] = {}
    for job in jobs:
        fitted = (trial.chain for trial in job.trials if trial.stored_scores is None)
        chains.setdefault(job.dataset, {}).update(dict.fromkeys(fitted))
    rehearsals = dict.fromkeys(
        rehearsal for name in chains for rehearsal in _rehearsals(chains[name], datasets[name])
    )
    # Trees take the longest to compile, so they start first.
    in_order = sorted(rehearsals, key=lambda rehearsal: not _may_grow_trees(rehearsal.spec))
    compile_side_by_side([*in_order, _measure], workers)


def _rehearsals(chains: Iterable[Chain], dataset: Dataset) -> Iterator[Rehearsal]:
    values, (n_rows, n_features) = stored_values(dataset.X), dataset.X.shape
    is_sparse = bool(np.count_nonzero(values) < SPARSE_BELOW * n_rows * n_features)
    has_missing = bool(np.isnan(values.sum()))
    first_size: dict[str, Any] = {}
    for chain in chains:
        is_projected = on_curve = False
        for spec in chain:
            uses = tuple(step.use for step in every_step((spec,)))
            role = spec.role
            if all(":" not in use and registry.find(use) for use in uses):
                role = registry.builtin(spec.use).role
                is_raw = not is_projected
                yield Rehearsal(spec, uses, is_sparse and is_raw, has_missing and is_raw, on_curve)
            size = spec.params.get("n_features")
            on_curve = first_size.setdefault(spec.use, size) != size
            is_projected |= role == "projection"


def _may_grow_trees(spec: Spec) -> bool:
    return spec.use == "c45" or "base" in spec.params


def _once(spec: Spec) -> Spec:
    params = {name: 1 if name in REPEATS else value for name, value in spec.params.items()}
    return replace(spec, params=converted(params, _once))


def _measure() -> None:
    X, Y = _scrap()
    dict(routine_figures(Evaluation(Y, thresholded(X[:, :LABELS]))))


def _scrap() -> tuple[FloatArray, LabelArray]:
    rng = np.random.default_rng(0)
    return rng.random((ROWS, FEATURES)), (rng.random((ROWS, LABELS)) < 0.4).astype(np.int8)
