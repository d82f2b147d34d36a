"""Gathers the results for each label of a dataset."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.errors import counted
from mlexp.report.analysis import statistics
from mlexp.report.analysis.study import Study
from mlexp.report.inputs.source import merit

TITLES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "auc": "AUC"}

FEWEST_FOR_BANDS = 10
BANDS_CAPTION = (
    "Head, middle and tail each hold about a third of the dataset's positives, the commonest "
    "labels first. A band's F1 is the mean over its labels that some test row has."
)


class Labels(NamedTuple):
    """The most frequent label comes first."""

    dataset: str
    names: list[str]
    support: list[int]
    figures: dict[str, FloatArray]
    """For each method, labels by `TITLES`. The control comes first, and then the best."""
    picks: dict[str, str]
    """For each method, the pick behind its figures."""
    frequency: FloatArray
    """In all the dataset's rows. Older results have only the test rows'."""


class Band(NamedTuple):
    name: str
    size: int
    about: str
    f1: dict[str, float]
    found: dict[str, float]
    """By method, the share of the labels with a right prediction."""


def bands(labels: Labels) -> list[Band]:
    """Empty if the labels are few, or about equally common. Equal counts share a band."""
    counts, is_tested = labels.frequency, np.array(labels.support) > 0
    falling = -np.sort(-counts)
    before = np.append(0, falling.cumsum())[np.searchsorted(-falling, -counts)]
    places, found = 3 * before // max(1, counts.sum()), []
    for place, name in enumerate(("Head", "Middle", "Tail")):
        if (members := (places == place) & is_tested).any():
            f1 = {m: rows[members, list(TITLES).index("f1")] for m, rows in labels.figures.items()}
            size, own = int(members.sum()), counts[members]
            about = (
                f"{name}: {counted(size, 'label')} of {own.min():,.0f} to {own.max():,.0f} rows."
            )
            means = {method: float(values.mean()) for method, values in f1.items()}
            found.append(Band(name, size, about, means, {m: (v > 0).mean() for m, v in f1.items()}))
    return found if len(counts) >= FEWEST_FOR_BANDS and len(found) > 1 else []


def per_label(study: Study, dataset: str) -> Labels | None:
    cells = {
        name: rows
        for name, contender in study.methods.items()
        if (run := contender.run_on(dataset))
        and (rows := run.cell("per_label", dataset, contender.heading))
    }
    if not cells:
        return None
    methods = _in_order(study, dataset, list(cells))
    first = cells[methods[0]]
    # Several runs may hold different data under one name.
    methods = [name for name in methods if list(cells[name]["label"]) == list(first["label"])]
    order = np.argsort(-first["positives"], kind="stable")
    return Labels(
        dataset,
        first["label"][order].tolist(),
        first["positives"][order].astype(int).tolist(),
        {name: np.column_stack([cells[name][key][order] for key in TITLES]) for name in methods},
        {name: cells[name]["pick"][0] for name in methods},
        first.get("frequency", first["positives"])[order],
    )


def _in_order(study: Study, dataset: str, methods: list[str]) -> list[str]:
    comparison = study.under("inner-cv")
    merits = [
        merit(comparison.means(n, [dataset], methods)[0], m) for n, m in study.measures.items()
    ]
    ranks = statistics.ranks(np.nan_to_num(merits, nan=-1e300)).mean(axis=0)
    ranked = [methods[position] for position in np.argsort(ranks, kind="stable")]
    return sorted(ranked, key=lambda name: name != study.options.control)
