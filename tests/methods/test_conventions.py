"""The steps and pipelines in scikit-learn code: names, output, nested parameters and pickles."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import mlexp
from tests.methods.samples import mixed

pytestmark = pytest.mark.filterwarnings("ignore::mlexp.MlexpWarning")

X, Y, LEVELS = mixed(0, missing=0.05)
FRAME = pd.DataFrame(
    {
        "size": [1.0, 2, 3, 5],
        "colour": pd.Categorical(["red", "blue", "green", None]),
        "flat": 7.0,
    },
    index=list("wxyz"),
)
LOGISTIC = "sklearn.linear_model:LogisticRegression"


def scores(model):
    return model.fit(X, Y, nominal=LEVELS).predict_proba(X)


@pytest.mark.parametrize("method", ["mlnb", ["scls", "mlnb"]])
def test_labels_go_by_either_name(method):
    expected = mlexp.build(method).fit(X, Y).predict_proba(X)
    for name in "yY":
        assert_array_equal(mlexp.build(method).fit(X, **{name: Y}).predict_proba(X), expected)
    with pytest.raises(TypeError, match="not both"):
        mlexp.build(method).fit(X, y=Y, Y=Y)


def test_a_pipelines_first_steps_pass_nominal_features_on():
    steps = mlexp.build(["minmax", "standardize", "mlnb"])[:-1]
    result = steps.fit_transform(X, Y=Y, nominal=LEVELS)
    assert_array_equal(result[:, LEVELS > 0], X[:, LEVELS > 0])


def test_pandas_output_keeps_names_index_and_nominal_columns():
    result = clone(mlexp.MinMax().set_output(transform="pandas")).fit_transform(FRAME)
    colour = pd.Categorical.from_codes([2, 0, 1, -1], range(3))
    expected = FRAME.assign(size=[0, 0.25, 0.5, 1], colour=colour, flat=0.0)
    pd.testing.assert_frame_equal(result, expected, check_column_type=False)


@pytest.mark.parametrize(
    ("step", "names"),
    [
        ({"use": "pca", "n_components": 2}, ["pca0", "pca1"]),
        ("sklearn.feature_selection:VarianceThreshold", ["size", "colour"]),
        (
            "sklearn.preprocessing:MaxAbsScaler",
            ["size", "colour_0", "colour_1", "colour_2", "flat"],
        ),
    ],
)
def test_names_pass_through_a_pipeline(step, names):
    model = mlexp.build(["minmax", step, "mlnb"]).fit(FRAME, [0, 1, 0, 1])
    assert list(model.feature_names_in_) == ["size", "colour", "flat"]
    assert list(model[:-1].get_feature_names_out()) == names
    assert (
        list(model.set_output(transform="pandas").fit(FRAME, [0, 1, 0, 1])[:-1].transform(FRAME))
        == names
    )


def test_a_fit_on_an_array_forgets_the_names():
    assert not hasattr(mlexp.MinMax().fit(FRAME).fit(X), "feature_names_in_")


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(
    "method",
    [
        ["minmax", {"use": "scls", "n_features": 8}, "br"],
        ["sklearn.preprocessing:MaxAbsScaler", "mlknn"],
        {"use": "mlnb_ga", "generations": 1},
    ],
)
def test_the_global_output_setting_changes_no_score(method, storage):
    expected = mlexp.build(method).fit(storage(X), Y, LEVELS).predict_proba(storage(X))
    with config_context(transform_output="pandas"):
        found = mlexp.build(method).fit(storage(X), Y, LEVELS).predict_proba(storage(X))
    assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("base", "name", "value"), [("c45", "min_leaf", 30), (LOGISTIC, "C", 0.001)]
)
def test_a_nested_parameter_equals_the_same_one_in_a_config(base, name, value):
    model = mlexp.build(["minmax", {"use": "br", "base": base}])
    expected = scores(mlexp.build(["minmax", {"use": "br", "base": {"use": base, name: value}}]))
    assert_array_equal(scores(clone(model).set_params(**{f"br__base__{name}": value})), expected)
    assert not np.array_equal(scores(model), expected)
    with pytest.raises(ValueError, match="nonsense"):
        model.set_params(br__base__nonsense=1)


def test_the_default_base_has_parameters():
    model = mlexp.BR()
    assert model.set_params(**model.get_params()).base is None
    assert model.get_params()["base__min_leaf"] == 2
    assert model.set_params(base__min_leaf=9).base.min_leaf == 9
    assert model.set_params(base=None, base__min_leaf=5).base.min_leaf == 5
    assert mlexp.BR().get_params()["base__min_leaf"] == 2


MINE = """
from sklearn.naive_bayes import GaussianNB

class Bayes(GaussianNB):
    def fit(self, X, y):
        from helper import Note
        self.note_ = Note()
        return super().fit(X, y)

def rank(X, Y, first=0):
    import helper
    return helper.starting_at(first)
"""
HELPER = "class Note: pass\ndef starting_at(first): return [first, first + 1]\n"


@pytest.fixture
def users_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)
    Path("helper.py").write_text(HELPER)
    return mlexp.build(
        [{"use": "./mine.py:rank", "n_features": 2}, {"use": "br", "base": "./mine.py:Bayes"}]
    )


def test_a_users_code_loads_in_a_fresh_process_without_its_files(users_model):
    Path("model.pickle").write_bytes(pickle.dumps((users_model, X, Y, scores(users_model))))
    Path("mine.py").unlink()
    Path("helper.py").unlink()
    script = """
import pickle
model, X, Y, scores = pickle.load(open("model.pickle", "rb"))
assert (model.predict_proba(X) == scores).all()
pickle.loads(pickle.dumps(model)).fit(X, Y)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_users_code_works_in_a_parallel_grid_search(users_model):
    grid = {"rank__first": [0, 3], "br__base__var_smoothing": [1e-9, 10]}
    serial, parallel = (
        GridSearchCV(users_model, grid, cv=2, scoring="roc_auc", n_jobs=n, error_score="raise")
        .fit(X, Y)
        .cv_results_["mean_test_score"]
        for n in (1, 2)
    )
    assert_array_equal(parallel, serial)
    assert len(set(serial)) == 4
