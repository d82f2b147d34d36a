"""What every step shares: its parameters, `fit`, and the validation of its input."""

import dataclasses
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from typing import Any, ClassVar, Self, cast, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from mlexp.core.arrays import IndexArray, LabelArray, Matrix, from_polars, is_frame
from mlexp.core.citation import Citation
from mlexp.core.labels import TOP_K, are_many, as_sparse, is_sparse
from mlexp.errors import ConfigError, DataError, note
from mlexp.extras import require
from mlexp.methods import inputs
from mlexp.methods.base import nested_parameters, outputs
from mlexp.methods.base.overrides import bypasses_override
from mlexp.methods.base.texts import reading, unwrapped
from mlexp.methods.base.training_data import NO_DATA, DataShape, TrainingData
from mlexp.methods.base.unknown_labels import with_labels_drawn
from mlexp.methods.parameters import Parameter


class Grade(StrEnum):
    VERIFIED = "verified"
    """Matches numbers from the original code or a published table."""
    DEFINED = "defined"
    """Follows a published definition, and is tested against a slow, literal version."""
    RECONSTRUCTED = "reconstructed"
    """Rebuilt from prose; `choices` lists what we had to decide."""


@dataclass_transform(kw_only_default=True, eq_default=False)
class Method(BaseEstimator):
    """A step of an experiment. Subclasses are dataclasses: declare fields with `param`."""

    name: ClassVar[str]
    """As a config spells it, and the name of its file."""
    role: ClassVar[str]
    """classifier, selector, projection or preprocessing."""
    family: ClassVar[str] = ""  # its heading in `mlexp methods`; if empty, that of its role
    grade: ClassVar[Grade]
    citation: ClassVar[Citation | None] = None
    choices: ClassVar[tuple[str, ...]] = ()
    """What the source leaves open, and what we chose: a sentence each."""
    version: ClassVar[int] = 1
    """Raise it with any change to the results, so that stored ones are fitted again."""
    needs_extra: ClassVar[str] = ""
    """The one of `extras.EXTRAS` that it needs. Import that library only inside functions."""
    uses_labels: ClassVar[bool] = True
    data_concerns: ClassVar[frozenset[str]] = frozenset()
    """`scale` if the method is sensitive to feature scale; `distance` if to duplicate rows."""
    path_parameter: ClassVar[str | None] = None
    """The parameter whose values can share one fit. A transformer implements `_fit_path`. A
    classifier is fitted at the largest value, and `path(X, values)` yields scores or predictions.
    """
    cheap: ClassVar[bool] = False
    """Whether it costs so little that methods which start with it need not share a job."""
    uses_known: ClassVar[bool] = False
    """Whether it passes over unknown labels, by `TrainingData.known`. Else they are drawn."""
    takes_sparse_labels: ClassVar[bool] = False
    """Whether `_fit` takes very many labels as they are. It then predicts a row's best alone."""
    keeps_rows: ClassVar[bool] = False
    """Whether training rows can be read from the fitted step."""

    _fit_data = NO_DATA
    """Held only during a fit, since `fit` and the hooks, which users override, take arrays."""
    _parents = cast(Matrix, None)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        dataclasses.dataclass(cls, eq=False, repr=False, kw_only=True)
        if bypasses_override(cls, "path") or bypasses_override(cls, "_fit_path"):
            cls.path_parameter = None

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        fields = getattr(cls, "__dataclass_fields__", {}).values()
        return {field.name: field.metadata["parameter"] for field in fields if field.metadata}

    @classmethod
    def check_extras(cls, params: Mapping[str, Any]) -> None:
        """Raise `MissingExtra` if a library that these parameters need is not installed."""
        title = getattr(cls, "name", cls.__name__)
        if cls.needs_extra:
            require(cls.needs_extra, title)
        for name, parameter in cls.parameters().items():
            if parameter.extra and params.get(name, parameter.default) != parameter.default:
                require(parameter.extra, f"{title} with `{name}`")

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        """Raise a `ConfigError` or `DataError` if these parameters cannot work on such data.

        A run calls it before any fit.
        """

    @classmethod
    def reads(cls, params: Mapping[str, Any]) -> Collection[str]:
        """Which of `texts` and `parents` it uses. A run gives it only those.

        The steps in its parameters speak for themselves.
        """
        return ()

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> Hashable | None:
        """Equal for the steps, of any method, that share work through `shared_work.once`."""
        return None

    def fit(
        self,
        X: Any,
        y: Any = None,
        nominal: Any = None,
        *,
        Y: Any = None,
        groups: Any = None,
        known: Any = None,
        words: Any = None,
        **facts: Any,
    ) -> Self:
        """Learn from training rows. `y`, also spelt `Y`, holds the 0/1 labels, rows by labels.

        `nominal` marks the nominal features: a mask, or each feature's number of declared values
        (0 if numeric). A DataFrame's categorical columns are nominal without it.
        `groups` keeps rows together in the method's own hold-outs. `known` is a mask like `y`,
        false where a label is unknown. `words` marks the features that are
        word counts, for `tfidf`. `parents` is as in a `Dataset`. For raw text, X is a `WithText`.
        """
        with outputs.array_output(), unwrapped(X) as features:
            if features is not X:
                facts["texts"] = X.texts
            arrays = self._begin_fit(features, inputs.either_spelling(y, Y), nominal)
            data = self._data_of(*arrays).told(groups, known, words, **facts)
            data = self._learnable(data)
            if data.parents is not None or self._parents is not None:
                self._parents = data.parents
            with self._holding(data):
                self._fit(data.X, data.Y, data.levels)
        return self

    def _learnable(self, data: TrainingData) -> TrainingData:
        return data if data.known is None or self._takes_unknown() else with_labels_drawn(data)

    def _top_k_for(self, Y: Any) -> int | None:
        """Within `_fit`: how many scores a row is to keep; None for all."""
        return (self._fit_data.top_k or TOP_K) if is_sparse(Y) else None

    def _takes_unknown(self) -> bool:
        return self.uses_known or not self.uses_labels

    def _fit_on(self, data: TrainingData) -> Self:
        """`fit` as runs and wrappers call it."""
        with self._holding(data):
            self.fit(data.X, data.Y, data.levels)
        return self

    def _data_of(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> TrainingData:
        """A hook's arguments, with the facts of this fit, to pass on to an inner one.

        A subclass may have changed the arrays on the way. What no longer fits them is left out.
        """
        data = self._fit_data
        if not data.facts:
            return TrainingData(X, Y, levels)
        if X.shape[1] != data.X.shape[1]:
            data = data.without("features")
        is_same = X.shape[0] == data.X.shape[0]
        if not self.uses_labels:
            data = data.without("labels")
        elif is_same and is_sparse(data.Y):
            is_same = data.Y.shape == Y.shape and not (as_sparse(Y) != data.Y).nnz
        elif is_same and Y is not data.Y:
            given = np.reshape(data.Y, (len(Y), -1))
            is_same = np.array_equal(given, Y)
            data = data if given.shape == Y.shape else data.without("labels")
        if not is_same:
            if data.groups is not None or self._fit_data.known is not None:
                note(
                    f"{type(self).__name__}.fit changes the rows or their labels, so the method "
                    "does not know their groups, or which labels are unknown."
                )
            data = data.without("rows")
        return dataclasses.replace(data, X=X, Y=Y, levels=levels)

    @contextmanager
    def _holding(self, data: TrainingData) -> Iterator[None]:
        before, self._fit_data = self._fit_data, data
        try:
            with reading(data.texts):
                yield
        finally:
            self._fit_data = before
            if before is NO_DATA:
                del self._fit_data

    @property
    def feature_names_in_(self) -> outputs.Names:
        """The training columns' names. It exists only if they were all text."""
        columns = getattr(self, "_columns", None)
        if not columns or not all(isinstance(name, str) for name in columns):
            raise AttributeError("feature_names_in_ needs a fit on a DataFrame with named columns.")
        return np.array(columns, dtype=object)

    @feature_names_in_.setter
    def feature_names_in_(self, names: Any) -> None:
        # A subclass may set it, directly or through scikit-learn's `validate_data`.
        self._columns: list[Any] | None = list(names)

    @feature_names_in_.deleter
    def feature_names_in_(self) -> None:
        self._columns = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep)
        if deep:
            for name, learner in nested_parameters.default_learners(self, {}).items():
                params |= {f"{name}__{key}": value for key, value in learner.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        params = nested_parameters.with_default_learners(self, params)
        super().set_params(**nested_parameters.through_wrapper(self, params))
        return self

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        """Learn, without writing to the arguments. Y has no columns unless `uses_labels`."""
        raise NotImplementedError

    def _value(self, name: str) -> Any:
        """A parameter in canonical form: 0.2 for `20%`."""
        check, value = self.parameters()[name].check, getattr(self, name)
        try:
            return check.parse(value)
        except ValueError:
            raise ConfigError(f"{self.name}: {name} must be {check}, not {value!r}.") from None

    def _begin_fit(self, X: Any, Y: Any, nominal: Any) -> tuple[Matrix, LabelArray, IndexArray]:
        for name in self.parameters():
            self._value(name)
        self.check_extras(vars(self))
        self._categories = inputs.categories_of(X := from_polars(X))
        self._columns = list(X.columns) if is_frame(X) else None
        X = inputs.as_matrix(X, self._categories)
        n_rows = X.shape[0]
        if self.uses_labels:
            is_large = is_sparse(Y) and (bool(self._fit_data.top_k) or are_many(Y.shape))
            Y = inputs.as_labels(Y, n_rows, is_large and self.takes_sparse_labels)
        else:
            Y = np.empty((n_rows, 0), np.int8)
        self._levels = inputs.as_levels(X, nominal, self._categories)
        self._n_labels = Y.shape[1]
        self.n_features_in_ = X.shape[1]
        return X, Y, self._levels

    def _check_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError(f"Call fit before using this {type(self).__name__}.")

    def _rows(self, X: Any) -> Matrix:
        """New rows, checked against the training rows."""
        self._check_fitted()
        X = from_polars(X)
        if self._columns and is_frame(X) and list(X.columns) != self._columns:
            raise DataError("X must have the columns that fit saw, in the same order.")
        X = inputs.as_matrix(X, self._categories)
        if X.shape[1] != self.n_features_in_:
            # scikit-learn's checks expect this wording.
            raise DataError(
                f"X has {X.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return X

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.check_extras(vars(self))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.required = self.uses_labels
        tags.target_tags.multi_output = True
        return tags
