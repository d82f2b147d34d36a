"""What users made with earlier releases still opens. The folders here are never regenerated."""

import json
import lzma
import pickle
import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mlexp
from mlexp.config import load_config, prepare
from mlexp.engine.plan import Plan
from mlexp.results import read_results
from tests.models.visits import ROLES

FIRST, SECOND = (Path(__file__).with_name(version) for version in ("0.1.0", "0.2.0"))
THRESHOLDS = {"metalabeler", "one_threshold", "pcut", "rcut", "scut", "threshold"}
CORRECTED = THRESHOLDS | {"bpmll", "glocal", "kelm", "logistic", "rpc", "svm"}
OBJECTS = pickle.loads(lzma.decompress((SECOND / "objects.pickle.xz").read_bytes()))

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture
def enter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda release: shutil.copytree(release, tmp_path, dirs_exist_ok=True)


def keys_of(study):
    return {grid.heading: grid.keys for grid in Plan(*prepare(load_config(study))).grids}


def test_trial_keys_are_those_of_the_first_release(enter):
    enter(FIRST)
    # That mine.py imports from paths which no doc showed, and which are gone.
    lines = Path("study.yaml").read_text().splitlines(keepends=True)
    Path("study.yaml").write_text("".join(line for line in lines if "mine.py" not in line))
    released = json.loads((FIRST / "keys.json").read_text())
    found = {heading: keys[0] for heading, keys in keys_of("study.yaml").items()}
    assert len(found) == 41
    assert found == {heading: released[heading] for heading in found}


def test_a_folder_of_the_first_release_opens_whole():
    assert read_results(FIRST / "out").summary["method"].nunique() == 48


@pytest.mark.parametrize("study", ["study.yaml", "visits.yaml"])
def test_trial_keys_are_those_of_the_last_release(enter, study):
    enter(SECOND)
    grids = Plan(*prepare(load_config(study))).grids
    released = set(json.loads(Path("keys.json").read_text())[study])
    changed = {grid.heading for grid in grids if {k for row in grid.keys for k in row} - released}
    assert changed == (CORRECTED if study == "study.yaml" else set())


@pytest.mark.parametrize(
    ("study", "out", "trials"), [("study.yaml", "out", 89), ("visits.yaml", "visits-out", 32)]
)
def test_a_released_folder_refits_only_the_corrected_methods(
    enter, study, out, trials, capfd, monkeypatch
):
    enter(SECOND)
    monkeypatch.setattr("mlexp.api.write_report", lambda *_: None)
    before = read_results(out).summary
    after = mlexp.run(study, out=out).summary
    kept, metrics = ~before.method.isin(CORRECTED), ["hamming_loss", "average_precision"]
    assert after[kept][metrics].equals(before[kept][metrics])
    assert f"{trials - sum(~kept)} stored, {sum(~kept)} fitted" in capfd.readouterr().err


@pytest.mark.parametrize("name", OBJECTS["estimators"])
def test_a_pickled_estimator_gives_the_same_output(name):
    content, scores, decisions = OBJECTS["estimators"][name]
    fitted = pickle.loads(content)
    assert_allclose(fitted.predict_proba(OBJECTS["rows"]), scores, atol=1e-12)
    assert_array_equal(fitted.predict(OBJECTS["rows"]), decisions)


def test_a_pickled_dataset_is_the_same_data():
    dataset = pickle.loads(OBJECTS["dataset"])
    assert dataset.digest == mlexp.load(SECOND / "visits.csv", "codes", **ROLES).digest
