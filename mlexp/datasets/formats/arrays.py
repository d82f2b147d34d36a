"""MATLAB's and NumPy's matrices, as a table of the features and then the labels."""

import re
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import Matrix, stack
from mlexp.core.labels import as_dense, stored
from mlexp.datasets.formats.array_layout import (
    TEST,
    TRAIN,
    VALID,
    Part,
    by_row,
    holds_numbers,
    is_matrix,
    named,
    only_part,
    parts_in,
)
from mlexp.datasets.formats.frames import Field, read_fields
from mlexp.datasets.formats.numbers import as_floats, side_by_side
from mlexp.datasets.formats.request import Labelled, Request, numbered
from mlexp.datasets.part_names import FEATURES, LABELS
from mlexp.datasets.raw_table import Column, RawTable, check_same_names, join
from mlexp.errors import DataError, listed, plain
from mlexp.io import limits, matfile, npyfile
from mlexp.io.compression import read_bytes

Variables = dict[str, Any]

_ANY_PART = ("", *TRAIN, *VALID, *TEST)
_CANDIDATES = re.compile("(partial|candidate|noisy)(label|target)|^candidates$|^plabels$")


@dataclass(frozen=True, eq=False)
class _MatrixTable(RawTable):
    has_empty_cells = False

    variables: tuple[str, ...] = ()
    """Per part, the name of its features."""

    def place(self, row: int) -> str:
        part, position = self.part_of(row)
        return f"{self.paths[part]}: instance {position + 1} of {self.variables[part]}"


def read_matlab(paths: list[Path], request: Request) -> Labelled:
    files = [matfile.read_variables(path, read_bytes(path)) for path in paths]
    return _read(paths, files, request, prefers_rows=_texts(files[0].get("instances")) == ["rows"])


def read_numpy(paths: list[Path], request: Request) -> Labelled:
    files = list(map(npyfile.read_arrays, paths))
    if all(len(file) == 1 for file in files):
        arrays = [array for file in files for array in file.values()]
        dtype = arrays[0].dtype
        is_table = dtype.names or (dtype.kind in "US" and request.holds == "labels")
        if is_table and all(array.ndim == 1 and array.dtype == dtype for array in arrays):
            rows = np.concatenate(arrays)
            fields = [Field(name, rows[name].tolist()) for name in dtype.names or ()]
            lines = [np.arange(1, len(array) + 1) for array in arrays]
            return read_fields(paths, lines, fields or [Field("labels", rows.tolist())], request)
    for file in files:
        vectors = file if len(file) == 1 else named(file, LABELS, _ANY_PART)
        file |= {name: file[name][:, None] for name in vectors if file[name].ndim == 1}
        # `np.savez(file, X, Y)` numbers its arrays.
        if list(file) == ["arr_0", "arr_1"]:
            file |= {"X": file.pop("arr_0"), "Y": file.pop("arr_1")}
    return _read(paths, files, request, prefers_rows=True)


def _read(
    paths: list[Path], files: list[Variables], request: Request, *, prefers_rows: bool
) -> Labelled:
    matrices = [{key: value for key, value in f.items() if holds_numbers(value)} for f in files]
    alone = [[value for value in found.values() if is_matrix(value)] for found in matrices]
    has_cells = any(named(found, FEATURES, _ANY_PART) and len(found) > 1 for found in matrices)
    if request.holds != "both" or (request.wanted and not has_cells and {*map(len, alone)} == {1}):
        sizes = request.rows or [0] * len(paths)
        tables = map(_one_matrix, paths, files, [request] * len(paths), sizes)
        table = reduce(join, tables)
        return table, request.labels_among(paths[0], table.names)

    if len(paths) == 1:
        parts = parts_in(paths[0], matrices[0])
    else:
        roles = [TRAIN, *[VALID] * (len(paths) - 2), TEST]
        parts = [part for found in map(only_part, paths, matrices, roles) for part in found]
    parts = by_row(parts, prefers_rows=prefers_rows)
    X = stack([_features(part.path, part.X) for part in parts])
    Y = _labels(parts)
    request.check_own_labels(paths[0], Y.shape[1])
    features, label_names = _columns(paths[0], files[0], X), _names(files[0], "label", Y.shape[1])
    for path, file in zip(paths[1:], files[1:], strict=True):
        check_same_names([paths[0], path], [label_names, _names(file, "label", Y.shape[1])])
        if _columns(path, file, X) != features:
            raise DataError(f"{path}: its features are named or coded unlike {paths[0].name}'s.")
    table = _MatrixTable(
        features + list(map(Column, label_names)),
        side_by_side([X, Y], is_sparse=sparse.issparse(X) or sparse.issparse(Y)),
        [part.path for part in parts],
        [np.arange(1, part.X.shape[0] + 1) for part in parts],
        candidates=_candidates(parts, matrices, Y),
        variables=tuple(part.x_name for part in parts),
    )
    return table, list(range(len(features), len(table.columns)))


