"""What outside code is told, and what it tells: groups, known labels, NaN and objectives."""

import textwrap
from dataclasses import replace
from importlib import import_module
from inspect import signature
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

import mlexp
from mlexp.methods.external.calling import Features

pytestmark = pytest.mark.usefixtures("folder")

GROUPS = np.arange(60) // 4
LOGISTIC = "sklearn.linear_model:LogisticRegression"
CALIBRATED = {"use": "sklearn.calibration:CalibratedClassifierCV", "estimator": LOGISTIC, "cv": 3}
SOURCE = """
    import numpy as np

    def rank(X, Y, known, groups):
        return [(~known).sum(), 5 if groups is None else groups.max() - 5]

    def own(X, Y, groups=4, known=None):
        return [groups, known]

    class Told:
        def fit(self, X, y, known, groups=None):
            assert known.shape == y.shape and known.dtype == bool
            self.share, self.groups = known.mean(axis=0), groups
            self.objective_ = [3, 2, 1][: 1 + int(y[:3].sum()) % 3]
        def predict_proba(self, X):
            return np.tile(self.share / (1 if self.groups is None else 10), (len(X), 1))

    class Unsupervised:
        def fit(self, X, groups=None):
            self.count, self.objective_ = len(set(groups)), [5, 4]
        def transform(self, X):
            return X[:, : self.count - 8]

    class Ranking(list):
        objective_ = (9, 8)

    def on_result(X, Y):
        return Ranking(range(6))

    def on_function(X, Y):
        on_function.objective_.extend([7, 6])
        return range(6)

    on_function.objective_ = []

    def holes(X, Y):
        return np.argsort(-np.isnan(X).sum(axis=0), kind="stable")
"""


def mine(name, **params):
    Path("mine.py").write_text(textwrap.dedent(SOURCE))
    return {"use": f"./mine.py:{name}", **params}


@pytest.fixture
def told(data):
    """The 40 training rows are 10 groups, and 2 cells of their last label are unknown."""
    known = np.ones(data.Y.shape, dtype=bool)
    known[[0, 1, 50], 2] = False
    return replace(data, Y=data.Y * known, known=known, groups=GROUPS)


def test_a_function_gets_the_mask_and_the_groups_of_its_rows(data, told, fit):
    method = [mine("rank", n_features=2), "mlnb"]
    assert fit(told, method)[0].selected == (2, 4)
    assert fit(data, method)[0].selected == (0, 5)


def test_a_parameter_with_a_value_of_its_own_keeps_it(told, fit):
    assert fit(told, [mine("own", known=1, n_features=2), "mlnb"])[0].selected == (4, 1)


def test_fit_gets_the_mask_and_the_groups(data, told, fit):
    assert_allclose(fit(told, mine("Told"))[0].prediction.scores[0], [0.1, 0.1, 0.095])
    assert_allclose(fit(data, mine("Told"))[0].prediction.scores[0], [1, 1, 1])
    # br leaves out the rows whose label is unknown.
    assert_allclose(
        fit(told, {"use": "br", "base": mine("Told")})[0].prediction.scores[0], [0.1] * 3
    )


def test_a_transformer_that_takes_no_labels_gets_the_groups(data):
    step = mlexp.build([mine("Unsupervised"), "mlnb"])[0]
    assert step.fit(data.X[:40], data.Y[:40], groups=GROUPS[:40]).transform(data.X).shape == (60, 2)


@pytest.mark.parametrize(
    ("method", "inner"),
    [
        (CALIBRATED, lambda model: model),
        ({"use": "sklearn.linear_model:RidgeCV"}, lambda model: model),
        (
            {"use": "sklearn.multioutput:MultiOutputClassifier", "estimator": CALIBRATED},
            lambda model: model.estimators_[0],
        ),
    ],
)
def test_scikit_learns_own_folds_keep_groups_whole(method, inner, data, recwarn):
    fitted = mlexp.build(method).fit(data.X, data.Y, groups=GROUPS)
    for _, model in fitted.models_:
        folds = inner(model).cv
        assert sorted(np.concatenate([test for _, test in folds])) == list(range(60))
        assert not any(set(GROUPS[train]) & set(GROUPS[test]) for train, test in folds)
    assert not any("groups" in str(warning.message) for warning in recwarn)


