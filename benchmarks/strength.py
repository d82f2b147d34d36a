"""`auto` beside the boosting libraries, on the benchmark's splits and on generated tables.

Name methods or datasets to run only those. A library that is not installed is left out:
`pip install lightgbm catboost mlrl-boomer`. Each gets `auto`'s calibration and thresholds, on three
folds, so its time is that of four fits.
"""

import sys
import time
import warnings
from importlib.util import find_spec

import numpy as np
from tabulate import tabulate

import mlexp
from mlexp.core.dataset import Dataset, Split

PUBLIC = "flags emotions birds medical scene yeast enron arts genbase health science bibtex"
METRICS = ("average_precision", "micro_f1", "macro_f1")
LIGHTGBM = {"use": "lightgbm:LGBMClassifier", "n_estimators": 150, "num_leaves": 15, "max_bin": 31}
LIGHTGBM |= {"learning_rate": 0.05, "colsample_bytree": 0.3, "min_child_samples": 5, "verbose": -1}
LIGHTGBM |= {"subsample": 0.8, "subsample_freq": 1, "reg_lambda": 1, "n_jobs": 1}
CATBOOST = {"use": "catboost:CatBoostClassifier", "loss_function": "MultiLogloss", "depth": 5}
CATBOOST |= {"iterations": 400, "learning_rate": 0.1, "rsm": 0.2, "border_count": 32, "verbose": 0}
CATBOOST |= {"thread_count": 1, "allow_writing_files": False, "allow_const_label": True}
RIVALS = {"lightgbm": LIGHTGBM, "catboost": CATBOOST, "mlrl": "mlrl.boosting:BoomerClassifier"}
METHODS = {
    "rfpct": "rfpct",
    **{effort: {"use": "auto", "effort": effort} for effort in ("quick", "normal", "thorough")},
    **{
        package: {"use": "calibrate", "base": base, "measure": "micro_f1", "folds": 3}
        for package, base in RIVALS.items()
        if find_spec(package)
    },
}


def mixed_table(n_rows: int) -> Dataset:
    """Six labels from thresholds and interactions among 8 of 40 columns of mixed kinds."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows + 5000, 40))
    X[:, 6], X[:, 7] = rng.integers(12, size=len(X)), np.exp(2 * X[:, 7])
    X[rng.random(len(X)) < 0.2, 5] = np.nan
    a, b, c, d, e, gappy, kind, skewed = X[:, :8].T
    causes = [
        (a > 0) ^ (b > 0),
        (c > 0.5) & (d < 0),
        np.where(kind % 3 == 0, e > 0, e < -1),
        np.isnan(gappy) & (a > -0.5),
        (skewed > 1) & (skewed < 6),
        np.sin(3 * c) + a * d > 0.7,
    ]
    Y = np.column_stack(causes)
    Y = (rng.random(Y.shape) < np.where(Y, 0.9, 0.05)).astype(np.int8)
    kinds = [tuple(map(str, range(12 * (j == 6)))) for j in range(40)]
    split = Split("given", np.arange(n_rows), np.arange(n_rows, len(X)))
    return Dataset("mixed", X, Y, list(map(str, range(40))), list("abcdef"), kinds, split)


def measured(method: object, data: Dataset) -> list[float]:
    assert data.split is not None
    train, test, model = data.split.train, data.split.test, mlexp.build(method)
    started = time.process_time()
    found = model.fit(data.X[train], data.Y[train], data.levels)._prediction(data.X[test])
    seconds = time.process_time() - started
    figures = mlexp.score(data.Y[test], found.scores, found.decisions, METRICS, convention="mulan")
    return [*figures.values(), seconds]


def main() -> None:
    warnings.simplefilter("ignore")
    asked = sys.argv[1:]
    names = [word for word in asked if word not in METHODS] or [*PUBLIC.split(), "1000", "10000"]
    datasets = {n: mixed_table(int(n)) if n.isdigit() else mlexp.load(n) for n in names}
    for title in [title for title in METHODS if title in asked] or METHODS:
        found = {name: measured(METHODS[title], data) for name, data in datasets.items()}
        if public := [figures for name, figures in found.items() if not name.isdigit()]:
            found["all public"] = [*np.mean(public, axis=0)[:-1], np.sum(public, axis=0)[-1]]
        rows = [[name, *figures] for name, figures in found.items()]
        formats = ("", ".4f", ".4f", ".4f", ".1f")
        print(tabulate(rows, [title, *METRICS, "CPU s"], floatfmt=formats), "\n", flush=True)


if __name__ == "__main__":
    main()
