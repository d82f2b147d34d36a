"""A run obeys the public methods that a user's subclass overrides."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from mlexp import SCLS, MlexpError, MlexpWarning, MLkNN
from mlexp.methods.base import Classifier
from tests.methods.samples import mixed

X, Y, _ = mixed(0)
SCORES = MLkNN().fit(X, Y).predict_proba(X)


class Eager(MLkNN):
    def predict(self, X):
        return self.predict_proba(X) >= 0.2


class Reversed(MLkNN):
    def predict_proba(self, X):
        return 1 - super().predict_proba(X)


class Margins(MLkNN):
    def decision_function(self, X):
        return 1000 * (self.predict_proba(X) - 0.3)


class Halved(MLkNN):
    def _scores(self, X):
        return super()._scores(X) / 2


@pytest.mark.parametrize(
    ("kind", "scores", "decisions"),
    [
        (Eager, SCORES, SCORES >= 0.2),
        (Reversed, 1 - SCORES, 1 - SCORES >= 0.5),
        (Margins, 1000 * (SCORES - 0.3), SCORES >= 0.3),
        (Halved, SCORES / 2, SCORES >= 1),
    ],
)
def test_an_override_is_measured_and_no_shared_fit_skips_it(kind, scores, decisions):
    model = kind().fit(X, Y)
    assert_array_equal(model._prediction(X).scores, scores)
    assert_array_equal(model._prediction(X).decisions, decisions)
    assert_array_equal(model.predict(X), decisions)
    assert kind.path_parameter is None
    assert kind()._along_subsets(X, Y, np.zeros(10, int), X, [np.arange(3)]) is None


def test_a_subclass_that_overrides_nothing_keeps_its_shared_fits():
    class Renamed(MLkNN):
        name = "renamed"

    assert Renamed.path_parameter == "k"
    assert Renamed._along_subsets is MLkNN._along_subsets


def test_a_selector_with_its_own_transform_is_fitted_for_each_size():
    class Doubling(SCLS):
        def transform(self, X):
            return 2 * super().transform(X)

    assert Doubling.path_parameter is None


def classifier_with(call, function):
    members = {"fit": lambda self, X, Y: self, call: lambda self, X: function(X[:, :4])}
    return type("Mine", (Classifier,), members)().fit(X, Y)


def test_one_public_method_is_enough():
    margins = classifier_with("decision_function", lambda X: X)
    assert_allclose(margins.predict_proba(X), expit(X[:, :4]))
    assert_array_equal(margins.predict(X), X[:, :4] >= 0)
    with pytest.warns(MlexpWarning, match="only 0/1 decisions"):
        prediction = classifier_with("predict", lambda X: X > 0)._prediction(X)
    assert_array_equal(prediction.scores, X[:, :4] > 0)


@pytest.mark.parametrize(
    ("call", "function", "message"),
    [
        ("predict", lambda X: X, "only 0 and 1"),
        ("predict_proba", lambda X: X + 9, "not between 0 and 1"),
        ("predict_proba", lambda X: X * np.nan, "NaN"),
        ("decision_function", lambda X: X[1:], "shape"),
    ],
)
def test_a_wrong_result_is_refused(call, function, message):
    with pytest.raises(MlexpError, match=f"Mine.{call} .*{message}"):
        classifier_with(call, function)._prediction(X)
