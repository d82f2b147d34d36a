"""The linear and kernel methods and the embedded selectors, each beside a literal NumPy version."""

import sys
import tempfile
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

import mlexp
from benchmarks.harness import call, require, show
from mlexp.methods import registry
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.kmeans import k_means
from tests.methods.classifiers import literal_linear
from tests.methods.selectors import literal_embedded

OCTAVE = {
    ("llsf", "arts"): 5.1,
    ("llsf", "medical"): 15,
    ("llsf_dl", "arts"): 1.5,
    ("lsml", "arts"): 1.5,
    ("clml", "scene"): 8.4,
    ("glocal", "yeast"): 27,
    ("glocal", "scene"): 51,
    ("kelm", "yeast"): 1.1,
    ("ml_rbf", "yeast"): 3.7,
    ("plst", "arts"): 0.75,
    ("cplst", "arts"): 2.3,
    ("mdfs", "arts"): 16,
    ("rfs", "arts"): 40,
    ("mcls", "arts"): 11,
    ("mcls", "emotions"): None,
    ("mlmlfs", "arts"): 30,
    ("mifs", "emotions"): None,
}
"""CPU seconds of the authors' code in Octave 7.3, with an unoptimised BLAS."""
ON_UNIT_ROWS = ("llsf", "llsf_dl", "lsml", "clml")
SLOW = ("glocal", "mcls", "mdfs", "mifs")
"""Their literal versions are timed once."""
TOO_SLOW = ("mcls", "arts")
"""The literal version would solve 26 dense quadratic programs of 2,000 unknowns."""
PENALTIES = [10.0**power for power in range(-3, 4)]
SWEEPS = [
    ("kelm", "yeast", {"C": PENALTIES}),
    ("plst", "arts", {"ridge": PENALTIES}),
    ("llsf", "arts", {"alpha": [2.0**power for power in range(-9, -2)]}),
]


def rows_of(name: str, dataset: str) -> tuple[Any, Any, Any]:
    warnings.simplefilter("ignore")
    data = mlexp.load(dataset)
    X = mlexp.UnitRows().fit_transform(data.X) if name in ON_UNIT_ROWS else data.X
    return X[data.split.train], data.Y[data.split.train], X[data.split.test]


def ours(name: str, dataset: str) -> Callable[[], Any]:
    X, Y, test = rows_of(name, dataset)
    kind = registry.builtin(name)
    if kind.role == "selector":
        return lambda: kind().fit(X, Y).scores_
    return lambda: kind().fit(X, Y).decision_function(test)


def literal(name: str, dataset: str) -> Callable[[], Any]:
    X, Y, test = (to_dense(part).astype(float) for part in rows_of(name, dataset))
    if name == "glocal":
        return lambda: literal_linear.glocal(X, Y, test, cdist(X, k_means(X, 3, 0)).argmin(axis=1))
    if name == "ml_rbf":

        def work() -> Any:
            centres = [k_means(X[y == 1], -(-int(y.sum()) // 100), 0) for y in Y.T]
            return literal_linear.ml_rbf(X, Y, test, np.vstack(centres))

        return work
    if name == "mifs":
        return lambda: literal_embedded.mifs(X, Y, n_latent=round(0.3 * Y.shape[1]))
    if hasattr(literal_embedded, name):
        return lambda: getattr(literal_embedded, name)(X, Y)
    return lambda: getattr(literal_linear, name)(X, Y, test)


def agreement(found: Any, expected: Any) -> float:
    """The correlation of the two sides' scores."""
    found, expected = (np.nan_to_num(scores).ravel() for scores in (found, expected))
    return float(np.corrcoef(found, expected)[0, 1])


def sweep(name: str, dataset: str, settings: dict[str, Any]) -> Callable[[], float]:
    """The CPU seconds that a run spends on fitting and predicting."""
    warnings.simplefilter("ignore")
    config = {"datasets": [dataset], "protocol": "given", "pick": "mean"}
    config["methods"] = {name: {"use": name, **settings}}

    def once() -> float:
        with tempfile.TemporaryDirectory() as folder:
            (row,) = mlexp.run(config, out=folder, jobs=1).summary.to_dict("records")
        return row["fit_seconds"] + row["predict_seconds"]

    return lambda: min(once() for _ in range(3))


def main() -> None:
    """Any arguments name the methods to time."""
    chosen, rows = sys.argv[1:] or [name for name, _ in OCTAVE], []
    for (name, dataset), octave in OCTAVE.items():
        if name in chosen:
            fast = call(ours, name, dataset)
            against = (float(octave), octave / fast.cpu) if octave else ("", "")
            beside: tuple[Any, ...] = ("", "", "")
            if (name, dataset) != TOO_SLOW:
                slow = call(literal, name, dataset, repeats=1 if name in SLOW else 2)
                alike = agreement(fast.result, slow.result)
                require(alike > 0.95, f"{name} and its literal version agree on {dataset}: {alike}")
                beside = slow.cpu, slow.cpu / fast.cpu, f"{alike:.6f}"
            rows.append((f"`{name}`", dataset, fast.cpu, *beside, *against))
    show(
        "Fitting and scoring at the defaults, on the given splits. Agreement is the correlation of "
        "mlexp's scores with the literal version's:",
        (
            *("Method", "Data", "mlexp, s", "Literal, s", "Times faster", "Agreement"),
            *("Octave, s", "Times faster"),
        ),
        rows,
    )
    rows = []
    for name, dataset, settings in SWEEPS:
        if name in chosen:
            one, all_seven = (call(sweep, name, dataset, s, repeats=1) for s in ({}, settings))
            times = one.result, all_seven.result, all_seven.result / one.result
            rows.append((f"`{name}`", dataset, f"`{next(iter(settings))}`", *times))
    show(
        "A sweep of 7 values in a run, beside one fit:",
        ("Method", "Data", "Parameter", "One fit, s", "The sweep, s", "Fits' worth"),
        rows,
    )


if __name__ == "__main__":
    main()
