"""The `datasets` of a config."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlexp.config.located_values import Faults, InMemory, Node, exists, typing_advice
from mlexp.core.dataset import Dataset
from mlexp.core.experiment import DataSource, LabelSource
from mlexp.core.roles import MANY_COLUMNS, ONE_COLUMN, ROLE_KEYS, UNKNOWN, Roles
from mlexp.datasets.columns.roles import parse_role
from mlexp.datasets.in_memory import DEFAULT_NAME
from mlexp.datasets.labels.parents import is_separator
from mlexp.datasets.locate import dataset_name, is_label_file
from mlexp.datasets.public import catalogue
from mlexp.errors import DataError, note, suggest
from mlexp.io.text import is_encoding
from mlexp.methods.parameters import Whole

SOURCE_KEYS = ("name", "path", "train", "test", "labels")
KEYS = (*SOURCE_KEYS, *ROLE_KEYS, "data")


def read_sources(items: list[Node], folder: Path, faults: Faults) -> tuple[DataSource, ...]:
    sources: dict[str, DataSource] = {}
    for item in items:
        with faults.caught():
            source = _source(item, folder, faults)
            if (first := sources.setdefault(source.name.casefold(), source)) is not source:
                raise item.error(
                    f"the dataset name {source.name!r} is already used at {first.place}. "
                    "Remove one, or give it a `name` of its own."
                )
    return tuple(sources.values())


def source_data(source: DataSource) -> dict[str, Any]:
    """As a config would write it."""
    fields = {key: getattr(source, key) for key in SOURCE_KEYS}
    fields["path"] = source.path or source.catalogue
    fields["data"] = None if source.data is None else type(source.data).__name__
    return {
        key: str(value) if isinstance(value, Path) else value
        for key, value in fields.items()
        if value is not None
    } | source.roles.as_data()


def _source(node: Node, folder: Path, faults: Faults) -> DataSource:
    fields = {"data" if isinstance(node.value, InMemory) else "path": node}
    if node.is_mapping:
        fields = faults.fields(node, "a dataset has no key", KEYS)
    given = {key: n for key, n in fields.items() if key in ROLE_KEYS and n.value is not None}
    roles = Roles(**faults.each(given, lambda key, value: _role(key, value, folder)))
    return replace(_located(node, fields, folder, faults), roles=roles)


def _role(key: str, node: Node, folder: Path) -> Any:
    is_plain = key in ("header", "tag_separator", "label_values", "hierarchy")
    if is_plain or (key, node.value) == ("group", False):
        try:
            value = parse_role(key, node.data)
        except DataError as error:
            raise node.error(str(error)) from None
        is_file = key == "hierarchy" and value and not is_separator(value)
        return str(node.existing(key, folder)) if is_file else value
    if key in ONE_COLUMN:
        return node.name(f"`{key}`, which is one column,")
    if key in MANY_COLUMNS:
        return tuple(item.name(f"a column in `{key}`") for item in node.items)
    if key == "encoding":
        if not is_encoding(name := node.name(key)):
            raise node.must_be(key, "a name such as cp1252 or gbk")
        return name
    return node.choice(key, UNKNOWN) if key == "unknown" else node.checked(key, Whole(0))


def _located(node: Node, fields: dict[str, Node], folder: Path, faults: Faults) -> DataSource:
    name = fields["name"].name("name") if "name" in fields else ""
    labels = None
    with faults.caught():
        labels = _labels(fields["labels"], folder) if "labels" in fields else None
    files = fields.keys() & {"path", "train", "test"}
    if "data" in fields:
        data = _in_memory(fields)
        name = name or (data.name if isinstance(data, Dataset) else DEFAULT_NAME)
        return DataSource(name, data=data, labels=labels, place=node.place)
    if files == {"train", "test"}:
        with faults.caught():
            fields["test"].existing("test", folder)
        train, test = fields["train"].existing("train", folder), fields["test"].path("test", folder)
        stem = re.sub(r"(?i)[-_. ]?train(ing)?", "", dataset_name(train))
        name = name or stem or train.absolute().parent.name
        return DataSource(name, train=train, test=test, labels=labels, place=node.place)
    if files != {"path"} and (
        files or len(node.value) > len(fields.keys() - {"labels"}) or not name
    ):
        raise node.error("a dataset needs either `path`, or both `train` and `test`.")
    named = fields.get("path") or fields["name"]
    word, path = named.name("a dataset"), named.path("a dataset", folder)
    is_bare = not re.search(r"[./\\]", word)
    if is_bare and (entry := catalogue.find(word)) and not (node.is_mapping and exists(path)):
        if exists(path):
            note(f"{word} is read as the public dataset. For the local one, write ./{word}.")
        return DataSource(name or entry.name, entry.name, labels=labels, place=node.place)
    if is_bare and not exists(path):
        advice = typing_advice(word) or suggest(word, catalogue.names())
        raise named.error(
            f"there is no dataset, file or folder {word!r}.{advice} See `mlexp fetch --list`."
        )
    named.existing("path", folder)
    return DataSource(name or dataset_name(path), path=path, labels=labels, place=node.place)


def _in_memory(fields: dict[str, Node]) -> Any:
    node = fields["data"]
    if not isinstance(node.value, InMemory):
        raise node.error("`data` is a DataFrame or a Dataset, in Python. For a file, write `path`.")
    is_dataset = isinstance(node.value.data, Dataset)
    allowed = {"data", "name"} if is_dataset else {"data", "name", "labels", *ROLE_KEYS}
    if others := [key for key in fields if key not in allowed]:
        advice = "Pass it to mlexp.load." if is_dataset else "Remove one of them."
        raise fields[others[0]].error(f"`{others[0]}` does not go with {node.value}. {advice}")
    return node.value.data


def _labels(node: Node, folder: Path) -> LabelSource:
    if node.is_list and node.value:
        return [str(_file_or_name(item, folder)) for item in node.value]
    if type(node.value) is int and node.value:
        return node.value
    if not isinstance(node.value, str):
        kinds = "a count (negative for the last columns), names, a column of tags or a file"
        raise node.must_be("labels", kinds)
    if re.search(r"(?i)\.xml(\.\w+)?$", node.text):
        return node.existing("labels", folder)
    return _file_or_name(node, folder)


def _file_or_name(node: Node, folder: Path) -> Path | str:
    """A column may be called `tags.txt`, so a name stands for a file only if there is one."""
    name = node.name("a label")
    return path if is_label_file(name) and exists(path := node.path("labels", folder)) else name
