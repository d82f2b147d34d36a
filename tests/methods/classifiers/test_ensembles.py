"""`ensemble`, `calibrate` and `auto`."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score, precision_score, roc_auc_score

import mlexp
from mlexp import Auto, Calibrate, Ensemble
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Classifier
from mlexp.methods.families.blended import _calibrated_loss
from mlexp.methods.numerics.blending import greedy_weights
from mlexp.models.state_checks import parts_of


class Given(Classifier):
    """Raw scores: some of the features, as they are."""

    first: int = 0

    def _fit(self, X, Y, levels):
        pass

    def _scores(self, X):
        return X[:, self.first : self.first + self._n_labels]

    def _midpoint(self):
        return 0.0


def sample(n_rows, seed=0):
    """The first three features are five times the log odds, plus 7. The others are noise."""
    rng = np.random.default_rng(seed)
    odds = rng.normal([-1, -2, -3], 1.5, (n_rows, 3))
    X = np.column_stack([5 * odds + 7, rng.normal(size=odds.shape)])
    return X, (rng.random(odds.shape) < expit(odds)).astype(int), expit(odds)


(X, Y, _), (NEW, TRUTH, CHANCES) = sample(3000), sample(4000, 1)


def test_calibration_recovers_the_true_probabilities():
    model = Calibrate(base=Given()).fit(X, Y)
    assert np.abs(model.predict_proba(NEW) - CHANCES).mean() < 0.01
    assert (model.predict(NEW) == (model.predict_proba(NEW) >= 0.5)).all()


def test_a_score_at_the_threshold_is_a_yes():
    model = Calibrate(base=Given()).fit(X, Y)
    model.thresholds_ = model.predict_proba(NEW)[0]
    assert model.predict(NEW)[0].all()


def test_auto_compares_its_members_by_their_calibrated_squared_error():
    odds = np.log(CHANCES / (1 - CHANCES))
    raw = Prediction(5 * odds + 7, odds > 0, 0.0)
    loss = _calibrated_loss(raw, TRUTH == 1, np.ones(TRUTH.shape, bool))
    assert loss == pytest.approx(((CHANCES - TRUTH) ** 2).sum(), rel=0.01)


def test_a_useless_member_gets_no_weight_and_is_not_kept():
    model = Ensemble(members=[Given(first=3), Given()]).fit(X, Y)
    assert [member["weight"] for member in model.summary_["members"]] == [0, 1]
    assert [member.first for member in model.members_.values()] == [0]


def test_greedy_weights_find_a_known_mix():
    rng = np.random.default_rng(0)
    first, second, other = rng.random((3, 50_000))
    truth = rng.random(50_000) < 0.75 * first + 0.25 * second
    assert greedy_weights([first, second, other], truth).tolist() == [0.75, 0.25, 0]


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_the_decisions_come_near_the_best_cut_on_the_test_rows(average):
    found = Calibrate(base=Given(), measure=f"{average}_f1").fit(X, Y).predict(NEW)
    best = max(f1_score(TRUTH, cut <= CHANCES, average=average) for cut in np.arange(1, 10) / 20)
    assert f1_score(TRUTH, found, average=average) > best - 0.01


@pytest.mark.parametrize("precision", [0.6, 0.8])
def test_a_precision_is_reached_on_new_rows(precision):
    found = Calibrate(base=Given(), precision=precision).fit(X, Y).predict(NEW)
    assert precision - 0.02 < precision_score(TRUTH, found, average="micro") < precision + 0.08


def test_held_out_figures_know_nothing_of_a_rows_group():
    rows, labels = np.tile(X[:60, 3:], (5, 1)), np.tile(Y[:60], (5, 1))
    members = [mlexp.MLkNN(k=3), mlexp.KernelRidge(), mlexp.ExtraTrees(n_trees=20)]
    parted, whole = (
        Ensemble(members=members).fit(rows, labels, groups=groups).summary_["blend"]["micro_f1"]
        for groups in (None, np.arange(300) % 60)
    )
    assert parted > 0.95
    assert whole < 0.6


def test_on_many_rows_only_some_folds_are_scored(monkeypatch):
    monkeypatch.setattr("mlexp.methods.families.blended.ENOUGH_ROWS", 700)
    sizes = []
    monkeypatch.setattr(Given, "_fit", lambda self, X, *_: sizes.append(len(X)))
    assert np.abs(Calibrate(base=Given()).fit(X, Y).predict_proba(NEW) - CHANCES).mean() < 0.03
    assert sizes == [3000, 2400, 2400]


def test_auto_boosts_a_table_with_useless_columns_and_keeps_no_row():
    rows = np.random.default_rng(0).normal(size=(1400, 20))
    labels = np.column_stack([(rows[:, 0] > 0) ^ (rows[:, 1] > 0), abs(rows[:, 2]) < 0.3])
    model = Auto(effort="quick").fit(rows[:900], labels[:900])
    assert model.summary_["members"][-1]["member"] == "boosting"
    assert roc_auc_score(labels[900:], model.predict_proba(rows[900:])) > 0.95
    assert not any(900 in getattr(part, "shape", ()) for part in parts_of(model))


@pytest.mark.parametrize("effort", ["quick", "normal"])
def test_auto_reads_emoji_and_negation_beside_numbers(effort):
    notes = ["😂😂", "???", "", "Good, not bad", "Bad, not good"] * 16
    labels = np.column_stack([np.tile(np.eye(5), (16, 1)), X[:80, 3] > 0])
    rows = mlexp.WithText(X[:80, 3:4], {"note": notes})
    assert (Auto(effort=effort).fit(rows, labels).predict(rows) == labels).mean() > 0.98
