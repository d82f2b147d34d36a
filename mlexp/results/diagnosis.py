"""Where a method goes wrong on a user's own data, as JSON data for the manifest."""

from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray
from mlexp.core.dataset import Dataset
from mlexp.core.labels import as_sparse, is_sparse, label_counts
from mlexp.core.prediction import Prediction, cells_at, unpacked_rows

SHOWN, BINS, LONGEST_TEXT = 10, 10, 300


def diagnose(dataset: Dataset, rows: IndexArray, prediction: Prediction) -> dict[str, Any]:
    """From the probabilities for the pooled test rows."""
    truth, names = as_sparse(dataset.Y[rows]), np.array(dataset.label_names)
    labels, scores = unpacked_rows(prediction.scores)
    known = scores > -np.inf if dataset.known is None else dataset.known[rows]
    decisions = as_sparse(prediction.decisions if dataset.known is None else prediction[1] & known)
    missed, added = truth > decisions, decisions > truth
    positives, right = label_counts(truth), label_counts(truth.multiply(decisions))
    f1 = 2 * right / np.maximum(positives + label_counts(decisions), 1)
    weakest = [j for j in np.lexsort((-positives, f1)).tolist() if positives[j]][:SHOWN]
    pairs = (sparse.csr_matrix(missed, dtype=int).T @ sparse.csr_matrix(added, dtype=int)).tocoo()
    scored = (cells_at(truth, labels) if is_sparse(dataset.Y) else dataset.Y[rows]) * known
    unscored = label_counts(truth.T) - scored.sum(axis=1)
    errors = (np.where(known, scores - scored, 0) ** 2).sum(axis=1) + unscored
    worst = np.argsort(-errors, kind="stable")
    worst = worst[np.sort(np.unique(rows[worst], return_index=True)[1])][:SHOWN]
    scores = scores[known]
    bins = np.clip((scores * BINS).astype(np.int64), 0, BINS - 1)
    counts, said, seen = (np.bincount(bins, w, BINS) for w in (None, scores, scored[known]))
    return {
        "weakest": [
            [str(names[j]), int(positives[j]), int(right[j]), float(f1[j])] for j in weakest
        ],
        "confused": [
            [str(names[pairs.row[at]]), str(names[pairs.col[at]]), int(pairs.data[at])]
            for at in np.lexsort((pairs.col, pairs.row, -pairs.data))[:SHOWN]
        ],
        "worst": [
            [
                dataset.ids[row] if dataset.ids else str(row + 1),
                " | ".join(texts[row] for texts in (dataset.texts or {}).values())[:LONGEST_TEXT],
                *(", ".join(names[cells[at].indices][:SHOWN]) for cells in (truth, decisions)),
            ]
            for at, row in zip(worst, rows[worst].tolist(), strict=True)
        ],
        "reliability": [
            [float(p / n), float(y / n), int(n)]
            for n, p, y in zip(counts, said, seen, strict=True)
            if n
        ],
    }
