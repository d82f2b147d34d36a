"""Datasets: finding them, reading them as researchers have them, and describing them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlexp.core.arrays import from_polars, is_frame
from mlexp.core.dataset import Dataset
from mlexp.core.experiment import DataSource, LabelSource
from mlexp.core.roles import READING, Roles
from mlexp.datasets import in_memory
from mlexp.datasets.assemble import from_table
from mlexp.datasets.columns.roles import parse_roles, read_as_text
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.labels.naming import check_count, parse_labels
from mlexp.datasets.locate import data_files, dataset_name, is_label_file, split_sides
from mlexp.datasets.public import catalogue
from mlexp.datasets.raw_table import RawTable
from mlexp.datasets.read import read_table
from mlexp.errors import DataError, note, suggest

Names = str | Sequence[str] | None


def load(
    source: Any,
    labels: LabelSource = None,
    *,
    id: str | None = None,
    group: str | bool | None = None,
    fold: str | None = None,
    ignore: Names = None,
    nominal: Names = None,
    numeric: Names = None,
    text: Names = None,
    min_positives: int | None = None,
    unknown: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    tag_separator: str | None = None,
    label_values: Mapping[Any, Any] | str | None = None,
    hierarchy: str | os.PathLike[str] | bool | None = None,
    like: Dataset | None = None,
) -> Dataset:
    """Read a public dataset by name, a file, a folder with a train/test pair, or a DataFrame.

    `labels` is a count (the first n columns, or the last n if negative), a list of names, one
    column of tags, an XML file or a file of labels. A public dataset is fetched if need be.
    The keywords give columns their roles, as a config's keys do. With `like`, the features,
    categories, words and labels are those of that dataset, so a model of one can score the other.
    """
    single = {"id": id, "group": group, "fold": fold}
    several = {"ignore": ignore, "nominal": nominal, "numeric": numeric, "text": text}
    others = {"min_positives": min_positives, "unknown": unknown, "encoding": encoding}
    reading = {"header": header, "tag_separator": tag_separator, "label_values": label_values}
    roles = parse_roles({**single, **several, **others, **reading, "hierarchy": hierarchy})
    described = replace(source_of(source), labels=labels, roles=roles)
    return load_source(described) if like is None else _load_like(described, like)


def guess_roles(source: Any, labels: LabelSource = None, **given: Any) -> dict[str, Any]:
    """The roles that are `given`, and those that other columns seem to have, as a config's keys."""
    from mlexp.datasets.columns.guess import guess

    roles = parse_roles({key: value for key, value in given.items() if value != ()})
    described = replace(source_of(source), labels=labels, roles=roles)
    if described.catalogue:
        return roles.as_data()
    with _within_memory(described):
        table, positions = _table(described, Request(as_text=tuple(read_as_text(roles))))
        roles = replace(roles, encoding=table.habits.get("encoding"))
        return guess(table, positions, roles, parse_labels(labels))


def source_of(source: Any) -> DataSource:
    if is_frame(source := from_polars(source)):
        return DataSource(in_memory.DEFAULT_NAME, data=source)
    if not isinstance(source, str | os.PathLike):
        raise DataError(f"Give a name, a path or a DataFrame, not a {type(source).__name__}.")
    if isinstance(source, str) and (entry := catalogue.find(source)):
        if os.path.lexists(source):
            note(f"{source} is read as the public dataset. For the local one, write ./{source}.")
        return DataSource(entry.name, catalogue=entry.name)
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for an unknown user)
    if not os.fspath(source) or (not os.path.lexists(path) and str(path) == path.stem):
        raise DataError(
            f"{os.fspath(source)!r} is not a public dataset, a file or a folder."
            f"{suggest(str(source), catalogue.names())} See `mlexp fetch --list`."
        )
    return DataSource(dataset_name(path), path=path)


