"""Write some of a dataset's rows as a file that other tools read, and that loads back the same."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import numpy as np

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.core.dataset import Dataset
from mlexp.datasets.formats.arff_syntax import quote
from mlexp.datasets.formats.numbers import side_by_side
from mlexp.errors import DataError, RunError
from mlexp.io.cells import written

ROWS_PER_BLOCK = 256


def write_dataset(dataset: Dataset, rows: IndexArray, path: Path) -> None:
    """The suffix chooses .mat, .arff or .csv. The last two get an XML that names the labels.

    An unknown label is written as `?`, or as NaN.
    """
    writer = {".mat": _write_mat, ".arff": _write_arff, ".csv": _write_csv}.get(path.suffix.lower())
    if writer is None:
        raise DataError(f"{path}: cannot write this format. Use .mat, .arff or .csv.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        writer(dataset, np.asarray(rows), path)
        if dataset.label_names and writer is not _write_mat:
            _write_xml(dataset.label_names, path.with_suffix(".xml"))
    except OSError as error:
        raise RunError(f"{path}: cannot be written: {error.strerror}.") from None


def _write_mat(dataset: Dataset, rows: IndexArray, path: Path) -> None:
    from scipy.io import savemat

    variables = {
        "X": dataset.X[rows],
        "Y": _labels(dataset, rows),
        "instances": "rows",
        "feature_names": _cell_array(dataset.feature_names),
        "label_names": _cell_array(dataset.label_names),
    }
    if dataset.nominal.any():
        variables["nominal_values"] = _cell_array(list(map(_cell_array, dataset.categories)))
    with path.open("wb") as file:
        savemat(file, variables, do_compression=True)


def _labels(dataset: Dataset, rows: IndexArray) -> Matrix:
    labels = dataset.Y[rows].astype(np.float64)
    return labels if dataset.known is None else np.where(dataset.known[rows], labels, np.nan)


def _cell_array(items: Any) -> np.ndarray:
    cells = np.empty(len(items), dtype=object)
    for index, item in enumerate(items):
        cells[index] = item
    return cells


def _write_arff(dataset: Dataset, rows: IndexArray, path: Path) -> None:
    names = dataset.feature_names + dataset.label_names
    categories = dataset.categories + [("0", "1")] * len(dataset.label_names)
    option = f": -C -{len(dataset.label_names)}" if dataset.label_names else ""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"@RELATION {quote(dataset.name + option)}\n\n")
        for name, values in zip(names, categories, strict=True):
            file.write(f"@ATTRIBUTE {quote(name)} {_listing(values) or 'NUMERIC'}\n")
        file.write("\n@DATA\n")
        is_sparse = not isinstance(dataset.X, np.ndarray)
        spelt = [tuple(map(quote, values)) for values in categories]
        for columns, row in _rows(dataset, rows, is_sparse=is_sparse):
            cells = [_cell(v, spelt[at], "?") for at, v in zip(columns, row, strict=True)]
            if is_sparse:
                file.write(f"{{ {','.join(map('{} {}'.format, columns, cells))} }}\n")
            else:
                file.write(",".join(cells) + "\n")


def _write_csv(dataset: Dataset, rows: IndexArray, path: Path) -> None:
    """A nominal feature's heading lists its values, which CSV would otherwise forget."""
    headings = [
        f"{name} {_listing(values)}" if values else name
        for name, values in zip(dataset.feature_names, dataset.categories, strict=True)
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(headings + dataset.label_names)
        gaps = [""] * len(headings) + ["?"] * len(dataset.label_names)
        categories = dataset.categories + [()] * len(dataset.label_names)
        for _, values in _rows(dataset, rows, is_sparse=False):
            writer.writerow(map(_cell, values, categories, gaps))


def _write_xml(label_names: list[str], path: Path) -> None:
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        '<labels xmlns="http://mulan.sourceforge.net/labels">',
        *(f"<label name={quoteattr(name)}/>" for name in label_names),
        "</labels>\n",
    ]
    path.write_text("\n".join(lines), encoding="utf-8")


def _listing(values: tuple[str, ...]) -> str:
    return "{" + ",".join(map(quote, values)) + "}" if values else ""


def _cell(value: float, categories: tuple[str, ...], gap: str) -> str:
    if value != value:
        return gap
    return categories[int(value)] if categories else written(value)


def _rows(
    dataset: Dataset, rows: IndexArray, *, is_sparse: bool
) -> Iterator[tuple[Sequence[int], list[float]]]:
    """Each row's columns and their values, with the labels last."""
    for start in range(0, len(rows), ROWS_PER_BLOCK):
        chosen = rows[start : start + ROWS_PER_BLOCK]
        block = side_by_side([dataset.X[chosen], _labels(dataset, chosen)], is_sparse=is_sparse)
        if is_sparse:
            for stored in map(slice, block.indptr[:-1], block.indptr[1:]):
                yield block.indices[stored].tolist(), block.data[stored].tolist()
        else:
            yield from ((range(len(values)), values) for values in block.tolist())
