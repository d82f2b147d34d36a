"""Makes `base__min_leaf` and `base__C` reach the learner that they mean."""

from typing import Any

from mlexp.methods.parameters import Learner


def default_learners(step: Any, changes: dict[str, Any]) -> dict[str, Any]:
    """For each learner parameter that is None after `changes`, the learner that None stands for."""
    return {
        name: parameter.check.default()
        for name, parameter in step.parameters().items()
        if isinstance(parameter.check, Learner)
        and parameter.check.unset
        and changes.get(name, getattr(step, name)) is None
    }


def with_default_learners(step: Any, changes: dict[str, Any]) -> dict[str, Any]:
    """Turn `base__min_leaf` on a `base` of None into a new `base`."""
    changes = dict(changes)
    for name, learner in default_learners(step, changes).items():
        keys = [key for key in changes if key.startswith(f"{name}__")]
        before = learner.get_params()
        learner.set_params(**{key.partition("__")[2]: changes.pop(key) for key in keys})
        # None stays if nothing differs, so that `set_params(**get_params())` changes nothing.
        if learner.get_params() != before:
            changes[name] = learner
    return changes


def through_wrapper(step: Any, changes: dict[str, Any]) -> dict[str, Any]:
    """Pass to a wrapped `estimator` the parameters that belong to it: `C` is `estimator__C`."""
    own = step._get_param_names()
    inner: Any = changes.get("estimator", getattr(step, "estimator", None))
    if "estimator" not in own or not hasattr(inner, "get_params"):
        return changes
    routed = {
        key if key.partition("__")[0] in own else f"estimator__{key}": value
        for key, value in changes.items()
    }
    reseeded = "random_state" in own and changes.get("random_state") != step.random_state
    if reseeded and "random_state" in changes and "random_state" in inner.get_params():
        routed.setdefault("estimator__random_state", changes["random_state"])
    return routed
