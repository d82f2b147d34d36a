"""The family of classifiers whose scores are XW, and its members with sparse weights."""

from collections.abc import Hashable, Mapping
from typing import Any, cast

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.errors import note
from mlexp.methods.base import Classifier
from mlexp.methods.base.shared_work import once
from mlexp.methods.inputs import stored_values
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.descent import dot, note_unfinished
from mlexp.methods.numerics.design import Design, design_of, products, summed_products, varies
from mlexp.methods.numerics.solvers import Gram
from mlexp.methods.parameters import Either, Flag, Number, OneOf, param

WEIGHT = Number(least=0)
POSITIVE = Number(above=0)
CENTRED = 0.02
"""Features count as centred if their means hold less than this share of their squares."""
FLAT = 1e-12
"""Scores that differ by less than this between rows are rounding error."""
THRESHOLD_STEPS = 50


def intercept_param(default: bool) -> Any:
    return param(default, Flag(), "add a column of ones, which is penalised like any feature")


def threshold_param() -> Any:
    return param(
        "tuned",
        Either(OneOf("tuned"), Number()),
        "the score from which a label is predicted; `tuned` maximises the training rows' accuracy",
    )


class Linear(Classifier):
    """Scores are raw regression outputs. After `fit`, `coef_` holds W as labels by features, with
    nominal ones spread into one column for each value, and `intercept_` each label's constant."""

    family = "linear and kernel"
    data_concerns = frozenset({"scale"})

    @property
    def n_iter_(self) -> int:
        """Only of those that iterate."""
        return len(self.objective_)

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> Hashable:
        return cls.name, params.get("intercept")

    @property
    def coef_(self) -> FloatArray:
        return self._weights[: len(self._design.origin)].T

    @property
    def intercept_(self) -> FloatArray:
        return self._weights[-1] if self._design.intercept else np.zeros(self._n_labels)

    def _has_intercept(self) -> bool:
        return bool(self._value("intercept"))

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        """W, from the design matrix and the 0/1 labels."""
        raise NotImplementedError

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._design: Design = design_of(X, levels, self._has_intercept())
        rows = self._design(X)
        if not self._design.intercept and _is_centred(rows):
            note(
                f"{self.name} has no intercept, and these features are centred, so it cannot "
                "learn how common a label is. Set intercept: true."
            )
        self._weights = self._solve(rows, once("real labels", [Y], lambda: Y.astype(np.float64)))
        if np.ptp(rows @ self._weights, axis=0).max() < FLAT and varies(Y) and varies(rows):
            note(
                f"{self.name} gives every row the same scores: its penalties do not suit features "
                "of this size. Weaken them, or put minmax or standardize first."
            )

    def _scores(self, X: Matrix) -> FloatArray:
        scores: FloatArray = self._design(X) @ self._weights
        return scores


class Signed(Linear):
    """Fitted to -1/+1 labels. Only a score above 0 predicts a label."""

    _is_seen = cast(Any, True)
    """For each label, whether it is ever positive in training. No other is predicted."""

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._is_seen = Y.any(axis=0)
        super()._fit(X, Y, levels)

    def _midpoint(self) -> float:
        return 0.0

    def _predict(self, X: Matrix) -> Prediction:
        scores = self._scores(X)
        return Prediction(scores, (scores > 0) & self._is_seen, 0.0)


class SparseLinear(Linear):
    """Fitted by accelerated proximal gradient steps, which set many weights to 0.

    A fitted model also has `features_`, the indices of the features that each label uses, and
    `objective_`, the objective after each round.
    """

    family = "label-specific features"

    @property
    def features_(self) -> list[IndexArray]:
        return [np.unique(self._design.origin[weights != 0]) for weights in self.coef_]

    def _midpoint(self) -> float:
        return getattr(self, "threshold_", 0.5)

    def _progress(self, *, relative: bool) -> "Progress":
        progress = Progress(self.name, self._value("max_iter"), self._value("tol"), relative)
        self.objective_ = progress.objective
        return progress

    def _set_threshold(self, scores: FloatArray, Y: FloatArray, known: BoolArray | None) -> None:
        given = self._value("threshold")
        self.threshold_ = tuned_threshold(scores, Y, known) if given == "tuned" else given


