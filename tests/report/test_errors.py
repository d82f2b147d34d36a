"""Where the best method errs, on a user's own data."""

import numpy as np
import pandas as pd

import mlexp
from mlexp.core.prediction import thresholded
from mlexp.report import write_report
from mlexp.results.diagnosis import diagnose


def test_a_case_worked_by_hand():
    frame = pd.DataFrame({"note": ["w", "x", "y", "z"], "tags": ["a", "a", "b", "c"]})
    scores = np.array([[0.95, 0, 0], [0.25, 0.75, 0], [0, 0.75, 0], [0, 0.95, 0]])
    found = diagnose(mlexp.load(frame, "tags", text="note"), np.arange(4), thresholded(scores))
    assert found["weakest"] == [["c", 1, 0, 0], ["b", 1, 1, 0.5], ["a", 2, 1, 2 / 3]]
    assert found["confused"] == [["a", "b", 1], ["c", "b", 1]]
    assert found["worst"][:2] == [["4", "z", "c", "b"], ["2", "x", "a", "b"]]
    assert found["reliability"] == [[0, 1 / 7, 7], [0.25, 1, 1], [0.75, 0.5, 2], [0.95, 0.5, 2]]


def test_the_page_keeps_text_as_text_and_a_labels_own_word_is_no_leak(lab):
    notes = ["<script>alert(1)</script> credit", "a late loan"] * 9
    pd.DataFrame({"note": notes, "tags": ["credit", "<b>"] * 9}).to_csv("d.csv", index=False)
    data = {"path": "d.csv", "labels": "tags", "text": "note"}
    results = lab.run({"P": "prior", "L": "logistic"}, datasets=[data], protocol={"cv": 2})
    write_report(results, 1)
    page = (lab.out / "report.html").read_text()
    assert "L on d" in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert not any("equals label" in note for note in results.manifest["notes"])


def test_a_run_on_public_data_has_no_warning_and_no_such_part(lab, mirror):
    manifest = lab.run({"P": "prior"}, datasets=["genbase", "birds"], protocol="given").manifest
    assert (manifest["notes"], manifest["errors"]) == ([], [])
