"""`mfslm` and `pmu` on bibtex, beside the same counts by `mutual_info_score`."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import mlexp
from benchmarks.harness import call, require, show

PICKED, SAMPLED_PAIRS = 100, 2000


def training_rows() -> tuple[Any, Any, Any]:
    data = mlexp.load("bibtex")
    return data.X[data.split.train], data.Y[data.split.train], data.levels


def select(name: str) -> Callable[[], Any]:
    rows = training_rows()
    return lambda: getattr(mlexp, name)(n_features=PICKED).fit(*rows).selected_


def sampled_pairs() -> tuple[Any, Any, Any]:
    X, Y, _ = training_rows()
    pairs = np.random.default_rng(0).integers((X.shape[1], Y.shape[1]), size=(SAMPLED_PAIRS, 2))
    return X.toarray().T.astype(np.int8).copy(), Y.T.copy(), pairs


def their_pairs() -> Callable[[], Any]:
    from sklearn.metrics import mutual_info_score

    features, labels, pairs = sampled_pairs()
    return lambda: [mutual_info_score(features[f], labels[j]) / math.log(2) for f, j in pairs]


def our_pairs() -> Callable[[], Any]:
    from mlexp.methods.numerics.information import Counts

    X, Y, _ = training_rows()
    return lambda: Counts(X, Y).label_information[tuple(sampled_pairs()[2].T)]


def main() -> None:
    data = mlexp.load("bibtex")
    d, q = data.X.shape[1], data.Y.shape[1]
    del data
    pool = 2 * PICKED
    n_pairs = {
        # Features with labels, labels with labels, and each pick with the features left.
        "MFSLM": d * q + math.comb(q, 2) + sum(range(d - pool + 1, d)),
        # One count for each three-way term, though the formula needs more.
        "PMU": d * q + d * math.comb(q, 2) + q * sum(range(d - PICKED + 1, d)),
    }
    theirs = call(their_pairs)
    require(
        np.allclose(call(our_pairs, repeats=1).result, theirs.result, atol=1e-10),
        "the counts differ",
    )
    rows = []
    for name, count in n_pairs.items():
        ours, estimate = call(select, name), theirs.cpu * count / SAMPLED_PAIRS
        require(len(set(ours.result)) == PICKED, f"{name} picked another number of features")
        rows.append(
            (
                f"`{name.lower()}`",
                f"{count:,}",
                estimate,
                ours.cpu,
                estimate / ours.cpu,
                ours.megabytes,
            )
        )
    show(
        f"{PICKED} features of bibtex. scikit-learn's time is an estimate from a sample of "
        f"{SAMPLED_PAIRS:,} pairs:",
        ("Selector", "Pairs counted", "sklearn, s", "mlexp, s", "Times faster", "mlexp, MB"),
        rows,
    )


if __name__ == "__main__":
    main()
