"""A model holds no data that it does not need, and its predictions stay with their rows."""

import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mlexp
from mlexp.errors import ConfigError


@pytest.fixture
def model(lab, command):
    lab.config(["logistic"])
    command("train study.yaml --out m.mlexp")
    return pd.read_csv("toy.csv").iloc[:3, :6]


def test_no_training_cell_is_in_a_linear_model(lab):
    X = np.random.default_rng(0).normal(50, 10, (40, 30))
    config = lab.config(["logistic"], datasets=[lab.write("wide", X, lab.Y[:40])])
    mlexp.train(config).save("m.mlexp")
    content = zipfile.ZipFile("m.mlexp").read("steps.skops")
    assert not any(
        cell.tobytes() in content for cell in pd.read_csv("wide.csv").to_numpy()[:, :30].flat
    )


@pytest.mark.parametrize("method", ["logistic", ["tfidf", "logistic"]], ids=str)
def test_a_word_of_one_row_is_not_in_the_model(method):
    notes = [f"{['dry cough', 'sore toe'][i % 2]} case{i}" for i in range(20)]
    data = {
        "data": pd.DataFrame({"note": notes, "a": np.arange(20) % 2}),
        "labels": -1,
        "text": "note",
    }
    model = mlexp.train({"datasets": [data], "methods": {"M": method}})
    assert model._card.schema["text"] == {"note": ["cough", "dry", "sore", "toe"]}
    assert model.predict(data["data"]).a.tolist() == [0, 1] * 10


def test_a_method_that_keeps_rows_is_trained_only_by_name(lab):
    lab.run({"Near": "mlknn", "Flat": "prior"})
    assert mlexp.train("study.yaml", results=lab.out).method == "Flat"
    with pytest.warns(mlexp.MlexpWarning, match="holds training rows"):
        mlexp.train("study.yaml", "Near")
    with pytest.raises(ConfigError, match="--method: A, B"):
        mlexp.train(lab.config({"A": "kelm", "B": "sklearn.svm:SVC"}))


def test_a_sweep_that_only_test_rows_have_tuned_has_no_estimate(lab):
    lab.run({"L": {"use": "logistic", "ridge": [1, 1000]}})
    assert mlexp.train("study.yaml", results=lab.out)._card.estimate == {}


def test_empty_rows_keep_their_places(model, command):
    head, *rows = model.to_csv(index=False).splitlines()
    Path("new.csv").write_text("\n".join([head, rows[0], ",,,,,", rows[1], "", rows[2]]))
    lines = command("predict m.mlexp new.csv").stdout.splitlines()
    assert [len(line) for line in lines[1:]] == [5, 2, 5, 0, 5]
    assert mlexp.load_model("m.mlexp").predict("new.csv").index.tolist() == [0, 2, 3]


@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_an_index_that_pandas_saved_reaches_the_predictions(model, command, name):
    getattr(model.set_axis(pd.RangeIndex(101, 104)), f"to_{name[4:]}")(name)
    lines = command(f"predict m.mlexp {name}").stdout.splitlines()
    assert [line.split(",")[0] for line in lines] == ["id", "101", "102", "103"]


def test_first_rows_are_not_taken_for_titles(lab):
    frame = pd.DataFrame({"code": ["K1A", "10115", "75001"] * 4, "size": ["big", "small"] * 6})
    data = {"data": frame.assign(a=[1, 0, 0] * 4), "labels": -1, "nominal": "code"}
    frame.sort_values("code", ascending=False).to_csv("new.csv", index=False)
    model = mlexp.train({"datasets": [data], "methods": ["c45"]})
    assert model.predict("new.csv").a.tolist() == [1] * 4 + [0] * 8


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_an_output_keeps_its_mode_and_old_drafts_go(model, command):
    abandoned, current = (Path(f".{digit * 16}.draft") for digit in "01")
    for path in (abandoned, current, Path("out.csv")):
        path.touch(0o600)
    os.utime(abandoned, (0, 0))
    command("predict m.mlexp toy.csv --out out.csv")
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600
    assert (abandoned.exists(), current.exists()) == (False, True)


def test_a_model_that_could_not_be_written_is_not_fitted(lab, command):
    lab.config({"M": lab.prior()})
    assert "Cannot write" in command("train study.yaml --out toy.csv/m.mlexp", 1).stderr
    assert not lab.calls()
    assert "Fitting M on all 61 rows" in command("train study.yaml").stderr
