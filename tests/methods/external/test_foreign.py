"""scikit-learn's estimators as steps, against the same estimators used directly."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.svm import LinearSVC

import mlexp
from mlexp.config import parse_method
from mlexp.steps.build import build_step

pytestmark = pytest.mark.usefixtures("folder")

FOREST = {"use": "sklearn.ensemble:RandomForestClassifier", "n_estimators": 5, "random_state": 0}
LOGISTIC = "sklearn.linear_model:LogisticRegression"


def by_label(model, data, score=lambda model, X: model.predict_proba(X)[:, 1]):
    return np.transpose(
        [score(clone(model).fit(data.X[:40], y), data.X[40:]) for y in data.Y[:40].T]
    )


def test_decision_values_are_the_scores(data, fit):
    svm = {"use": "sklearn.svm:LinearSVC", "C": 0.1}
    margins = by_label(LinearSVC(C=0.1), data, LinearSVC.decision_function)
    as_base, as_step = fit(data, {"use": "br", "base": svm}, svm)
    assert_allclose(as_base.prediction.scores, margins)
    assert_allclose(as_step.prediction.scores, margins)
    assert as_step.notes == ()


def test_a_forest_is_one_model_as_a_step_and_one_for_each_label_as_a_base(data, fit):
    forest = RandomForestClassifier(5, random_state=0)
    joint = forest.fit(data.X[:40], data.Y[:40]).predict_proba(data.X[40:])
    as_step, as_base = fit(data, FOREST, {"use": "br", "base": FOREST})
    assert_allclose(as_step.prediction.scores, np.transpose([part[:, 1] for part in joint]))
    assert_allclose(as_base.prediction.scores, by_label(forest, data))


@pytest.mark.parametrize("n_labels", [1, 2])
def test_two_columns_are_two_labels_only_when_there_are_two(data, fit, n_labels):
    data = replace(data, Y=data.Y[:, :n_labels])
    ridge, logistic = fit(data, "sklearn.linear_model:RidgeClassifier", LOGISTIC)
    margins = by_label(RidgeClassifier(), data, RidgeClassifier.decision_function)
    assert_allclose(ridge.prediction.scores, margins)
    assert_allclose(logistic.prediction.scores, by_label(LogisticRegression(), data))


@pytest.mark.parametrize(
    "method",
    [
        FOREST,
        LOGISTIC,
        "sklearn.neighbors:KNeighborsClassifier",
        {"use": "sklearn.multioutput:MultiOutputClassifier", "estimator": LOGISTIC},
        {"use": "cc", "base": "sklearn.svm:LinearSVC"},
    ],
)
@pytest.mark.parametrize("constant", [0, 1])
def test_a_constant_label_scores_its_constant(data, fit, method, constant):
    data.Y[:40, 1] = constant
    (outcome,) = fit(data, method)
    assert_array_equal(outcome.prediction.scores[:, 1].clip(0, 1), constant)
    assert np.ptp(outcome.prediction.scores[:, [0, 2]], axis=0).min() > 0.3


@pytest.mark.parametrize(
    ("method", "warns"),
    [
        ("sklearn.tree:DecisionTreeClassifier", True),
        ({"use": "fbr", "base": "sklearn.tree:DecisionTreeClassifier"}, True),
        (
            {"use": "sklearn.multioutput:MultiOutputClassifier", "estimator": "sklearn.svm:SVC"},
            True,
        ),
        ({"use": "br", "base": FOREST}, False),
    ],
)
def test_bare_decisions_never_pass_for_scores_in_silence(data, fit, method, warns):
    (outcome,) = fit(data, method)
    assert any("0/1 decisions" in note for note in outcome.notes) == warns


def test_a_regressor_keeps_its_order_and_its_threshold(data, fit):
    values = Ridge().fit(data.X[:40], data.Y[:40]).predict(data.X[40:])
    (outcome,) = fit(data, "sklearn.linear_model:Ridge")
    assert_array_equal(outcome.prediction.scores, values)


def test_a_dense_only_estimator_gets_dense_filled_and_one_hot_features(data, fit):
    codes = np.arange(60) % 3
    X = np.column_stack([data.X[:, 0], codes])
    X[[0, 50], 0] = np.nan
    by_hand = np.column_stack(
        [np.nan_to_num(X[:, 0], nan=X[1:40, 0].mean()), np.eye(3)[codes] / 2**0.5]
    )
    mixed = replace(data, X=sparse.csr_matrix(X), categories=[(), ("p", "q", "r")])
    (outcome,) = fit(mixed, "sklearn.naive_bayes:GaussianNB")
    assert_allclose(outcome.prediction.scores, by_label(GaussianNB(), replace(data, X=by_hand)))


def test_an_estimator_of_categories_gets_their_codes(data, fit):
    nominal = replace(
        data, X=np.digitize(data.X, [-0.5, 0.5]) * 1.0, categories=[("p", "q", "r")] * 6
    )
    bayes = "sklearn.naive_bayes:CategoricalNB"
    wrapped = {"use": "sklearn.multioutput:MultiOutputClassifier", "estimator": bayes}
    for outcome in fit(nominal, bayes, wrapped):
        assert_allclose(outcome.prediction.scores, by_label(CategoricalNB(), nominal))


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
def test_an_imputer_sees_the_missing_values(storage):
    imputer = {"use": "sklearn.impute:SimpleImputer", "strategy": "constant", "fill_value": 7}
    X = storage([[0, 1], [1, np.nan], [2, 3]])
    step = build_step(parse_method([imputer, "br"])[0], 0, "")
    result = step.fit_transform(X, [0, 1, 0], nominal=[True, False])
    assert sparse.csr_matrix(result)[:, -1].toarray().ravel().tolist() == [1, 7, 3]


def test_a_selector_of_one_target_selects_on_label_sets_and_says_so(data, fit):
    scores, _ = f_classif(data.X[:40], data.Y[:40] @ [4, 2, 1])
    selector = {"use": "sklearn.feature_selection:SelectKBest", "k": 3}
    selector["score_func"] = "sklearn.feature_selection:f_classif"
    (outcome,) = fit(data, [selector, "mlnb"])
    assert outcome.selected == tuple(np.argsort(-scores)[:3])
    assert "each distinct label set" in outcome.notes[0]


def test_one_class_transforms_or_classifies_by_its_position(data, fit):
    lda = "sklearn.discriminant_analysis:LinearDiscriminantAnalysis"
    assert [outcome.error for outcome in fit(data, [lda, "mlnb"], lda)] == [None, None]


def test_a_transformer_gives_the_scores_of_its_built_in_twin(data, fit):
    scaler = {"use": "sklearn.preprocessing:MinMaxScaler", "feature_range": {"literal": [0, 1]}}
    for fit_on in ("train", "all"):
        chains = [[{**step, "fit_on": fit_on}, "mlknn"] for step in (scaler, {"use": "minmax"})]
        theirs, ours = fit(data, *chains)
        assert_allclose(theirs.prediction.scores, ours.prediction.scores)


def test_a_seed_follows_the_run_and_the_split_but_no_parameter():
    def seed(step, seed=0, split="fold 1"):
        return build_step(parse_method([step, "br"])[0], seed, split).random_state

    assert seed("dec") == seed({"use": "dec", "n_clusters": 3})
    assert len({seed("dec"), seed("random"), seed("dec", 1), seed("dec", split="fold 2")}) == 4
    on_all = {"use": "dec", "fit_on": "all"}
    assert seed(on_all) == seed(on_all, split="fold 2") != seed(on_all, 1)
    assert seed({"use": "dec", "random_state": 5}) == 5


def test_a_base_gets_a_seed_too():
    (spec,) = parse_method({"use": "br", "base": "sklearn.ensemble:RandomForestClassifier"})
    seeds = [build_step(spec, seed, "given").base.estimator.random_state for seed in (0, 0, 1)]
    assert seeds[0] == seeds[1] != seeds[2]


def test_a_built_estimator_gives_the_numbers_of_a_run(data, fit):
    data.X[:, 4:] = np.digitize(data.X[:, :2], [-0.5, 0.5])
    data = replace(data, categories=[()] * 4 + [("p", "q", "r")] * 2)
    method = ["minmax", {"use": "random", "n_features": 5}, {"use": "mlknn", "k": 3}]
    model = clone(mlexp.build(method))
    scores = model.fit(data.X[:40], data.Y[:40], nominal=data.nominal).predict_proba(data.X[40:])
    assert_array_equal(scores, fit(data, method)[0].prediction.scores)
    assert not np.allclose(scores, model.fit(data.X[:40], data.Y[:40]).predict_proba(data.X[40:]))


def test_a_built_estimator_can_be_searched(data):
    model = mlexp.build([{"use": "pmu", "n_features": 1}, LOGISTIC])
    grid = {"pmu__n_features": [1, 6], "logisticregression__estimator__C": [1.0]}
    search = GridSearchCV(model, grid, scoring="average_precision", cv=2, error_score="raise")
    search.fit(data.X, data.Y, nominal=data.nominal)
    assert search.best_params_["pmu__n_features"] == 6
