"""Classifiers that blend members on their held-out scores, and tune their decisions on the same."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import clone

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import DECISION_THRESHOLD, Prediction, thresholded
from mlexp.errors import note
from mlexp.methods.base import Classifier, TrainingData
from mlexp.methods.families.held_out import held_out, shared_fit, shared_prediction
from mlexp.methods.families.self_scaling import SelfScaling
from mlexp.methods.numerics.blending import Blend, fit_logistic, log_odds
from mlexp.methods.numerics.cut_measures import MEASURES, MeasureName
from mlexp.methods.numerics.decision_cuts import NEVER, cut_for_precision, cuts_for
from mlexp.methods.numerics.holdout import even_folds
from mlexp.methods.parameters import SHARE, Either, Nothing, Whole, param, seed_param
from mlexp.terminal import narrate

ENOUGH_ROWS, MOST_CELLS, FEWEST_ROWS = 10_000, 3_000_000, 1000
"""Folds are scored until they have enough rows. The blend learns from at most so many cells."""

Losses = dict[str, float]
"""By their titles, the held-out squared error of the members so far, once calibrated."""


class Blended(Classifier):
    """A fitted model has `thresholds_`, and in `summary_` each member's weight and figures."""

    family = "ensembles"
    uses_known = True

    measure: str = param("micro_f1", MeasureName(), "the metric that the decisions are tuned for")
    precision: float | None = param(
        None, Either(SHARE, Nothing()), "if given, the decisions reach it on held-out rows instead"
    )
    random_state: int | None = seed_param()

    def _members(self, data: TrainingData, losses: Losses) -> Iterator[tuple[str, Classifier]]:
        """Each unfitted member, with a title. `losses` grows meanwhile."""
        raise NotImplementedError

    def _n_folds(self, n_rows: int) -> int:
        return int(self._value("folds"))

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._fit_members(self._data_of(X, Y, levels))

    def _fit_members(self, data: TrainingData) -> None:
        folds, rows = self._folds(data)
        known = np.ones(data.Y.shape, bool) if data.known is None else data.known
        shares = (data.Y.sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)
        truth, known = data.Y[rows] == 1, known[rows]
        losses: Losses = {}
        models, predictions = [], []
        for title, member in self._members(data, losses):
            narrate(f"  {title}")
            model, prediction = _fitted(member, data, folds, rows)
            models.append(model)
            predictions.append(prediction)
            losses[title] = _calibrated_loss(prediction, truth, known)
        self._blend = Blend(predictions, truth, known, shares)
        self.members_ = {str(at): m for at, m in enumerate(models) if self._blend.weights[at]}
        scores = self._blend(dict(enumerate(predictions)))
        self.thresholds_ = np.where(data.Y.any(axis=0), self._cuts(scores, truth, known), NEVER)
        each = (self._blend.calibrated(*pair) for pair in enumerate(predictions))
        self.summary_: dict[str, Any] = {
            "members": [
                {"member": title, "weight": float(weight), **_figures(own, truth, known)}
                for title, weight, own in zip(losses, self._blend.weights, each, strict=True)
            ],
            "blend": _figures(scores, truth, known),
            "decisions": _decided(scores >= self.thresholds_, truth, known),
        }

    def _folds(self, data: TrainingData) -> tuple[list[IndexArray], IndexArray]:
        """Those to score, and the rows among them to learn from."""
        rng = np.random.default_rng(self._value("random_state"))
        folds = even_folds(data, self._n_folds(len(data.Y)), rng)
        if len(folds) == 1 and len(data.Y) > 1:
            note(f"{self.name}: the training rows are one group, so none can be held out.")
        count = 1 + np.searchsorted(np.cumsum(list(map(len, folds))), ENOUGH_ROWS)
        most = max(FEWEST_ROWS, MOST_CELLS // data.Y.shape[1])
        return folds[:count], np.sort(rng.permutation(np.concatenate(folds[:count]))[:most])

    def _cuts(self, scores: FloatArray, truth: BoolArray, known: BoolArray) -> FloatArray | float:
        if not known.any():
            return DECISION_THRESHOLD
        if (precision := self._value("precision")) is None:
            return cuts_for(self._value("measure"), scores, truth, known)
        if (cut := cut_for_precision(precision, scores[known], truth[known])) == NEVER:
            note(f"{self.name}: no cut has a precision of {precision:g}, so nothing is predicted.")
        return cut

    def _predict(self, X: Matrix) -> Prediction:
        scores = self._blend({int(at): shared_prediction(m, X) for at, m in self.members_.items()})
        return Prediction(scores, scores >= self.thresholds_)


def folds_param() -> Any:
    return param(5, Whole(2), "folds for the held-out scores; they keep groups whole")


def _fitted(
    member: Classifier, data: TrainingData, folds: list[IndexArray], rows: IndexArray
) -> tuple[Classifier, Prediction]:
    """On all the rows, with the held-out prediction for some."""
    if isinstance(member, SelfScaling) and member.scores_itself:
        model = clone(member)
        return model, thresholded(model._fit_scoring(data)[rows])
    model = shared_fit(member, data)
    if len(folds[0]) == len(data.Y):
        return model, shared_prediction(model, data.X).rows(rows)
    scored = np.sort(np.concatenate(folds))
    return model, held_out(member, model, data, folds).rows(np.searchsorted(scored, rows))


def _calibrated_loss(prediction: Prediction, truth: BoolArray, known: BoolArray) -> float:
    odds = log_odds(prediction, bool(np.isin(prediction.scores, (0, 1)).any()))[known]
    slope, intercept = fit_logistic([odds], truth[known])
    return float(((expit(slope * odds + intercept) - truth[known]) ** 2).sum())


def _figures(scores: FloatArray, truth: BoolArray, known: BoolArray) -> dict[str, float]:
    if not known.any():
        return {}
    cuts = cuts_for("micro_f1", scores, truth, known)
    brier = float(((scores - truth)[known] ** 2).mean())
    return {"brier": brier, "micro_f1": _decided(scores >= cuts, truth, known)["f1"]}


def _decided(decisions: BoolArray, truth: BoolArray, known: BoolArray) -> dict[str, float]:
    counts = [cells[known].sum() for cells in (decisions & truth, decisions, truth, known)]
    kinds = ("precision", "recall", "f1")
    return {kind: float(MEASURES[f"micro_{kind}"].of_counts(*counts)) for kind in kinds}
