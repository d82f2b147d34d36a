"""A key changes with the wrapper wherever the wrapper's change can change a result."""

import pytest
from sklearn.base import BaseEstimator, RegressorMixin

from mlexp import BR
from mlexp.config import parse_method
from mlexp.config.methods.corrections import WRAPPERS, with_wrapper_version
from mlexp.core.spec import Spec


def class_with(names, parents=()):
    return type("Mine", parents, {"__module__": "mine"} | dict.fromkeys(names, lambda self, X: X))


@pytest.mark.parametrize(
    ("cls", "role", "changes"),
    [
        (class_with(["predict_proba"]), "classifier", False),
        (class_with(["predict_proba", "decision_function"]), "classifier", False),
        (class_with(["predict"]), "classifier", False),
        (class_with(["predict"], (RegressorMixin, BaseEstimator)), "classifier", True),
        (class_with(["predict_proba", "predict"]), "classifier", True),
        (class_with(["predict_proba", "__getattr__"]), "classifier", True),
        (class_with(["decision_function"]), "classifier", True),
        (class_with(["predict", "transform"]), "transformer", False),
        (class_with(["predict"], (BR,)), "", True),
        (class_with(["decision_function"], (BR,)), "", True),
        (class_with(["_scores"], (BR,)), "", False),
    ],
)
def test_only_a_result_that_may_be_corrected_gets_a_new_key(cls, role, changes):
    spec = Spec("mine:Mine", version="1", role=role)
    assert (with_wrapper_version(spec, cls).digest != spec.digest) == changes


@pytest.mark.parametrize("role", WRAPPERS)
def test_raising_a_wrappers_version_changes_every_key(role, monkeypatch):
    spec, cls = Spec("mine:Mine", role=role), class_with(["predict_proba"])
    before = with_wrapper_version(spec, cls).digest
    monkeypatch.setattr(WRAPPERS[role], "version", WRAPPERS[role].version + 1)
    assert with_wrapper_version(spec, cls).digest != before


def test_a_built_in_changes_its_key_with_the_wrapper_of_its_base(monkeypatch):
    method = {"use": "cc", "base": "sklearn.svm:LinearSVC"}
    before = parse_method(method)[0].digest
    monkeypatch.setattr(WRAPPERS["classifier"], "version", 99)
    assert parse_method(method)[0].digest != before


def test_a_subclass_changes_its_key_with_its_parent(monkeypatch):
    spec, cls = Spec("mine:Mine", version="1"), class_with(["_scores"], (BR,))
    monkeypatch.setattr(BR, "version", 2)
    assert with_wrapper_version(spec, cls).digest != spec.digest
