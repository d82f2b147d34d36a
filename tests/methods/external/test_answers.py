"""An outside estimator's raw scores and own decisions, as a step and as a base."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import GaussianNB

import mlexp
from mlexp.errors import DataError
from mlexp.methods import registry
from mlexp.methods.external.foreign import ForeignClassifier

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 5))
Y = (X[:, :3] + X[:, 3:4] + rng.normal(size=(80, 3)) > 0.3).astype(int)
FAMILIES = ["br", "cc", "cpdbr", "dbr", "ecc", "fbr", "flbr", "gcc", "lift", "mlsf", "prudent"]


class Linear:
    def __init__(self, gain=1):
        self.gain = gain

    def fit(self, X, Y):
        self.w = np.linalg.lstsq(np.c_[X, np.ones(len(X))], 2.0 * Y - 1, rcond=None)[0]
        return self

    def decision_function(self, X):
        return self.gain * (np.c_[X, np.ones(len(X))] @ self.w)


class Saying(Linear):
    def __init__(self, say):
        self.gain, self.say = 1, say

    def predict(self, X):
        return self.say(self.decision_function(X))


class Shifted(Linear):
    def decision_function(self, X):
        return super().decision_function(X) + 0.4


def eager(values):
    return values >= -0.4


def family(name, base):
    method = registry.find(name)
    seed = {"random_state": 0} if "random_state" in method.parameters() else {}
    return method(base=base, **seed)


def step(estimator, Y=Y):
    return ForeignClassifier(estimator=estimator, jointly=True).fit(X, Y)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_keeps_large_decision_values_apart(name):
    small, large = (family(name, Linear(gain)).fit(X, Y) for gain in (1, 1024))
    values = small.decision_function(X)
    graded = np.abs(values) < 1e29
    assert_allclose(large.decision_function(X)[graded], 1024 * values[graded])
    assert_allclose(small.predict_proba(X), expit(values))
    assert_array_equal(large.predict(X), values >= 0)


@pytest.mark.parametrize("name", sorted(set(FAMILIES) - {"ecc", "prudent"}))
def test_a_lower_threshold_in_predict_decides_as_higher_scores_would(name):
    own, shifted = (family(name, base).fit(X, Y) for base in (Saying(eager), Shifted()))
    assert_array_equal(own.predict(X), shifted.predict(X))
    assert (own.predict(X) != (own.decision_function(X) >= 0)).any()


def test_prudent_takes_the_decision_of_the_level_that_answers():
    model = family("prudent", Saying(eager)).fit(X, Y)
    assert_array_equal(model.predict(X), eager(model.decision_function(X)))


def test_chains_vote_if_the_base_has_its_own_predict():
    model = mlexp.ECC(base=Saying(eager), n_chains=3, random_state=0).fit(X, Y)
    assert_array_equal(model.predict(X), sum(chain.predict(X) for chain in model.chains_) >= 2)


def test_a_chain_that_missed_a_rare_label_does_not_outweigh_the_others():
    rare = np.column_stack([Y, np.arange(80) == 0])
    model = mlexp.ECC(base=Linear(), random_state=0).fit(X, rare)
    assert min(chain.decision_function(X).min() for chain in model.chains_) < -1e29
    assert np.abs(model.decision_function(X)).max() < 10


@pytest.mark.parametrize(
    "form", [np.array, lambda said: 2 * said - 1, sparse.csr_matrix, lambda said: said.tolist()]
)
def test_decisions_come_in_any_usual_form(form):
    model = step(Saying(lambda values: form(eager(values))))
    assert_array_equal(model.predict(X), eager(Linear().fit(X, Y).decision_function(X)))


@pytest.mark.parametrize("say", [np.array, expit])
def test_a_predict_that_returns_scores_is_passed_over_with_a_warning(say):
    model = step(Saying(say))
    with pytest.warns(mlexp.MlexpWarning, match="predict returns scores"):
        assert_array_equal(model.predict(X), Linear().fit(X, Y).decision_function(X) >= 0)


@pytest.mark.parametrize(
    ("say", "words"),
    [
        (lambda values: (values > 0) + 1, "returned 2, which is no decision"),
        (lambda values: values.argmax(axis=1), "not 80 rows by 3 labels"),
        (lambda values: values * np.nan, "returned NaN"),
        (lambda values: np.where(values > 0, "yes", "no"), "not an array of numbers"),
        (lambda values: None, "returned shape"),
    ],
)
def test_a_predict_that_returns_nonsense_is_refused(say, words):
    with pytest.raises(DataError, match=f"Saying: predict.*{words}"):
        step(Saying(say)).predict(X)


@pytest.mark.filterwarnings("ignore::mlexp.MlexpWarning", "ignore:Label")
@pytest.mark.parametrize(
    "fit",
    [
        lambda Y: mlexp.BR(base=Linear(1e6)).fit(X, Y),
        lambda Y: mlexp.LIFT(base=Ridge()).fit(X, Y),
        lambda Y: step(OneVsRestClassifier(RidgeClassifier()), Y),
        lambda Y: step(ClassifierChain(GaussianNB()), Y),
    ],
)
def test_a_label_with_one_class_ranks_first_or_last(fit):
    scores, decisions, _ = fit(np.column_stack([np.zeros(80), np.ones(80), Y]))._prediction(X)
    assert np.isfinite(scores).all()
    assert (scores[:, :1] < scores[:, 2:]).all()
    assert (scores[:, 1:2] > scores[:, 2:]).all()
    assert_array_equal(decisions[:, :2], [[False, True]] * 80)


def test_a_subclass_that_overrides_a_hook_of_the_release_is_still_obeyed():
    class Halved(mlexp.BR):
        def _scores(self, X):
            return super()._scores(X) / 2

    class FirstLevel(mlexp.DBR):
        def _merge(self, first, second):
            return first

    for base in (None, Linear(), LogisticRegression()):
        expected = mlexp.BR(base=base).fit(X, Y).predict_proba(X)
        assert_allclose(Halved(base=base).fit(X, Y).predict_proba(X), expected / 2)
        assert_allclose(FirstLevel(base=base).fit(X, Y).predict_proba(X), expected)