@pytest.mark.parametrize(
    "base",
    [
        {"use": "sklearn.linear_model:SGDClassifier", "early_stopping": True},
        {**CALIBRATED, "cv": "sklearn.model_selection:KFold"},
        {"use": "sklearn.ensemble:BaggingClassifier", "estimator": CALIBRATED, "n_estimators": 1},
    ],
)
def test_a_hold_out_that_cannot_be_told_the_groups_gets_a_warning(base, data, told, fit):
    for dataset, warns in [(told, True), (data, False)]:
        (outcome,) = fit(dataset, {"use": "br", "base": base})
        assert outcome.error is None
        assert any("cannot be told the groups" in note for note in outcome.notes) == warns


@pytest.mark.parametrize(
    ("name", "values"), [("on_result", (9, 8)), ("on_function", (7, 6)), ("Unsupervised", (5, 4))]
)
def test_an_objective_reaches_the_outcome(name, values, told, fit):
    for _ in range(2):
        (outcome,) = fit(told, [mine(name), "mlnb"])
        assert [objective.values for objective in outcome.objectives] == [values]


def test_the_objectives_of_one_model_for_each_label_are_summed(data):
    data.Y[:3] = [[0, 1, 1], [0, 0, 1], [0, 0, 0]]
    model = mlexp.build(mine("Told")).set_params(jointly=False).fit(data.X, data.Y)
    assert_array_equal(model.objective_, [3 + 3 + 3, 3 + 2 + 2, 3 + 2 + 1])


def test_an_estimator_can_get_the_missing_values(data, fit):
    data.X[data.Y[:, 0] == 1, 5] = np.nan
    params = {"max_iter": 3, "min_samples_leaf": 2}
    trees = {"use": "sklearn.ensemble:HistGradientBoostingClassifier", **params}
    X = data.X[:, 3:]
    direct = HistGradientBoostingClassifier(**params).fit(X[:40], data.Y[:40, 0])
    data = replace(data, X=X, Y=data.Y[:, :1], categories=[()] * 3)
    bare = {**trees, "fill_missing": False}
    as_base = ["minmax", {"use": "br", "base": trees}]
    filled, *unfilled = fit(data, {**trees, "fill_missing": True}, trees, bare, as_base)
    for outcome in unfilled:
        assert_allclose(outcome.prediction.scores[:, 0], direct.predict_proba(X[40:])[:, 1])
    assert not np.allclose(filled.prediction.scores, unfilled[0].prediction.scores)


def test_a_function_can_get_the_missing_values(data, fit):
    data.X[0, 4] = np.nan
    steps = [mine("holes", n_features=1, fill_missing=fill) for fill in (True, False)]
    assert [fit(data, [step, "mlnb"])[0].selected for step in steps] == [(0,), (4,)]


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
def test_a_missing_category_is_nan_in_each_of_its_columns(storage):
    X = storage([[0, 1], [1, np.nan], [2, 0], [np.nan, 4]])
    found = Features(object(), "", X, np.array([3, 0]), False)(X)
    assert np.argwhere(np.isnan(found)).tolist() == [[1, 3], [3, 0], [3, 1], [3, 2]]


@pytest.mark.parametrize(
    "wrapper",
    [
        "multiclass:OneVsRestClassifier",
        "multioutput:ClassifierChain",
        "multioutput:MultiOutputClassifier",
    ],
)
@pytest.mark.parametrize(
    "inner", [LOGISTIC, "sklearn.svm:LinearSVC", "sklearn.naive_bayes:GaussianNB"]
)
@pytest.mark.parametrize("constants", [[0], [1], [1, 0], [0, 1, 0]])
def test_a_wrapper_decides_the_one_class_of_a_label(wrapper, inner, constants, data, fit):
    data.Y[:40, : len(constants)] = constants
    # Older chains call it base_estimator.
    declared = vars(import_module(f"sklearn.{wrapper.partition(':')[0]}"))[
        wrapper.partition(":")[2]
    ]
    key = "estimator" if "estimator" in signature(declared).parameters else "base_estimator"
    (outcome,) = fit(data, {"use": f"sklearn.{wrapper}", key: inner})
    assert outcome.error is None
    decisions = outcome.prediction.decisions
    assert (decisions[:, : len(constants)] == constants).all()
    assert (decisions == data.Y[40:])[:, len(constants) :].sum() >= 0.7 * 20 * (3 - len(constants))
