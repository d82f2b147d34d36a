"""Base classes of all methods. They implement the public API; subclasses fill in hooks."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction, thresholded
from mlexp.errors import ConfigError, DataError, note
from mlexp.methods import inputs, nested_parameters, outputs
from mlexp.methods.overrides import bypasses_override, checked_output, overrides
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
    aliases: ClassVar[tuple[str, ...]] = ()
    role: ClassVar[str]
    """classifier, selector, projection or preprocessing."""
    grade: ClassVar[Grade]
    citation: ClassVar[Citation | None] = None
    choices: ClassVar[tuple[str, ...]] = ()
    """What the source leaves open, and what we chose: a sentence each."""
    version: ClassVar[int] = 1
    """Raise it with any change to the results, so that stored ones are fitted again."""
    uses_labels: ClassVar[bool] = True
    data_concerns: ClassVar[frozenset[str]] = frozenset()
    """`scale` if the method is sensitive to feature scale; `distance` if to duplicate rows."""
    path_parameter: ClassVar[str | None] = None
    """The parameter whose values can share one fit. A transformer implements `_fit_path`. A
    classifier is fitted at the largest value, and `path(X, values)` yields scores or predictions.
    """
    cheap: ClassVar[bool] = False
    """Whether it costs so little that methods which start with it need not share a job."""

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
    def check_data(cls, params: Mapping[str, Any], n_features: int | None, n_labels: int) -> None:
        """Raise a `ConfigError` or `DataError` if these parameters cannot work on such data.

        A run calls it before any fit. `n_features` is None if only a fit can tell.
        """

    def fit(self, X: Any, y: Any = None, nominal: Any = None, *, Y: Any = None) -> Self:
        """Learn from training rows. `y`, also spelt `Y`, holds the 0/1 labels, rows by labels.

        `nominal` marks the nominal features: a mask, or each feature's number of declared values
        (0 if numeric). A DataFrame's categorical columns are nominal without it.
        """
        with outputs.array_output():
            self._fit(*self._begin_fit(X, inputs.either_spelling(y, Y), nominal))
        return self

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
        self._categories = inputs.categories_of(X)
        self._columns = list(X.columns) if inputs.is_frame(X) else None
        X = inputs.as_matrix(X, self._categories)
        n_rows = X.shape[0]
        Y = inputs.as_labels(Y, n_rows) if self.uses_labels else np.empty((n_rows, 0), np.int8)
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
        if self._columns and inputs.is_frame(X) and list(X.columns) != self._columns:
            raise DataError("X must have the columns that fit saw, in the same order.")
        X = inputs.as_matrix(X, self._categories)
        if X.shape[1] != self.n_features_in_:
            # scikit-learn's checks expect this wording.
            raise DataError(
                f"X has {X.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.required = self.uses_labels
        tags.target_tags.multi_output = True
        return tags


class Classifier(ClassifierMixin, Method):
    """Gives each label of a row a score and a decision."""

    role = "classifier"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if bypasses_override(cls, "_along_subsets"):
            cls._along_subsets = Classifier._along_subsets  # type: ignore[method-assign]

    def predict_proba(self, X: Any) -> FloatArray:
        """Scores within 0 to 1, rows by labels."""
        if not self._has_scoring_hook() and overrides(type(self), "decision_function"):
            return self._user_scores(X, "decision_function").probabilities
        return self._own_prediction(X).probabilities

    def predict(self, X: Any) -> IndexArray:
        """0/1 decisions, rows by labels."""
        return self._scored(X).decisions.astype(np.int64)

    @available_if(lambda self: self._midpoint() is not None)
    def decision_function(self, X: Any) -> FloatArray:
        """The unsquashed scores of a method whose scores are not probabilities."""
        return self._own_prediction(X).scores

    @property
    def classes_(self) -> IndexArray:
        """The labels' indices. scikit-learn's scorers would read two of them as one binary
        target and keep one column of scores, so a pair comes as a 0/1 indicator."""
        if self._n_labels <= 2:
            return np.eye(2, dtype=np.int64)
        return np.arange(self._n_labels)

    def _scores(self, X: Matrix) -> FloatArray:
        raise NotImplementedError

    def _midpoint(self) -> float | None:
        """The score from which a label is predicted; None if the scores are probabilities."""
        return None

    def _predict(self, X: Matrix) -> Prediction:
        """Override it, in place of `_scores`, to decide by another rule than a threshold."""
        return thresholded(self._scores(X), self._midpoint())

    def _prediction(self, X: Any) -> Prediction:
        """What a run measures, and what a wrapper builds on. It obeys a subclass's overrides."""
        if not overrides(type(self), "predict"):
            return self._scored(X)
        decisions = checked_output(self, "predict", X)
        if self._has_scoring_hook() or overrides(type(self), "predict_proba", "decision_function"):
            return self._scored(X)._replace(decisions=decisions == 1)
        note(f"{type(self).__name__} gives only 0/1 decisions, so ranking metrics rest on ties.")
        return thresholded(decisions)

    def _scored(self, X: Any) -> Prediction:
        """The scores, with the decisions that apply unless `predict` is overridden."""
        for call in ("predict_proba", "decision_function"):
            if overrides(type(self), call) and hasattr(self, call):
                return self._user_scores(X, call)
        return self._own_prediction(X)

    def _own_prediction(self, X: Any) -> Prediction:
        with outputs.array_output():
            return self._predict(self._rows(X))

    def _user_scores(self, X: Any, call: str) -> Prediction:
        scores = checked_output(self, call, X)
        return thresholded(scores, None if call == "predict_proba" else self._midpoint() or 0.0)

    def _has_scoring_hook(self) -> bool:
        cls = type(self)
        return cls._scores is not Classifier._scores or cls._predict is not Classifier._predict

    def _along_subsets(
        self,
        X: Matrix,
        Y: LabelArray,
        levels: IndexArray,
        X_test: Matrix,
        subsets: Sequence[IndexArray],
    ) -> list[Callable[[Any], FloatArray]] | None:
        """Share work between growing sets of columns, or return None if that cannot be done.

        For each set, gives a function from a value of `path_parameter` to the test scores that
        a fresh fit on those columns would give.
        """
        return None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = False
        return tags


