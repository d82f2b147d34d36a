"""`train DATA`, the forms of `predict`, `explain` and `review`."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

import mlexp
from tests.models.visits import TAGS, truth, visits


def table(result):
    return pd.read_csv(io.StringIO(result.stdout), keep_default_na=False)


@pytest.fixture
def ponds(clinic):
    """`frog` follows depth, `newt` an interaction, and `toad` a word."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 4)).round(3), columns=["depth", "a", "b", "c"])
    words = rng.choice(["mud", "reed", "rain", "sand", "stone", "moss", "croak", "dry"], (300, 3))
    frame["note"], frame["bed"] = list(map(" ".join, words)), rng.choice(["x", "y", "z"], 300)
    labels = {
        "frog": frame.depth > 0,
        "newt": frame.a * frame.b > 0,
        "toad": (words == "croak").any(axis=1),
    }
    frame.assign(**labels).to_csv("ponds.csv", index=False)
    return pd.read_csv("ponds.csv")


def test_one_command_takes_a_table_to_a_model(command):
    result = command("train visits.csv --labels codes --effort quick -j 1")
    assert "group: 'patient'" in result.stderr
    assert all(word in result.stdout for word in ("(baseline", "thresholds", "blend"))
    assert not Path("results").exists()
    visits(1, 200).to_csv("more.csv", index=False)
    found = table(command("predict visits.mlexp more.csv"))
    assert (found[TAGS] == truth(visits(1, 200))).mean(axis=None) > 0.95
    assert "does not go with data" in command("train visits.csv --method x", 2).stderr


def test_on_noise_the_estimate_shows_no_gain():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.hstack([rng.normal(size=(300, 8)), rng.random((300, 4)) < 0.3]))
    estimate = mlexp.train(frame, labels=-4, effort="quick", jobs=1)._card.estimate
    ours, floor = estimate["figures"], estimate["baseline"]
    assert ours["micro_f1"]["mean"] < floor["micro_f1"]["mean"] + 0.02
    assert ours["macro_auc"]["mean"] < 0.56


def test_each_form_of_a_prediction_agrees_with_the_scores(command, config):
    command(f"train {config({'M': {'use': 'logistic', 'ridge': 30}})}")
    decisions, scores = mlexp.load_model("study.mlexp").predict_both("new.csv")
    order = [row.sort_values(ascending=False).index for _, row in scores.iterrows()]
    tags = [
        "|".join(o[row[o] == 1]) for o, (_, row) in zip(order, decisions.iterrows(), strict=True)
    ]
    assert "" in tags
    assert table(command("predict study.mlexp new.csv --tags")).tags.tolist() == tags
    filled = table(command("predict study.mlexp new.csv --tags --scores --at-least 1"))
    assert filled.tags.tolist() == [own or o[0] for own, o in zip(tags, order, strict=True)]
    assert_allclose(filled[TAGS], scores)
    result = command("predict study.mlexp new.csv --top 2")
    assert list(table(result)) == ["visit", "label_1", "score_1", "label_2", "score_2"]
    assert table(result).label_2.tolist() == [o[1] for o in order]
    assert_allclose(table(result).score_1, scores.max(axis=1))
    assert all(f"\n{tag} " in result.stderr for tag in TAGS)


def test_any_method_can_be_trained_for_a_precision(command, config):
    command(f"train {config({'M': ['minmax', 'mlnb']})} --precision 0.8")
    fit = json.loads(command("info study.mlexp --json").stdout)["fit"]
    assert fit["decisions"]["precision"] >= 0.8
    decisions, scores = mlexp.load_model("study.mlexp").predict_both("new.csv")
    assert (decisions == (scores >= fit["thresholds"])).all(axis=None)


def test_explain_finds_the_planted_causes(ponds, command):
    command("train ponds.csv --labels frog,newt,toad --text note --effort quick -j 1")
    found = json.loads(command("explain ponds.mlexp ponds.csv --json").stdout)
    names = {label: [entry["feature"] for entry in effects] for label, effects in found.items()}
    assert (names["frog"][0], set(names["newt"][:2]), names["toad"][0]) == (
        "depth",
        {"a", "b"},
        "note:croak",
    )
    assert found["frog"][0]["effect"] > 0 < found["toad"][0]["effect"]
    row = ponds.index[ponds.toad][0] + 1
    assert "toad\n" in (text := command(f"explain ponds.mlexp ponds.csv --row {row}").stdout)
    assert text.partition("toad\n")[2].split()[1] == "note:croak"
    assert "has no row '999'" in command("explain ponds.mlexp ponds.csv --row 999", 2).stderr


def test_the_effects_in_a_linear_model_are_exact(ponds):
    frame = ponds[["depth", "a", "bed", "frog"]]
    model = mlexp.train({"datasets": [{"data": frame, "labels": "frog"}], "methods": ["logistic"]})
    odds = logit(model.predict_proba(frame).frog)
    X = pd.get_dummies(frame[["depth", "a", "bed"]], dtype=float)
    parts = (X - X.mean()) * np.linalg.lstsq(X, odds)[0]
    effects = {entry["feature"]: entry["effect"] for entry in model.explain(frame, 1)["frog"]}
    expected = {
        "depth": parts.depth[0],
        "a": parts.a[0],
        f"bed={frame.bed[0]}": parts.iloc[0, 2:].sum(),
    }
    assert effects == pytest.approx(expected, abs=1e-4)


def test_review_puts_planted_errors_first_and_overwrites_no_data(ponds, command):
    rows = ponds.index[ponds.depth.abs() > 1][:8]
    ponds.loc[rows, "frog"] = ~ponds.frog[rows]
    ponds[["depth", "a", "frog"]].to_csv("wrong.csv", index=False)
    found = table(command("review wrong.csv --labels frog"))
    assert list(found) == ["row", "label", "given", "score"]
    assert set(found.row[:8]) == set(rows + 1)
    assert found.given[:8].tolist() == ponds.frog[found.row[:8] - 1].tolist()
    assert "overwritten" in command("review wrong.csv --labels frog --out wrong.csv", 2).stderr
