"""What users made with earlier releases still opens. The folders here are never regenerated."""

import json
import lzma
import pickle
import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import mlexp
from mlexp.config import load_config, prepare
from mlexp.engine.plan import Plan
from mlexp.methods.inputs import to_dense
from mlexp.results import read_results
from tests.fixtures.lab import assert_same_numbers

RELEASE = Path(__file__).with_name("0.1.0")
KEYS = json.loads((RELEASE / "keys.json").read_text())
OBJECTS = pickle.loads(lzma.decompress((RELEASE / "objects.pickle.xz").read_bytes()))

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture
def study(tmp_path, monkeypatch):
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return "study.yaml"


def test_trial_keys_are_those_of_the_release(study):
    plan = Plan(*prepare(load_config(study)))
    assert {grid.heading: grid.keys[0] for grid in plan.grids} == KEYS


def test_a_released_folder_gives_the_same_tables_without_a_fit(study, capfd, monkeypatch):
    monkeypatch.setattr("mlexp.api.write_report", lambda *_: None)
    stored = read_results("out")
    assert_same_numbers(stored, mlexp.run(study, out="out"))
    assert "61 stored, 0 fitted" in capfd.readouterr().err


@pytest.mark.parametrize("name", OBJECTS["estimators"])
def test_a_pickled_estimator_gives_the_same_output(name):
    content, expected = OBJECTS["estimators"][name]
    fitted = pickle.loads(content)
    apply = fitted.predict_proba if hasattr(fitted, "predict_proba") else fitted.transform
    assert_allclose(to_dense(apply(OBJECTS["rows"])), expected, atol=1e-12)


def test_a_pickled_dataset_is_the_same_data():
    dataset = pickle.loads(OBJECTS["dataset"])
    assert dataset.digest == mlexp.load(RELEASE / "toy.csv", -4).digest
