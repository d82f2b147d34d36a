"""How other people's code is called: on copies, seeded, and off standard output."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import InputTags, Tags, TargetTags, get_tags

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.errors import DataError, note
from mlexp.methods.encoding import Encoder, Filler, size_fault
from mlexp.methods.inputs import stored_values
from mlexp.user_code.module_state import seeded

MOST_DENSE_BYTES = 2 << 30


@contextmanager
def guarded(title: str, seed: int | None) -> Iterator[None]:
    """Seed the global generators and those of users' modules, so code repeats on any worker."""
    try:
        with redirect_stdout(sys.stderr), seeded(seed):
            yield
    except SystemExit as stop:
        raise DataError(f"{title} called exit({stop.code!r}).") from stop


def own_copy(X: Matrix, title: str, *, keep_sparse: bool, advice: str = "") -> Matrix:
    """X for code that may write to it, and may not know sparse matrices."""
    if keep_sparse or not sparse.issparse(X):
        return X.copy()
    size = 8 * X.shape[0] * X.shape[1]
    if size > MOST_DENSE_BYTES:
        raise DataError(
            f"{title} takes dense data, which would need {size / 2**30:.1f} GiB here. "
            f"{advice or 'Put a selector or a projection before it.'}"
        )
    return X.toarray()


def as_numbers(result: Any, title: str) -> FloatArray:
    try:
        return np.array(result.toarray() if sparse.issparse(result) else result, dtype=np.float64)
    except (TypeError, ValueError):
        kind = type(result).__name__
        raise DataError(f"{title} returned a {kind} that is not an array of numbers.") from None


def tags_of(estimator: Any) -> Tags:
    """An estimator's tags, or the most cautious ones if it declares none."""
    try:
        return get_tags(estimator)
    except AttributeError:
        return Tags(None, TargetTags(required=False), input_tags=InputTags())


def takes_missing(estimator: Any, X: Matrix) -> bool:
    """Whether X has missing values, and the estimator declares that it takes them."""
    fits = not sparse.issparse(X) or 8 * X.shape[0] * X.shape[1] <= MOST_DENSE_BYTES
    return bool(
        tags_of(estimator).input_tags.allow_nan and fits and np.isnan(stored_values(X)).any()
    )


def named_parameters(target: Any) -> dict[str, inspect.Parameter]:
    """The parameters of a function or class, less `*args` and `**kwargs`."""
    return {
        name: parameter
        for name, parameter in inspect.signature(target).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }


class Features:
    """Rows as an estimator can take them: filled, nominal values 1 apart, dense if it must be.

    One that declares categorical input gets the codes, and an imputer the missing numbers.
    If `fill` is false, a missing value is NaN in every column that comes from its feature.
    """

    def __init__(
        self, estimator: Any, title: str, X: Matrix, levels: IndexArray, fill: bool | None
    ) -> None:
        tags = tags_of(estimator).input_tags
        # scikit-learn's trees take missing values, or sparse data, but not both.
        is_dense = fill is False and takes_missing(estimator, X)
        self._title, self._takes_sparse = title, tags.sparse and not is_dense
        if fault := size_fault(X, levels):
            note(f"{title}: {fault}")
        is_coded = tags.categorical or _reads_codes(estimator)
        self._encode = Filler(X, levels) if is_coded else Encoder(X, levels, any_size=True)
        self.origin: IndexArray = getattr(self._encode, "origin", np.arange(len(levels)))
        self._stays_missing = (levels == 0) & hasattr(estimator, "missing_values")
        self._stays_missing |= fill is False

    def __call__(self, X: Matrix) -> Matrix:
        result = own_copy(self._encode(X), self._title, keep_sparse=self._takes_sparse)
        if not (self._stays_missing.any() and np.isnan(stored_values(X)).any()):
            return result
        cells = sparse.coo_matrix(X)
        is_hole = np.isnan(cells.data) & self._stays_missing[cells.col]
        places = cells.row[is_hole], cells.col[is_hole]
        holes = sparse.csr_matrix((cells.data[is_hole], places), X.shape)[:, self.origin]
        if sparse.issparse(result):
            return result + holes
        result[holes.nonzero()] = np.nan
        return result


def _reads_codes(estimator: Any) -> bool:
    """CategoricalNB would round one-hot columns down to 0, and learn nothing. Its tags do not say
    so in older versions of scikit-learn, nor do those of a wrapper around it."""
    inner = getattr(estimator, "estimator", None)
    is_one = any(cls.__name__ == "CategoricalNB" for cls in type(estimator).__mro__)
    return is_one or (inner is not None and _reads_codes(inner))


def keep_objective(wrapper: Any, *models: Any) -> None:
    """Give the wrapper the sum of their `objective_`, or none if one of them has none."""
    vars(wrapper).pop("objective_", None)
    try:
        curves = [np.array(model.objective_, dtype=np.float64) for model in models]
    except (AttributeError, TypeError, ValueError):
        return
    if curves and all(curve.ndim == 1 and len(curve) for curve in curves):
        # One that stopped earlier keeps its last value.
        length = max(map(len, curves))
        padded = [np.pad(curve, (0, length - len(curve)), "edge") for curve in curves]
        wrapper.objective_ = np.sum(padded, axis=0)


def wants_one_target(estimator: Any, error: Exception) -> bool:
    """Whether an estimator failed because it takes one column of labels. Tags cannot tell:
    most classes that people write for many labels leave them at their defaults."""
    signs = (
        "1d array",
        "multilabel",
        "multi-label",
        "multioutput",
        "multi-output",
        "bad input shape",
    )
    if any(cls.__module__.startswith("catboost") for cls in type(estimator).__mro__):
        return True  # its errors do not say why, and a fit of one label will repeat any other
    return isinstance(error, ValueError) and any(sign in str(error).lower() for sign in signs)
