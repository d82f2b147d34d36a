"""Compiles or loads the kernels in the driver, so that the workers do not each do it."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from mlexp.core.prediction import thresholded
from mlexp.core.spec import Spec, every_step
from mlexp.errors import MlexpError
from mlexp.methods import registry
from mlexp.metrics.evaluation import Evaluation
from mlexp.metrics.registry import routine_figures
from mlexp.steps.build import build_step

ROWS, FEATURES, LABELS = 40, 4, 3


def warm_up(specs: Iterable[Spec]) -> None:
    """Fit each built-in step on a scrap of data. A user's code never runs here.

    A kernel that the scrap does not reach, such as one for missing values, is left to the workers.
    """
    rng = np.random.default_rng(0)
    X, Y = rng.random((ROWS, FEATURES)), (rng.random((ROWS, LABELS)) < 0.4).astype(np.int8)
    dict(routine_figures(Evaluation(Y, thresholded(X[:, :LABELS]))))
    steps = {spec.use: spec for spec in every_step(specs) if _is_builtin(spec)}
    for spec in steps.values():
        # A parameter that suits the real data, such as an order of its labels, may not suit this.
        with warnings.catch_warnings(action="ignore"), suppress(MlexpError):
            step: Any = build_step(spec, 0, "").fit(X, Y)
            (step.predict_proba if step.role == "classifier" else step.transform)(X)


def _is_builtin(spec: Spec) -> bool:
    return all(":" not in s.use and registry.find(s.use) for s in every_step((spec,)))
