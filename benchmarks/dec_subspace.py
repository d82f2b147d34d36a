"""DEC inside a leading principal subspace against exact DEC, on arts.

Run as `python -m benchmarks.dec_subspace`. It prints a Markdown table of means over the seeds.
"""

import time
import warnings

import numpy as np
from tabulate import tabulate

import mlexp
from mlexp.core.prediction import thresholded
from mlexp.metrics import measure
from mlexp.metrics.evaluation import Evaluation

SUBSPACES = ("all", 400, 200, 100)
SEEDS = range(5)
HEADINGS = (
    "Subspace",
    "Average precision",
    "Objective, share of exact",
    "Overlap with exact",
    "CPU seconds",
)


def fit(dataset: mlexp.Dataset, subspace: int | str, seed: int) -> tuple[mlexp.DEC, float]:
    rows, start = dataset.X[dataset.split.train], time.process_time()
    return mlexp.DEC(subspace=subspace, random_state=seed).fit(rows), time.process_time() - start


def average_precision(dataset: mlexp.Dataset, model: mlexp.DEC) -> float:
    Z, Y, split = model.transform(dataset.X), dataset.Y, dataset.split
    scores = mlexp.MLkNN().fit(Z[split.train], Y[split.train]).predict_proba(Z[split.test])
    return measure(Evaluation(Y[split.test], thresholded(scores)), "average_precision", "zhang")


def overlap(first: mlexp.DEC, second: mlexp.DEC) -> float:
    """The mean squared cosine of the angles between two sets of directions: 1 if they coincide."""
    return float(((first.components_ @ second.components_.T) ** 2).sum() / first.n_components_)


def main() -> None:
    warnings.filterwarnings("ignore", "dec: the result is approximate")
    dataset = mlexp.load("arts")
    fits = {size: [fit(dataset, size, seed) for seed in SEEDS] for size in SUBSPACES}
    exact = [model for model, _ in fits["all"]]
    exact_objective = np.mean([model.objectives_[-1] for model in exact])
    rows = []
    for size, timed in fits.items():
        models, seconds = zip(*timed, strict=True)
        precisions = [average_precision(dataset, model) for model in models]
        # Another seed's fit is the yardstick, since exact fits also differ among themselves.
        overlaps = [overlap(model, exact[seed - 1]) for seed, model in enumerate(models)]
        rows.append(
            (
                f"all {dataset.X.shape[1]} (exact)" if size == "all" else size,
                f"{np.mean(precisions):.3f} ± {np.std(precisions, ddof=1):.3f}",
                f"{np.mean([model.objectives_[-1] for model in models]) / exact_objective:.3f}",
                f"{np.mean(overlaps):.3f}",
                f"{np.mean(seconds):.2f}",
            )
        )
    print(tabulate(rows, HEADINGS, tablefmt="github", disable_numparse=True))
    print(
        f"\nDEC's defaults, then ML-kNN, on the given split; {len(SEEDS)} seeds. Overlap is the "
        "mean squared cosine to the exact directions of another seed."
    )


if __name__ == "__main__":
    main()
