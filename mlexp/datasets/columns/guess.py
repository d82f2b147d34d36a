"""Guesses the roles of a table's columns, for a first config that the user then checks."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from mlexp.core.experiment import LabelSource
from mlexp.core.roles import Roles
from mlexp.core.words import words_in
from mlexp.datasets.assemble import set_aside
from mlexp.datasets.columns.groups import CATEGORY_NAME, likely_group
from mlexp.datasets.columns.leaks import repeated_labels
from mlexp.datasets.columns.roles import assign, labels_beside
from mlexp.datasets.labels.label_matrix import read_labels
from mlexp.datasets.raw_table import ID_NAME, RawTable
from mlexp.datasets.values import texts_of
from mlexp.io.cells import MISSING

FEWEST_WORDS = 3
"""The mean number of words from which a column is text, and not names or codes."""


def guess(
    table: RawTable, positions: list[int], given: Roles, asked: LabelSource
) -> dict[str, Any]:
    """Keys of a config's dataset. The `given` ones stay."""
    assigned = assign(table, given)
    positions = labels_beside(table, positions, assigned, asked if isinstance(asked, int) else 0)
    labels = read_labels(table, positions, replace(given, unknown="skip"))
    free = sorted(set(range(len(table.columns))).difference(positions, *assigned.values()))
    aside = set_aside(table, free, labels)
    strings = [index for index in free if aside.get(index) in ("string", "id")]
    aside |= dict.fromkeys(repeated_labels(table, strings, labels), "labels")
    names = table.names
    # A role needs a name that no other column has.
    uses = Counter(names)
    free = [i for i in free if uses[names[i]] == 1]
    ignored = [index for index in free if aside.get(index) in ("labels", "date")]
    folds = [index for index in free if aside.get(index) == "fold"]
    rest = [index for index in free if index not in ignored and index not in folds]
    text = [index for index in rest if _is_text(table, index)]
    rest = [index for index in rest if index not in text]
    found = likely_group(table, rest, labels.Y) if given.group is None else None
    groups = [] if found is None else [found]
    group = [index for index in groups if _is_whole(table, index)]
    ids = [index for index in rest if index in aside and index not in groups]
    ids.sort(key=lambda index: not ID_NAME.fullmatch(names[index]))
    ids = [index for index in ids if aside[index] == "id" or _never_repeats(table, index)][:1]
    ids = [] if given.id else ids
    rest = [index for index in rest if index not in ids + groups]
    fold = [i for i in folds if _is_whole(table, i) and len(texts_of(table, i)[0]) > 1][:1]
    fold = [] if given.fold else fold
    ignored += [index for index in folds if index not in fold]
    ignored += [index for index in rest if index in aside]
    nominal = [index for index in rest if index not in aside and _holds_codes(table, index)]
    single = {"id": ids, "group": group, "fold": fold}
    several = {"ignore": sorted(ignored), "nominal": nominal, "text": text}
    roles = {role: names[indices[0]] for role, indices in single.items() if indices}
    lists = {
        role: [names[i] for i in sorted(indices + assigned[role])]
        for role, indices in several.items()
        if indices
    }
    return given.as_data() | roles | lists | ({} if labels.known is None else {"unknown": "skip"})


def _is_text(table: RawTable, index: int) -> bool:
    column = table.columns[index]
    if column.kind in ("numeric", "text") or ID_NAME.fullmatch(column.name):
        return column.kind == "text"
    texts = [text for text in texts_of(table, index)[0] if text]
    sample = texts[:: 1 + len(texts) // 1000]
    # A long code such as a path has many pieces, but neither spaces nor a script without them.
    lengths = [len(words_in(t)) if " " in t or not t.isascii() else 1 for t in sample]
    is_varied = column.kind != "nominal" or 4 * len(texts) > table.cells.shape[0] or len(texts) > 50
    return is_varied and bool(lengths) and sum(lengths) >= FEWEST_WORDS * len(lengths)


def _is_whole(table: RawTable, index: int) -> bool:
    return not any(text.casefold() in MISSING for text in texts_of(table, index)[0])


def _never_repeats(table: RawTable, index: int) -> bool:
    return len(texts_of(table, index)[0]) == table.cells.shape[0]


def _holds_codes(table: RawTable, index: int) -> bool:
    column = table.columns[index]
    if column.kind != "numeric" or not isinstance(table.cells, np.ndarray):
        return False
    if not (CATEGORY_NAME.fullmatch(column.name) or ID_NAME.fullmatch(column.name)):
        return False
    cells = table.column(index)
    values = np.unique(cells[~np.isnan(cells)])
    return 2 < len(values) <= len(cells) / 2 and bool((values == values.round()).all())