def _candidates(parts: list[Part], files: list[Variables], Y: Matrix) -> Matrix | None:
    """The labels that a partial-label dataset trains on."""
    found = [(n, v) for file in files for n, v in file.items() if _CANDIDATES.search(plain(n))]
    if not found:
        return None
    (name, matrix), first = found[0], parts[0]
    ways = [m for m in (matrix, matrix.T) if m.shape == first.Y.shape]
    if len(found) > 1 or not ways:
        raise DataError(
            f"{first.path}: has candidate labels in {listed([name for name, _ in found])}, but "
            f"needs one such matrix, in the shape of {first.y_name}."
        )
    size = first.Y.shape[0]
    limits.check_shape(first.path, Y.shape[0], Y.shape[1], itemsize=2)
    Y = as_dense(Y)
    ways = [as_dense(_labels([replace(first, Y=way, y_name=name)])) == 1 for way in ways]
    # If it is square, the right way round is the one that holds the true labels.
    best = max(ways, key=lambda way: np.count_nonzero(way & (Y[:size] == 1)))
    return np.concatenate([best, Y[size:] == 1])


def _one_matrix(path: Path, file: Variables, request: Request, rows: int) -> RawTable:
    """A file's features, its labels, or both in one. Labels are turned to have `rows` rows."""
    matrices = {name: value for name, value in file.items() if is_matrix(value)}
    words = LABELS if request.holds == "labels" else FEATURES
    names = list(matrices) if len(matrices) == 1 else named(matrices, words, _ANY_PART)
    if len(names) != 1:
        raise DataError(
            f"{path}: needs one matrix of numbers, with rows and columns, but holds "
            f"{listed([f'{name} {value.shape}' for name, value in file.items()]) or 'nothing'}."
        )
    matrix = matrices[names[0]]
    cells = _features(path, matrix.T if matrix.shape[0] != rows == matrix.shape[1] else matrix)
    if request.holds == "features":
        columns = _columns(path, file, cells)
    elif request.holds == "labels":
        columns = list(map(Column, _names(file, "label", cells.shape[1])))
    else:
        columns = list(map(Column, numbered("column", cells.shape[1])))
    return RawTable(columns, cells, [path], [np.arange(1, cells.shape[0] + 1)])


def _features(path: Path, matrix: Matrix) -> Matrix:
    limits.check_columns(path, matrix.shape[1])
    if sparse.issparse(matrix):
        limits.check_shape(path, matrix.shape[0], 1)
        canonical = sparse.csr_matrix(matrix, dtype=np.float64)
        canonical.data = as_floats(canonical.data)
        canonical.sum_duplicates()
        return canonical
    return as_floats(matrix)


def _labels(parts: list[Part]) -> Matrix:
    """0 and 1, with NaN for an unknown label."""
    if all(sparse.issparse(part.Y) and (part.Y.tocsr().data == 1).all() for part in parts):
        limits.check_columns(parts[0].path, parts[0].Y.shape[1])
        limits.check_shape(parts[0].path, sum(part.Y.shape[0] for part in parts), 1)
        return stored(stack([part.Y.tocsr() for part in parts]))
    blocks, seen = [], set()
    for part in parts:
        matrix = part.Y
        limits.check_table(part.path, matrix.shape[0], matrix.shape[1], matrix.dtype.itemsize)
        matrix = matrix.toarray() if sparse.issparse(matrix) else matrix
        is_known = matrix == matrix
        if (wrong := np.argwhere(is_known & (matrix != 0) & (matrix != 1) & (matrix != -1))).size:
            row, label = wrong[0]
            raise DataError(
                f"{part.path}: {part.y_name} holds {matrix[row, label]:g} for label{label + 1} of "
                f"instance {row + 1}. Labels are 0 and 1, or -1 and +1."
            )
        seen |= {value for value in (-1, 0) if (matrix == value).any()}
        if len(seen) == 2:
            raise DataError(
                f"{part.path}: {part.y_name} brings both -1 and 0 into the labels, so one of the "
                "two may mean unknown. Use 0 and 1, or -1 and +1."
            )
        blocks.append(matrix == 1 if is_known.all() else np.where(is_known, matrix == 1, np.nan))
    return np.concatenate(blocks)


def _texts(value: Any) -> list[str]:
    """The strings in a character matrix or a cell array of them; empty for anything else."""
    if not isinstance(value, np.ndarray):
        return []
    if value.dtype.kind == "U":
        return [text.rstrip() for text in value.ravel().tolist()]
    if value.dtype.kind == "O" and all(isinstance(cell, np.ndarray) for cell in value.flat):
        return ["".join(cell.ravel()) if cell.dtype.kind == "U" else "" for cell in value.flat]
    return []


def _names(variables: dict[str, Any], kind: str, count: int) -> list[str]:
    keys = ("labelnames", "targetnames", "classnames") if kind == "label" else ("featurenames",)
    for key, value in variables.items():
        if plain(key) in keys and len(names := _texts(value)) == count and all(names):
            return names
    return numbered(kind, count)


def _columns(path: Path, variables: dict[str, Any], X: Matrix) -> list[Column]:
    """`nominal_values` holds, per feature, a cell array of the values that its codes stand for."""
    names = _names(variables, "feature", X.shape[1])
    declared = variables.get("nominal_values")
    if not isinstance(declared, np.ndarray) or declared.size != len(names):
        return [Column(name) for name in names]
    categories = [tuple(_texts(cell)) for cell in declared.flat]
    levels = np.array([len(values) for values in categories])
    codes, limit = (X.data, levels[X.indices]) if sparse.issparse(X) else (X, levels)
    if ((limit > 0) & ((codes < 0) | (codes >= limit) | (codes > np.floor(codes)))).any():
        raise DataError(f"{path}: a nominal feature holds a code that nominal_values lacks.")
    return [
        Column(name, "nominal" if values else "numeric", values)
        for name, values in zip(names, categories, strict=True)
    ]
