"""Applying a model to another table."""

import io
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import f1_score, roc_auc_score

import mlexp
from mlexp.datasets.formats import delimited_rows
from mlexp.io import text_file
from mlexp.models import batches, predicting
from tests.models.visits import TAGS, study, truth, visits


@pytest.fixture
def model(clinic):
    model = mlexp.train(study({"M": ["tfidf", "logistic"]}, metrics=["micro_f1", "macro_auc"]))
    model.save("m.mlexp")
    return model


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited_rows, "CELLS_PER_BLOCK", 0)
    monkeypatch.setattr(batches, "FEWEST_ROWS", 1)
    monkeypatch.setattr(batches, "MOST_ROWS", 20)


def table(result):
    return pd.read_csv(io.StringIO(result.stdout), index_col=0)


def test_columns_match_by_name_and_categories_by_value(model, command):
    frame = visits(0)
    expected = model.predict_proba("visits.csv")
    other = frame[frame.ward != "east"].iloc[::-1, ::-1].drop(columns=["codes", "patient"])
    other.assign(extra="x").rename(columns=str.upper).to_csv("b.csv", index=False, sep=";")
    found = table(command("predict m.mlexp b.csv --scores"))
    assert [found.index.name, *found.columns] == ["visit", *TAGS]
    assert_allclose(found, expected.loc[other.visit], atol=1e-12)
    from_frame = model.predict(other.astype({"ward": "category", "zip": float}))
    assert from_frame.index.equals(other.index)
    assert_array_equal(from_frame, found >= 0.5)
    assert_array_equal(from_frame.flu, other.ward == "north")


def test_an_unseen_category_is_a_missing_value(model):
    with pytest.warns(mlexp.MlexpWarning, match="'ward' has values .* 'west'"):
        unseen = model.predict_proba(visits(1, 5).assign(ward="west"))
    assert_array_equal(unseen, model.predict_proba(visits(1, 5).assign(ward=None)))


def test_blocks_change_neither_scores_nor_metrics(model, command, request):
    frame = visits(3, 130).sort_values("ward")
    frame.to_csv("b.csv", index=False)
    scores = model.predict_proba(frame).to_numpy()
    request.getfixturevalue("small_blocks")
    report = command("predict m.mlexp b.csv --scores --out p.csv").stdout
    written = pd.read_csv("p.csv", index_col=0)
    assert list(written.index) == list(frame.visit)
    assert_allclose(written, scores, atol=1e-12)
    assert f"Micro F1 ↑   {f1_score(truth(frame), scores >= 0.5, average='micro'):.4f}" in report
    assert f"Macro AUC ↑  {roc_auc_score(truth(frame), scores):.4f}" in report


def test_memory_does_not_grow_with_the_file(model, monkeypatch):
    monkeypatch.setattr(delimited_rows, "CELLS_PER_BLOCK", 500)
    monkeypatch.setattr(text_file, "LARGEST_HELD", 0)
    monkeypatch.setattr(text_file, "BLOCK", 1 << 15)
    monkeypatch.setattr(batches, "MOST_ROWS", 256)
    monkeypatch.setattr(predicting, "MEASURED_CELLS", 300)
    header, *lines = visits(1, 50).assign(pad="x" * 400).to_csv(index=False).splitlines(True)
    peaks = []
    for repeats in (1, 60, 150):
        Path("big.csv").write_text(header + "".join(lines) * repeats)
        tracemalloc.start()
        outcome = predicting.write_predictions(
            model, Path("big.csv"), Path("p.csv"), predicting.Form(scores=True), trust=False
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (outcome.rows, outcome.measured_rows) == (7500, 100)
    assert peaks[2] < 1.1 * peaks[1]


def test_a_pcut_model_gives_a_row_the_same_labels_in_any_file(clinic):
    model = mlexp.train(study({"M": {"use": "pcut", "base": "logistic"}}))
    rows = visits(3, 100).sort_values("age")
    assert_array_equal(model.predict(rows[:9]), model.predict(rows)[:9])
    assert model.predict(rows).to_numpy().any()


@pytest.mark.usefixtures("model", "small_blocks")
def test_a_late_fault_leaves_no_output(command):
    frame = visits(3, 130).astype({"age": object})
    frame.loc[120, "age"] = "old"
    frame.to_csv("b.csv", index=False)
    Path("p.csv").write_text("earlier")
    before = set(Path().iterdir())
    assert "122" in command("predict m.mlexp b.csv --out p.csv", 2).stderr
    assert (Path("p.csv").read_text(), set(Path().iterdir())) == ("earlier", before)
    assert command("predict m.mlexp b.csv", 2).stdout == ""


@pytest.mark.usefixtures("model")
def test_wrong_input_is_refused_and_nothing_is_lost(command):
    visits(1, 5).drop(columns="age").to_csv("b.csv", index=False)
    Path("study.yaml").write_text("mine")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for line, words in {
        "m.mlexp b.csv --out p.csv": "has no column 'age'",
        "m.mlexp absent.csv": "absent.csv",
        "new.csv m.mlexp": "takes it first",
        "m.mlexp new.csv --out new.csv": "is the data",
        "m.mlexp new.csv --out m.mlexp": "is a model",
        "m.mlexp new.csv --out visits.csv": "is the training data",
        "m.mlexp new.csv --out study.yaml": "is not a table",
        "m.mlexp new.csv --out p.xlsx": "Name a .csv",
    }.items():
        assert words in command(f"predict {line}", 2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("cell", ["", "?", "['flu', 'go"])
def test_labels_that_are_blank_or_unreadable_give_no_metrics(model, command, cell):
    visits(1, 5).assign(codes=cell).to_csv("b.csv", index=False)
    assert command("predict m.mlexp b.csv --out p.csv").stdout == ""
    assert_array_equal(pd.read_csv("p.csv", index_col=0), model.predict(visits(1, 5)))


def test_names_and_ids_stay_text(command):
    ids = ["=1+1", "@x", "007", "-5", 'a,"b"', "né\rx"]
    frame = pd.DataFrame({"+id": ids, "x": range(6), "=cmd": [0, 1] * 3, "b": [1, 1, 0] * 2})
    frame.to_csv("t.csv", index=False, lineterminator="\r\n")
    dataset = {"path": "t.csv", "labels": -2, "id": "+id"}
    config = {"datasets": [dataset], "methods": {"P": "prior"}, "protocol": {"cv": 2}}
    mlexp.train(config).save("m.mlexp")
    assert "like a training file" in command("predict m.mlexp t.csv --out p.csv").stderr
    written = pd.read_csv("p.csv", dtype=str)
    assert list(written) == ["'+id", "'=cmd", "b"]
    assert list(written["'+id"])[:5] == ["'=1+1", "'@x", "007", "-5", 'a,"b"']
    assert len(written) == 6


def test_python_takes_an_empty_frame_but_no_bare_array(model):
    assert model.predict(visits(1, 5).head(0)).shape == (0, 3)
    with pytest.raises(mlexp.MlexpError, match="columns by name"):
        model.predict(np.zeros((2, 4)))


def test_a_file_of_training_labels_is_not_overwritten(command):
    frame = visits(0)
    frame[["visit", "zip"]].to_csv("x.csv", index=False)
    frame[["visit", "codes"]].to_csv("answers.csv", index=False)
    data = {"path": "x.csv", "labels": "answers.csv", "id": "visit"}
    mlexp.train({"datasets": [data], "methods": ["prior"]}).save("m.mlexp")
    assert "is the training data" in command("predict m.mlexp new.csv --out answers.csv", 2).stderr
