"""A selector that is one function: `rank(X, Y, **params)` returns column indices, best first."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any, Self

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.errors import DataError
from mlexp.methods.base import TrainingData, Transformer
from mlexp.methods.encoding import Filler
from mlexp.methods.external.calling import (
    as_numbers,
    guarded,
    keep_objective,
    named_parameters,
    own_copy,
)
from mlexp.methods.external.supplied import facts_for
from mlexp.methods.selector import Selector

SUPPLIED = ("n_features", "nominal", "random_state")
"""What mlexp passes to a function that has a parameter of that name."""


class OutsideSelector(Selector):
    """A selector whose ranking comes from outside, and may stop short of the last feature."""

    title: str = ""

    def _subset(self, order: IndexArray, count: int) -> IndexArray:
        if count == self.n_features_in_:
            return np.concatenate([order, np.setdiff1d(np.arange(count), order)])
        if count > len(order):
            raise DataError(f"{self.title} ranks {len(order)} features, but n_features is {count}.")
        return order[:count]


class FunctionSelector(OutsideSelector):
    """Calls the function once for all sizes, or once for each if it takes `n_features`."""

    name = "function"

    function: Any = None
    params: dict[str, Any] | None = None
    random_state: int | None = None
    fill_missing: bool | None = None

    def _takes_unknown(self) -> bool:
        return "known" in named_parameters(self.function)

    def set_params(self, **params: Any) -> Self:
        """Also takes the function's own parameters by name."""
        passed = {key: params.pop(key) for key in self._function_parameters(params)}
        super().set_params(**params)
        if passed:
            self.params = {**(self.params or {}), **passed}
        return self

    def _function_parameters(self, params: dict[str, Any]) -> set[str]:
        others = params.keys() - {*self._get_param_names(), *SUPPLIED}
        if not others:
            return others
        optional = list(named_parameters(params.get("function", self.function)))[2:]
        return others & {*(self.params or {}), *optional}

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        declared = list(named_parameters(self.function))
        offered = zip(SUPPLIED, (count, levels > 0, self.random_state), strict=True)
        supplied = {name: value for name, value in offered if name in declared}
        rows = own_copy(
            X if self.fill_missing is False else Filler(X, levels)(X),
            self.title,
            keep_sparse=getattr(self.function, "sparse", False),
            advice=f"If it can take a CSR matrix, set `{self.title.split(':')[-1]}.sparse = True`.",
        )
        params = deepcopy(self.params or {})
        for name, fact in facts_for(self.function, self._fit_data, Y.shape).items():
            if params.get(name) is None and name not in declared[:2]:
                params[name] = fact
        if "objective_" in getattr(self.function, "__dict__", ()):
            self.function.objective_ = []  # an earlier call's values must not pass for this one's
        with guarded(self.title, self.random_state):
            # A product of int8 labels would overflow.
            returned = self.function(rows, Y.astype(np.int64), **params, **supplied)
            result = list(returned) if isinstance(returned, Iterator) else returned
        keep_objective(self, returned if hasattr(returned, "objective_") else self.function)
        if result is None:
            raise DataError(f"{self.title} returned nothing. Return column indices, best first.")
        return checked_ranking(as_numbers(result, self.title), X.shape[1], f"{self.title} returned")

    def _fit_path(self, data: TrainingData, values: Sequence[Any]) -> Iterator[Self]:
        if "n_features" in named_parameters(self.function):
            # Its subsets need not be nested, so each size needs its own call.
            return Transformer._fit_path(self, data, values)
        return super()._fit_path(data, values)


def checked_ranking(
    values: FloatArray, n_features: int, subject: str, first: int = 0
) -> IndexArray:
    """Distinct column indices counted from `first`, as indices from 0."""
    expected = (
        f"A ranking lists column indices from {first} to {n_features - 1 + first}, best first."
    )
    if values.ndim != 1 or not len(values):
        raise DataError(f"{subject} shape {values.shape}, not a flat list. {expected}")
    if not np.isfinite(values).all():
        raise DataError(f"{subject} NaN or an infinite value. {expected}")
    if (fractions := values[values != np.floor(values)]).size:
        raise DataError(f"{subject} {fractions[0]:g}, a score and not an index. {expected}")
    if (outside := values[(values < first) | (values >= n_features + first)]).size:
        raise DataError(f"{subject} the index {outside[0]:g}, which is out of range. {expected}")
    order = values.astype(np.int64) - first
    if (repeated := np.flatnonzero(np.bincount(order) > 1)).size:
        raise DataError(f"{subject} a repeated index, {repeated[0] + first}. {expected}")
    return order
