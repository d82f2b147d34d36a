"""Rankings and scores made elsewhere, on the folds that `mlexp export` wrote."""

import hashlib
import json
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.dataset import Dataset, Split
from mlexp.core.spec import Chain, Spec
from mlexp.errors import DataError, plain
from mlexp.methods.base import Classifier, Method
from mlexp.methods.external.answers import note_decisions_only
from mlexp.methods.external.function import OutsideSelector, checked_ranking
from mlexp.methods.external.number_files import read_table
from mlexp.methods.parameters import Check, OneOf, count_of, param

REQUIRED = ...
"""The default of a parameter that a config must give."""


class Text(Check):
    def parse(self, value: Any) -> str:
        if not isinstance(value, str) or not value:
            raise ValueError(value)
        return value

    def __str__(self) -> str:
        return "a name"


class FirstIndex(Check):
    def parse(self, value: Any) -> int:
        if type(value) is not int or value not in (0, 1):
            raise ValueError(value)
        return value

    def __str__(self) -> str:
        return "0 or 1"


class Imported(Method):
    """A step whose answer for one split is in a file. `bind` reads it into `values`."""

    folder: str = param("folds", Text(), "what `mlexp export --out` wrote")
    file: str = param(REQUIRED, Text(), "your file's name in each fold's folder")
    values: Any = None

    def _begin_fit(self, X: Any, Y: Any, nominal: Any) -> tuple[Matrix, LabelArray, IndexArray]:
        if self.values is None:
            raise DataError(f"{self.name} belongs to a config's folds, so only a run can use it.")
        return super()._begin_fit(X, Y, nominal)


class Rankings(Imported, OutsideSelector):
    """Feature rankings from another program: one file of column indices per fold, best first."""

    name = "rankings"

    counted_from: int = param(REQUIRED, FirstIndex(), "the first column's index: 1 in MATLAB and R")

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        return np.array(self.values)


class Scores(Imported, Classifier):
    """Scores from another program: one file per fold, test rows by labels."""

    name = "scores"
    version = 2

    kind: str = param(
        "probability",
        OneOf("probability", "decision"),
        "probabilities predict a label from 0.5 up, and decision values from 0 up",
    )

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        if np.isin(self.values, (-1, 0, 1)).all():
            note_decisions_only(self.file)

    def _scores(self, X: Matrix) -> FloatArray:
        return np.array(self.values, dtype=np.float64)

    def _midpoint(self) -> float | None:
        return 0.0 if self.kind == "decision" else None


IMPORTED: dict[str, type[Imported]] = {"rankings": Rankings, "scores": Scores}


def fold_folder(dataset: Dataset, split: Split) -> Path:
    """A fold's place in an export. The name ends in a hash of its rows and their values, so that
    a file made for other data, another seed or another protocol cannot be taken for it."""
    digest = hashlib.sha256(f"{dataset.digest} {split.digest}".encode()).hexdigest()
    name = re.sub(r"[^\w-]", "_", dataset.name[:60])
    return Path(name, f"{split.name.replace(' ', '-')}-{digest[:8]}")


def bind(chain: Chain, dataset: Dataset, split: Split) -> Chain:
    """The chain with this split's imported file read in, so that its content is in the key."""
    spec = chain[0]
    if spec.use not in IMPORTED or spec.source is not None:
        return chain
    fold = Path(spec.params["folder"]) / fold_folder(dataset, split)
    path = fold / spec.params["file"]
    if not path.is_file():
        raise DataError(_why_missing(path, fold))
    stamp = path.stat().st_mtime_ns, path.stat().st_size
    if spec.use == "rankings":
        text = _ranking(path, stamp, dataset.X.shape[1], spec.params["counted_from"])
    else:
        labels = tuple(dataset.label_names)
        text = _scores(path, stamp, len(split.test), labels, spec.params["kind"])
    params = {**spec.params, "folder": "."}
    version = _digest(text) + _wrapper_version(spec)
    return (replace(spec, params=params, source=text, version=version), *chain[1:])


def _wrapper_version(spec: Spec) -> str:
    # Version 2 of `scores` changed only decision values.
    same_as_first = 2 if spec.params.get("kind") == "probability" else 1
    version = IMPORTED[spec.use].version
    return f" wrapper {version}" if version > same_as_first else ""


def check(spec: Spec, dataset: Dataset, split: Split) -> None:
    """Refuse a file that is missing, does not fit its fold, or ranks too few features."""
    step = build(bind((spec,), dataset, split)[0])
    if isinstance(step, Rankings):
        step.n_features_in_ = width = dataset.X.shape[1]
        step._subset(np.array(step.values), min(width, count_of(step.n_features, width)))


def build(spec: Spec) -> Imported:
    step = IMPORTED[spec.use](**spec.params, values=json.loads(spec.source or "null"))
    return step.set_params(title=step.file) if isinstance(step, Rankings) else step


def _why_missing(path: Path, fold: Path) -> str:
    if fold.is_dir():
        return f"{path} is missing. Every exported fold needs one."
    if any(fold.parent.glob(f"{fold.name[:-8]}????????")):
        return (
            f"{fold.parent} was exported for other folds: the data, the seed or the protocol has "
            "changed since. Run `mlexp export` and your program again."
        )
    return f"{fold} is missing. Run `mlexp export` with this config, then your program."


@lru_cache(maxsize=256)
def _ranking(path: Path, stamp: object, n_features: int, first: int) -> str:
    values, _ = read_table(path)
    if 1 in values.shape:
        values = values.ravel()
    return json.dumps(checked_ranking(values, n_features, f"{path} holds", first).tolist())


@lru_cache(maxsize=16)
def _scores(path: Path, stamp: object, n_rows: int, labels: tuple[str, ...], kind: str) -> str:
    values, names = read_table(path)
    if values.shape != (n_rows, len(labels)):
        hint = " Transpose it." if values.shape == (len(labels), n_rows) else ""
        raise DataError(
            f"{path} has shape {values.shape}, "
            f"but this fold has {n_rows} test rows by {len(labels)} labels.{hint}"
        )
    values = values[:, _label_columns(path, names, labels)]
    if not np.isfinite(values).all():
        raise DataError(f"{path} holds NaN or an infinite value.")
    if kind == "probability" and (values.min() < 0 or values.max() > 1):
        raise DataError(
            f"{path} holds values from {values.min():g} to {values.max():g}, not probabilities. "
            "If 0 is their threshold, add `kind: decision`."
        )
    return json.dumps(values.tolist())


def _label_columns(path: Path, names: list[str], labels: tuple[str, ...]) -> list[int]:
    """Each label's column: by name if the headings name them all, and otherwise by position."""
    # R rewrites the punctuation of column names.
    for form in (str, plain):
        columns = {form(name): column for column, name in enumerate(names)}
        if len(names) == len(labels) == len(columns) and columns.keys() == set(map(form, labels)):
            return [columns[form(label)] for label in labels]
    known = set(map(plain, labels))
    for column, (name, label) in enumerate(zip(names, labels, strict=False), start=1):
        if plain(name) in known and plain(name) != plain(label):
            raise DataError(
                f"{path}: column {column} is headed {name!r}, but label {column} is {label!r}. "
                "Head every column with its label's exact name, or use the labels' order."
            )
    return list(range(len(labels)))


@lru_cache(maxsize=256)
def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
