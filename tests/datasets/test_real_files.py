"""Layouts and codes that people's own tables have."""

import json

import numpy as np
import openpyxl
import pandas as pd
import polars
import pytest
import scipy.io
from numpy.testing import assert_array_equal

import mlexp
from mlexp.errors import DataError

NOTES = ["the frog sat on a reed", "rain fell over the deep pond", "one newt hid in the mud"]


def test_label_values_say_what_a_cell_means(save):
    path = save("d.csv", "x,a,b\n1.5,1.0,\n2.5,-1,0\n3.5,,1\n")
    for values in ({-1: "unknown", "": 0}, '{-1: unknown, "": 0}', "-1=unknown,=no"):
        dataset = mlexp.load(path, -2, label_values=values)
        assert_array_equal(dataset.Y, [[1, 0], [0, 0], [0, 1]])
        assert_array_equal(dataset.known, [[1, 1], [0, 1], [1, 1]])
    assert_array_equal(mlexp.load(path, like=dataset, unknown="skip").known, dataset.known)
    with pytest.raises(DataError, match="to 1, 0 or unknown"):
        mlexp.load(path, -2, label_values={-1: 2})


@pytest.mark.parametrize("tick", ["1", "x", "✓", "Yes"])
def test_an_empty_tick_box_means_no_even_if_unknown_labels_are_skipped(save, tick):
    dataset = mlexp.load(save("d.csv", f"x,a,b\n1.5,{tick},\n2.5,,{tick}\n"), -2, unknown="skip")
    assert (dataset.Y.tolist(), dataset.known) == ([[1, 0], [0, 1]], None)


def test_labels_with_no_known_negative_are_refused(save):
    with pytest.raises(DataError, match="positive or unknown"):
        mlexp.load(save("d.csv", "x,a,b\n1.5,1,?\n2.5,?,1\n"), -2, unknown="skip")


def test_a_file_of_pairs_gives_each_row_its_labels(save):
    pairs = save("pairs.csv", "id,tag\n9,frog\n7,grey heron\n9,newt\n")
    dataset = mlexp.load(save("d.csv", "id,x\n7,1.5\n8,2.5\n9,3.5\n"), pairs)
    assert (dataset.label_names, dataset.feature_names) == (["frog", "grey heron", "newt"], ["x"])
    assert_array_equal(dataset.Y, [[0, 1, 0], [0, 0, 0], [1, 0, 1]])
    with pytest.raises(DataError, match=r"pairs.csv:3: d.csv has no row with the id '7'"):
        mlexp.load(save("d.csv", "id,x\n6,1.5\n8,2.5\n9,3.5\n"), pairs)


def test_a_first_row_of_text_is_data_if_its_tags_recur(save):
    rows = "".join(f"{NOTES[i % 3]} {i}x\t{['wet|calm', 'wet', 'calm'][i % 3]}\n" for i in range(9))
    assert len(mlexp.load(save("d.tsv", rows), -1, text="feature1").Y) == 9
    lone = save("d.tsv", f"{NOTES[0]} today\tcold\n{rows}")
    with pytest.raises(DataError, match="header: false"):
        mlexp.load(lone, -1, text="feature1")
    assert len(mlexp.load(lone, -1, text="feature1", header=False).Y) == 10


def test_columns_without_a_header_go_by_their_place_in_training_and_in_predicting(save):
    rows = [(NOTES[i % 3], ["0,1,2", "1", "2"][i % 3], f"e{i}x") for i in range(12)]
    dataset = {"path": str(save("d.tsv", "".join("\t".join(row) + "\n" for row in rows)))}
    dataset |= {"labels": "column2", "text": "column1", "id": "column3"}
    model = mlexp.train({"datasets": [dataset], "methods": ["logistic"]})
    new = save("new.tsv", "".join(f"{note}\t{name}\n" for note, _, name in rows))
    for path in (new, dataset["path"]):
        answers = model.predict(path)
        assert (answers.index[0], answers["0"].tolist()) == ("e0x", [1, 0, 0] * 4)


