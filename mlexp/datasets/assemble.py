"""From a table's columns to a dataset: labels, features, and the columns with other roles."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from mlexp.core.arrays import Matrix
from mlexp.core.dataset import Dataset, Origin
from mlexp.core.experiment import LabelSource
from mlexp.core.roles import ONE_COLUMN, Roles
from mlexp.datasets.columns.folds import given_split, looks_like_folds, read_folds, validation_rows
from mlexp.datasets.columns.groups import likely_group, read_groups
from mlexp.datasets.columns.leaks import repeated_labels
from mlexp.datasets.columns.roles import Assigned, assign, labels_beside
from mlexp.datasets.columns.words import count_words, raw_texts
from mlexp.datasets.formats.column_types import note_twins
from mlexp.datasets.formats.numbers import keep_columns
from mlexp.datasets.labels.label_matrix import Labels, read_labels
from mlexp.datasets.locate import is_label_file
from mlexp.datasets.raw_table import Column, RawTable, with_columns
from mlexp.datasets.values import as_categories, as_numbers, row_texts
from mlexp.errors import DataError, listed, note, shown
from mlexp.io import limits


def from_table(
    name: str, table: RawTable, positions: list[int], roles: Roles, asked: LabelSource
) -> Dataset:
    """The dataset whose label columns `asked` found at `positions`. The table is used up."""
    assigned = assign(table, roles)
    positions = labels_beside(table, positions, assigned, asked if isinstance(asked, int) else 0)
    labels = read_labels(table, positions, roles)
    taken = {*positions, *(index for indices in assigned.values() for index in indices)}
    free = [index for index in range(len(table.columns)) if index not in taken]
    aside = set_aside(table, free, labels)
    suspects = [i for i in free if aside.get(i) not in ("fold", "labels")]
    suspects += [i for role in ("id", "ignore", "nominal", "numeric") for i in assigned[role]]
    group = likely_group(table, suspects, labels.Y) if roles.group is None else None
    _announce(table, {index: kind for index, kind in aside.items() if index != group})
    free = [index for index in free if aside.get(index) not in ("fold", "labels")]
    if group is not None:
        assigned["group"], free = [group], [index for index in free if index != group]
    texts = sorted(assigned["text"] + [i for i in free if table.columns[i].kind == "text"])
    words = {table.columns[index].name: count_words(table, index) for index in texts}
    raw = raw_texts(table, {table.columns[index].name: index for index in texts})
    named = {role: table.columns[i].name for role in ONE_COLUMN for i in assigned[role]}
    origin = Origin(
        **named,
        text={column: vocabulary for column, (_, vocabulary) in words.items()},
        label_columns=[table.columns[index].name for index in positions],
        tags=labels.tags,
        labels_given=_reusable(asked),
        habits=table.habits,
        label_values=labels.values,
        ancestors=len(labels.ancestors.intersection(labels.names)),
    )
    ids = row_texts(table, assigned["id"][0]) if roles.id else None
    groups = None
    for index in assigned["group"]:
        groups = read_groups(table, index, is_guessed=not roles.group)
    given = read_folds(table, assigned["fold"][0]) if roles.fold else (given_split(table), None, ())
    valid = validation_rows(table, assigned["fold"]) if given[0] else None

    plain = [index for index in free if index not in aside and index not in texts]
    features, X = _features(table, plain, assigned)
    word_names = [f"{column}:{word}" for column, found in origin.text.items() for word in found]
    if not features and not word_names:
        raise DataError(
            f"{table.paths[0]}: has no features beside its labels, ids and text columns. "
            "To learn from the words of a column, give it as `text`."
        )
    if wordless := [column for column, found in origin.text.items() if not found]:
        note(f"{table.paths[0]}: found no words in {listed(wordless)}.")
    limits.check_columns(table.paths[0], len(features) + len(word_names))
    names = [column.name for column in features]
    return Dataset(
        name,
        feature_matrix(X, [counts for counts, _ in words.values()], names, table.place),
        labels.Y,
        names + word_names,
        labels.names,
        [column.values for column in features] + [()] * len(word_names),
        split=given[0],
        groups=groups,
        known=labels.known,
        words=np.arange(len(names) + len(word_names)) >= len(names) if word_names else None,
        ids=ids,
        folds=given[1],
        fold_names=given[2],
        origin=origin,
        texts=raw,
        valid=valid,
        parents=labels.parents,
        candidates=labels.candidates,
    )


def feature_matrix(
    X: Matrix, counts: list[Matrix], names: Sequence[str], place: Callable[[int], str]
) -> Matrix:
    """The features, then the word counts, in canonical form. `place` says where a row is from."""
    if counts:
        from scipy import sparse

        X = sparse.hstack([sparse.csr_matrix(X), *counts], format="csr")
    if isinstance(X, np.ndarray):
        X = stored = np.ascontiguousarray(X, dtype=np.float64)
    else:
        X.sum_duplicates()
        X.eliminate_zeros()
        stored = X.data
    # Reductions need no mask as large as the data.
    ends = (extreme.reduce(stored, axis=None, initial=0) for extreme in (np.fmin, np.fmax))
    if any(map(np.isinf, ends)):
        rows, columns = (abs(X) == np.inf).nonzero()
        raise DataError(
            f"{place(rows[0])}: {shown(names[columns[0]])} is infinite. "
            "Give it a finite value, or mark it as missing."
        )
    return X


def set_aside(table: RawTable, free: list[int], labels: Labels) -> dict[int, str]:
    """Which of the columns without a role are no features: `id`, `string`, `date`, `fold`, or
    `labels` for one that repeats them."""
    kinds = {}
    for index in free:
        kind: str = "id" if table.is_id(index) else table.columns[index].kind
        if kind in ("numeric", "nominal") and looks_like_folds(table, index):
            kind = "fold"
        if kind not in ("numeric", "nominal", "text"):
            kinds[index] = kind
    features = [i for i in free if i not in kinds and table.columns[i].kind != "text"]
    return kinds | dict.fromkeys(repeated_labels(table, features, labels), "labels")


def _reusable(labels: LabelSource) -> int | str | list[str] | None:
    """A file of labels belongs to its own rows, so it cannot serve another table."""
    if isinstance(labels, Path):
        return None
    names = [labels] if isinstance(labels, str) else labels if isinstance(labels, list) else []
    return None if any(map(is_label_file, names)) else labels


def _announce(table: RawTable, aside: dict[int, str]) -> None:
    by_kind = defaultdict(list)
    for index, kind in aside.items():
        by_kind[kind].append(table.columns[index].name)
    start = f"{table.paths[0]}: set aside"
    back = "To use one as a feature, give it as `nominal`, `numeric` or `text`."
    if folds := by_kind.pop("fold", None):
        note(
            f"{start}, as telling which fold or part a row is in: {listed(folds, len(folds))}. To "
            f"split by it, write `fold: {folds[0]}` and `protocol: given`. {back}"
        )
    if repeats := by_kind.pop("labels", None):
        note(f"{start}, as repeating the labels: {listed(repeats, len(repeats))}. {back}")
    if by_kind:
        kinds = [
            f"{kind} column{'s' * (len(names) > 1)} {listed(names, 20)}"
            for kind, names in by_kind.items()
        ]
        note(f"{start}, not used as features: {'; '.join(kinds)}. {back}")


def _features(table: RawTable, plain: list[int], assigned: Assigned) -> tuple[list[Column], Matrix]:
    columns, recoded = list(table.columns), {}
    for index in assigned["nominal"]:
        if columns[index].kind != "nominal":
            values, recoded[index] = as_categories(table, index)
            columns[index] = Column(columns[index].name, "nominal", values)
            note_twins(table, columns[index])
    for index in assigned["numeric"]:
        columns[index], recoded[index] = Column(columns[index].name), as_numbers(table, index)
    kept = sorted(plain + assigned["nominal"] + assigned["numeric"])
    return [columns[index] for index in kept], keep_columns(
        with_columns(table.cells, recoded), kept
    )
