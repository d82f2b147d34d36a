"""Any scikit-learn transformer or feature selector, as a step."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.errors import DataError, note
from mlexp.methods.base import Transformer
from mlexp.methods.base.outputs import Names, numbered
from mlexp.methods.external.calling import (
    Features,
    as_numbers,
    guarded,
    keep_objective,
    named_parameters,
    wants_one_target,
)
from mlexp.methods.external.supplied import fit_outside, wanted_facts
from mlexp.methods.inputs import as_matrix, stored_values
from mlexp.methods.selector import Selector
from mlexp.methods.ties import best_first


class ForeignTransformer(Transformer):
    """Passes on what an estimator's `transform` returns, as numeric features."""

    name = "foreign"
    role = "transformer"

    estimator: Any = None
    supervised: bool = True
    """False keeps the labels from it."""
    title: str = ""
    random_state: int | None = None
    fill_missing: bool | None = None

    @property
    def uses_labels(self) -> bool:  # type: ignore[override]
        return self.supervised

    def _takes_unknown(self) -> bool:
        return not self.supervised or "known" in named_parameters(self.estimator.fit)

    @property
    def levels_out_(self) -> IndexArray:
        return np.zeros(self._width, dtype=np.int64)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._fit_model(X, Y, levels)
        self._width = self._transform(X).shape[1]

    def _fit_model(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._features = Features(self.estimator, self.title, X, levels, self.fill_missing)
        fit = self.estimator.fit
        takes_labels = self.supervised and len(named_parameters(fit)) - len(wanted_facts(fit)) != 1
        with guarded(self.title, self.random_state):
            try:
                self._fit_to(X, Y.astype(np.int64) if takes_labels else None)
            except ValueError as error:
                if not takes_labels or not wants_one_target(self.estimator, error):
                    raise
                note(f"{self.title} takes one target, so each distinct label set is one class.")
                self._fit_to(X, np.unique(Y, axis=0, return_inverse=True)[1].ravel())
        keep_objective(self, self.model_)

    def _fit_to(self, X: Matrix, y: Any) -> None:
        self.model_ = clone(self.estimator, safe=False)
        fit_outside(self.model_, self._features(X), y, self._fit_data, self.title)

    def _transform(self, X: Matrix) -> Matrix:
        with guarded(self.title, self.random_state):
            result = self.model_.transform(self._features(X))
        title = f"{self.title}: transform"
        if not sparse.issparse(result):
            result = as_numbers(result, title)
        if result.ndim != 2 or result.shape[0] != X.shape[0] or not result.shape[1]:
            raise DataError(
                f"{title} returned shape {result.shape}, not {X.shape[0]} rows by some features."
            )
        values = stored_values(sparse.csr_matrix(result) if sparse.issparse(result) else result)
        made_nan = np.isnan(values).any() and not np.isnan(stored_values(X)).any()
        if made_nan or np.isinf(values).any():
            raise DataError(f"{title} returned {'NaN' if made_nan else 'an infinite value'}.")
        return as_matrix(result)

    def _names_out(self, names: Names) -> Names:
        if not hasattr(self.model_, "get_feature_names_out"):
            return numbered(type(self.model_).__name__.lower(), self._width)
        # The estimator saw a nominal feature as one column for each value.
        encoded = [
            name if width == 1 else f"{name}_{j}"
            for name, width in zip(names, np.bincount(self._features.origin), strict=True)
            for j in range(width)
        ]
        return np.asarray(self.model_.get_feature_names_out(encoded), dtype=object)


class ForeignSelector(Selector, ForeignTransformer):
    """Keeps the original columns that an estimator's `get_support` marks, however many."""

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._fit_model(X, Y, levels)
        origin = self._features.origin
        mask = np.asarray(self.model_.get_support())
        if mask.shape != origin.shape or mask.dtype != bool:
            raise DataError(f"{self.title}: get_support must mask the {len(origin)} features.")
        if not mask.any():
            raise DataError(f"{self.title} kept no feature.")
        kept = np.flatnonzero(mask)
        scores = np.asarray(getattr(self.model_, "scores_", ()))
        if scores.shape == mask.shape:
            kept = kept[best_first(np.nan_to_num(scores[kept], nan=-np.inf))]
        # A nominal feature stays if any of its one-hot columns does.
        self.selected_ = np.array(list(dict.fromkeys(origin[kept])))