def test_header_and_tag_separator_overrule_the_guesses(save):
    path = save("d.csv", "depth,kinds\nx,tags\n1.5,a-b\n2.5,b\n")
    dataset = mlexp.load(path, -1, header=2, tag_separator="-")
    assert (dataset.feature_names, dataset.label_names) == (["x"], ["a", "b"])


def test_a_path_is_one_tag(save):
    path = save("d.csv", "x,tags\n1.5,bird/heron\n2.5,bird/swan\n3.5,bird\n4.5,fish/pike\n")
    assert "bird/heron" in mlexp.load(path, "tags").label_names


def test_texts_of_equal_length_are_not_split_at_spaces(save):
    rows = "".join(f"pond {i} is {i + 1} deep\t{i % 2}\t{i % 3 % 2}\n" for i in range(9))
    dataset = mlexp.load(save("d.tsv", f"note\ta\tb\n{rows}"), -2, text="note")
    assert dataset.texts["note"][1] == "pond 1 is 2 deep"


@pytest.mark.parametrize(
    ("values", "n_missing"), [("EU NA AS", 0), ("red NA blue", 3), ("M NA F", 3), ("K Na Cl", 0)]
)
def test_na_is_a_category_only_among_codes_like_it(save, values, n_missing):
    rows = "".join(f"{value},{i % 2}\n" for i, value in enumerate(values.split() * 3))
    for roles in ({}, {"nominal": "kind"}):
        assert (
            np.isnan(mlexp.load(save("d.csv", f"kind,a\n{rows}"), -1, **roles).X).sum() == n_missing
        )


def test_a_merged_cell_fills_its_rows_and_columns_but_a_title_does_not(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Ponds"], ["x", "a", "b"], [1.5, 1, 0], [None, 1], [2.5, 0, 1]]:
        book.active.append(row)
    for cells in ("A1:C1", "A3:A4", "B4:C4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "d.xlsx")
    dataset = mlexp.load(tmp_path / "d.xlsx", -2)
    assert (dataset.X.tolist(), dataset.Y.tolist()) == (
        [[1.5], [1.5], [2.5]],
        [[1, 0], [1, 1], [0, 1]],
    )


def test_label_studio_tasks_that_were_skipped_are_unknown_and_disputed_ones_refused(save):
    def task(*answers):
        results = (
            {"from_name": "kind", "type": "choices", "value": {"choices": a}} for a in answers
        )
        return {"id": 1, "data": {"x": 1.5}, "annotations": [{"result": [r]} for r in results]}

    tasks = [task(["a"]), task(["b"], ["b"]), task()]
    dataset = mlexp.load(save("d.json", json.dumps(tasks)), "kind", unknown="skip", ignore="id")
    assert_array_equal(dataset.known, [[1, 1], [1, 1], [0, 0]])
    with pytest.raises(DataError, match="disagree"):
        mlexp.load(save("d.json", json.dumps([*tasks, task(["a"], ["b"])])), "kind")


def test_a_polars_frame_is_read_as_the_pandas_one_is():
    columns = {
        "n": [1, None, 3, 4],
        "bed": ["mud", "sand", None, "mud"],
        "tags": [["a"], [], ["a", "b"], ["b"]],
    }
    ours, theirs = polars.DataFrame(columns), pd.DataFrame(columns)
    assert mlexp.load(ours, "tags").digest == mlexp.load(theirs, "tags").digest
    config = {"datasets": [{"data": ours, "labels": "tags"}], "protocol": {"cv": 2}}
    model = mlexp.train(config | {"methods": ["logistic"]})
    assert model.predict_proba(ours).equals(model.predict_proba(theirs))


def test_methods_train_and_tune_on_candidates_and_are_tested_on_the_truth(lab):
    truth = np.eye(3, dtype=np.uint8)[np.arange(61) % 3].T
    scipy.io.savemat("d.mat", {"data": lab.X, "target": truth, "partial_labels": 1 + 0 * truth})
    tuned = {"use": "rcut", "n_labels": [1, 3], "base": "prior"}
    keys = {"datasets": ["d.mat"], "pick": "inner-cv", "tune": "hamming_loss"}
    results = lab.run({"Plain": "prior", "Tuned": tuned}, **keys)
    assert results.summary.hamming_loss.tolist() == pytest.approx([2 / 3] * 2)
