"""A user's metric works wherever a built-in one does."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import jaccard_score

from mlexp.cli import main
from mlexp.report import failed_claims, text_report

SOURCE = """
import sys

def brier(Y, scores, power=2):
    return (abs(Y - scores) ** power).mean()

def raises(Y, scores):
    return 1 / 0

def on_one_fold(Y, scores):
    return 1 / (len(Y) - 21)

def nothing(Y, scores):
    pass

def many(Y, scores):
    return scores.mean(axis=0)

def text(Y, scores):
    return "0.5"

def exits(Y, scores):
    sys.exit(3)

def grumbles(Y, scores):
    import warnings
    warnings.warn("too few rows")
    return 0

def vandal(Y, scores):
    Y[:], scores[:] = 0, 0
    return 0
"""
BRIER = {"use": "./costs.py:brier", "better": "lower"}
JACCARD = {"use": "sklearn.metrics:jaccard_score", "of": "decisions", "better": "higher"}
JACCARD |= {"name": "jaccard", "average": "samples", "zero_division": 0}
SWEEP = {"kNN": {"use": "mlknn", "k": [1, 9]}}


@pytest.fixture(autouse=True)
def _costs(lab):
    Path("costs.py").write_text(SOURCE)


def own(name):
    return {"use": f"./costs.py:{name}", "better": "lower"}


def compare(*words):
    return CliRunner().invoke(main, ["compare", *map(str, words)], catch_exceptions=False)


def test_its_figures_are_those_of_the_function_on_the_predictions(lab):
    metrics = [own("vandal"), BRIER, {**BRIER, "name": "absolute", "power": 1}, JACCARD]
    results = lab.run({"knn": "mlknn"}, metrics=metrics, predictions=True)
    scores = pd.read_csv(lab.out / "predictions/toy/knn/scores.csv").query("split == 'fold 2'")
    truth, scores = lab.Y[scores.row], scores.iloc[:, 3:].to_numpy()
    found = results.folds.iloc[1]
    assert found.brier == pytest.approx(np.mean((truth - scores) ** 2))
    assert found.absolute == pytest.approx(np.mean(abs(truth - scores)))
    expected = jaccard_score(truth, scores >= 0.5, average="samples", zero_division=0)
    assert found.jaccard == pytest.approx(expected)
    assert "brier ↓" in text_report(results)
    assert "jaccard ↑" in text_report(results)


def test_editing_it_measures_it_again_and_fits_nothing(lab):
    first = lab.run(SWEEP, metrics=[BRIER, "coverage"])
    Path("costs.py").write_text(SOURCE.replace("return (abs", "return 2 * (abs"))
    second = lab.run(SWEEP, metrics=[BRIER, "coverage"])
    assert lab.fitted == 0
    assert list(second.summary.brier) == pytest.approx(list(2 * first.summary.brier))
    lab.run(SWEEP, metrics=[{**BRIER, "name": "renamed", "better": "higher"}])
    assert "Measured" not in lab.printed.err


@pytest.mark.parametrize("listed", [True, False])
def test_tuning_follows_its_direction(lab, listed):
    def chosen(better):
        metric = {**BRIER, "better": better}
        keys = {"metrics": [metric], "tune": "brier"} if listed else {"tune": {"metric": metric}}
        results = lab.run(SWEEP, pick="inner-cv", **keys)
        assert "chosen by brier" in " ".join(text_report(results).split())
        return results.picks

    lowest, highest = chosen("lower"), chosen("higher")
    assert (lowest.inner_score < highest.inner_score).all()
    assert (lowest.setting != highest.setting).all()


def test_claims_and_compare_know_it(lab):
    claims = [{"method": "kNN", "beats": "Prior", "metric": "brier"}]
    methods = {"kNN": "mlknn", "Prior": lab.prior()}
    assert failed_claims(lab.run(methods, metrics=["coverage", BRIER], claims=claims)) == 0
    Path("paper.csv").write_text("dataset,method,brier\ntoy,Theirs,0.001\n")
    said = compare(lab.out, "paper.csv", "--metric", "Brier").stdout
    assert "0.001*" in said
    assert "Coverage" not in said


def test_compare_warns_when_two_runs_define_it_differently(lab):
    lab.run({"A": "mlknn"}, metrics=[BRIER], out="a", name="a")
    lab.run({"B": "mlnb"}, metrics=[{**BRIER, "power": 1}], out="b", name="b")
    assert "b differs from a in the metric 'brier'" in " ".join(compare("a", "b").output.split())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("raises", "ZeroDivisionError"),
        ("nothing", "returned None"),
        ("many", "returned an array of shape (3,)"),
        ("text", "returned a str"),
        ("exits", "exit(3)"),
    ],
)
def test_one_that_fails_fails_its_own_cells(lab, name, message):
    said = lab.command({"kNN": "mlknn"}, metrics=["coverage", own(name)])
    assert said.exit_code == 1
    assert f"the metric {name}: " in said.stderr
    assert message in said.stderr
    assert said.stdout.count(" failed\n") == 1
    summary = pd.read_csv(lab.out / "summary.csv")
    assert summary[name].isna().all()
    assert summary.coverage.notna().all()
    assert json.loads((lab.out / "manifest.json").read_text())["failures"][0]["metric"] == name
    again = lab.run({"kNN": "mlknn"}, metrics=["coverage", own(name)])
    assert (lab.fitted, len(again.manifest["failures"])) == (0, 3)


def test_no_setting_is_chosen_by_a_metric_that_failed(lab):
    keys = {"pick": ["inner-cv", "best-on-test"], "tune": own("raises")}
    summary = lab.run(SWEEP, metrics=["coverage", own("on_one_fold")], **keys).summary
    assert list(summary.status) == ["failed", "ok"]
    assert summary.on_one_fold.isna().all()
    assert summary.on_one_fold_setting[1] == ""


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ("['./costs.py:brier']", "say which way is better"),
        ("[{use: './costs.py:brier'}]", "needs `better: higher`"),
        ("[{use: './costs.py:brier', better: lower, powr: 1}]", "Did you mean 'power'?"),
        ("[{use: './costs.py:bier', better: lower}]", "Did you mean 'brier'?"),
        ("[{use: './costs.py:brier', better: lower, name: status}]", "clash with a column"),
        ("[coverage, {use: './costs.py:brier', better: lower, name: coverage}]", "two metrics"),
        ("[{use: 'sklearn.svm:SVC', better: lower}]", "is not a function"),
        ("[precision_at_k]", "Did you mean 'precision_at_3'?"),
    ],
)
def test_a_mistake_is_refused_with_its_line(refusal, metrics, message):
    said = refusal(f"methods: [br]\nmetrics: {metrics}")
    assert said.startswith("study.yaml:2: ")
    assert message in said


@pytest.mark.filterwarnings("ignore:.*too few rows")
def test_its_warnings_are_repeated_until_it_is_mended_or_removed(lab):
    def is_warned(*metrics):
        notes = lab.run(SWEEP, metrics=["coverage", *metrics]).manifest["notes"]
        return any("the metric grumbles: too few rows" in text for text in notes)

    assert is_warned(own("grumbles"))
    assert is_warned(own("grumbles"))
    assert not is_warned()
    Path("costs.py").write_text(SOURCE.replace('warnings.warn("too few rows")', "pass"))
    assert not is_warned(own("grumbles"))


def test_a_change_between_two_summaries_needs_its_direction(lab):
    for name, k in (("old.csv", 1), ("new.csv", 9)):
        lab.run({"kNN": {"use": "mlknn", "k": k}}, metrics=[BRIER, "coverage"])
        Path(name).write_bytes((lab.out / "summary.csv").read_bytes())
    assert "no input says which way is better" in compare("new.csv", "--against", "old.csv").stderr
    assert "brier" in compare("new.csv", "--against", "old.csv", "--metric", "brier↓").stdout
