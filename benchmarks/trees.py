"""`br` and `flbr` under 10-fold CV, beside Weka's J48 and scikit-learn's trees."""

import io
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import mlexp
from benchmarks.harness import MLEXP, Usage, call, command, require, show

DATASETS = ("birds", "cal500", "emotions", "enron", "medical", "yeast")
WEKA = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
FOLDS = 10
SAME_PRECISION = {"br": 1e-9, "flbr": 0.04}
"""The two programs' FLBR hold out different random rows, which moves average precision."""


def run_mlexp(method: str, names: Sequence[str]) -> Usage:
    """A whole `mlexp run`, report included. The result is each dataset's average precision."""
    config = {
        "datasets": list(names),
        "protocol": {"cv": FOLDS, "assign": "interleaved"},
        "methods": {method: method},
    }
    with tempfile.TemporaryDirectory() as scratch:
        path, out = Path(scratch, "bench.yaml"), Path(scratch, "out")
        path.write_text(json.dumps(config))
        usage = command([*MLEXP, "run", path, "--out", out, "-j", "1"])
        summary = np.genfromtxt(out / "summary.csv", delimiter=",", names=True)
    return usage._replace(result=np.atleast_1d(summary["average_precision"]))


@contextmanager
def weka_classes() -> Iterator[str]:
    """The folder of the compiled baselines; an empty name if Weka or Java is missing."""
    if not WEKA.exists() or not shutil.which("javac"):
        print("Weka is skipped: `apt-get install weka default-jdk-headless`, or set WEKA_JAR.\n")
        yield ""
        return
    with tempfile.TemporaryDirectory() as classes:
        sources = Path(__file__).parent.glob("*.java")
        subprocess.run(["javac", "-cp", WEKA, "-d", classes, *sources], check=True)
        yield classes


def run_weka(method: str, name: str, classes: str, **properties: Any) -> Usage:
    folder = Path(os.environ.get("MLEXP_DATA", "data"), name)
    files = sorted(folder.glob("*.arff"), key=lambda path: "test" in path.name)
    path = f"{WEKA}{os.pathsep}{classes}"
    java = ["java", "-cp", path, *(f"-D{key}={value}" for key, value in properties.items())]
    return command([*java, "WekaBaseline", method, "cv", folder / f"{name}.xml", *files])


def weka_precision(name: str, printed: str) -> Callable[[], float]:
    from mlexp.core.prediction import thresholded
    from mlexp.metrics import measure
    from mlexp.metrics.evaluation import Evaluation

    Y, table = mlexp.load(name).Y, np.loadtxt(io.StringIO(printed), delimiter=",")
    folds = [table[table[:, 0] == fold] for fold in range(FOLDS)]
    cases = [Evaluation(Y[rows[:, 1].astype(int)], thresholded(rows[:, 2:])) for rows in folds]
    return lambda: float(np.mean([measure(case, "average_precision", "mulan") for case in cases]))


def beside_weka(method: str, classes: str) -> None:
    run_mlexp(method, ["emotions"])  # compiles the kernels
    rows, times = [], []
    for name in DATASETS:
        ours = min((run_mlexp(method, [name]) for _ in range(3)), key=lambda usage: usage.cpu)
        theirs = run_weka(method, name, classes)
        gap = abs(ours.result[0] - call(weka_precision, name, theirs.result, repeats=1).result)
        require(gap <= SAME_PRECISION[method], f"{method} on {name} is {gap} away from Weka")
        times.append((theirs.cpu, ours.cpu))
        rows.append(
            (
                name,
                *times[-1],
                theirs.cpu / ours.cpu,
                theirs.megabytes,
                ours.megabytes,
                f"{gap:.4f}",
            )
        )
    weka, apart = np.sum(times, axis=0)
    together = min((run_mlexp(method, DATASETS) for _ in range(3)), key=lambda usage: usage.cpu)
    rows.append(("sum of the six runs", weka, apart, weka / apart, "", "", ""))
    rows.append(
        ("all six in one run", weka, together.cpu, weka / together.cpu, "", together.megabytes, "")
    )
    show(
        f"`{method}`, 10-fold, whole process:",
        (
            "Dataset",
            "Weka, s",
            "mlexp, s",
            "Times faster",
            "Weka, MB",
            "mlexp, MB",
            "Gap in average precision",
        ),
        rows,
    )


def cross_validate(name: str, side: str) -> Callable[[], float]:
    """One tree per label and fold. The work returns the Hamming loss."""
    from scipy import sparse
    from sklearn.tree import DecisionTreeClassifier

    data = mlexp.load(name)
    X, fold_of = data.X, np.arange(len(data.Y)) % FOLDS
    if side != "mlexp":
        X = sparse.csr_matrix(X, dtype=np.float32)
        X = X if side == "sparse" else X.toarray()

    def decisions(train: Any, Y: Any, test: Any) -> Any:
        if side == "mlexp":
            return mlexp.BR().fit(train, Y, data.levels).predict(test)
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
        train = train.tocsc() if side == "sparse" else train
        return np.column_stack([tree.fit(train, y).predict(test) for y in Y.T])

    def work() -> float:
        tests = (fold_of == fold for fold in range(FOLDS))
        return float(
            np.mean([np.mean(decisions(X[~t], data.Y[~t], X[t]) != data.Y[t]) for t in tests])
        )

    decisions(X[:50], data.Y[:50], X[:5])
    return work


def beside_scikit_learn() -> None:
    rows = []
    for name in DATASETS:
        storages = ("dense", "sparse") if name in ("enron", "medical") else ("dense",)
        theirs = min(call(cross_validate, name, storage, repeats=1) for storage in storages)
        ours = call(cross_validate, name, "mlexp")
        require(ours.result < 1.1 * theirs.result, f"br's trees on {name} predict worse")
        rows.append(
            (
                name,
                theirs.cpu,
                ours.cpu,
                theirs.cpu / ours.cpu,
                theirs.megabytes,
                ours.megabytes,
                theirs.result,
                ours.result,
            )
        )
    show(
        "`br` beside one scikit-learn entropy tree per label (the quicker storage), 10-fold:",
        (
            "Dataset",
            "sklearn, s",
            "mlexp, s",
            "Times faster",
            "sklearn, MB",
            "mlexp, MB",
            "sklearn, Hamming",
            "mlexp, Hamming",
        ),
        rows,
    )


def main() -> None:
    with weka_classes() as classes:
        for method in SAME_PRECISION if classes else ():
            beside_weka(method, classes)
    beside_scikit_learn()


if __name__ == "__main__":
    main()