class Regression:
    """The products that ssq(XW - Y) and its gradient need, and the ridge solution to start from."""

    def __init__(self, X: Matrix, Y: FloatArray, ridge: float) -> None:
        self.gram = Gram(X)
        self.XY = once("X'Y", [X, Y], lambda: products(X, Y))
        self.YY = once("Y'Y", [Y], lambda: Y.T @ Y)
        self.start = once(("ridge", ridge), [X, Y], lambda: self.gram.ridge(Y, ridge))

    def error(self, W: FloatArray, GW: FloatArray, C: FloatArray | None = None) -> float:
        """ssq(XW - YC), given GW = X'XW. Without C it is ssq(XW - Y)."""
        if C is None:
            error = dot(W, GW) - 2 * dot(W, self.XY) + float(np.trace(self.YY))
        else:
            error = dot(W, GW) - 2 * dot(W, self.XY @ C) + dot(C, self.YY @ C)
        return max(error, 0.0)


class Progress:
    """Records the objective, and applies the stopping rule of Huang's code.

    That rule watches another figure: the smooth terms without their halves, and the count of
    non-zero weights in place of their sum.
    """

    def __init__(self, name: str, max_iter: int, tol: float, relative: bool) -> None:
        self.objective: list[float] = []
        self.max_iter = max_iter
        self._name, self._tol, self._is_relative = name, tol, relative
        self._last = 0.0

    def is_done(self, objective: float, watched: float) -> bool:
        self.objective.append(float(objective))
        allowed = self._tol * abs(self._last) if self._is_relative else self._tol
        change, self._last = abs(watched - self._last), watched
        if watched < 0:
            note(
                f"{self._name} stopped short of converging, as the authors' code does when the "
                "loss turns negative. With so large an alpha the objective may have no minimum."
            )
        elif watched > 0 and change > allowed and len(self.objective) == self.max_iter:
            note_unfinished(self._name, "max_iter", self.max_iter)
        return watched <= 0 or change <= allowed


def step_size(*norms: float) -> float:
    """One over the Lipschitz constant, which is the root of these norms' summed squares."""
    return float(divide_or_zero(1, np.hypot.reduce(norms)))


def tuned_threshold(scores: FloatArray, Y: FloatArray, known: BoolArray | None) -> float:
    """The first of even steps from 0 to the top score with the best mean Jaccard index of rows."""
    cuts = np.arange(THRESHOLD_STEPS + 1) / THRESHOLD_STEPS * max(scores.max(), 0)
    n_rows, n_bins = len(scores), len(cuts) + 1
    bins = np.searchsorted(cuts, scores, side="right") + n_bins * np.arange(n_rows)[:, None]

    def reaching(cells: BoolArray) -> IndexArray:
        """Rows by cuts: how many of these cells score at least the cut."""
        counts = np.bincount(bins[cells], minlength=n_rows * n_bins).reshape(n_rows, n_bins)
        return np.cumsum(counts[:, :0:-1], axis=1)[:, ::-1]

    negative = Y == 0 if known is None else (Y == 0) & known
    either = Y.sum(axis=1, keepdims=True) + reaching(negative)
    accuracy = divide_or_zero(reaching(Y == 1), either).sum(axis=0)
    # With no positive score, every cut is 0 and would predict all labels.
    return float(cuts[np.argmax(accuracy)]) if cuts[-1] > 0 else 0.5


def _is_centred(X: Matrix) -> bool:
    if stored_values(X).min(initial=0) >= 0:
        return False
    sums = np.asarray(X.sum(axis=0)).ravel()
    return bool(sums @ sums < CENTRED * X.shape[0] * summed_products(X, X, 0).sum())
