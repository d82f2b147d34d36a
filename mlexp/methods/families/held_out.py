"""A step's fit on all the training rows, and its out-of-fold scores. A job makes each only once.

Whatever learns from a classifier's scores, such as a threshold, gets them here.
"""

import pickle
from collections.abc import Callable, Hashable
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Classifier, TrainingData
from mlexp.methods.base.shared_work import Result, once
from mlexp.methods.numerics.holdout import out_of_fold
from mlexp.methods.numerics.score_scales import on_scale
from mlexp.user_code import module_state


def shared_fit(step: Classifier, data: TrainingData) -> Classifier:
    """A copy of `step`, fitted on all of `data`. Nobody may change it."""
    name = "base", _fingerprint(step, data.levels, data.facts)
    return _shared(name, [data.X, data.Y], lambda: clone(step)._fit_on(data))


def shared_prediction(model: Classifier, X: Matrix) -> Prediction:
    return _shared("prediction", [model, X], lambda: model._prediction(X))


def held_out(
    step: Classifier, model: Classifier, data: TrainingData, folds: list[IndexArray]
) -> Prediction:
    """Each row, as predicted by a copy of `step` that learnt from the other folds.

    `model` is `shared_fit(step, data)`, and sets the scale of the scores. `folds` are some or all
    of those from `even_folds`, which keeps groups whole.
    """

    def scored(rest: IndexArray, rows: IndexArray) -> Prediction:
        return on_scale(refit(step, data, rest, rows), model._midpoint())

    return _shared(
        ("held out", _fingerprint(folds)), [model], lambda: out_of_fold(folds, scored, len(data.Y))
    )


def refit(step: Classifier, data: TrainingData, rest: IndexArray, rows: IndexArray) -> Prediction:
    """`rows`, as predicted by a copy of `step` that learnt from `rest`."""
    refitted = clone(step)._fit_on(data.take(rest))
    with data.scoring(rows):
        return refitted._prediction(data.X[rows])


def _shared(name: Hashable, inputs: list[Any], compute: Callable[[], Result]) -> Result:
    """A user's base may draw from the global generators. Later draws must not show who ran it."""
    with module_state.rewound():
        return once(name, inputs, compute)


def _fingerprint(*values: Any) -> str:
    """Equal for equal values. What cannot be pickled equals nothing, and so is never shared."""
    try:
        return str(joblib.hash(values))
    except (pickle.PicklingError, TypeError, AttributeError):
        return str(np.random.SeedSequence().entropy)
