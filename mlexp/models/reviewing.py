"""The label cells most likely to be wrong."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from mlexp.core.arrays import IndexArray
from mlexp.core.dataset import Dataset
from mlexp.core.labels import is_sparse
from mlexp.core.prediction import Prediction
from mlexp.errors import DataError
from mlexp.methods.base import TrainingData
from mlexp.methods.classifiers.auto import Auto
from mlexp.methods.families.held_out import refit
from mlexp.methods.numerics.holdout import even_folds, out_of_fold
from mlexp.terminal import progress

FOLDS = 5
LISTED_SHARE, MOST_DOUBTFUL = 0.1, 1000


def review(dataset: Dataset, effort: str = "quick") -> list[list[Any]]:
    """Rows of `row`, `label`, `given` and `score`, by the probability of the given value.

    It lists every cell that the out-of-fold score contradicts, and the next most doubtful.
    """
    data = TrainingData.of(dataset.as_seen(), ["texts", "parents"])
    if len(folds := even_folds(data, FOLDS, np.random.default_rng(0))) < 2:
        raise DataError(f"{dataset.name}: has one row or group, so no others can judge its labels.")
    with progress("Scoring folds", len(folds)) as advance, threadpool_limits(1):

        def scored(rest: IndexArray, rows: IndexArray) -> Prediction:
            prediction = refit(Auto(effort=effort), data, rest, rows)
            advance(1)
            return prediction

        scores = out_of_fold(folds, scored).scores
    if is_sparse(scores):
        cells = (scores + data.Y).nonzero()
    else:
        cells = np.nonzero(np.ones(scores.shape, bool) if data.known is None else data.known)
    given, scores = (np.asarray(matrix[cells]).ravel() for matrix in (data.Y, scores))
    belief = np.where(given, scores, 1 - scores)
    count = max((belief < 0.5).sum(), min(MOST_DOUBTFUL, int(np.ceil(LISTED_SHARE * len(given)))))
    names, labels = dataset.ids or range(1, data.Y.shape[0] + 1), dataset.label_names
    return [
        [names[cells[0][at]], labels[cells[1][at]], int(given[at]), round(scores[at], 6)]
        for at in np.argsort(belief, kind="stable")[:count]
    ]
