"""The label cells most likely to be wrong."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from mlexp.core.dataset import Dataset
from mlexp.errors import DataError
from mlexp.methods.base import TrainingData
from mlexp.methods.classifiers.auto import Auto
from mlexp.methods.numerics.holdout import even_folds
from mlexp.terminal import progress

FOLDS = 5
LISTED_SHARE, MOST_DOUBTFUL = 0.1, 1000


def review(dataset: Dataset, effort: str = "quick") -> list[list[Any]]:
    """Rows of `row`, `label`, `given` and `score`, by the probability of the given value.

    It lists every cell that the out-of-fold score contradicts, and the next most doubtful.
    """
    data = TrainingData.of(dataset.as_seen(), ["texts"])
    if len(folds := even_folds(data, FOLDS, np.random.default_rng(0))) < 2:
        raise DataError(f"{dataset.name}: has one row or group, so no others can judge its labels.")
    scores, every = np.zeros_like(data.Y, np.float64), np.arange(len(data.Y))
    with progress("Scoring folds", len(folds)) as advance, threadpool_limits(1):
        for rows in folds:
            model = Auto(effort=effort)._fit_on(data.take(np.setdiff1d(every, rows)))
            with data.scoring(rows):
                scores[rows] = model.predict_proba(data.X[rows])
            advance(1)
    cells = np.flatnonzero(np.ones(scores.shape) if data.known is None else data.known)
    belief = np.where(data.Y, scores, 1 - scores).ravel()[cells]
    count = max((belief < 0.5).sum(), min(MOST_DOUBTFUL, int(np.ceil(LISTED_SHARE * len(cells)))))
    chosen = np.divmod(cells[np.argsort(belief, kind="stable")[:count]], len(dataset.label_names))
    names = dataset.ids or (every + 1).tolist()
    return [
        [
            names[row],
            dataset.label_names[label],
            int(data.Y[row, label]),
            round(scores[row, label], 6),
        ]
        for row, label in zip(*chosen, strict=True)
    ]
