"""Corrections that reach only some steps or settings, as a part of their keys.

Raising a method's `version` would void the stored trials of all its other settings too.
"""

import inspect
from dataclasses import replace
from typing import Any

from mlexp.core.spec import Spec
from mlexp.methods.base import Classifier, Method
from mlexp.methods.base.overrides import overrides
from mlexp.methods.external.foreign import ForeignClassifier
from mlexp.methods.external.function import FunctionSelector
from mlexp.methods.external.resampling import ForeignResampler
from mlexp.methods.external.transformers import ForeignSelector, ForeignTransformer

WRAPPERS: dict[str, type[Method]] = {
    "classifier": ForeignClassifier,
    "selector": ForeignSelector,
    "transformer": ForeignTransformer,
    "function": FunctionSelector,
    "resampler": ForeignResampler,
}


def with_corrections(spec: Spec) -> Spec:
    if model := spec.params.get({"embed": "model", "auto": "embed"}.get(spec.use, "")):
        from mlexp.methods.numerics.sentence_vectors import digest_of

        return replace(spec, version=f"{spec.version} weights {digest_of(model)}")
    # A numeric cut may leave only 25 rows on a side; 0.1.0 dropped such sparse columns too early.
    if spec.use == "c45" and spec.params.get("min_leaf", 0) > 25:
        return replace(spec, version=f"{spec.version} large leaves")
    return spec


def with_wrapper_version(spec: Spec, code: Any) -> Spec:
    """Adds the version of the code that wraps a user's step, or that the step inherits.

    It is left out while the results are those of version 1, so that their trials stay valid.
    """
    if spec.role in WRAPPERS:
        version = WRAPPERS[spec.role].version
        same_as_first = 2 if spec.role == "classifier" and _gives_only_probabilities(code) else 1
        if version > same_as_first:
            return replace(spec, version=f"{spec.version} wrapper {version}")
    elif not spec.role:
        if _overrides_answers(code):
            spec = replace(spec, version=f"{spec.version} own decisions")
        parent = next(cls for cls in code.__mro__ if cls.__module__.startswith("mlexp."))
        if parent.version > 1:
            spec = replace(spec, version=f"{spec.version} parent {parent.version}")
    return spec


def _gives_only_probabilities(cls: type) -> bool:
    """Whether a class surely has neither raw scores nor decisions apart from its scores."""
    if hasattr(cls, "__getattr__"):
        return False
    if hasattr(cls, "predict_proba"):
        is_always_there = inspect.isfunction(inspect.getattr_static(cls, "predict_proba", None))
        return is_always_there and not hasattr(cls, "predict")
    signs_of_raw_scores = ("decision_function", "__sklearn_tags__", "_estimator_type")
    return hasattr(cls, "predict") and not any(hasattr(cls, s) for s in signs_of_raw_scores)


def _overrides_answers(cls: type) -> bool:
    """Whether a subclass of `Classifier` has public methods that 0.1.0 did not call."""
    has_raw_scores = overrides(cls, "decision_function") and not overrides(cls, "predict_proba")
    return issubclass(cls, Classifier) and (overrides(cls, "predict") or has_raw_scores)
