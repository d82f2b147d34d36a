"""ARFF, as Weka, Mulan, MEKA and Clus write it and as people edit it.

liac-arff cannot serve here: it keeps escapes in names, truncates INTEGER columns, and takes
exponential time on a comment after a long list of values.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from mlexp.core.arrays import stack
from mlexp.datasets.formats.arff_header import Header, read_header
from mlexp.datasets.formats.arff_rows import RowReader
from mlexp.datasets.formats.numbers import DenseRows, is_large
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.labels.hierarchies import expand
from mlexp.datasets.labels.naming import Wanted, wanted_by
from mlexp.datasets.locate import xml_files
from mlexp.datasets.raw_table import RawTable, join
from mlexp.errors import DataError, note
from mlexp.io.text_file import TextFile


def read(texts: list[TextFile], request: Request) -> Labelled:
    headers = list(map(read_header, texts))
    first = headers[0]
    if request.holds == "both" and not (request.wanted or first.wanted or first.hierarchies):
        request = replace(request, wanted=_only_xml(texts[0].path))
    labels = _labels(texts[0].path, first, request)
    if all(header.columns == first.columns for header in headers):
        table = _table(texts, headers)
    else:
        table = reduce(join, (_table([t], [h]) for t, h in zip(texts, headers, strict=True)))
    if len(texts) == 1:
        table = replace(table, training_rows=first.training_rows(len(table.lines[0])))
    if not first.hierarchies:
        return request.with_parents((table, labels))
    hierarchies = {index: dict(nodes) for index, nodes in first.hierarchies.items()}
    for header in headers[1:]:
        for index, nodes in hierarchies.items():
            nodes |= header.hierarchies.get(index, {})
    return expand(table, hierarchies, labels)


def blocks(text: TextFile, request: Request) -> Iterator[RawTable]:
    header = read_header(text)
    reader, width = RowReader(header.columns), len(header.columns)
    for block in header.blocks(text):
        is_compiled = is_large([text]) and b"{" not in block.data
        into = np.empty((len(block.data) // width + 1, width)) if is_compiled else None
        cells, lines = reader.read(text.path, block, into)
        if len(lines):
            table = RawTable(reader.columns(), cells, [text.path], [lines])
            yield expand(table, header.hierarchies, [])[0] if header.hierarchies else table
        reader.forget_texts()


def _labels(path: Path, header: Header, request: Request) -> list[int]:
    names = [column.name for column in header.columns]
    if request.holds != "both":
        return request.labels_among(path, names)
    if request.wanted is None and header.hierarchies:
        return list(header.hierarchies)
    wanted, option = request.wanted or header.wanted, header.wanted
    labels = replace(request, wanted=wanted).labels_among(path, names)
    if wanted and wanted.is_found and option and labels != option.counted(len(names)):
        note(f"{path}: the labels come from {wanted.origin}, not from its {option.origin}.")
    return labels


def _only_xml(path: Path) -> Wanted | None:
    """The one label file in the folder, whatever its name, when nothing else tells."""
    if len(files := xml_files(path.parent)) != 1:
        return None
    try:
        wanted = wanted_by(files[0])
    except DataError:
        return None
    note(f"{path}: the labels come from {files[0].name}, the only XML file beside it.")
    return replace(wanted, origin=f"{wanted.origin} (override it with --labels)")


def _table(texts: list[TextFile], headers: list[Header]) -> RawTable:
    """The rows of files that declare the same columns."""
    reader, width = RowReader(headers[0].columns), len(headers[0].columns)
    dense, found, lines = None, [], []
    for text, header in zip(texts, headers, strict=True):
        numbers = []
        for block in header.blocks(text):
            cells, block_lines = reader.read(
                text.path, block, dense.free if dense and is_large(texts) else None
            )
            if not len(block_lines):
                continue
            if isinstance(cells, np.ndarray):
                dense = dense or DenseRows(texts, width)
                cells = dense.add(cells)
            found.append(cells)
            numbers.append(block_lines)
        if not numbers:
            raise DataError(f"{text.path}: has no rows after @data, so the dataset is empty.")
        if reader.saw_weights:
            note(f"{text.path}: instance weights are ignored, so each row counts once.")
            reader.saw_weights = False
        lines.append(np.concatenate(numbers))
    is_dense = all(isinstance(cells, np.ndarray) for cells in found)
    cells = dense.filled if dense and is_dense else stack(found)
    return RawTable(reader.columns(), cells, [text.path for text in texts], lines)
