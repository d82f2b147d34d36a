"""Gathers the results for each label of a dataset."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.report.analysis import statistics
from mlexp.report.analysis.study import Study
from mlexp.report.inputs.source import merit

TITLES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "auc": "AUC"}


class Labels(NamedTuple):
    """The most frequent label comes first."""

    dataset: str
    names: list[str]
    support: list[int]
    figures: dict[str, FloatArray]
    """For each method, labels by `TITLES`. The control comes first, and then the best."""
    picks: dict[str, str]
    """For each method, the pick behind its figures."""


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
    )


def _in_order(study: Study, dataset: str, methods: list[str]) -> list[str]:
    comparison = study.under("inner-cv")
    merits = [
        merit(comparison.means(n, [dataset], methods)[0], m) for n, m in study.measures.items()
    ]
    ranks = statistics.ranks(np.nan_to_num(merits, nan=-1e300)).mean(axis=0)
    ranked = [methods[position] for position in np.argsort(ranks, kind="stable")]
    return sorted(ranked, key=lambda name: name != study.options.control)
