"""Writes an experiment's folds as files, for a method that runs in another program."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlexp.config.data_checks import load_datasets, splits_of
from mlexp.config.located_values import Faults
from mlexp.core.conditions import Condition
from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Experiment
from mlexp.core.labels import as_dense
from mlexp.core.trial import Damage
from mlexp.damage import damaged
from mlexp.datasets.write import write_dataset
from mlexp.errors import RunError, note
from mlexp.methods.external.imported import fold_folder
from mlexp.splits import inner_splits
from mlexp.terminal import progress

INDEX = "index.csv"
GROUPS = "train-groups.csv"
COLUMNS = ("dataset", "split", "folder", "train_rows", "test_rows", "features", "labels")


def export_folds(experiment: Experiment, folder: Path, suffix: str) -> int:
    """Write every split and inner fold, and an index of them. Returns how many there are."""
    faults = Faults()
    folds = [
        (dataset.as_seen(), outer, split)
        for dataset in load_datasets(experiment, faults).values()
        for outer, split in _folds(experiment, dataset, faults)
    ]
    faults.raise_any()
    conditions = [c for c in experiment.protocol.conditions if not c.is_plain]
    rows = []
    with progress("Exporting", len(folds)) as advance:
        for dataset, outer, split in folds:
            place = fold_folder(dataset, split)
            _write_fold(dataset, split, folder / place, suffix)
            for condition in (c for c in conditions if c.applies_to(dataset.name)):
                harmed = damaged(dataset, Damage(condition, outer), experiment.seed)
                write_dataset(harmed, split.train, folder / place / _file_of(condition, suffix))
            sizes = len(split.train), len(split.test), dataset.X.shape[1], dataset.Y.shape[1]
            rows.append([dataset.name, split.name, place.as_posix(), *sizes])
            advance(1)
    _write_rows(folder / INDEX, [COLUMNS, *rows])
    if conditions:
        note(
            f"train.{suffix} has the whole labels. Those of {conditions[0].name} are in "
            f"{_file_of(conditions[0], suffix)}, and so on. mlexp reads back only answers that "
            "were made from the whole labels."
        )
    for name in dict.fromkeys(data.name for data, _, _ in folds if data.groups is not None):
        note(
            f"{name}: no group lies on both sides of a fold. {GROUPS} has each training row's "
            "group, for any folds that your method makes itself."
        )
    return len(folds)


def _folds(experiment: Experiment, dataset: Dataset, faults: Faults) -> list[tuple[Split, Split]]:
    """Each split and inner fold, after the split whose damaged labels it shares."""
    outer, inner = splits_of(experiment, dataset, faults)
    folds = [(split, split) for split in outer]
    for split in outer if inner and not faults.count else ():
        inside = inner_splits(dataset, split, experiment.tune, experiment.seed)
        folds += [(split, fold) for fold in inside]
    return folds


def _file_of(condition: Condition, suffix: str) -> str:
    return f"train-{condition.name.replace('=', '-')}.{suffix}"


def _write_fold(dataset: Dataset, split: Split, folder: Path, suffix: str) -> None:
    write_dataset(dataset, split.train, folder / f"train.{suffix}")
    if suffix == "arff":  # Weka and Mulan need both files to declare the same attributes
        unlabelled = replace(dataset, known=np.zeros(dataset.Y.shape, bool), Y=as_dense(dataset.Y))
    else:
        unlabelled = replace(dataset, Y=as_dense(dataset.Y[:, :0]), label_names=[], known=None)
    write_dataset(unlabelled, split.test, folder / f"test.{suffix}")
    if dataset.groups is not None:
        _write_rows(folder / GROUPS, [["group"], *(dataset.groups[split.train, None] + 1).tolist()])


def _write_rows(path: Path, rows: list[Sequence[object]]) -> None:
    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    except OSError as error:
        raise RunError(f"Cannot write {path}: {error.strerror}.") from None
