"""The table of results for each label."""

from collections.abc import Iterable

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.errors import counted
from mlexp.report.analysis.labels import TITLES, Labels
from mlexp.report.analysis.study import Study
from mlexp.report.captions import (
    damage_sentence,
    pick_sentences,
    setup_phrase,
    stem,
    titled,
    warnings_on,
)
from mlexp.report.table import Cell, Table, names, number

MOST_LABELS = 50
COMMONEST_LABELS = 25
"""How many have a row, if there are more than `MOST_LABELS`."""


def label_table(study: Study, labels: Labels) -> Table:
    """Of the control, or else of the best method."""
    method, figures = next(iter(labels.figures.items()))
    support, digits, scope = np.array(labels.support), study.options.digits, study.scope
    shown = len(support) if len(support) <= MOST_LABELS else COMMONEST_LABELS

    def row(name: str, count: Cell, values: FloatArray) -> list[Cell]:
        return [Cell(name), count, *(number(value, digits) for value in values)]

    def mean_row(name: str, members: np.ndarray) -> list[Cell]:
        means = np.ma.masked_invalid(figures[members]).mean(axis=0).filled(np.nan)
        return row(name, number(support[members].mean(), 1), means)

    body = [row(labels.names[i], number(support[i], 0), figures[i]) for i in range(shown)]
    footer, notes = [mean_row(f"Mean of {counted(len(support), 'label')}", support >= 0)], []
    if shown < len(support):
        orders = np.array([len(str(count)) if count else 0 for count in labels.support])
        for order in sorted(set(orders.tolist()), reverse=True):
            band = f"{10 ** (order - 1):,} to {10**order - 1:,}" if order else "0"
            members = orders == order
            footer.append(mean_row(f"Mean of {members.sum():,} with support {band}", members))
        notes.append(f"Only the {shown} most frequent labels have a row.")
    if np.isnan(figures).any():
        notes.append("–: undefined (0/0). The means leave such labels out.")
    if len(study.methods) > 1:
        is_control = method == study.options.control
        why = "the control" if is_control else "the best of the methods with results for each label"
        notes.append(f"{method} is {why}.")
    if notes:
        notes.append("per_label.csv has every label and method.")
    return Table(
        stem(scope, "labels", labels.dataset),
        titled(f"Labels of {labels.dataset}: {method}", scope),
        label_caption(study, labels, [method]),
        names("Label", "Support", *TITLES.values()),
        body,
        footer,
        [*notes, *warnings_on(study, [], [method], ())],
        subject=f"Results of {method} for each label of {labels.dataset}",
    )


def label_caption(
    study: Study, labels: Labels, methods: Iterable[str], *, with_support: bool = True
) -> str:
    return " ".join(
        [
            f"The test rows of {setup_phrase(study.runs)} are pooled.",
            *["Support is the number of them that have the label."] * with_support,
            *([damage_sentence(study, study.condition)] if study.condition else []),
            *pick_sentences(study, ((m, labels.picks[m]) for m in methods if labels.picks[m])),
        ]
    )
