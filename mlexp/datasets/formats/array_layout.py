"""Which of a MATLAB or NumPy file's variables hold what, and which way round."""

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from mlexp.core.arrays import Matrix
from mlexp.datasets.formats.numbers import side_by_side
from mlexp.datasets.part_names import FEATURES, LABELS, spellings
from mlexp.errors import DataError, listed, note, plain
from mlexp.io import limits

TRAIN = ("train", "training", "tr", "trn", "app")
VALID = ("valid", "validation", "val", "va", "vld", "dev", "eval", "v")
TEST = ("test", "testing", "te", "ts", "tst", "gen", "t")


@dataclass(frozen=True)
class Part:
    """The features and labels of some rows. As stored, either may be a cell array."""

    path: Path
    x_name: str
    y_name: str
    X: Matrix
    Y: Matrix


def is_matrix(value: Any) -> bool:
    return bool(value.ndim == 2 and value.dtype.kind in "biuf" and min(value.shape) > 0)


def holds_numbers(value: Any) -> bool:
    """A matrix, or a row or column of cells that hold matrices."""
    if value.dtype.kind != "O":
        return is_matrix(value)
    is_vector = value.size == max(value.shape, default=0) > 0
    return is_vector and all(cell.ndim == 2 and cell.dtype.kind in "biuf" for cell in value.flat)


def named(variables: dict[str, Any], words: tuple[str, ...], roles: tuple[str, ...]) -> list[str]:
    """The variables named for one of `words` in one of `roles`, as `train_data` is."""
    known = spellings(words, roles)
    names = [name for name in variables if plain(name) in known]
    # A lone number beside a matrix is a count, as in `labels = 14`.
    matrices = [name for name in names if is_matrix(variables[name])]
    cells = [name for name in names if name not in matrices]
    return [name for name in matrices if variables[name].shape != (1, 1)] or cells or names


def parts_in(path: Path, variables: dict[str, Any]) -> list[Part]:
    train, valid, test, whole = (
        _part(path, variables, roles) for roles in (TRAIN, VALID, TEST, ("",))
    )
    first = train or whole
    if first and (last := test or (valid if train else None)):
        if not train:
            note(f"{path}: {first.x_name} is read as the training part for {last.x_name}.")
        if not test:
            note(f"{path}: has no test part, so {last.x_name} serves as one.")
        elif valid:
            note(f"{path}: the validation part {valid.x_name} joins the training part.")
        found = [part for part in (first, valid, test) if part]
    elif part := whole or train or test or valid:
        if not whole:
            note(f"{path}: only {part.x_name} and {part.y_name} are read, so there is no split.")
        found = [part]
    else:
        raise DataError(
            f"{path}: cannot tell the features and labels among its matrices "
            f"({listed(list(variables), 10) or 'it has none'}). Name them data and target, X and "
            "Y, or train_data, train_target, test_data and test_target. One matrix needs --labels: "
            "a count of its columns, or the file of labels."
        )
    used = {name for part in found for name in (part.x_name, part.y_name)}
    if unread := [name for name in named(variables, FEATURES, VALID + TEST) if name not in used]:
        note(f"{path}: {listed(unread)} is not read, since it completes no part.")
    return [opened for part in found for opened in _without_cells(part)]


def only_part(path: Path, variables: dict[str, Any], roles: tuple[str, ...]) -> list[Part]:
    """What one of several files contributes."""
    part = _part(path, variables, roles)
    return _without_cells(part) if part else parts_in(path, variables)[:1]


def by_row(parts: list[Part], *, prefers_rows: bool) -> list[Part]:
    """The parts with one instance per row. Only if they must, they are turned differently."""
    shapes = ", ".join(
        f"{name} is {matrix.shape[0]} by {matrix.shape[1]}"
        for part in parts
        for name, matrix in ((part.x_name, part.X), (part.y_name, part.Y))
    )
    turns = [_turns(part) for part in parts]
    widths = [width for width in turns[0] if all(width in other for other in turns)]
    alike = [
        [turn] * len(parts)
        for width in widths
        for turn in turns[0][width]
        if all(turn in other[width] for other in turns)
    ]
    fitting = sorted(alike or [[other[width][0] for other in turns] for width in widths])
    if not fitting:
        raise DataError(
            f"{parts[-1].path}: the shapes do not fit together: {shapes}. "
            "Features and labels need the same number of instances."
        )
    first, chosen = parts[0], fitting[0]
    x, y = chosen[0]
    if not (prefers_rows and set(chosen) == {(0, 0)}):
        is_open = not alike and (len(widths) > 1 or any(len(t[widths[0]]) > 1 for t in turns))
        if is_open or [(x, 1 - y)] * len(parts) in alike:
            raise DataError(
                f"{first.path}: nothing tells which way round {first.y_name} is: {shapes}. "
                "Store one instance per row in both, and add the variable instances = 'rows'."
            )
        if not alike:
            note(f"{first.path}: its parts are turned differently from each other ({shapes}).")
        elif x or len(fitting) > 1:
            way = "column" if x else "row"
            note(f"{first.path}: {first.x_name} is read as one instance per {way} ({shapes}).")
    return [
        replace(part, X=part.X.T if x else part.X, Y=part.Y.T if y else part.Y)
        for part, (x, y) in zip(parts, chosen, strict=True)
    ]


