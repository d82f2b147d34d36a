"""Checks the arrays of a loaded model that compiled code indexes with, as it checks no bounds.

Whether they suit the width of the rows is checked where each kernel is called.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from mlexp.kernels.tree.routing import NODE


def parts_of(state: Any) -> Iterator[Any]:
    """Every object in a fitted state, each once."""
    pending, seen = [state], set()
    while pending:
        part = pending.pop()
        if id(part) in seen or isinstance(part, str | int | float | type):
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, dict):
            pending += part.values()
        elif isinstance(part, list | tuple | set):
            pending += part
        elif isinstance(part, np.ndarray):
            pending += list(part.flat) if part.dtype == object else []
        elif not sparse.issparse(part):
            pending += getattr(part, "__dict__", {}).values()


def check_state(state: Any) -> None:
    for part in parts_of(state):
        if sparse.issparse(part) and part.format in ("csr", "csc"):
            part.check_format(full_check=True)
        for kind in type(part).__mro__:
            is_known = kind.__module__.startswith(("mlexp.", "sklearn."))
            if is_known and (check := _CHECKS.get(kind.__name__)) and not check(part):
                raise ValueError(f"the arrays of its {type(part).__name__} do not fit together")


def _within(values: np.ndarray, end: Any, start: Any = 0) -> bool:
    return values.dtype.kind in "iu" and bool(((start <= values) & (values < end)).all())


def _c45_tree(tree: np.ndarray) -> bool:
    """Children follow their parent and have no other, so a walk ends and its stack is bounded."""
    if tree.dtype != NODE or tree.ndim != 1 or not _within(tree["n_children"], len(tree)):
        return False
    inner = np.flatnonzero(tree["n_children"])
    first, count = tree["first_child"][inner], tree["n_children"][inner]
    order = np.argsort(first)
    return (
        len(tree) > 0
        and _within(first, len(tree) - count + 1, inner + 1)
        and bool((np.diff(first[order]) >= count[order][:-1]).all())
        and _within(tree["column"][inner], 2**31)
    )


def _class_tree(model: Any) -> bool:
    starts, classes, shares = model.leaves
    return (
        _c45_tree(model.tree)
        and starts.shape == (len(model.tree) + 1,)
        and classes.shape == shares.shape == (len(classes),)
        and _within(starts, len(classes) + 1)
        and _within(classes, model.n_classes)
    )


def _nearest(model: Any) -> bool:
    if not hasattr(model, "_Y"):  # an unfitted base
        return True
    Y, own = model._Y, getattr(model, "_own", None)
    return (
        Y.ndim == 2
        and _within(Y, 2)
        and 0 < len(Y) == model._neighbours._X.shape[0]
        and (own is None or (own.ndim == 2 and len(own) == len(Y) and _within(own, len(Y))))
    )


def _gaussians(model: Any) -> bool:
    shape = model._means.shape
    return len(shape) == 3 and shape[1] == 2 and shape == model._deviations.shape


def _binary_tree(left: Any, right: Any, columns: Any, is_leaf: Any, width: int) -> bool:
    inner = np.flatnonzero(~is_leaf)
    are_later = all(_within(side[inner], len(left), inner + 1) for side in (left, right))
    return len(left) > 0 and are_later and _within(columns[inner], width)


def _tree_sum(model: Any) -> bool:
    left, right = model.children.T
    return (
        left.shape == model.columns.shape == model.cuts.shape == model.values.shape[:1]
        and _within(model.roots, len(left))
        and _binary_tree(left, right, model.columns, left < 0, 2**31)
    )


def _decision_tree(model: Any) -> bool:
    if (tree := getattr(model, "tree_", None)) is None:
        return True
    if not 0 < tree.node_count <= tree.capacity:
        return False
    left, right = tree.children_left, tree.children_right
    return _binary_tree(left, right, tree.feature, left == -1, model.n_features_in_)


def _boosting(model: Any) -> bool:
    """It walks its trees without their own check of the width."""
    trees = np.ravel(getattr(model, "estimators_", ()))
    return all(t.n_features_in_ == model.n_features_in_ and _decision_tree(t) for t in trees)


def _histogram_boosting(model: Any) -> bool:
    for predictor in (p for stage in getattr(model, "_predictors", ()) for p in stage):
        nodes = predictor.nodes
        sides, is_leaf = (nodes["left"], nodes["right"]), nodes["is_leaf"] != 0
        sets = nodes["bitset_idx"][nodes["is_categorical"] != 0]
        if not _binary_tree(*sides, nodes["feature_idx"], is_leaf, model.n_features_in_):
            return False
        if not _within(sets, len(predictor.raw_left_cat_bitsets)):
            return False
    return True


def _support_vectors(model: Any) -> bool:
    if not hasattr(model, "support_"):
        return True
    count, n_classes = len(model.support_), len(model._n_support)
    n_pairs, is_classifier = n_classes * (n_classes - 1) // 2, hasattr(model, "classes_")
    if model.kernel == "precomputed":
        has_vectors = _within(model.support_, model.shape_fit_[0])
    else:
        has_vectors = model.support_vectors_.shape == (count, model.n_features_in_)
    return (
        has_vectors
        and _within(model._n_support, count + 1)
        and (not is_classifier or model._n_support.sum() == count)
        and model._dual_coef_.shape == (n_classes - 1, count)
        and model._intercept_.shape == (n_pairs,)
        and len(model._probA) == len(model._probB) in (0, n_pairs)
    )


def _search_tree(tree: Any) -> bool:
    rows, order, nodes, bounds, _, _, n_nodes = tree.__getstate__()[:7]
    is_ball = type(tree).__name__ == "BallTree"
    return (
        order.shape == (len(rows),)
        and _within(order, len(rows))
        and len(nodes) == n_nodes > 0
        and bounds.shape == (1 if is_ball else 2, n_nodes, rows.shape[1])
        and all(_within(nodes[end], len(rows) + 1) for end in ("idx_start", "idx_end"))
        and _within(2 * np.flatnonzero(nodes["is_leaf"] == 0) + 2, n_nodes)
    )


_CHECKS: dict[str, Callable[[Any], bool]] = {
    "C45": lambda model: all(map(_c45_tree, getattr(model, "trees_", ()))),
    # The method of this name has no arrays that a kernel reads.
    "LabelTree": lambda model: not hasattr(model, "tree") or _c45_tree(model.tree),
    "ClassTree": _class_tree,
    "TreeSum": _tree_sum,
    "Nearest": _nearest,
    "Gaussians": _gaussians,
    "BaseDecisionTree": _decision_tree,
    "BaseGradientBoosting": _boosting,
    "BaseHistGradientBoosting": _histogram_boosting,
    "BaseLibSVM": _support_vectors,
    "KDTree": _search_tree,
    "BallTree": _search_tree,
}
"""By the name of a class or of one of its bases, so that none has to be imported."""