class Transformer(Method):
    """Passes new features on to the next step."""

    def transform(self, X: Any) -> Any:
        """The new features. A DataFrame stays one if that is needed to keep a feature nominal."""
        with outputs.array_output():
            result = self._transform(self._rows(X))
        # The global setting leaves sparse data sparse, as it could be too large for a DataFrame.
        default = "default" if sparse.issparse(result) else get_config()["transform_output"]
        if getattr(self, "_sklearn_output_config", {}).get("transform", default) == "pandas":
            return outputs.as_frame(result, self.levels_out_, X, self.get_feature_names_out())
        if inputs.is_frame(X) and self.nominal_out_.any():
            return outputs.as_frame(result, self.levels_out_, X, None)
        return result

    def fit_transform(self, X: Any, y: Any = None, nominal: Any = None, *, Y: Any = None) -> Any:
        return self.fit(X, inputs.either_spelling(y, Y), nominal).transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make `transform` return a DataFrame with named columns ("pandas"), or not ("default")."""
        if transform not in (None, "default", "pandas"):
            raise ConfigError(f"transform must be 'default' or 'pandas', not {transform!r}.")
        if transform:
            # `clone` copies an attribute of this name.
            self._sklearn_output_config = {"transform": transform}
        return self

    def get_feature_names_out(self, input_features: Any = None) -> outputs.Names:
        self._check_fitted()
        return self._names_out(outputs.input_names(self, input_features))

    @property
    def levels_out_(self) -> IndexArray:
        """Per output feature, its number of nominal values; the next step's `nominal`."""
        raise NotImplementedError

    @property
    def nominal_out_(self) -> BoolArray:
        return self.levels_out_ > 0

    def _transform(self, X: Matrix) -> Matrix:
        raise NotImplementedError

    def _names_out(self, names: outputs.Names) -> outputs.Names:
        """Preprocessing keeps the input names. Other output is numbered: pca0, pca1 and so on."""
        width = len(self.levels_out_)
        if getattr(self, "role", "") == "preprocessing" and width == len(names):
            return names
        return outputs.numbered(type(self).__name__.lower(), width)

    def _fit_path(self, X: Any, Y: Any, nominal: Any, values: Sequence[Any]) -> Iterator[Self]:
        """A fitted copy for each value of `path_parameter`, equal to a fresh fit at that value."""
        for value in values:
            yield clone(self).set_params(**{str(self.path_parameter): value}).fit(X, Y, nominal)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        return tags
