"""The methods that compare all pairs of rows, or of features: their time and memory at size."""

import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import roc_auc_score

import mlexp
from benchmarks.harness import call, require, show

ROWS = (5_000, 20_000, 60_000)
FEATURES, LABELS = 20, 3
WIDE = (10_000, 50_000, 20)
"""Rows, features and labels."""
WORDS_PER_ROW = 60


def table(n_rows: int) -> tuple[Any, Any]:
    """Dense rows. Each of the first features sets a label, which one row in ten has."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, FEATURES))
    return X, X[:, :LABELS] + rng.normal(0, 0.3, (n_rows, LABELS)) > 1.34


def texts(n_rows: int, n_features: int, n_labels: int) -> tuple[Any, Any]:
    """Word counts by Zipf's law. Each of the last words marks most rows of a label."""
    rng, n_words = np.random.default_rng(0), n_features - n_labels
    chances = 1 / np.arange(10, n_words + 10)
    words = rng.choice(n_words, n_rows * WORDS_PER_ROW, p=chances / chances.sum())
    cells = np.repeat(np.arange(n_rows), WORDS_PER_ROW), words
    counts = sparse.csr_matrix((np.ones(len(words)), cells), (n_rows, n_words))
    Y = rng.random((n_rows, n_labels)) < 0.1
    marks = sparse.csr_matrix(Y & (rng.random(Y.shape) < 0.8))
    return sparse.hstack([counts, marks], format="csr"), Y


def fitting(name: str, make: Callable[..., Any], *shape: int) -> Callable[[], Any]:
    """The work gives the best features or the well-ranked labels, and the fit's notes."""
    X, Y = make(*shape)
    method = getattr(mlexp, name)()
    if method.role == "selector":
        method.set_params(n_features=10 if make is table else Y.shape[1])

    def work(rows: Any = X, labels: Any = Y) -> tuple[set[int], list[str]]:
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            method.fit(rows, labels)
        if method.role == "selector":
            best = method.selected_[: Y.shape[1]]
        else:
            scores, truth = method.predict_proba(rows[:1000]), labels[:1000]
            best = np.flatnonzero(roc_auc_score(truth, scores, average=None) > 0.7)
        return set(best), [str(note.message) for note in notes]

    work(X[:200, :20], Y[:200])  # loads the kernels
    return work


def main(shrink: int = 1) -> None:
    rows, sizes = [], [n // shrink for n in ROWS]
    for name in ("LIFT", "RFML", "LWMF", "MUCO"):
        used = [call(fitting, name, table, n, repeats=1) for n in sizes]
        # By its definition, muco prefers some of this noise to a feature that sets one label.
        if name != "MUCO":
            require(all(u.result[0] == set(range(LABELS)) for u in used), f"{name} missed a label")
        cells = [
            f"{u.cpu:.3g} s, {u.megabytes:,.0f} MB{', sampled' * bool(u.result[1])}" for u in used
        ]
        rows.append((f"`{getattr(mlexp, name).name}`", *cells))
    show(
        f"One fit on {FEATURES} dense features and {LABELS} labels; CPU time and peak memory:",
        ("Method", *(f"{n:,} rows" for n in sizes)),
        rows,
    )

    rows, (n, d, q) = [], WIDE
    for name in ("GRRO", "MFSKA"):
        fit = call(fitting, name, texts, n // shrink, d, q, repeats=1)
        require(fit.result == (set(range(d - q, d)), []), f"{name} missed a word, or stopped short")
        rows.append((f"`{getattr(mlexp, name).name}`", fit.cpu, fit.megabytes))
    show(
        f"One fit on {n // shrink:,} texts of {WORDS_PER_ROW} words out of {d:,}, and {q} labels:",
        ("Method", "CPU s", "Peak MB"),
        rows,
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
