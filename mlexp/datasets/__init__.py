"""Datasets: finding them, reading them as researchers have them, and describing them."""

import os
from pathlib import Path

from mlexp.core.dataset import Dataset
from mlexp.core.experiment import DataSource, LabelSource
from mlexp.datasets import catalogue
from mlexp.datasets.labels import check_count, parse_labels
from mlexp.datasets.locate import data_files, dataset_name
from mlexp.datasets.read import read_dataset
from mlexp.errors import DataError, note, suggest


def load(source: str | os.PathLike[str], labels: LabelSource = None) -> Dataset:
    """Read a public dataset by name, a file, or a folder that holds a train/test pair.

    `labels` is a count (the first n columns, or the last n if negative), a list of names, one
    column of tags, or an XML file. A public dataset is fetched if it is not yet at hand.
    """
    if isinstance(source, str) and (entry := catalogue.find(source)):
        if os.path.lexists(source):
            note(f"{source} is read as the public dataset. For the local one, write ./{source}.")
        return load_source(DataSource(entry.name, catalogue=entry.name, labels=labels))
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for an unknown user)
    if not os.fspath(source) or (not os.path.lexists(path) and str(path) == path.stem):
        raise DataError(
            f"{os.fspath(source)!r} is not a public dataset, a file or a folder."
            f"{suggest(str(source), catalogue.names())} See `mlexp fetch --list`."
        )
    return load_source(DataSource(dataset_name(path), path=path, labels=labels))


def load_source(source: DataSource) -> Dataset:
    """Read the dataset that one entry of a config describes."""
    labels = parse_labels(source.labels)
    if source.catalogue is not None:
        return _load_public(source.name, catalogue.require(source.catalogue), labels)
    if source.path is not None:
        return read_dataset(source.name, data_files(source.path), labels)
    if source.train is None or source.test is None:
        raise DataError(f"{source.name}: give a `path`, or both `train` and `test`.")
    return read_dataset(source.name, [source.train, source.test], labels)


def _load_public(name: str, entry: catalogue.CatalogueEntry, labels: LabelSource) -> Dataset:
    from mlexp.datasets.fetch import fetch

    paths = fetch(entry)
    xml = next((path for path in paths if path.suffix == ".xml"), None)
    parts = sorted((path for path in paths if path != xml), key=lambda path: "-test" in path.name)
    dataset = read_dataset(name, parts, xml)
    check_count(entry.name, labels, len(dataset.label_names))
    return dataset
