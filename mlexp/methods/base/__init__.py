"""Base classes of classifiers and transformers: the public API, and hooks for subclasses."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix, is_frame
from mlexp.core.hierarchy import consistent
from mlexp.core.prediction import Prediction, thresholded
from mlexp.errors import ConfigError, note
from mlexp.methods import inputs
from mlexp.methods.base import outputs
from mlexp.methods.base.method import Grade, Method
from mlexp.methods.base.overrides import bypasses_override, checked_output, overrides
from mlexp.methods.base.texts import WithText, reading, texts_of, unwrapped
from mlexp.methods.base.training_data import DataShape, TrainingData

__all__ = [
    "Classifier",
    "DataShape",
    "Grade",
    "Method",
    "TrainingData",
    "Transformer",
    "WithText",
    "texts_of",
]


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
        with outputs.array_output(), unwrapped(X) as features:
            return consistent(self._predict(self._rows(features)), self._parents)

    def _user_scores(self, X: Any, call: str) -> Prediction:
        scores = checked_output(self, call, X)
        midpoint = None if call == "predict_proba" else self._midpoint() or 0.0
        return consistent(thresholded(scores, midpoint), self._parents)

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
        if isinstance(X, WithText):
            with reading(X.texts):
                return WithText(Transformer.transform(self, X.X), X.texts)
        with outputs.array_output():
            result = self._transform(self._rows(X))
        # The global setting leaves sparse data sparse, as it could be too large for a DataFrame.
        default = "default" if sparse.issparse(result) else get_config()["transform_output"]
        if getattr(self, "_sklearn_output_config", {}).get("transform", default) == "pandas":
            return outputs.as_frame(result, self.levels_out_, X, self.get_feature_names_out())
        if is_frame(X) and self.nominal_out_.any():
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

    def _columns_out(self) -> IndexArray | None:
        """The input column that each output column stands for. None after a projection."""
        if hasattr(self, "columns_kept_"):
            return np.asarray(self.columns_kept_)
        width = len(self.levels_out_)
        is_same = width == getattr(self, "n_features_in_", width)
        return (
            np.arange(width) if is_same and getattr(self, "role", "") == "preprocessing" else None
        )

    def _names_out(self, names: outputs.Names) -> outputs.Names:
        """Kept columns keep their names. Other output is numbered: pca0, pca1 and so on."""
        if (kept := self._columns_out()) is not None:
            return names[kept]
        return outputs.numbered(type(self).__name__.lower(), len(self.levels_out_))

    def _fit_path(self, data: TrainingData, values: Sequence[Any]) -> Iterator[Self]:
        """A fitted copy for each value of `path_parameter`, equal to a fresh fit at that value."""
        for value in values:
            yield clone(self).set_params(**{str(self.path_parameter): value})._fit_on(data)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        return tags
