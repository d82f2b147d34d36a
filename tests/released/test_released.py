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


@pytest.mark.parametrize("name", OBJECTS["estimators"])
def test_a_pickled_estimator_gives_the_same_output(name):
    content, expected = OBJECTS["estimators"][name]
    fitted = pickle.loads(content)
    apply = fitted.predict_proba if hasattr(fitted, "predict_proba") else fitted.transform
    assert_allclose(to_dense(apply(OBJECTS["rows"])), expected, atol=1e-12)


def test_a_pickled_dataset_is_the_same_data():
    dataset = pickle.loads(OBJECTS["dataset"])
    assert dataset.digest == mlexp.load(RELEASE / "toy.csv", -4).digest
