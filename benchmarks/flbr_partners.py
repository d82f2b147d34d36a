"""Whether FLBR's conditional partners help: average precision on ten seeded random splits."""

import numpy as np
from scipy.stats import sem

import mlexp
from benchmarks.harness import show
from benchmarks.trees import DATASETS
from mlexp.metrics import measure
from mlexp.metrics.evaluation import Evaluation

SEEDS = 10


def precision(data: mlexp.Dataset, partners: str, seed: int) -> float:
    order = np.random.default_rng(seed).permutation(len(data.Y))
    train, test = np.split(order, [2 * len(order) // 3])
    model = mlexp.FLBR(partners=partners, random_state=seed)
    model.fit(data.X[train], data.Y[train], data.levels)
    case = Evaluation(data.Y[test], model._prediction(data.X[test]))
    return measure(case, "average_precision", "mulan")


def main() -> None:
    rows = []
    for name in DATASETS:
        data = mlexp.load(name)
        marginal, conditional = (
            np.array([precision(data, partners, seed) for seed in range(SEEDS)])
            for partners in ("marginal", "conditional")
        )
        gains = conditional - marginal
        rows.append(
            (
                name,
                f"{marginal.mean():.3f}",
                f"{conditional.mean():.3f}",
                f"{gains.mean():+.4f} ± {sem(gains):.4f}",
                f"{(gains > 0).sum()} / {(gains < 0).sum()}",
            )
        )
    show(
        f"`flbr`'s average precision, trained on two thirds of the rows, over {SEEDS} seeds:",
        ("Dataset", "Marginal", "Conditional", "Gain ± standard error", "Seeds better / worse"),
        rows,
    )


if __name__ == "__main__":
    main()
