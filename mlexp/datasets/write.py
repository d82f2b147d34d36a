"""Write some of a dataset's rows as a file that other tools read, and that loads back the same."""

import csv
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.core.dataset import Dataset
from mlexp.datasets.formats.arff_syntax import quote
from mlexp.errors import DataError, RunError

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


def _labels(dataset: Dataset, rows: IndexArray | int) -> FloatArray:
    labels = dataset.Y[rows].astype(np.float64)
    return labels if dataset.known is None else np.where(dataset.known[rows], labels, np.nan)


def _label_cell(label: float) -> str:
    return "?" if label != label else str(int(label))


def _cell_array(items: Any) -> np.ndarray:
    cells = np.empty(len(items), dtype=object)
    for index, item in enumerate(items):
        cells[index] = item
    return cells


def _write_arff(dataset: Dataset, rows: IndexArray, path: Path) -> None:
    """liac-arff writes the rows. It does not escape names, so the header is written here."""
    import arff

    if not hasattr(arff, "ArffEncoder"):
        raise RunError(
            "The package `arff` hides liac-arff, which writes ARFF. "
            "Run `pip uninstall arff`, then `pip install --force-reinstall liac-arff`."
        )
    names = dataset.feature_names + dataset.label_names
    categories = dataset.categories + [("0", "1")] * len(dataset.label_names)
    for value in {value for values in categories for value in values}:
        if quote(value) != value and arff.encode_string(value) == value:
            raise DataError(f"{path}: cannot write the nominal value {value!r}. Use .mat instead.")
    is_dense = isinstance(dataset.X, np.ndarray)
    data = list(_dense_rows(dataset, rows)) if is_dense else _sparse_rows(dataset, rows)
    attributes = [(str(index), "STRING") for index in range(len(names))]
    content = {"relation": "rows", "attributes": attributes, "data": data}
    lines = dropwhile(lambda line: line != "@DATA", arff.ArffEncoder().iter_encode(content))
    option = f": -C -{len(dataset.label_names)}" if dataset.label_names else ""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"@RELATION {quote(dataset.name + option)}\n\n")
        for name, values in zip(names, categories, strict=True):
            file.write(f"@ATTRIBUTE {quote(name)} {_listing(values) or 'NUMERIC'}\n")
        file.write("\n")
        file.writelines(f"{line}\n" for line in lines if line)


def _write_csv(dataset: Dataset, rows: IndexArray, path: Path) -> None:
    """A nominal feature's heading lists its values, which CSV would otherwise forget."""
    headings = [
        f"{name} {_listing(values)}" if values else name
        for name, values in zip(dataset.feature_names, dataset.categories, strict=True)
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(headings + dataset.label_names)
        writer.writerows(_dense_rows(dataset, rows))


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


def _cell(value: float, categories: tuple[str, ...]) -> str | None:
    if value != value:
        return None
    return categories[int(value)] if categories else repr(value).removesuffix(".0")


def _dense_rows(dataset: Dataset, rows: IndexArray) -> Iterator[list[Any]]:
    for start in range(0, len(rows), ROWS_PER_BLOCK):
        chosen = rows[start : start + ROWS_PER_BLOCK]
        block = dataset.X[chosen]
        block = block if isinstance(block, np.ndarray) else block.toarray()
        for values, labels in zip(block.tolist(), _labels(dataset, chosen).tolist(), strict=True):
            yield [*map(_cell, values, dataset.categories), *map(_label_cell, labels)]


def _sparse_rows(dataset: Dataset, rows: IndexArray) -> list[dict[int, Any]]:
    X, found = dataset.X, []
    for row in rows:
        stored = slice(*X.indptr[row : row + 2])
        entries = zip(X.indices[stored].tolist(), X.data[stored].tolist(), strict=True)
        labels = _labels(dataset, row)
        cells = {index: _cell(value, dataset.categories[index]) for index, value in entries}
        cells |= {
            X.shape[1] + at: _label_cell(labels[at]) for at in np.flatnonzero(labels).tolist()
        }
        found.append(cells)
    return found
