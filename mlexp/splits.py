"""Divides a dataset's rows into training and test parts.

A split depends on the seed, its own name and the rows alone, so that adding a dataset, a ratio
or a repeat leaves the other splits as they were.
"""

import hashlib
import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray
from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Protocol
from mlexp.errors import ConfigError


def make_splits(dataset: Dataset, protocol: Protocol, seed: int) -> list[Split]:
    """The splits of a protocol: `given`, `fold 3`, `ratio 0.9`, `repeat 2 fold 3` and so on."""
    if protocol.kind == "given":
        if dataset.split is None:
            raise ConfigError(
                f"{dataset.name} has no given train/test split. "
                "Use `protocol: {cv: 10}`, or name its `train` and `test` files."
            )
        return [Split("given", dataset.split.train, dataset.split.test)]
    divide = _cross_validation if protocol.kind == "cv" else _ratios
    prefixes = ["", *(f"repeat {repeat} " for repeat in range(2, protocol.repeats + 1))]
    return [split for prefix in prefixes for split in divide(dataset, protocol, seed, prefix)]


def inner_splits(dataset: Dataset, split: Split, folds: int, seed: int) -> list[Split]:
    """Random folds of a split's training rows, as row numbers of the whole dataset."""
    if folds > len(split.train):
        raise ConfigError(
            f"{dataset.name} has {len(split.train)} training rows in '{split.name}', "
            f"too few for {folds} inner folds."
        )
    prefix = f"{split.name} inner "
    return list(_folds(prefix, split.train, _shuffle(len(split.train), seed, prefix) % folds))


def _cross_validation(
    dataset: Dataset, protocol: Protocol, seed: int, prefix: str
) -> Iterator[Split]:
    rows = np.arange(len(dataset.Y))
    if protocol.folds > len(rows):
        raise ConfigError(
            f"{dataset.name} has {len(rows)} rows, too few for {protocol.folds} folds. "
            f"Use at most {len(rows)}."
        )
    prefix += "fold "
    if protocol.assign == "interleaved":
        return _folds(prefix, rows, rows % protocol.folds)
    order = _shuffle(len(rows), seed, prefix)
    if protocol.assign == "stratified":
        return _folds(prefix, rows, _stratify(dataset.Y, protocol.folds, order))
    return _folds(prefix, rows, order % protocol.folds)


def _ratios(dataset: Dataset, protocol: Protocol, seed: int, prefix: str) -> Iterator[Split]:
    n_rows = len(dataset.Y)
    for ratio in protocol.ratios:
        # In floats, 0.35 x 90 is just under 31.5.
        n_train = math.floor(Fraction(str(ratio)) * n_rows + Fraction(1, 2))
        if not 0 < n_train < n_rows:
            raise ConfigError(
                f"{dataset.name} has {n_rows} rows, so a ratio of {ratio} leaves none to "
                f"{'test' if n_train else 'train'} on."
            )
        name = f"{prefix}ratio {ratio}"
        order = _shuffle(n_rows, seed, name)
        yield Split(name, np.sort(order[:n_train]), np.sort(order[n_train:]))


def _folds(prefix: str, rows: IndexArray, fold_of: IndexArray) -> Iterator[Split]:
    for fold in range(fold_of.max() + 1):
        yield Split(f"{prefix}{fold + 1}", rows[fold_of != fold], rows[fold_of == fold])


def _shuffle(size: int, seed: int, purpose: str) -> IndexArray:
    """A permutation from raw bits, which NumPy keeps the same between versions."""
    entropy = hashlib.sha256(f"{seed} {purpose}".encode()).digest()
    return np.argsort(np.random.PCG64(int.from_bytes(entropy)).random_raw(size), kind="stable")


def _stratify(Y: LabelArray, folds: int, order: IndexArray) -> IndexArray:
    """Each row's fold, by iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011).

    The label with the fewest rows left goes first. Each of its rows joins the fold that has the
    fewest of that label, then the fewest rows. `order` settles what is left to chance.
    """
    fold_of = np.full(len(Y), -1)
    sizes = np.zeros(folds, dtype=np.int64)
    positives = np.zeros((folds, Y.shape[1]), dtype=np.int64)
    left = Y.sum(axis=0, dtype=np.int64)

    def deal(row: int, candidates: IndexArray) -> None:
        smallest = candidates[sizes[candidates] == sizes[candidates].min()]
        fold_of[row] = fold = smallest[order[row] % len(smallest)]
        sizes[fold] += 1
        positives[fold] += Y[row]

    while left.any():
        label = np.argmin(np.where(left > 0, left, len(Y) + 1))
        rows = order[(Y[order, label] == 1) & (fold_of[order] < 0)]
        for row in rows:
            deal(row, np.flatnonzero(positives[:, label] == positives[:, label].min()))
        left -= Y[rows].sum(axis=0, dtype=np.int64)
    for row in order[fold_of[order] < 0]:
        deal(row, np.arange(folds))
    return fold_of
