"""What outside code is told of its training rows: their groups, and which labels are known."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.errors import note
from mlexp.methods.base import TrainingData
from mlexp.methods.external.calling import named_parameters

FACTS = ("groups", "known")
USUAL_FOLDS = 5
LARGE_DATA = 10_000
"""Above this many rows, scikit-learn's `early_stopping: auto` holds some out."""
PASS_ALL_ROWS = (
    "MultiOutputClassifier",
    "MultiOutputRegressor",
    "OneVsRestClassifier",
    "Pipeline",
    "SelectFromModel",
    "VotingClassifier",
)
CHAINS = ("ClassifierChain", "RegressorChain")
"""With `cv: null` they make no folds, and pass all rows on."""


def wanted_facts(function: Any) -> list[str]:
    """One with a default of its own, such as `groups=4`, means something else."""
    try:
        declared = named_parameters(function)
    except (TypeError, ValueError):  # compiled code may declare no signature
        return []
    return [
        name
        for name, parameter in declared.items()
        if name in FACTS and (parameter.default is None or parameter.default is parameter.empty)
    ]


def facts_for(function: Any, data: TrainingData, shape: tuple[int, ...] | None) -> dict[str, Any]:
    """The arguments that it asks for, as copies. `shape` is that of the labels that it gets."""
    offered: dict[str, Any] = dict.fromkeys(wanted_facts(function))
    if "groups" in offered and data.groups is not None:
        offered["groups"] = data.groups.copy()
    if "known" in offered and shape is not None:
        known = np.ones(shape, dtype=bool) if data.known is None else data.known.copy()
        # One target that stands for several labels is known if they all are.
        offered["known"] = known if known.ndim == len(shape) else known.all(axis=1)
    return offered


def fit_outside(model: Any, X: Matrix, y: Any, data: TrainingData, title: str) -> None:
    """Fit an estimator of our own copy, with no labels if y is None."""
    arguments = facts_for(model.fit, data, None if y is None else y.shape)
    if data.groups is not None and ("groups" not in arguments or _is_sklearn(model)):
        for name in _tell_groups(model, y, data.groups, sees_all_rows=True):
            note(
                f"{title}: {name} holds out rows of its own, and cannot be told the groups. A "
                "group may lie on both sides there, which can mislead its tuning or calibration."
            )
        arguments.pop("groups", None)
    model.fit(*((X,) if y is None else (X, y)), **arguments)


def _tell_groups(model: Any, y: Any, groups: IndexArray, *, sees_all_rows: bool) -> list[str]:
    """Give folds of whole groups to those that take them, and return the names of the others."""
    name, params = type(model).__name__, _params(model)
    untold = []
    makes_folds = "cv" in params and not isinstance(params["cv"], str)
    if name in CHAINS and params["cv"] is None:
        makes_folds = False
    elif makes_folds:
        folds = _folds(model, params, y, groups) if sees_all_rows and _is_sklearn(model) else None
        if folds:
            model.set_params(cv=folds)
        else:
            untold.append(name)
    if _holds_out(params, len(groups)):
        untold.append(name)
    sees_all_rows &= name in (*PASS_ALL_ROWS, *CHAINS) and not makes_folds
    for inner in _estimators_in(params):
        untold += _tell_groups(inner, y, groups, sees_all_rows=sees_all_rows)
    return untold


def _folds(model: Any, params: Mapping[str, Any], y: Any, groups: IndexArray) -> list[Any] | None:
    # Imported late, as it would slow the start of every run.
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    cv, n_groups = params["cv"], len(np.unique(groups))
    if "Group" in type(cv).__name__:
        return list(cv.split(groups, y, groups))
    # These two options of RidgeCV need its own leave-one-out.
    needs_own = params.get("store_cv_results") or params.get("alpha_per_target")
    if needs_own or n_groups < 2 or not (cv is None or isinstance(cv, int)):
        return None
    count = min(cv or USUAL_FOLDS, n_groups)
    takes_classes = any(map(is_classifier, filter(_is_sklearn, [model, *_estimators_in(params)])))
    if takes_classes and y is not None and y.ndim == 1 and np.bincount(y).max() >= count:
        folds = list(StratifiedGroupKFold(count).split(groups, y, groups))
        if all(len(test) for _, test in folds):
            return folds
    return list(GroupKFold(count).split(groups, None, groups))


def _holds_out(params: Mapping[str, Any], n_rows: int) -> bool:
    stops = params.get("early_stopping", params.get("n_iter_no_change"))
    stops_early = n_rows > LARGE_DATA if stops == "auto" else bool(stops)
    calibrates = params.get("probability") is True
    return calibrates or (stops_early and params.get("validation_fraction") is not None)


def _params(model: Any) -> Mapping[str, Any]:
    return model.get_params(deep=False) if hasattr(model, "get_params") else {}


def _estimators_in(values: Any) -> Iterator[Any]:
    """Also those in a list of named steps."""
    for value in values.values() if isinstance(values, Mapping) else values:
        if isinstance(value, list | tuple):
            yield from _estimators_in(value)
        elif hasattr(value, "fit") and not isinstance(value, type):
            yield value


def _is_sklearn(model: Any) -> bool:
    """Whether its `fit` is scikit-learn's, whose `cv` takes a list of folds."""
    return str(getattr(model.fit, "__module__", "")).startswith("sklearn.")
