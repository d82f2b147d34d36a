"""The `datasets` of a config."""

import re
from pathlib import Path
from typing import Any

from mlexp.config.located_values import Faults, Node, exists, no_such_file, typing_advice
from mlexp.core.experiment import DataSource, LabelSource
from mlexp.datasets import catalogue
from mlexp.datasets.locate import dataset_name
from mlexp.errors import note, suggest

KEYS = ("name", "path", "train", "test", "labels")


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
    fields = {key: getattr(source, key) for key in KEYS} | {"path": source.path or source.catalogue}
    return {
        key: str(value) if isinstance(value, Path) else value
        for key, value in fields.items()
        if value is not None
    }


def _source(node: Node, folder: Path, faults: Faults) -> DataSource:
    fields = (
        faults.fields(node, "a dataset has no key", KEYS) if node.is_mapping else {"path": node}
    )
    name = fields["name"].name("name") if "name" in fields else ""
    labels = None
    with faults.caught():
        labels = _labels(fields["labels"], folder) if "labels" in fields else None
    files = fields.keys() & {"path", "train", "test"}
    if files == {"train", "test"}:
        with faults.caught():
            _existing(fields["test"], "test", folder)
        train, test = (
            _existing(fields["train"], "train", folder),
            fields["test"].path("test", folder),
        )
        name = (
            name
            or re.sub(r"(?i)[-_. ]?train(ing)?", "", dataset_name(train))
            or train.absolute().parent.name
        )
        return DataSource(name, train=train, test=test, labels=labels, place=node.place)
    if files != {"path"} and (files or len(node.value) > 1 or not name):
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
    _existing(named, "path", folder)
    return DataSource(name or dataset_name(path), path=path, labels=labels, place=node.place)


def _labels(node: Node, folder: Path) -> LabelSource:
    if node.is_list and node.value:
        return [item.name("a label") for item in node.value]
    if type(node.value) is int and node.value:
        return node.value
    if not isinstance(node.value, str):
        kinds = "a count (negative for the last columns), names, a column of tags or an XML file"
        raise node.must_be("labels", kinds)
    return (
        _existing(node, "labels", folder)
        if re.search(r"(?i)\.xml(\.\w+)?$", node.text)
        else node.text
    )


def _existing(node: Node, what: str, folder: Path) -> Path:
    path = node.path(what, folder)
    if not exists(path):
        raise node.error(no_such_file(path))
    return path
