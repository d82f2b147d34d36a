"""`lp`, `rakel`, `clr` and `homer` under 10-fold CV beside Weka, and on the largest datasets."""

import io
import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import mlexp
from benchmarks.harness import call, require, show
from benchmarks.trees import FOLDS, run_weka, weka_classes

METHODS = ("lp", "rakel", "clr", "homer")


def cross_validate(method: str, name: str, folds: int) -> Callable[[], Any]:
    """The work returns the folds' scores, and the subsets or the hierarchy that each drew."""
    data = mlexp.load(name)
    fold_of = np.arange(len(data.Y)) % FOLDS
    base = mlexp.C45(compare="slack")  # as in Debian's Weka 3.6
    model = {
        "lp": mlexp.LP(base=base, ties="first"),
        "rakel": mlexp.RAkEL(base=base, ties="first"),
        "clr": mlexp.CLR(base=base),
        "homer": mlexp.HOMER(base=mlexp.BR(base=base)),
    }[method]
    model.fit(data.X, data.Y, data.levels).predict(data.X[:5])
    drawn = {key: getattr(model, f"{key}_", None) for key in ("labelsets", "hierarchy")}
    model.set_params(**{key: value for key, value in drawn.items() if value})

    def work() -> Any:
        tests = (fold_of == fold for fold in range(folds))
        X, Y = data.X, data.Y
        scores = [model.fit(X[~t], Y[~t], data.levels).predict_proba(X[t]) for t in tests]
        return np.vstack(scores), drawn

    return work


def beside_weka(classes: str, folds: int) -> None:
    rows = []
    for name in ("yeast", "scene"):
        for method in METHODS:
            ours = call(cross_validate, method, name, folds, repeats=2)
            scores, drawn = ours.result
            subsets = " ".join(",".join(map(str, subset)) for subset in drawn["labelsets"] or ())
            given = {"labelsets": subsets, "hierarchy": json.dumps(drawn["hierarchy"])}
            printed = run_weka(method, name, classes, folds=folds, **given).result
            gap = np.abs(np.loadtxt(io.StringIO(printed), delimiter=",")[:, 2:] - scores).max()
            require(gap < 1e-9, f"{method} on {name} has a score {gap} away from Weka's")
            theirs = float(printed.rpartition("#")[2])
            rows.append((name, f"`{method}`", theirs, ours.cpu, theirs / ours.cpu))
    show(
        f"The same scores from Weka's J48, in {folds} of 10 folds, without start-up and reading:",
        ("Dataset", "Method", "Weka, s", "mlexp, s", "Times faster"),
        rows,
    )


def on_given_split(method: str, name: str) -> Callable[[], Any]:
    data = mlexp.load(name)
    model, (train, test) = mlexp.build(method), (data.split.train, data.split.test)
    mlexp.LP().fit(data.X[:50], data.Y[:50], data.levels).predict(data.X[:5])
    return lambda: model.fit(data.X[train], data.Y[train], data.levels).predict(data.X[test]).shape


def at_scale() -> None:
    rows = []
    for name in ("bibtex", "delicious"):
        for method in ("lp", "rakel", "homer"):
            usage = call(on_given_split, method, name, repeats=1)
            require(usage.megabytes < 2000, f"{method} on {name} took over 2 GB")
            rows.append((name, f"`{method}`", usage.cpu, usage.megabytes))
    show("On the given split:", ("Dataset", "Method", "Seconds", "MB"), rows)


def main() -> None:
    """An argument gives fewer folds, for a quick look."""
    with weka_classes() as classes:
        if classes:
            beside_weka(classes, int(sys.argv[1]) if sys.argv[1:] else FOLDS)
    at_scale()


if __name__ == "__main__":
    main()
