"""A results folder says nothing untrue, whatever happened to it."""

import csv
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlexp.errors import DataError, MlexpWarning, RunError
from mlexp.results import read_results
from tests.fixtures.lab import snapshot

SWEEP = {"A": [{"use": "scls", "n_features": [2, 3]}, "mlknn"], "B": "mlnb"}
RELEASED = Path(__file__).parent.parent / "released" / "0.1.0" / "out"


def without_last_row(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))


def test_a_table_that_lost_its_end_is_refused_by_name(lab):
    lab.run(SWEEP, pick=["each", "inner-cv"])
    for name in ("summary", "folds", "picks", "baselines", "selected", "per_label"):
        path = lab.out / f"{name}.csv"
        whole = path.read_bytes()
        for cut in (lambda p: p.write_bytes(p.read_bytes()[:-2]), without_last_row):
            cut(path)
            with pytest.raises(DataError, match=f"{name}.csv cannot be read"):
                read_results(lab.out)
            path.write_bytes(whole)


@pytest.mark.parametrize("name", ["summary.csv", "folds.csv"])
def test_a_table_of_format_1_that_lost_a_row_is_refused(tmp_path, name):
    folder = shutil.copytree(RELEASED, tmp_path / "out")
    without_last_row(folder / name)
    with pytest.raises(DataError, match=f"{name} cannot be read: it has lost rows"):
        read_results(folder)


def test_other_line_ends_are_no_change_but_an_edited_figure_is(lab, recwarn):
    lab.run(SWEEP)
    path = lab.out / "summary.csv"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    read_results(lab.out)
    assert not [w for w in recwarn if "has changed" in str(w.message)]
    path.write_bytes(path.read_bytes().replace(b",0.", b",0.9", 1))
    with pytest.warns(MlexpWarning, match="summary.csv has changed"):
        read_results(lab.out)


def test_the_predictions_of_a_removed_method_go_and_the_users_files_stay(lab):
    lab.run(SWEEP, predictions=True)
    (mine := lab.out / "predictions" / "notes.txt").write_text("mine")
    (entry,) = lab.run({"B": "mlnb"}, predictions=True).manifest["predictions"]
    listed = {lab.out / name for name in (entry["scores"], entry["decisions"])}
    files = {path for path in mine.parent.rglob("*") if path.is_file()}
    assert files == {*listed, mine, mine.with_name("per_label.csv")}
    lab.run({"B": "mlnb"})
    assert list(mine.parent.iterdir()) == [mine]


def test_an_edited_manifest_cannot_delete_other_files(lab):
    lab.run({"B": "mlnb"})
    manifest = json.loads((lab.out / "manifest.json").read_text())
    manifest["predictions"] = [{"scores": "predictions/../../toy.csv", "raw": str(lab.log)}]
    (lab.out / "manifest.json").write_text(json.dumps(manifest))
    (lab.out / "predictions").mkdir()
    lab.log.touch()
    lab.run({"B": "mlnb"})
    assert lab.log.exists()
    assert (lab.folder / "toy.csv").exists()


def test_the_drafts_of_a_killed_run_go_but_not_those_of_a_running_one(lab):
    lab.run({"B": "mlnb"})
    store = lab.out / ".store" / "trials"
    places = (lab.out, store, store)
    dead, stale, live = drafts = [p / f".{i:016x}.draft" for i, p in enumerate(places)]
    for draft in drafts:
        draft.touch()
    os.utime(stale, (0, 0))
    lab.run({"B": "mlnb"})
    assert (dead.exists(), stale.exists(), live.exists()) == (False, False, True)


def test_a_file_that_is_open_elsewhere_leaves_every_table_as_it_was(lab, monkeypatch):
    lab.run({"B": "mlnb"})
    before = {path: content for path, content in snapshot(lab.out).items() if path.suffix == ".csv"}
    replace = Path.replace

    def locked(draft, target):
        if Path(target).name == "summary.csv":
            raise PermissionError(13, "Permission denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(RunError, match=r"Cannot replace .*summary.csv.*as they were"):
        lab.run(SWEEP)
    assert before.items() <= snapshot(lab.out).items()
    assert list(read_results(lab.out).summary.method) == ["B"]


def test_a_label_named_like_one_of_our_columns_gets_another_heading(lab):
    data = lab.write("clash", lab.X, lab.Y, ["row", "row (label)", "split"])
    results = lab.run({"B": "mlnb"}, datasets=[data], predictions=True)
    with (lab.out / results.manifest["predictions"][0]["scores"]).open() as file:
        header = next(csv.reader(file))
    assert header[3:] == ["row (label) (label)", "row (label)", "split (label)"]


def test_rows_whose_scores_are_all_tied_are_pointed_out(lab):
    (lab.folder / "flat.py").write_text(
        "import numpy as np\n"
        "class Flat:\n"
        "    def fit(self, X, Y): return self\n"
        "    def predict_proba(self, X): return np.full((len(X), 3), 0.3)\n"
    )
    methods = {"Flat": "./flat.py:Flat", "B": "mlnb"}
    assert not lab.run(methods).manifest["notes"]
    notes = lab.run(methods, convention="mulan").manifest["notes"]
    assert [text[:4] for text in notes if "one score for all their labels" in text] == ["Flat"]


def test_a_steps_objective_is_kept_once_for_all_the_sizes_that_share_its_fit(lab):
    (lab.folder / "descent.py").write_text(
        "import mlexp\n"
        "class Descent(mlexp.SCLS):\n"
        "    def _rank(self, *data):\n"
        "        self.objective_ = [1 / i for i in range(1, 501)]\n"
        "        return super()._rank(*data)\n"
    )
    steps = [{"use": "./descent.py:Descent", "n_features": [2, 3]}, "mlknn"]
    table = lab.run({"D": steps}).convergence
    assert list(table.iteration[:50]) == list(range(1, 51))
    assert table.iteration.is_unique
    assert table.iteration.iloc[-1] == 500
    assert np.array_equal(table.objective, 1 / table.iteration)


def test_predictions_carry_each_rows_id_as_text(lab):
    ids = ["=1+1", "-7", *(f"{i:03}" for i in range(2, len(lab.X)))]
    table = pd.read_csv("toy.csv")
    table.insert(0, "row", ids)
    table.to_csv("toy.csv", index=False)
    results = lab.run({"ML-kNN": "mlknn"}, datasets=[lab.data | {"id": "row"}], predictions=True)
    assert results.manifest["predictions"][0]["scores"] == "predictions/toy/ml-knn/scores.csv"
    written = pd.read_csv(lab.out / "predictions/toy/ml-knn/scores.csv", dtype={"row (id)": str})
    assert list(written.sort_values("row")["row (id)"]) == ["'=1+1", *ids[1:]]


def test_the_manifest_describes_every_name_in_a_sweep(lab):
    steps = [{"use": ["pmu", "scls"], "n_features": 2}, {"use": "br", "base": ["c45", "mlnb"]}]
    selector, classifier = lab.run({"M": steps}).manifest["methods"]["M"]["steps"]
    assert [step["use"] for step in (selector, *selector["alternatives"])] == ["pmu", "scls"]
    assert classifier["base"]["alternatives"][0]["citation"]["year"] == 2009
