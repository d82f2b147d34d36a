"""How many of `review`'s first suggestions are planted errors, beside cleanlab's if installed.

In 5% of the rows one label moves to another. Both are asked for as many cells as were changed.
cleanlab ranks out-of-fold logistic regression, as its guide does, by each cell's label quality.
"""

import warnings
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MaxAbsScaler
from tabulate import tabulate

import mlexp
from mlexp.core.dataset import Dataset
from mlexp.models.reviewing import review


def with_errors(data: Dataset) -> Dataset:
    rng, Y = np.random.default_rng(0), data.Y.copy()
    for row in rng.permutation(np.flatnonzero(Y.any(axis=1)))[: len(Y) // 20]:
        Y[row, [rng.choice(np.flatnonzero(Y[row] == value)) for value in (1, 0)]] = 0, 1
    return replace(data, Y=Y)


def by_cleanlab(data: Dataset) -> np.ndarray:
    from cleanlab.multilabel_classification.rank import get_label_quality_scores_per_class

    model = OneVsRestClassifier(LogisticRegression(max_iter=500))
    X, folds = MaxAbsScaler().fit_transform(data.X), KFold(5, shuffle=True, random_state=0)
    scores = cross_val_predict(model, X, data.Y, cv=folds, method="predict_proba")
    labels = [np.flatnonzero(row).tolist() for row in data.Y]
    return np.argsort(get_label_quality_scores_per_class(labels, scores), axis=None)


def main() -> None:
    warnings.simplefilter("ignore")
    rows = []
    for name in ("emotions", "scene", "medical"):
        clean = mlexp.load(name)
        data = with_errors(clean)
        count = int((is_wrong := data.Y != clean.Y).sum())
        ours = [is_wrong[row - 1, data.label_names.index(label)] for row, label, *_ in review(data)]
        theirs = is_wrong.flat[by_cleanlab(data)[:count]].sum() if find_spec("cleanlab") else None
        rows.append([name, count, sum(ours[:count]), theirs])
    print(tabulate(rows, ["dataset", "planted", "review", "cleanlab"]))


if __name__ == "__main__":
    main()