def _turns(part: Part) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """Whether X and Y are transposed, in each way that fits, by the widths that it gives."""
    found: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for x, y in product((0, 1), repeat=2):
        if part.X.shape[x] == part.Y.shape[y]:
            found.setdefault((part.X.shape[1 - x], part.Y.shape[1 - y]), []).append((x, y))
    return found


def _part(path: Path, variables: dict[str, Any], roles: tuple[str, ...]) -> Part | None:
    found = [named(variables, words, roles) for words in (FEATURES, LABELS)]
    if not all(found):
        return None
    for names in found:
        if len(names) > 1:
            raise DataError(f"{path}: {listed(names)} are named for the same job. Keep only one.")
    (x_name,), (y_name,) = found
    return Part(path, x_name, y_name, variables[x_name], variables[y_name])


def _without_cells(part: Part) -> list[Part]:
    """Cells hold a dataset's parts, views of the same rows, or each row's label numbers."""
    xs, ys = (list(v.flat) if v.dtype.kind == "O" else [v] for v in (part.X, part.Y))
    if len(xs) == 1 and len(ys) > 1 and len(ys) in xs[0].shape:
        ys = [_from_numbers(part, ys)]
    if len(xs) == len(ys) and all(_are_equal(y, ys[0]) for y in ys):
        ys = ys[:1]
    if all(map(is_matrix, xs + ys)):
        if len(ys) == 1:
            return [replace(part, X=xs[0] if len(xs) == 1 else _views(part, xs, ys[0]), Y=ys[0])]
        if len(xs) == len(ys) <= 3:
            note(
                f"{part.path}: the {len(xs)} cells of {part.x_name} and {part.y_name} are read as "
                "parts. The last is the test part."
            )
            return [
                Part(part.path, f"{part.x_name}{{{n}}}", f"{part.y_name}{{{n}}}", x, y)
                for n, (x, y) in enumerate(zip(xs, ys, strict=True), 1)
            ]
    raise _unfit_cells(part)


def _views(part: Part, views: list[Matrix], Y: Matrix) -> Matrix:
    counts = [count for count in set(Y.shape) if all(count in view.shape for view in views)]
    # As many cells as instances are bags, whose instances differ in number.
    if len(counts) != 1 or (len(views) in Y.shape and len(views) > counts[0]):
        raise _unfit_cells(part)
    turned = [view if view.shape[0] == counts[0] else view.T for view in views]
    widths = [view.shape[1] for view in turned]
    limits.check_columns(part.path, sum(widths))
    note(
        f"{part.path}: the cells of {part.x_name} are read as views of the same rows, side by side "
        f"({' + '.join(map(str, widths))} features)."
    )
    return side_by_side(turned, is_sparse=not all(isinstance(v, np.ndarray) for v in views))


def _from_numbers(part: Part, cells: list[Matrix]) -> Matrix:
    """A cell for each instance: its 0/1 vector, or the numbers of its labels, from 1."""
    if not all(isinstance(cell, np.ndarray) and min(cell.shape) <= 1 for cell in cells):
        raise _unfit_cells(part)
    numbers = np.concatenate([cell.ravel() for cell in cells]).astype(np.float64)
    if len({cell.size for cell in cells}) == 1 and np.isin(numbers, (-1, 0, 1)).all():
        return numbers.reshape(len(cells), -1)
    if not ((numbers >= 1) & (numbers == np.floor(numbers))).all():
        raise _unfit_cells(part)
    limits.check_columns(part.path, numbers.max())
    limits.check_shape(part.path, len(cells), int(numbers.max()))
    Y = np.zeros((len(cells), int(numbers.max())))
    Y[np.repeat(np.arange(len(cells)), [cell.size for cell in cells]), numbers.astype(int) - 1] = 1
    note(f"{part.path}: each cell of {part.y_name} is read as an instance's label numbers.")
    return Y


def _are_equal(a: Matrix, b: Matrix) -> bool:
    return a is b or (a.shape == b.shape and not (a != b).sum())


def _unfit_cells(part: Part) -> DataError:
    return DataError(
        f"{part.path}: the cells of {part.x_name} or {part.y_name} are neither up to three parts, "
        "nor views of the same rows. Save one matrix of features and one of labels, with one "
        "instance per row. Bags of instances must be flattened first."
    )
