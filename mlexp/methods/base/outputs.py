"""A transformer's output as scikit-learn asks for it: feature names and DataFrames."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config

from mlexp.core.arrays import IndexArray, Matrix, is_frame
from mlexp.errors import DataError
from mlexp.methods.inputs import to_dense

Names = NDArray[np.object_]


def array_output() -> AbstractContextManager[Any]:
    """Make the transformers inside a step return arrays, whatever the global setting is."""
    if get_config()["transform_output"] == "default":
        return nullcontext()
    context: AbstractContextManager[Any] = config_context(transform_output="default")
    return context


def numbered(prefix: str, count: int) -> Names:
    return np.array([f"{prefix}{j}" for j in range(count)], dtype=object)


def input_names(step: Any, given: Any) -> Names:
    """The names of a fitted step's input features: those given, those of `fit`, or x0, x1..."""
    fitted, count = getattr(step, "feature_names_in_", None), step.n_features_in_
    if given is None:
        return numbered("x", count) if fitted is None else fitted
    names = np.asarray(given, dtype=object)
    if fitted is not None and not np.array_equal(names, fitted):
        raise DataError("input_features is not equal to feature_names_in_.")
    if len(names) != count:
        raise DataError(
            f"input_features should have length equal to the {count} features, not {len(names)}."
        )
    return names


def as_frame(result: Matrix, levels: IndexArray, source: Any, names: Names | None) -> Any:
    """A DataFrame with the index of `source`, whose nominal columns are categorical codes."""
    import pandas as pd

    values = to_dense(result)
    frame = pd.DataFrame(values, index=source.index if is_frame(source) else None)
    for j in np.flatnonzero(levels):
        codes = np.nan_to_num(values[:, j], nan=-1).astype(np.int64)
        frame[j] = pd.Categorical.from_codes(codes, range(max(levels[j], codes.max() + 1)))
    return frame if names is None else frame.set_axis(names, axis=1)
