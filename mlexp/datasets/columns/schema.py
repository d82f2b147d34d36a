"""Reads another table as a dataset's own was read: columns by name, and categories by value.

A schema is the JSON data that `Dataset.schema` gives.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mlexp.core.arrays import BoolArray, Labels, Matrix
from mlexp.core.dataset import Dataset
from mlexp.datasets.assemble import feature_matrix
from mlexp.datasets.columns.folds import given_split
from mlexp.datasets.columns.groups import read_groups
from mlexp.datasets.columns.words import count_words, raw_texts
from mlexp.datasets.labels.label_matrix import closed, label_cells
from mlexp.datasets.labels.naming import loosely
from mlexp.datasets.labels.tags import read_tags, spread_tags
from mlexp.datasets.raw_table import SAVED_INDEX, RawTable, with_columns
from mlexp.datasets.values import as_numbers, match_categories, row_texts
from mlexp.errors import DataError, listed, note, shown, suggest

Schema: TypeAlias = Mapping[str, Any]


class Rows(NamedTuple):
    X: Matrix
    ids: list[str] | None
    """From the schema's id column, or else from a first column with no heading."""
    Y: Labels | None
    """None unless the table has all the label columns."""
    known: BoolArray | None
    """False where a label is unknown; None if all are known."""
    unseen: dict[str, list[str]]
    """By column, the categories that the schema lacks. They are missing values in X."""
    other_tags: list[str]
    """The tags that are not among the schema's labels."""
    texts: dict[str, np.ndarray] | None
    """As in `Dataset`."""


def text_columns(schema: Schema) -> list[str]:
    """The columns whose cells a reader should leave as they were written."""
    pairs = zip(schema["features"], schema["categories"], strict=True)
    others = [schema[role] for role in ("id", "group", "fold") if schema[role]]
    nominal = [name for name, values in pairs if values]
    return [*nominal, *schema["text"], *others, *schema["label_columns"]]


def numeric_columns(schema: Schema) -> list[str]:
    pairs = zip(schema["features"], schema["categories"], strict=True)
    return [name for name, values in pairs if not values]


def apply_schema(schema: Schema, table: RawTable, *, with_labels: bool = True) -> Rows:
    """A table, or a block of one, as the schema's features. `warn_unseen` gives its warnings."""
    names = [*schema["features"], *schema["text"]]
    found = _positions(table, names)
    if absent := [name for name, index in zip(names, found, strict=True) if index is None]:
        spare = [c.name for index, c in enumerate(table.columns[:5000]) if index not in found]
        raise DataError(
            f"{table.paths[0]}: has no column {listed(absent)}, which the training data had."
            + (suggest(absent[0], spare) or " Add it, with empty cells where it is unknown.")
        )
    indices = [index for index in found if index is not None]
    features, texts = indices[: len(schema["features"])], indices[len(schema["features"]) :]
    recoded, unseen = {}, {}
    for at, (index, values) in enumerate(zip(features, schema["categories"], strict=True)):
        column = table.columns[index]
        if values and column.values != tuple(values):
            recoded[at], unseen[column.name] = match_categories(table, index, values)
        elif not values and column.kind != "numeric":
            recoded[at] = as_numbers(table, index)
    vocabularies = zip(texts, schema["text"].values(), strict=True)
    counts = [count_words(table, index, words)[0] for index, words in vocabularies]
    X = feature_matrix(with_columns(table.cells[:, features], recoded), counts, names, table.place)
    unnamed = [name for name in table.names[:1] if SAVED_INDEX.fullmatch(name) and 0 not in found]
    places = _positions(table, [*filter(None, [schema["id"]]), *unnamed])
    id_at = next((at for at in places if at is not None), None)
    Y, known, other_tags = _labels(schema, table) if with_labels else (None, None, [])
    ids = None if id_at is None else row_texts(table, id_at)
    unseen = {name: new for name, new in unseen.items() if new}
    raw = raw_texts(table, dict(zip(schema["text"], texts, strict=True)))
    return Rows(X, ids, Y, known, unseen, other_tags, raw)


def warn_unseen(place: object, unseen: Mapping[str, Sequence[str]], tags: Sequence[str]) -> None:
    for name, values in unseen.items():
        note(
            f"{place}: {shown(name)} has values that the training data lacks, which are read as "
            f"missing: {listed(values)}."
        )
    if tags:
        note(f"{place}: has tags that are not among the labels, and are left out: {listed(tags)}.")


def dataset_like(name: str, table: RawTable, like: Dataset, *, allow_unknown: bool) -> Dataset:
    """The table's rows, with the features and labels of `like`."""
    rows = apply_schema(like.schema, table)
    if rows.Y is None:
        columns = listed(like.schema["label_columns"])
        raise DataError(f"{table.paths[0]}: lacks the label columns of {like.name}: {columns}.")
    if rows.known is not None and not allow_unknown:
        raise DataError(
            f"{table.first_place(~rows.known.all(axis=1))}: a label is unknown. "
            "Fill it in, remove the row, or give `unknown: skip`."
        )
    warn_unseen(table.paths[0], rows.unseen, rows.other_tags)
    group = like.origin.group
    group_at = _positions(table, [group])[0] if group else None
    origin = replace(
        like.origin,
        id=(rows.ids and like.origin.id) or None,
        group=None if group_at is None else group,
        fold=None,
    )
    return replace(
        like,
        name=name,
        X=rows.X,
        Y=rows.Y,
        known=rows.known,
        ids=rows.ids,
        texts=rows.texts,
        split=given_split(table),
        groups=None if group_at is None else read_groups(table, group_at),
        folds=None,
        candidates=None,
        valid=None,
        fold_names=(),
        origin=origin,
    )


def _positions(table: RawTable, names: Sequence[str]) -> list[int | None]:
    """Where each name is. Columns of one name are matched in order."""
    exact, loose = defaultdict(list), defaultdict(list)
    for index, column in enumerate(table.columns):
        exact[column.name].append(index)
    wanted, seen = Counter(names), Counter[str]()
    if wanted.keys() - exact.keys():
        for index, column in enumerate(table.columns):
            if column.name not in wanted:
                loose[loosely(column.name)].append(index)
    positions: list[int | None] = []
    for name in names:
        matches = exact.get(name) or loose.pop(loosely(name), [])
        if len(matches) > wanted[name]:
            raise DataError(
                f"{table.paths[0]}: several columns are named {shown(name)}. Rename the others."
            )
        positions.append(matches[seen[name]] if seen[name] < len(matches) else None)
        seen[name] += 1
    return positions


def _labels(schema: Schema, table: RawTable) -> tuple[Labels | None, BoolArray | None, list[str]]:
    form, names = schema["tags"], schema["label_columns"]
    found = _positions(table, names)
    indices = [index for index in found if index is not None]
    if len(indices) < len(found):
        if indices:
            absent = [name for name, index in zip(names, found, strict=True) if index is None]
            note(f"{table.paths[0]}: has some label columns, but not {listed(absent)}.")
        return None, None, []
    if form:
        is_spread = form["kind"] == "spread"
        tags = spread_tags(table, indices) if is_spread else read_tags(table, indices[0], form)
        labels, tags = set(schema["labels"]), tags.spelt_as(schema["labels"])
        cells, others = tags.matrix(schema["labels"]), [n for n in tags.names if n not in labels]
    else:
        cells = label_cells(table, indices, schema.get("label_values"), allow_unknown=True)
        others = []
    return *(closed(*cells, schema["parents"]) if "parents" in schema else cells), others
