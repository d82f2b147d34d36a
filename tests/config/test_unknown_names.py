"""A class name from Mulan, MEKA or Weka leads to ours."""

import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import mlexp
from mlexp import MlexpError, manual
from mlexp.config.methods.unknown_names import CLOSEST_STEPS, RENAMED

PAGE = (Path(__file__).parents[2] / "docs" / "mulan-and-meka.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("use", [mlexp.build, manual.details])
@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("mulan.classifier.meta.RAkEL", "Did you mean 'rakel'?"),
        ("mulan.classifier.lazy.IBLR_ML", "'iblr'? To match IBLR_ML, write [minmax, iblr]."),
        ("meka.classifiers.multilabel.LC -W weka.classifiers.trees.J48", "Did you mean 'lp'?"),
        ("weka.classifiers.functions.SMO", "Did you mean 'svm'?"),
        ("calibratedlabelranking", "Did you mean 'clr'?"),
        ("meka.classifiers.multilabel.CDN", "nothing like MEKA's CDN"),
    ],
)
def test_a_class_name_gets_our_name(use, name, advice):
    with pytest.raises(MlexpError, match=re.escape(advice)):
        use(name)


def test_a_name_that_differs_only_in_case_just_works():
    assert isinstance(mlexp.build("RAkEL"), mlexp.RAkEL)


def test_another_packages_class_keeps_its_import_error():
    with pytest.raises(MlexpError, match="No module named") as caught:
        mlexp.build("absent_package.models.RAkEL")
    assert "Did you mean 'rakel'" not in str(caught.value)


def test_the_page_agrees_with_the_advice_and_its_steps_are_sound():
    rows = [line for line in PAGE.splitlines() if line.startswith("|")]
    for name, ours in (RENAMED | CLOSEST_STEPS).items():
        assert any(name in row and ours in row for row in rows), name
    steps = re.findall(r"`([\[{][^`]*)`", PAGE)
    assert len(steps) > len(CLOSEST_STEPS)
    for step in steps:
        mlexp.build(YAML(typ="safe").load(step))
