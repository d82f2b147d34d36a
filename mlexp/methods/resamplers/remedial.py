"""REMEDIAL: rows that mix rare and common labels, split in two."""

import numpy as np

from mlexp.core.citation import Citation
from mlexp.core.labels import imbalance_ratios, label_counts, mean_ir, scumble
from mlexp.methods.base import Grade, TrainingData
from mlexp.methods.resampler import Resampled, Resampler


class REMEDIAL(Resampler):
    """Splits each row whose SCUMBLE is above the mean: one keeps its minority labels, one the rest.

    No label's count changes. A row whose labels are all on one side gives a copy with no label,
    as in Mulan and mldr.
    """

    name = "remedial"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Charte, Francisco", "Rivera, Antonio J.", "del Jesus, María J.", "Herrera, Francisco"),
        2019,
        "Dealing with difficult minority labels in imbalanced mutilabel data sets",
        journal="Neurocomputing",
    )

    def _resample(self, data: TrainingData) -> Resampled:
        counts, mixing = label_counts(data.Y), scumble(data.Y)
        is_minority = imbalance_ratios(counts) > mean_ir(counts)
        split = np.flatnonzero(mixing > mixing.mean())
        Y = np.vstack([data.Y, data.Y[split] * ~is_minority])
        Y[split] *= is_minority
        sources = np.append(np.arange(len(data.Y)), split)
        return Resampled(data.X[sources], Y, sources)
