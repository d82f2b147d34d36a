"""Hands a dataset's files to the reader of their format."""

import os
from dataclasses import replace
from importlib import import_module
from itertools import combinations
from pathlib import Path

from mlexp.core.experiment import LabelSource
from mlexp.datasets.formats import label_lists
from mlexp.datasets.formats.detect import binary_format, text_format
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.labels.label_files import join_labels
from mlexp.datasets.labels.naming import wanted_by
from mlexp.datasets.locate import (
    announce_validation_beside,
    is_label_file,
    label_parts,
    split_sides,
    xml_beside,
)
from mlexp.errors import DataError
from mlexp.io.compression import bare
from mlexp.io.text_file import TextFile

_READERS = {
    "ARFF": "arff.read",
    "CSV": "delimited.read",
    "Excel": "excel.read",
    "fastText": "fasttext.read",
    "JSON": "json_rows.read",
    "LIBSVM": "libsvm.read",
    "MATLAB": "arrays.read_matlab",
    "NumPy": "arrays.read_numpy",
    "Parquet": "parquet.read",
}
_NAMED_BY_XML = ("ARFF", "CSV", "Excel", "JSON", "Parquet")


def read_table(paths: list[Path], labels: LabelSource, request: Request) -> Labelled:
    """The table of one file or of a dataset's parts, and the positions of its labels."""
    paths, label_paths, labels = with_label_files(paths, labels)
    announce_validation_beside(paths)
    wanted = None if labels is None else wanted_by(labels)
    if not label_paths:
        return _read_files(paths, replace(request, wanted=wanted))
    features, _ = _read_files(paths, replace(request, holds="features"))
    rows = tuple(map(len, features.lines))
    if len(label_paths) not in (1, len(rows)):
        raise DataError(f"{paths[0]}: needs one file of labels, or one for each of its parts.")
    rows = rows if len(label_paths) == len(rows) else (sum(rows),)
    found, _ = _read_files(label_paths, replace(request, wanted=wanted, holds="labels", rows=rows))
    return join_labels(features, found, replace(request, wanted=wanted))


def with_label_files(
    paths: list[Path], labels: LabelSource
) -> tuple[list[Path], list[Path], LabelSource]:
    """The files of features, those of labels, and what else `labels` says."""
    paths, label_paths = split_sides(paths)
    if not (named := _named_files(paths[0], labels)):
        return paths, label_paths, labels
    if bare(named[0]).suffix.lower() == ".xml":
        return paths, label_paths, named[0]
    return paths, named if named[1:] else label_parts(paths, named[0]), None


def _named_files(data: Path, labels: LabelSource) -> list[Path]:
    """The files that `labels` names, which may be given from the data's folder."""
    names = labels if isinstance(labels, list) else [labels]
    found = []
    for name in names:
        if not isinstance(name, Path) and not (isinstance(name, str) and is_label_file(name)):
            return []
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for an unknown user)
        beside = data.parent / path
        found.append(beside if not os.path.lexists(path) and os.path.lexists(beside) else path)
    # A column may be called `tags.txt`.
    return found if isinstance(labels, Path) or os.path.lexists(found[0]) else []


def _read_files(paths: list[Path], request: Request) -> Labelled:
    kind = _shared_format(paths, list(map(binary_format, paths)))
    if any(ours.samefile(theirs) for ours, theirs in combinations(paths, 2)):
        raise DataError(
            f"{paths[0]}: is both the training and the test file, so every figure would be too "
            "good. Give it once, as `path`, and let the protocol split it."
        )
    asked = request
    may_have_xml = request.holds == "both" and kind in ("text", *_NAMED_BY_XML)
    if request.wanted is None and may_have_xml and (xml := xml_beside(paths[0])):
        request = replace(request, wanted=replace(wanted_by(xml), is_found=True))
    texts = []
    if kind == "text":
        texts = [TextFile(path, request.encoding) for path in paths]
        is_named = request.wanted is not None or request.holds != "both"
        kind = _shared_format(paths, [text_format(t, has_labels_named=is_named) for t in texts])
        if kind == "CSV" and request.rows and any(map(label_lists.is_list, texts, request.rows)):
            return label_lists.read(texts, request)
    module, function = _READERS[kind].split(".")
    reader = getattr(import_module(f"mlexp.datasets.formats.{module}"), function)
    request = request if kind in _NAMED_BY_XML else asked
    table, labels = request.with_parents(reader(texts or paths, request))
    if texts and not texts[0].encoding.lower().startswith("utf"):
        table.habits["encoding"] = texts[0].encoding
    return table, labels


def _shared_format(paths: list[Path], formats: list[str]) -> str:
    for path, kind in zip(paths, formats, strict=True):
        if kind != formats[0]:
            raise DataError(
                f"{path}: is {kind}, but {paths[0].name} is {formats[0]}. "
                "Save the training and test files in one format."
            )
    return formats[0]
