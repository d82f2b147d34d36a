"""`mlexp init --data`."""

from pathlib import Path

import pandas as pd
import pytest

from mlexp.config import load_config, prepare
from mlexp.models import first_study
from tests.models.visits import TAGS, truth, visits


def study_of(frame, command, labels="codes"):
    frame.to_csv("t.csv", index=False)
    command(f"init --data t.csv --labels {labels}")
    return prepare(load_config("study.yaml"))[0]


def uses(experiment):
    return {m.heading: [s.use for s in m.settings["t"][0].chain] for m in experiment.methods}


def test_a_study_has_the_roles_and_its_model_predicts_another_file(command):
    experiment = study_of(visits(0, 150), command)
    assert experiment.datasets[0].roles.as_data() == {
        "id": "visit",
        "group": "patient",
        "nominal": ["ward", "zip"],
        "text": ["note"],
    }
    assert (experiment.protocol.folds, experiment.protocol.assign) == (5, "stratified")
    assert uses(experiment) == {
        "Baseline": ["calibrate"],
        "Logistic": ["tfidf", "calibrate"],
        "Auto": ["auto"],
    }
    assert "by the data's size" in command("run study.yaml --dry-run").stdout
    command("train study.yaml --method logistic")
    new = visits(1, 60).sort_values("ward", ascending=False)
    new.iloc[:, -2::-1].to_csv("b.csv", index=False)
    command("predict study.mlexp b.csv --out p.csv")
    found = pd.read_csv("p.csv")
    assert list(found.visit) == list(new.visit)
    assert (found[TAGS] == truth(new)).mean(axis=None) > 0.9


def test_given_roles_stay_and_the_rest_are_guessed(command):
    experiment = study_of(visits(), command, "codes --group false --ignore age --header 1")
    roles = experiment.datasets[0].roles
    assert (roles.group, roles.id, roles.header, "age" in roles.ignore) == (False, "visit", 1, True)


@pytest.mark.parametrize(("by", "kind"), [("patient", "given"), ("visit", "cv")])
def test_the_files_split_is_used_unless_it_divides_a_group(command, by, kind):
    frame = visits(0, 150)
    frame["split"] = ["test" if name[-1] in "123" else "train" for name in frame[by]]
    assert study_of(frame, command).protocol.kind == kind


def test_large_data_gets_a_hold_out_and_less_effort(command, monkeypatch):
    monkeypatch.setattr(first_study, "MOST_ROWS_FOR_FOLDS", 0)
    experiment = study_of(visits().drop(columns="patient"), command)
    assert experiment.protocol.ratios == (0.8,)
    assert experiment.resolved["methods"]["Auto"]["effort"] == "quick"


def test_a_tiny_file_gets_a_study_that_it_can_carry(command):
    assert study_of(visits(0, 30).head(4).drop(columns="patient"), command).protocol.folds == 4


@pytest.mark.parametrize("name", ["a: b #c", "True", "1e3", "[x], y", 'é "q"', "null", "*a"])
def test_any_name_survives_the_yaml(command, name):
    experiment = study_of(visits().rename(columns={"note": name}), command)
    assert experiment.datasets[0].roles.text == (name,)


def test_nothing_is_written_on_a_fault_or_over_a_study(command):
    assert "codes" in command("init --data visits.csv --labels code", 2).stderr
    command("init --labels codes", 2)
    command("init quickstart --data visits.csv", 2)
    assert not list(Path().glob("*.yaml"))
    Path("study.yaml").write_text("mine")
    command("init --data visits.csv --labels codes", 2)
    assert Path("study.yaml").read_text() == "mine"
