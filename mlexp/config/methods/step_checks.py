"""Refuses a step that cannot work where it stands, before any fit."""

import re
from collections.abc import Sequence
from typing import Any

from mlexp.config.located_values import Faults, Node
from mlexp.config.methods.step_lookup import Position, Target
from mlexp.core.spec import Spec
from mlexp.errors import ConfigError
from mlexp.methods.external.answers import SCORERS
from mlexp.methods.external.calling import guarded, named_parameters, tags_of
from mlexp.methods.external.imported import IMPORTED
from mlexp.steps.build import build_step

MOST_SETTINGS_TRIED = 500


def vet(
    specs: Sequence[Spec], target: Target, position: Position, node: Node, faults: Faults
) -> None:
    """Check one step's settings. Of a long sweep, a foreign class is tried on a spread of them."""
    if not target.is_foreign:
        with faults.caught(node.place):
            for spec in specs:
                target.code.check_extras(spec.params)
    with faults.caught():
        if not target.is_foreign or target.spec.role == "function":
            is_classifier = not target.is_foreign and target.code.role == "classifier"
            uses_labels = target.is_foreign or target.code.uses_labels
            _check_place(specs[0], position, node, is_classifier, not is_classifier, uses_labels)
        elif position is not Position.ARGUMENT:
            for spec in (*specs[:: len(specs) // MOST_SETTINGS_TRIED + 1], *specs[1:][-1:]):
                _vet_foreign(spec, position, node)


def _vet_foreign(spec: Spec, position: Position, node: Node) -> None:
    try:
        with guarded(spec.use, None):
            estimator = build_step(spec, 0, "").estimator
            parts = _parts(estimator)
            # The checks that scikit-learn would leave until fit.
            for part in parts:
                if hasattr(part, "_parameter_constraints"):
                    part._validate_params()
    except Exception as error:
        raise _refusal(spec, node, error) from error
    if spec.role == "resampler":
        _check_place(spec, position, node, scores=False, transforms=True, uses_labels=True)
        return
    if not hasattr(estimator, "fit"):
        raise node.error(f"{spec.use} has no `fit` method, so it cannot be a step.")
    is_classifier = any(hasattr(estimator, name) for name in SCORERS)
    is_classifier &= tags_of(estimator).estimator_type not in ("clusterer", "outlier_detector")
    uses_labels = any(map(_uses_labels, parts))
    _check_place(spec, position, node, is_classifier, hasattr(estimator, "transform"), uses_labels)


def _parts(estimator: Any) -> list[Any]:
    """An estimator and those inside it."""
    inner = estimator.get_params(deep=True).values() if hasattr(estimator, "get_params") else ()
    return [p for p in (estimator, *inner) if hasattr(p, "fit") and not isinstance(p, type)]


def _uses_labels(estimator: Any) -> bool:
    required = [p for p in named_parameters(estimator.fit).values() if p.default is p.empty]
    # SelectKBest and its kin leave the need for labels to their function, and declare none.
    is_filter = hasattr(estimator, "score_func")
    return tags_of(estimator).target_tags.required or len(required) > 1 or is_filter


def _refusal(spec: Spec, node: Node, error: Exception) -> ConfigError:
    named = re.search(r"The '(\w+)' parameter", str(error))
    at = node.value.get(named[1], node) if named and node.is_mapping else node
    advice = " A list is a sweep: for one list, write {literal: [...]}." if at.is_list else ""
    return at.error(f"{spec.use}: {str(error).rstrip('.')}.{advice}")


def _check_place(
    spec: Spec, position: Position, node: Node, scores: bool, transforms: bool, uses_labels: bool
) -> None:
    if position is Position.CLASSIFIER and not scores:
        raise node.error(
            f"a method must end in a classifier, and {spec.use} is not one. "
            f"Add one after it, as in [{spec.use}, mlknn]."
        )
    if position is Position.BASE and (not scores or spec.use in IMPORTED):
        raise node.error(f"a base must be a classifier such as c45, and {spec.use} cannot be one.")
    if position is Position.TRANSFORMER and not transforms:
        raise node.error(
            f"{spec.use} passes no features on, so it must be the last step. "
            "To compare classifiers, give each a heading of its own."
        )
    if spec.fit_on == "all" and (uses_labels or position is not Position.TRANSFORMER):
        at = node.value.get("fit_on", node)
        raise at.error(
            f"{spec.use} uses labels, so `fit_on: all` would show it the test labels. Remove that."
        )
