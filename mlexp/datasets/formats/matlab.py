"""MATLAB files in their usual layouts: which variables hold what, and which way round."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import LabelArray, Matrix
from mlexp.core.dataset import Dataset
from mlexp.core.experiment import LabelSource
from mlexp.datasets.assemble import from_table, make_dataset, numbered
from mlexp.datasets.labels import check_count, label_columns, wanted_by
from mlexp.datasets.raw_table import Column, RawTable, check_same_names, join, stack
from mlexp.errors import DataError, note, plain
from mlexp.io import limits
from mlexp.io.matfile import read_variables
from mlexp.io.text import listed

FEATURES = ("data", "x", "features", "feature", "fea", "feat", "inputs", "input")
LABELS = ("target", "targets", "y", "labels", "label", "gnd")
TRAIN = ("train", "training", "tr", "trn", "app")
TEST = ("test", "testing", "te", "ts", "tst", "gen", "t")


@dataclass(frozen=True)
class _Part:
    """The features and labels of some rows, as they are stored."""

    path: Path
    x_name: str
    y_name: str
    X: Matrix
    Y: Matrix


def read(name: str, paths: list[Path], contents: list[bytes], labels: LabelSource) -> Dataset:
    files = [read_variables(path, contents.pop(0)) for path in paths]
    matrices = [{key: value for key, value in file.items() if _is_matrix(value)} for file in files]
    if labels is not None and all(len(found) == 1 for found in matrices):
        tables = list(map(_whole_table, paths, matrices))
        table = tables[0] if len(tables) == 1 else join(*tables)
        names = [column.name for column in table.columns]
        return from_table(name, table, label_columns(paths[0], names, wanted_by(labels)))

    if len(paths) == 1:
        parts = _parts(paths[0], matrices[0])
    else:
        parts = list(map(_only_part, paths, matrices, (TRAIN, TEST)))
    flip_x, flip_y = _orientation(parts, _texts(files[0].get("instances")))
    Y = _labels(parts, flip_y)
    blocks = [_features(part.path, part.X.T if flip_x else part.X) for part in parts]
    check_count(paths[0], labels, Y.shape[1])
    X, sizes = stack(blocks), [block.shape[0] for block in blocks]

    def place(row: int) -> str:
        part, row = (parts[0], row) if row < sizes[0] else (parts[1], row - sizes[0])
        return f"{part.path}: instance {row + 1} of {part.x_name}"

    features = [_columns(path, file, X) for path, file in zip(paths, files, strict=True)]
    label_names = [_names(file, "label", Y.shape[1]) for file in files]
    check_same_names(paths, label_names[0], label_names[-1])
    if features[0] != features[-1]:
        raise DataError(f"{paths[1]}: its features are named or coded unlike {paths[0].name}'s.")
    return make_dataset(name, paths[0], X, Y, features[0], label_names[0], sizes, place)


def _is_matrix(value: Any) -> bool:
    return bool(value.ndim == 2 and value.dtype.kind in "biuf" and min(value.shape) > 0)


def _whole_table(path: Path, matrices: dict[str, Matrix]) -> RawTable:
    (matrix,) = matrices.values()
    cells = _features(path, matrix)
    columns = [Column(name) for name in numbered("column", cells.shape[1])]
    return RawTable(columns, cells, [path], [np.arange(1, cells.shape[0] + 1)])


def _part(path: Path, matrices: dict[str, Matrix], roles: tuple[str, ...]) -> _Part | None:
    """The variables named for one of `roles`, as `train_data` and `Ytrain` are."""
    found = []
    for words in (FEATURES, LABELS):
        spellings = {name for w in words for role in roles for name in (role + w, w + role)}
        names = [name for name in matrices if plain(name) in spellings]
        # A lone number beside a matrix is a count, as in `labels = 14`.
        found.append([name for name in names if matrices[name].shape != (1, 1)] or names)
    if not all(found):
        return None
    for names in found:
        if len(names) > 1:
            raise DataError(f"{path}: {listed(names)} are named for the same job. Keep only one.")
    (x_name,), (y_name,) = found
    return _Part(path, x_name, y_name, matrices[x_name], matrices[y_name])


def _parts(path: Path, matrices: dict[str, Matrix]) -> list[_Part]:
    train, test, whole = (_part(path, matrices, roles) for roles in (TRAIN, TEST, ("",)))
    if test and (first := train or whole):
        if not train:
            note(f"{path}: {first.x_name} is read as the training part for {test.x_name}.")
        return [first, test]
    if part := whole or train or test:
        if not whole:
            note(f"{path}: only {part.x_name} and {part.y_name} are read, so there is no split.")
        return [part]
    raise DataError(
        f"{path}: cannot tell the features and labels among its matrices "
        f"({listed(list(matrices), 10) or 'it has none'}). Name them data and target, X and Y, or "
        "train_data, train_target, test_data and test_target. One matrix of both needs --labels."
    )


def _only_part(path: Path, matrices: dict[str, Matrix], roles: tuple[str, ...]) -> _Part:
    return _part(path, matrices, roles) or _parts(path, matrices)[0]


def _orientation(parts: list[_Part], declared: list[str]) -> tuple[int, int]:
    """Whether X, and whether Y, holds one instance per column."""
    fitting = [
        (x, y)
        for x, y in product((0, 1), repeat=2)
        if all(part.X.shape[x] == part.Y.shape[y] for part in parts)
        and len({(part.X.shape[1 - x], part.Y.shape[1 - y]) for part in parts}) == 1
    ]
    first = parts[0]
    shapes = ", ".join(
        f"{name} is {matrix.shape[0]} by {matrix.shape[1]}"
        for part in parts
        for name, matrix in ((part.x_name, part.X), (part.y_name, part.Y))
    )
    if not fitting:
        raise DataError(
            f"{parts[-1].path}: the shapes do not fit together: {shapes}. "
            "Features and labels need the same number of instances."
        )
    if declared == ["rows"] and (0, 0) in fitting:
        return 0, 0
    x, y = fitting[0]
    if (x, 1 - y) in fitting:
        raise DataError(
            f"{first.path}: nothing tells which way round {first.y_name} is: {shapes}. "
            "Store one instance per row in both, and add the variable instances = 'rows'."
        )
    if x or len(fitting) > 1:
        way = "column" if x else "row"
        note(f"{first.path}: {first.x_name} is read as one instance per {way} ({shapes}).")
    return x, y


def _features(path: Path, matrix: Matrix) -> Matrix:
    limits.check_columns(path, matrix.shape[1])
    if sparse.issparse(matrix):
        limits.check_shape(path, matrix.shape[0], 1)
        return sparse.csr_matrix(matrix, dtype=np.float64)
    return np.ascontiguousarray(matrix, dtype=np.float64)


def _labels(parts: list[_Part], flip: int) -> LabelArray:
    blocks, seen = [], set()
    for part in parts:
        matrix = part.Y.T if flip else part.Y
        limits.check_columns(part.path, matrix.shape[1])
        limits.check_shape(part.path, matrix.shape[0], matrix.shape[1], matrix.dtype.itemsize)
        matrix = matrix.toarray() if sparse.issparse(matrix) else matrix
        if (wrong := np.argwhere((matrix != 0) & (matrix != 1) & (matrix != -1))).size:
            row, label = wrong[0]
            raise DataError(
                f"{part.path}: {part.y_name} holds {matrix[row, label]:g} for label{label + 1} of "
                f"instance {row + 1}. Labels are 0 and 1, or -1 and +1, and none may be unknown."
            )
        seen |= {value for value in (-1, 0) if (matrix == value).any()}
        if len(seen) == 2:
            raise DataError(
                f"{part.path}: {part.y_name} brings both -1 and 0 into the labels, so one of the "
                "two may mean unknown. Use 0 and 1, or -1 and +1."
            )
        blocks.append(matrix == 1)
    return np.ascontiguousarray(np.concatenate(blocks), dtype=np.int8)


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
