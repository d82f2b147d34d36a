"""Writes an experiment's folds as files, for a method that runs in another program."""

import csv
from dataclasses import replace
from pathlib import Path

from mlexp.config.data_checks import load_datasets, splits_of
from mlexp.config.located_values import Faults
from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Experiment
from mlexp.datasets.write import write_dataset
from mlexp.errors import RunError
from mlexp.methods.external.imported import fold_folder
from mlexp.terminal import progress

INDEX = "index.csv"
COLUMNS = ("dataset", "split", "folder", "train_rows", "test_rows", "features", "labels")


def export_folds(experiment: Experiment, folder: Path, suffix: str) -> int:
    """Write every split and inner fold, and an index of them. Returns how many there are."""
    faults = Faults()
    folds = [
        (dataset, split)
        for dataset in load_datasets(experiment, faults).values()
        for splits in splits_of(experiment, dataset, faults)
        for split in splits
    ]
    faults.raise_any()
    rows = []
    with progress("Exporting", len(folds)) as advance:
        for dataset, split in folds:
            place = fold_folder(dataset, split)
            _write_fold(dataset, split, folder / place, suffix)
            sizes = len(split.train), len(split.test), dataset.X.shape[1], dataset.Y.shape[1]
            rows.append([dataset.name, split.name, place.as_posix(), *sizes])
            advance(1)
    try:
        with (folder / INDEX).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([COLUMNS, *rows])
    except OSError as error:
        raise RunError(f"Cannot write {folder / INDEX}: {error.strerror}.") from None
    return len(folds)


def _write_fold(dataset: Dataset, split: Split, folder: Path, suffix: str) -> None:
    write_dataset(dataset, split.train, folder / f"train.{suffix}")
    unlabelled = replace(dataset, Y=dataset.Y[:, :0], label_names=[])
    write_dataset(unlabelled, split.test, folder / f"test.{suffix}")
