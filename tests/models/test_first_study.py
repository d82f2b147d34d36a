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
    assert experiment.convention == "sklearn"
    assert uses(experiment)["Baseline"] == ["prior"]
    assert uses(experiment)["Forest"] == ["tfidf", "one_threshold"]
    command("train study.yaml --method svm")
    new = visits(1, 60).sort_values("ward", ascending=False)
    new.iloc[:, -2::-1].to_csv("b.csv", index=False)
    command("predict study.mlexp b.csv --out p.csv")
    found = pd.read_csv("p.csv")
    assert list(found.visit) == list(new.visit)
    assert (found[TAGS] == truth(new)).mean(axis=None) > 0.9


def test_numbers_are_scaled_for_neighbours_and_labels_may_be_counted(command):
    frame = visits()[["age", "weight"]].assign(a=[0, 1] * 45, b=[1, 1, 0] * 30)
    assert uses(study_of(frame, command, "-2"))["ML-kNN"] == ["minmax", "one_threshold"]


@pytest.mark.parametrize(("by", "kind"), [("patient", "given"), ("visit", "cv")])
def test_the_files_split_is_used_unless_it_divides_a_group(command, by, kind):
    frame = visits(0, 150)
    frame["split"] = ["test" if name[-1] in "123" else "train" for name in frame[by]]
    assert study_of(frame, command).protocol.kind == kind


def test_large_data_gets_a_hold_out_and_no_sweep(command, monkeypatch):
    monkeypatch.setattr(first_study, "MOST_WORK_TO_SWEEP", 0)
    monkeypatch.setattr(first_study, "MOST_WORK_FOR_FOLDS", 0)
    experiment = study_of(visits().drop(columns="patient"), command)
    assert experiment.protocol.ratios == (0.8,)
    assert not any(entry.swept for entry in experiment.methods)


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
