"""Saved models keep opening. docs/models.md says what to do when one of these fails."""

import json
from importlib import metadata
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import mlexp
from mlexp.manual import FAMILIES
from mlexp.models import archive
from tests.models import pin

MODELS = sorted(Path(__file__).parent.glob("**/*.mlexp"))
WITH_ESTIMATORS = ("forest", "scikit-learn")


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_gives_the_scores_that_it_gave(path):
    saved_with = archive.read(path)[0].packages["scikit-learn"]
    try:
        model = mlexp.load_model(path, trust=path.stem == "own-file")
    except mlexp.MlexpError as error:
        if path.stem not in WITH_ESTIMATORS or saved_with == metadata.version("scikit-learn"):
            raise
        assert f"scikit-learn {saved_with} (here" in str(error)
        return
    rows, expected = path.with_name("rows.csv"), json.loads(path.with_suffix(".json").read_text())
    assert_allclose(model.predict_proba(rows), expected["scores"], atol=1e-9)
    assert model.predict(rows).to_numpy().tolist() == expected["decisions"]


def test_every_family_has_a_released_model():
    families = {family.replace(" ", "-") for family in FAMILIES} - {"results-from-other-programs"}
    assert families <= {path.stem for path in MODELS}


def test_the_saved_state_of_every_method_keeps_its_shape():
    assert pin.shapes() == json.loads(pin.SHAPES.read_text()), (
        "Users' models hold the pinned classes and attributes. Keep each class importable, and "
        "convert its old state in `__setstate__`. Then run `python -m tests.models.pin`."
    )
