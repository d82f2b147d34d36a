"""Makes sure that the methods which a user's subclass overrides are the ones that run."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray
from mlexp.errors import DataError

PUBLIC_CALLS = ("predict", "predict_proba", "decision_function", "transform")
FITTING_CALLS = ("fit", "_fit", "_scores", "_predict", "_transform")
ROUNDING = 1e-6


def overrides(cls: type, *names: str) -> bool:
    """Whether any of these methods comes from a class outside mlexp."""
    owners = (_owner(cls, name) for name in names)
    return any(owner and not owner.__module__.startswith("mlexp.") for owner in owners)


def bypasses_override(cls: type, shortcut: str) -> bool:
    """Whether a method that shares work between fits would skip a user's code."""
    if not (owner := _owner(cls, shortcut)):
        return False
    # A shortcut cannot know about the classes that come before its own.
    later = cls.__mro__[: cls.__mro__.index(owner)]
    return overrides(cls, *PUBLIC_CALLS) or any(
        overrides(cls, name) and _owner(cls, name) in later for name in FITTING_CALLS
    )


def overrides_inner_work(cls: type) -> bool:
    """Whether a user's class replaces a private method, whose result its parent may share."""
    own = [parent for parent in cls.__mro__ if not parent.__module__.startswith("mlexp.")]
    inherited = {name for parent in cls.__mro__ if parent not in own for name in vars(parent)}
    hooks = {name for name in inherited if re.match("_[a-z]", name)}
    return overrides(cls, *hooks - {*FITTING_CALLS, "_rank", "_along_subsets"})


def checked_output(model: Any, call: str, X: Any) -> FloatArray:
    """What a user's `predict`, `predict_proba` or `decision_function` returns, rows by labels."""
    result, title = getattr(model, call)(X), f"{type(model).__name__}.{call}"
    values = np.array(result.toarray() if sparse.issparse(result) else result, dtype=np.float64)
    if values.ndim == 1:
        values = values[:, None]
    # A subclass with its own `fit` may not have recorded the number of labels.
    n_rows, n_labels = np.shape(X)[0], getattr(model, "_n_labels", np.atleast_2d(values).shape[1])
    if values.shape != (n_rows, n_labels):
        raise DataError(
            f"{title} returned shape {values.shape}, not {n_rows} rows by {n_labels} labels."
        )
    if np.isnan(values).any():
        raise DataError(f"{title} returned NaN.")
    if call == "predict" and not np.isin(values, (0, 1)).all():
        raise DataError(f"{title} must return only 0 and 1. Return scores from predict_proba.")
    if call == "predict_proba" and (values.min() < -ROUNDING or values.max() > 1 + ROUNDING):
        raise DataError(
            f"{title} returned values from {values.min():g} to {values.max():g}, "
            "not between 0 and 1. Name the method decision_function if 0 is its threshold."
        )
    return values


def _owner(cls: type, name: str) -> type | None:
    return next((parent for parent in cls.__mro__ if name in vars(parent)), None)