def load_source(source: DataSource, fetch_into: Path | None = None) -> Dataset:
    """Read one of a config's datasets. Downloads go to the data folder, or `fetch_into` another."""
    if isinstance(source.data, Dataset):
        return in_memory.checked(source.name, source.data)
    with _within_memory(source):
        request = Request(as_text=tuple(read_as_text(source.roles)))
        table, positions = _table(source, request, fetch_into)
        asked = None if source.catalogue else parse_labels(source.labels)
        roles = source.roles
        if source.catalogue == "goemotions":
            return _goemotions(source.name, table, positions, roles)
        if source.catalogue and roles.group is None:
            roles = replace(roles, group=False)
        return from_table(source.name, table, positions, roles, asked)


def _goemotions(name: str, table: RawTable, positions: list[int], roles: Roles) -> Dataset:
    """Its files have no header, and number the labels that a file beside them names."""
    for at, heading in enumerate(("text", "tags", "id")):
        table.columns[at] = replace(table.columns[at], name=heading)
    names = table.paths[0].with_name("labels.txt").read_text().split()
    tags = table.columns[1].values
    named = ("|".join(names[int(number)] for number in cell.split(",")) for cell in tags)
    table.columns[1] = replace(table.columns[1], values=tuple(named))
    return from_table(
        name, table, positions, replace(roles, id="id", group=False, text=("text",)), None
    )


def _load_like(source: DataSource, like: Dataset) -> Dataset:
    from mlexp.datasets.columns.schema import dataset_like, text_columns

    if not isinstance(like, Dataset):
        raise DataError(f"like must be a Dataset from mlexp.load, not a {type(like).__name__}.")
    if others := [key for key in source.roles.as_data() if key not in ("unknown", *READING[:2])]:
        raise DataError(f"`like` gives the columns their roles. Leave out `{others[0]}`.")
    if source.labels is None and source.catalogue is None:
        # A DataFrame has no XML file or header that could name its labels.
        named = like.schema["label_columns"] if source.data is not None else None
        source = replace(source, labels=like.origin.labels_given or named)
    habits, as_text = like.origin.habits, text_columns(like.schema | {"label_columns": []})
    # A LIBSVM file takes its width from these names.
    numbered = (*like.feature_names, *like.label_names) if "counted_from" in habits else ()
    with _within_memory(source):
        table, _ = _table(source, Request(None, tuple(as_text), numbered, **habits))
        return dataset_like(source.name, table, like, allow_unknown=source.roles.unknown == "skip")


def _table(source: DataSource, request: Request, fetch_into: Path | None = None) -> Labelled:
    labels = parse_labels(source.labels)
    encoding = source.roles.encoding or request.encoding
    request = replace(request, encoding=encoding, header=source.roles.header)
    if source.data is not None:
        return in_memory.labelled_table(source.name, source.data, labels, request)
    if source.catalogue is not None:
        from mlexp.datasets.public.fetch import fetch

        paths = fetch(entry := catalogue.require(source.catalogue), into=fetch_into)
        xml = next((path for path in paths if path.suffix == ".xml"), None)
        parts = [path for path in paths if path.suffix not in (".xml", ".txt")]
        parts.sort(key=lambda path: ("-test" in path.name, "-train" not in path.name))
        if entry.name == "goemotions":
            return read_table(parts, "column2", replace(request, as_text=("column1", "column2")))
        table, positions = read_table(parts, xml, request)
        check_count(entry.name, labels, len(positions))
        return table, positions
    if source.path is not None:
        paths = data_files(source.path)
    elif source.train is not None and source.test is not None:
        paths = [source.train, source.test]
    else:
        raise DataError(f"{source.name}: give a `path`, or both `train` and `test`.")
    if isinstance(labels, str) and not is_label_file(labels) and not split_sides(paths)[1]:
        # So that the vector 011 keeps its zero.
        request = replace(request, as_text=(*request.as_text, labels))
    return read_table(paths, labels, request)


@contextmanager
def _within_memory(source: DataSource) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise DataError(
            f"{source.path or source.train or source.name}: does not fit in memory. "
            "Use fewer rows or columns, or a sparse format."
        ) from None
