"""A prediction as each row's labels by name, best first."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlexp.core.arrays import Matrix
from mlexp.core.labels import as_sparse
from mlexp.core.prediction import Prediction, unpacked_rows
from mlexp.io.spreadsheets import as_text


def best_headings(count: int) -> list[str]:
    return [f"{kind}_{place}" for place in range(1, count + 1) for kind in ("label", "score")]


def best_labels(
    prediction: Prediction, shown: Matrix, names: list[str], count: int
) -> Iterator[list[Any]]:
    """Labels and their `shown` scores in turn. A row that keeps too few ends in empty cells."""
    labels, scores = unpacked_rows(prediction.scores)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    for own, values, places in zip(labels, unpacked_rows(shown)[1], order, strict=True):
        pairs = zip(own[places].tolist(), values[places].tolist(), strict=True)
        cells = [
            cell for j, value in pairs if value > -np.inf for cell in (as_text(names[j]), value)
        ]
        yield cells + [""] * (2 * count - len(cells))


def tags_of(prediction: Prediction, names: list[str]) -> Iterator[str]:
    """The predicted labels, joined by a bar."""
    decisions = as_sparse(prediction.decisions)
    rows, labels = decisions.nonzero()
    scores = np.asarray(prediction.scores[rows, labels]).ravel() if len(rows) else rows
    for own in np.split(labels[np.lexsort((-scores, rows))], decisions.indptr[1:-1]):
        yield as_text("|".join(names[j] for j in own.tolist()))
