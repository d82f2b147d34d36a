"""Which method, setting and rows a model gets."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import hamming_loss

import mlexp
from mlexp import api
from mlexp.core.experiment import Protocol
from mlexp.engine.plan import Plan
from mlexp.results import read_results
from mlexp.runner.run import Runner
from mlexp.splits import make_splits
from tests.models.visits import ROLES, study, visits

pytestmark = pytest.mark.usefixtures("clinic")


def stored(config):
    """A run's summary, without the report that takes most of its time."""
    experiment = api.load_config(config)
    runner = Runner(Plan(*api.prepare(experiment)), api.results_folder(experiment))
    runner.complete(1)
    runner.write()
    return read_results(runner.folder).summary


def test_a_model_is_the_method_fitted_on_all_rows_with_the_configs_seed():
    # tfidf comes second, so it must be told which of the kept columns are words.
    method = [{"use": "random", "n_features": 20}, "tfidf", {"use": "rfpct", "n_trees": 3}]
    protocol = {"ratios": [0.5], "missing": [0.5]}
    model = mlexp.train(study({"M": method}, seed=4, protocol=protocol))
    data = mlexp.load("visits.csv", "codes", **ROLES)
    direct = mlexp.build(method, seed=4).fit(data.X, data.Y, data.levels, words=data.words)
    new = mlexp.load("new.csv", like=data)
    assert_array_equal(model.predict_proba("new.csv"), direct.predict_proba(new.X))


def test_the_setting_is_the_best_on_folds_that_keep_groups_whole():
    # Each patient's rows are equal, so with groups divided k=1 would make no error.
    frame = visits(0, 40).assign(patient=range(40)).loc[np.repeat(range(40), 4)]
    frame["codes"] = np.random.default_rng(0).choice(["a", "b"], 40, p=[0.75, 0.25]).repeat(4)
    data = mlexp.load(frame[["patient", "age", "weight", "codes"]], "codes", group="patient")
    losses = {
        k: np.mean(
            [
                hamming_loss(
                    data.Y[s.test],
                    mlexp.BRkNN(k=k).fit(data.X[s.train], data.Y[s.train]).predict(data.X[s.test]),
                )
                for s in make_splits(data, Protocol(folds=4), 0)
            ]
        )
        for k in (1, 61)
    }
    methods, tune = {"M": {"use": "brknn", "k": [1, 61]}}, {"metric": "hamming_loss", "folds": 4}
    model = mlexp.train({"datasets": [data], "methods": methods, "tune": tune}, jobs=2)
    assert losses[61] < losses[1]
    assert model.setting == {"k": 61}
    assert model._card.tuning["score"] == pytest.approx(losses[61])


def test_inner_folds_are_stored_and_leave_the_studys_scores(config, command):
    path = config({"L": {"use": "logistic", "ridge": [1000, 1]}}, tune={"folds": 2})
    stored(path)
    scores = set(Path("results/study/.store/scores").iterdir())
    first = command("train study.yaml -j 1 --set score_budget=0")
    again = command("train study.yaml -j 1")
    assert "0 stored, 4 fitted" in first.stderr
    assert "4 stored, 0 fitted" in again.stderr
    assert "ridge=1.0 " in first.stdout
    assert "ridge=1.0 " in again.stdout
    assert scores
    assert set(Path("results/study/.store/scores").iterdir()) == scores


def test_a_sweep_is_trained_where_nothing_can_be_stored(config):
    Path("results").write_text("not a folder")
    with pytest.warns(mlexp.MlexpWarning, match="not stored"):
        model = mlexp.train(config({"L": {"use": "logistic", "ridge": [1000, 1]}}), jobs=1)
    assert model.setting == {"ridge": 1}


@pytest.mark.parametrize("pick", ["each", "inner-cv"])
def test_the_default_is_the_best_stored_method_with_the_studys_figures(config, command, pick):
    methods = {"P": "prior", "L": {"use": "logistic", "ridge": [1000, 1]}}
    path = config(methods, metrics=["hamming_loss"], pick=pick)
    assert "give --method: P, L" in command("train study.yaml", 2).stderr
    assert not Path("results").exists()
    best = stored(path).sort_values("hamming_loss").iloc[0]
    result = command("train study.yaml -j 1")
    card = json.loads(command("info study.mlexp --json").stdout)
    assert (card["method"], card["setting"], best.method) == ("L", {"ridge": 1}, "L")
    assert card["estimate"]["figures"]["hamming_loss"] == pytest.approx(
        {"mean": best.hamming_loss, "std": best.hamming_loss_std}
    )
    assert "optimistic" in result.stdout
    assert ("Tuning the sweeps" in result.stderr) == (pick == "each")
    assert command("info study.mlexp").stdout == result.stdout


def test_results_for_other_data_or_parameters_choose_nothing(config):
    stored(config({"P": "prior", "L": "logistic"}))
    with pytest.warns(mlexp.MlexpWarning, match="lack of current results: L"):
        assert mlexp.train(config({"P": "prior", "L": "naive_bayes"})).method == "P"
    visits(2).to_csv("visits.csv", index=False)
    with pytest.raises(mlexp.MlexpError, match="no results for this config and data"):
        mlexp.train("study.yaml")


def test_a_dataset_and_a_method_are_named_loosely_or_refused():
    config = study({"ML-kNN": "mlknn", "Base": "prior"})
    config["datasets"].append({**config["datasets"][0], "path": "new.csv"})
    assert repr(mlexp.train(config, "base", "NEW")) == "<Model Base on new: 3 labels>"
    with pytest.raises(mlexp.MlexpError, match="Give --dataset: visits, new"):
        mlexp.train(config, "Base")
    with pytest.raises(mlexp.MlexpError, match="Did you mean 'ML-kNN'"):
        mlexp.train(config, "mlkn", "new")


def test_only_a_model_is_overwritten(config, command):
    config({"P": "prior"})
    for name in ("visits.csv", "study.yaml"):
        before = Path(name).read_bytes()
        assert "is not a model" in command(f"train study.yaml --out {name}", 2).stderr
        assert Path(name).read_bytes() == before
    command("train study.yaml")
    command("train study.yaml --set seed=7")
    assert "seed 7" in command("info study.mlexp").stdout


@pytest.mark.parametrize("size", [1, [1, 2]])
def test_a_failed_fit_names_its_step_and_leaves_no_model(config, command, size):
    Path("mine.py").write_text("def rank(X, Y):\n    raise KeyError('oops')\n")
    config({"M": [{"use": "./mine.py:rank", "n_features": size}, "prior"]})
    assert "./mine.py:rank: KeyError: 'oops'" in command("train study.yaml -j 1", 1).stderr
    assert not Path("study.mlexp").exists()
