"""Raw text and the hierarchy reach the steps that read them, and only those steps' keys."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import cross_val_predict

import mlexp
from mlexp.config import parse_method
from mlexp.core.dataset import Split
from mlexp.engine.keys import trial_key
from mlexp.methods.base import Classifier, TrainingData, WithText
from mlexp.methods.base.training_data import _along
from mlexp.steps.binding import bind
from mlexp.steps.shared_fits import fit_and_score

STEPS = """
import numpy as np
from mlexp.methods.base import Classifier, Transformer, texts_of

def marks(X):
    return np.array([["!" in text, "?" in text] for text in texts_of(X)["note"]], dtype=float)

class Marks(Transformer):
    role = "preprocessing"
    uses_labels = False
    levels_out_ = np.zeros(2, int)
    reads = classmethod(lambda cls, params: ["texts"])
    def _fit(self, X, Y, levels):
        assert list(texts_of(X)) == list(self._fit_data.texts)
    def _transform(self, X):
        return marks(X)

class Reader(Classifier):
    reads = classmethod(lambda cls, params: ["texts"])
    def _fit(self, X, Y, levels):
        self.columns_ = [(marks(X) == y[:, None]).all(axis=0).tolist().index(True) for y in Y.T]
    def _scores(self, X):
        return marks(X)[:, self.columns_]

class Undeclared(Reader):
    reads = classmethod(lambda cls, params: [])

class Depths(Classifier):
    reads = classmethod(lambda cls, params: ["parents"])
    def _fit(self, X, Y, levels):
        self.has_parent_ = self._fit_data.parents.toarray().sum(axis=1)
    def _scores(self, X):
        return np.tile(1 - self.has_parent_, (X.shape[0], 1))
"""
MARKS, READER = "./own.py:Marks", "./own.py:Reader"
METHODS = [
    [MARKS, "c45"],
    [{"use": MARKS, "fit_on": "all"}, "c45"],
    ["tfidf", READER],
    {"use": "stacking", "base": READER, "folds": 2},
    {"use": "scut", "base": {"literal": [MARKS, "c45"]}},
]
SPLIT = Split("given", np.arange(30), np.arange(30, 45))


def table(seed):
    """Only the punctuation, which word counts lack, tells the labels."""
    Y = np.random.default_rng(seed).integers(2, size=(45, 2))
    notes = [f"the same old words{'!' * a}{'?' * b}" for a, b in Y]
    return pd.DataFrame({"note": notes, "cry": Y[:, 0], "ask": Y[:, 1]})


def load(seed):
    return mlexp.load(table(seed), ["cry", "ask"], text=["note"])


def outcome(method, data):
    return next(fit_and_score([parse_method(method)], data, SPLIT, 0))


@pytest.fixture(autouse=True)
def own_steps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(STEPS)


@pytest.mark.filterwarnings("ignore::mlexp.MlexpWarning")
@pytest.mark.parametrize("method", METHODS)
def test_a_step_reads_the_text_in_a_run_an_estimator_and_a_saved_model(method):
    data, new = load(0), load(1)
    found = outcome(method, data)
    assert found.error is None, found.traceback
    assert_array_equal(found.prediction.decisions, data.Y[SPLIT.test])

    estimator = mlexp.build(method).fit(WithText(data.X, data.texts), data.Y, words=data.words)
    assert_array_equal(estimator.predict(WithText(new.X, new.texts)), new.Y)
    with pytest.raises(mlexp.MlexpError, match="needs the raw text"):
        estimator.predict(new.X)

    mlexp.train({"datasets": [data], "methods": {"M": method}}).save("m.mlexp")
    model = mlexp.load_model("m.mlexp", trust=True)
    assert_array_equal(model.predict(table(1)), new.Y)
    assert not any("!" in text or "?" in text for text in model._fitted.probe_texts["note"])


def test_scikit_learn_splits_the_text_with_the_rows():
    data = load(0)
    found = cross_val_predict(mlexp.build(METHODS[0]), WithText(data.X, data.texts), data.Y, cv=3)
    assert_array_equal(found, data.Y)


def test_a_step_that_does_not_ask_is_not_given_what_its_key_lacks():
    assert "needs the raw text" in outcome([MARKS, "./own.py:Undeclared"], load(0)).error


@pytest.mark.parametrize("method", [*METHODS, ["tfidf", "c45"]])
def test_the_text_is_in_the_keys_of_its_readers_alone(method):
    data, chain = load(0), parse_method(method)
    key, other = (
        trial_key("", bind(chain, replace(data, texts=load(seed).texts), SPLIT)) for seed in (0, 1)
    )
    assert (key != other) == (key != trial_key("", chain)) == (method in METHODS)


def test_the_parents_reach_a_fit_and_follow_a_choice_of_labels():
    data = replace(load(0), parents=((), (0,)))
    assert outcome(["tfidf", "./own.py:Depths"], data).prediction.scores[0].tolist() == [1, 0]
    estimator = mlexp.build(["minmax", "./own.py:Depths"]).fit(data.X, data.Y, parents=data.parents)
    assert estimator.predict(data.X)[0].tolist() == [1, 0]
    swapped = TrainingData.of(data, ["parents"]).take(labels=np.array([1, 0]))
    assert swapped.parents.toarray().tolist() == [[0, 1], [0, 0]]
    with pytest.raises(mlexp.MlexpError, match="each of the 2 labels"):
        estimator.fit(data.X, data.Y, parents=[()])


def test_a_new_fact_is_one_field():
    @dataclass(frozen=True, eq=False)
    class Weighted(TrainingData):
        weights: np.ndarray | None = field(default=None, metadata=_along("rows"))

    sizes = []

    class Spy(Classifier):
        def _fit(self, X, Y, levels):
            assert_array_equal(self._fit_data.weights, 2 * X[:, 0])
            sizes.append(len(X))

        def _scores(self, X):
            return np.zeros((len(X), 1))

    X = np.arange(12.0)[:, None]
    data = Weighted(X, (X % 2).astype(np.int8), np.zeros(1, int), weights=2 * X[:, 0])
    mlexp.SCut(base=mlexp.BR(base=Spy()), folds=3)._fit_on(data)
    assert sizes == [12, 8, 8, 8]
