"""`mlknn`, alone and along a curve, beside scikit-learn's bare brute-force search."""

from collections.abc import Callable
from typing import Any

import numpy as np

import mlexp
from benchmarks.harness import call, require, show

DATASETS = ("yeast", "arts", "bibtex", "tmc2007")
K, SIZES, SELECTOR = 10, range(1, 51), "scls"
CHECKED_ROWS = 200


def parts(name: str, storage: str | None = None) -> tuple[Any, Any, Any]:
    from scipy import sparse

    data = mlexp.load(name)
    X = data.X if storage is None else sparse.csr_matrix(data.X)
    X = X.toarray() if storage == "dense" else X
    return X[data.split.train], X[data.split.test], data


def bare_search(train: Any, test: Any) -> Any:
    """The neighbours of the training and the test rows; returns some of the distances."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=K, algorithm="brute").fit(train)
    search.kneighbors()
    return search.kneighbors(test)[0][:CHECKED_ROWS]


def distances_to(found: Any, train: Any, test: Any) -> Any:
    from mlexp.methods.inputs import to_dense

    rows = range(CHECKED_ROWS)
    return np.array(
        [np.linalg.norm(to_dense(train[found[i]]) - to_dense(test[[i]]), axis=1) for i in rows]
    )


def their_search(name: str, storage: str) -> Callable[[], Any]:
    train, test, _ = parts(name, storage)
    return lambda: bare_search(train, test)


def our_classifier(name: str) -> Callable[[], Any]:
    train, test, data = parts(name)
    return lambda: (
        mlexp.MLkNN(k=K).fit(train, data.Y[data.split.train], data.levels).predict_proba(test).shape
    )


def our_distances(name: str) -> Callable[[], Any]:
    from mlexp.methods.numerics.neighbours import Neighbours

    train, test, _ = parts(name)
    return lambda: distances_to(Neighbours(train).search(test[:CHECKED_ROWS], K).rows, train, test)


def subsets(train: Any, data: Any) -> list[Any]:
    model = mlexp.build([{"use": SELECTOR, "n_features": max(SIZES)}, "mlknn"])[0]
    order = model.fit(train, data.Y[data.split.train]).selected_
    return [np.sort(order[:size]) for size in SIZES]


def their_curve() -> Callable[[], Any]:
    train, test, data = parts("arts", "dense")
    pairs = [
        (train[:, columns].copy(), test[:, columns].copy()) for columns in subsets(train, data)
    ]
    return lambda: [bare_search(*pair) for pair in pairs]


def our_curve() -> Callable[[], Any]:
    from mlexp.config import parse_method
    from mlexp.metrics.evaluation import Evaluation
    from mlexp.metrics.registry import routine_figures
    from mlexp.steps.shared_fits import fit_and_score

    data = mlexp.load("arts")
    chains = [parse_method([{"use": SELECTOR, "n_features": size}, "mlknn"]) for size in SIZES]
    truth = data.Y[data.split.test]
    return lambda: [
        dict(routine_figures(Evaluation(truth, each.prediction)))
        for each in fit_and_score(chains, data, data.split, 0)
    ]


def our_curve_distances() -> Callable[[], Any]:
    from mlexp.methods.numerics.neighbours import along_curve

    train, test, data = parts("arts")
    columns = subsets(train, data)
    found = along_curve(train, test, columns, K)[:, len(train) :]
    return lambda: [
        distances_to(f, train[:, c], test[:, c]) for f, c in zip(found, columns, strict=True)
    ]


def main() -> None:
    rows = []
    for name in DATASETS:
        repeats = 1 if name == "tmc2007" else 7
        theirs = min(call(their_search, name, s, repeats=repeats) for s in ("dense", "sparse"))
        ours = call(our_classifier, name, repeats=max(2, repeats))
        same = np.allclose(call(our_distances, name, repeats=1).result, theirs.result, atol=1e-6)
        require(same, f"the neighbours on {name} are at other distances")
        rows.append((name, theirs, ours))
    theirs, ours = call(their_curve), call(our_curve, repeats=5)
    same = np.allclose(call(our_curve_distances, repeats=1).result, theirs.result, atol=1e-6)
    require(same and len(ours.result) == len(SIZES), "the curve's neighbours differ")
    rows.append(("arts, 1 to 50 features", theirs, ours))
    show(
        "`mlknn` fit and predict, beside the bare search (the quicker storage). The curve "
        f"includes selecting with `{SELECTOR}`, and all the metrics:",
        ("Work", "sklearn, s", "mlexp, s", "Times faster", "sklearn, MB", "mlexp, MB"),
        [(name, a.cpu, b.cpu, a.cpu / b.cpu, a.megabytes, b.megabytes) for name, a, b in rows],
    )


if __name__ == "__main__":
    main()
