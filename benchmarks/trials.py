"""How planning, resuming and reporting grow with the number of trials.

    python -m benchmarks.trials [TRIALS ...]

Every trial is really fitted, on tiny generated datasets of 10,000 trials each. Each size runs in
a process of its own, so that its peak memory is its own.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from mlexp.config import load_config, prepare
from mlexp.engine.plan import Plan
from mlexp.errors import MlexpWarning
from mlexp.report import text_report, write_report
from mlexp.results import read_results
from mlexp.runner.dry_run import describe_run
from mlexp.runner.run import Runner

SIZES = (10_000, 100_000)
ROWS, FEATURES, LABELS = 100, 50, 4
METHOD = [
    {"use": "random", "n_features": {"from": 1, "to": 49}},
    {"use": "mlknn", "k": {"from": 1, "to": 20}},
]
TRIALS_PER_DATASET = (49 + 1) * 20 * 10
"""Sizes and the all-features baseline, by values of k, by folds."""


def write_study(folder: Path, n_datasets: int) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    header = ",".join([*(f"x{j}" for j in range(FEATURES)), *(f"y{j}" for j in range(LABELS))])
    datasets = []
    for i in range(n_datasets):
        X = rng.normal(size=(ROWS, FEATURES))
        Y = X[:, :LABELS] + rng.normal(size=(ROWS, LABELS)) > 0
        path = folder / f"data{i}.csv"
        np.savetxt(path, np.hstack([X, Y]), "%.4g", ",", header=header, comments="")
        datasets.append({"path": str(path), "labels": -LABELS})
    methods = {"Random": METHOD}
    return {"datasets": datasets, "protocol": {"cv": 10}, "methods": methods, "pick": "each"}


def measure(n_trials: int) -> dict[str, float]:
    warnings.simplefilter("ignore", MlexpWarning)
    figures: dict[str, float] = {}

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        started = time.process_time()
        yield
        figures[f"{stage} (CPU s)"] = time.process_time() - started

    with tempfile.TemporaryDirectory() as scratch:
        config = write_study(Path(scratch), max(1, n_trials // TRIALS_PER_DATASET))
        out = Path(scratch, "out")
        with timed("Planning"):
            plan = Plan(*prepare(load_config(config)))
        figures["Trials"] = len(plan.trials)
        with timed("The driver's share of fitting"):
            Runner(plan, out).complete()
        with timed("Resuming: reading the store"):
            study = Runner(plan, out)
        assert len(study.records) == len(plan.trials)
        with timed("Deriving and writing the CSV files"):
            study.write()
        with timed("Reporting: tables, figures and page"):
            results = read_results(out)
            write_report(results)
            text_report(results)
        del study, results
        reseeded = Plan(*prepare(load_config({**config, "seed": 1})))
        with timed("Dry run with every trial out of date"):
            describe_run(Runner(reseeded, out))
        stored = (path.stat().st_size for path in (out / ".store").rglob("*.json"))
        figures["Store (MB)"] = sum(stored) / 1e6
    unit = 1 if sys.platform == "darwin" else 1024
    figures["Peak memory (MB)"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    return figures


def main() -> None:
    columns = []
    for size in [int(argument) for argument in sys.argv[1:]] or SIZES:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            columns.append(pool.submit(measure, size).result())
    headers = ["", *(f"{column.pop('Trials'):,} trials" for column in columns), "Growth"]
    rows = [
        [name, *(column[name] for column in columns), f"{columns[-1][name] / first:.1f}×"]
        for name, first in columns[0].items()
    ]
    print(tabulate(rows, headers, "pipe", floatfmt=",.2f"))


if __name__ == "__main__":
    main()
