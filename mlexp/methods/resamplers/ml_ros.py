"""ML-ROS: random copies of rows with minority labels."""

from collections import deque

import numpy as np

from mlexp.core.citation import Citation
from mlexp.core.labels import imbalance_ratios, label_counts, mean_ir
from mlexp.methods.base import Grade, TrainingData
from mlexp.methods.parameters import SHARE_SLACK, Number, param, seed_param
from mlexp.methods.resampler import Resampled, Resampler


class MLROS(Resampler):
    """Multi-label random oversampling.

    It goes round the labels whose imbalance ratio is above the mean, and copies one row of each.
    A label drops out once it is no longer that rare, as in Mulan. mldr.resampling never drops one.
    """

    name = "ml_ros"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Charte, Francisco", "Rivera, Antonio J.", "del Jesus, María J.", "Herrera, Francisco"),
        2015,
        "Addressing imbalance in multilabel classification: Measures and random resampling "
        "algorithms",
        journal="Neurocomputing",
    )

    share: float = param(0.1, Number(least=0), "the most rows to add, as a share of the rows")
    random_state: int | None = seed_param()

    def _resample(self, data: TrainingData) -> Resampled:
        Y, rng = data.Y, np.random.default_rng(self._value("random_state"))
        counts, rows = label_counts(Y), list(range(len(Y)))
        largest, mean = counts.max(), mean_ir(counts)
        bags = deque(
            (j, np.flatnonzero(Y[:, j])) for j in np.flatnonzero(imbalance_ratios(counts) > mean)
        )
        while bags and len(rows) < len(Y) + int(self._value("share") * len(Y) + SHARE_SLACK):
            label, bag = bags.popleft()
            if largest / counts[label] > mean:
                rows.append(row := rng.choice(bag))
                counts += Y[row]
                bags.append((label, bag))
        return Resampled(data.X[rows], Y[rows], np.array(rows))
