"""Divides a dataset's rows into training and test parts.

A split depends on the seed, its own name and the rows alone, so that adding a dataset, a ratio
or a repeat leaves the other splits as they were. No group lies on both sides of a split.
"""

import hashlib
import heapq
import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, Labels
from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Protocol, Tune
from mlexp.core.labels import as_sparse, label_counts
from mlexp.errors import ConfigError, note

RATIO_SLACK = 0.05
"""How far whole groups may move a hold-out's share of the rows without a note."""


def make_splits(dataset: Dataset, protocol: Protocol, seed: int) -> list[Split]:
    """The splits of a protocol: `given`, `fold 3`, `ratio 0.9`, `repeat 2 fold 3` and so on."""
    has_own = dataset.split is not None or dataset.folds is not None
    if protocol.kind == "given" and (has_own or not protocol.ratios):
        return _given(dataset)
    divide = _cross_validation if protocol.kind == "cv" else _ratios
    prefixes = ["", *(f"repeat {repeat} " for repeat in range(2, protocol.repeats + 1))]
    return [split for prefix in prefixes for split in divide(dataset, protocol, seed, prefix)]


def inner_splits(dataset: Dataset, split: Split, tune: Tune, seed: int) -> list[Split]:
    """Random folds or a hold-out of a split's training rows, as rows of the whole dataset."""
    if tune.holdout:
        return [_inner_holdout(dataset, split, tune.holdout, seed)]
    folds = tune.folds
    if folds > len(split.train):
        raise ConfigError(
            f"{dataset.name} has {len(split.train)} training rows in '{split.name}', "
            f"too few for {folds} inner folds."
        )
    prefix = f"{split.name} inner "
    if dataset.groups is None:
        return list(_folds(prefix, split.train, _shuffle(len(split.train), seed, prefix) % folds))
    groups = _renumbered(dataset.groups[split.train])
    if folds > groups.max() + 1:
        raise ConfigError(
            f"{dataset.name} has {groups.max() + 1} training groups in '{split.name}', "
            f"too few for {folds} inner folds."
        )
    fold_of = _deal_groups(groups, folds, _shuffle(groups.max() + 1, seed, prefix))
    return list(_folds(prefix, split.train, fold_of))


def _inner_holdout(dataset: Dataset, split: Split, share: float | str, seed: int) -> Split:
    rows, name = split.train, f"{split.name} inner holdout"
    groups = np.arange(len(rows)) if dataset.groups is None else _renumbered(dataset.groups[rows])
    if isinstance(share, str):
        is_held = np.isin(rows, () if dataset.valid is None else dataset.valid)
        if np.isin(groups[is_held], groups[~is_held]).any():
            raise ConfigError(f"{dataset.name}: its validation part divides groups. Give a share.")
    else:
        order = _shuffle(groups.max() + 1, seed, name)
        totals = np.bincount(groups)[order].cumsum()
        is_held = np.isin(groups, order[: np.abs(totals - share * len(rows)).argmin() + 1])
    if is_held.all() or not is_held.any():
        lack = "no validation part" if isinstance(share, str) else "too few rows to hold out"
        raise ConfigError(f"{dataset.name} has {lack} in '{split.name}'. Tune on `folds`.")
    return Split(name, rows[~is_held], rows[is_held])


def _given(dataset: Dataset) -> list[Split]:
    if dataset.folds is not None:
        tested = [dataset.folds == fold for fold in range(len(dataset.fold_names))]
        splits = [
            Split(name, np.flatnonzero(~mask), np.flatnonzero(mask))
            for name, mask in zip(dataset.fold_names, tested, strict=True)
        ]
    elif dataset.split is not None:
        splits = [Split("given", dataset.split.train, dataset.split.test)]
    else:
        raise ConfigError(
            f"{dataset.name} has no given train/test split. Use `protocol: {{cv: 10}}`, "
            "or name its `train` and `test` files, or its `fold` column."
        )
    if cut := dataset.groups_cut():
        raise ConfigError(
            f"{dataset.name}: {cut} Use `protocol: {{cv: 5}}`, which keeps groups whole, "
            "or write `group: false` to accept the given split."
        )
    return splits


def _cross_validation(
    dataset: Dataset, protocol: Protocol, seed: int, prefix: str
) -> Iterator[Split]:
    rows = np.arange(dataset.Y.shape[0])
    groups = rows if dataset.groups is None else _renumbered(dataset.groups)
    count, units = groups.max() + 1, "rows" if dataset.groups is None else "groups"
    if protocol.folds > count:
        raise ConfigError(
            f"{dataset.name} has {count} {units}, too few for {protocol.folds} folds. "
            f"Use at most {count}."
        )
    prefix += "fold "
    if protocol.assign == "interleaved":
        return _folds(prefix, rows, groups % protocol.folds)
    order = _shuffle(count, seed, prefix)
    if dataset.groups is not None:
        if protocol.assign == "stratified":
            shares = np.full(protocol.folds, 1 / protocol.folds)
            return _folds(prefix, rows, _balance(dataset.Y, groups, shares, order))
        return _folds(prefix, rows, _deal_groups(groups, protocol.folds, order))
    if protocol.assign == "stratified":
        return _folds(prefix, rows, _stratify(dataset.Y, protocol.folds, order))
    return _folds(prefix, rows, order % protocol.folds)


def _ratios(dataset: Dataset, protocol: Protocol, seed: int, prefix: str) -> Iterator[Split]:
    n_rows = dataset.Y.shape[0]
    for ratio in protocol.ratios:
        # In floats, 0.35 x 90 is just under 31.5.
        n_train = math.floor(Fraction(str(ratio)) * n_rows + Fraction(1, 2))
        if not 0 < n_train < n_rows:
            raise ConfigError(
                f"{dataset.name} has {n_rows} rows, so a ratio of {ratio} leaves none to "
                f"{'test' if n_train else 'train'} on."
            )
        name = f"{prefix}ratio {ratio}"
        groups = np.arange(n_rows) if dataset.groups is None else _renumbered(dataset.groups)
        if not groups.any():
            raise ConfigError(f"{dataset.name} has one group, so none is left to test on.")
        order = _shuffle(groups.max() + 1, seed, name)
        if protocol.assign == "stratified":
            shares = np.array([n_train, n_rows - n_train]) / n_rows
            trains = _balance(dataset.Y, groups, shares, order) == 0
        else:
            totals = np.bincount(groups)[order].cumsum()[:-1]
            trains = np.isin(groups, order[: np.abs(totals - n_train).argmin() + 1])
        if abs(trains.mean() - n_train / n_rows) > RATIO_SLACK:
            note(
                f"{dataset.name}: to keep groups whole, '{name}' trains on "
                f"{trains.mean():.0%} of the rows."
            )
        yield Split(name, np.flatnonzero(trains), np.flatnonzero(~trains))


def _folds(prefix: str, rows: IndexArray, fold_of: IndexArray) -> Iterator[Split]:
    for fold in range(fold_of.max() + 1):
        yield Split(f"{prefix}{fold + 1}", rows[fold_of != fold], rows[fold_of == fold])


def _shuffle(size: int, seed: int, purpose: str) -> IndexArray:
    """A permutation from raw bits, which NumPy keeps the same between versions."""
    entropy = hashlib.sha256(f"{seed} {purpose}".encode()).digest()
    return np.argsort(np.random.PCG64(int.from_bytes(entropy)).random_raw(size), kind="stable")


def _stratify(Y: Labels, folds: int, order: IndexArray) -> IndexArray:
    """Each row's fold, by iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011).

    The label with the fewest rows left goes first. Each of its rows joins the fold that has the
    fewest of that label, then the fewest rows. `order` settles what is left to chance.
    """
    Y = as_sparse(Y)[order]
    by_label, left = Y.tocsc(), label_counts(Y).tolist()
    fold_of, sizes, lots = [-1] * len(order), [0] * folds, order[order].tolist()
    positives = [[0] * folds for _ in left]
    waiting = sorted((count, label) for label, count in enumerate(left))

    def deal(row: int, held: list[int]) -> None:
        loads = list(zip(held, sizes, strict=True))
        least = min(loads)
        smallest = [fold for fold in range(folds) if loads[fold] == least]
        fold_of[row] = fold = smallest[lots[row] % len(smallest)]
        sizes[fold] += 1
        for label in Y.indices[Y.indptr[row] : Y.indptr[row + 1]].tolist():
            positives[label][fold] += 1
            left[label] -= 1
            heapq.heappush(waiting, (left[label], label))

    while waiting:
        count, label = heapq.heappop(waiting)
        if 0 < count == left[label]:
            for row in by_label.indices[slice(*by_label.indptr[label : label + 2])].tolist():
                if fold_of[row] < 0:
                    deal(row, positives[label])
    for row in range(len(order)):
        if fold_of[row] < 0:
            deal(row, [0] * folds)
    return np.array(fold_of)[np.argsort(order)]


def _renumbered(groups: IndexArray) -> IndexArray:
    return np.unique(groups, return_inverse=True)[1]


def _deal_groups(groups: IndexArray, folds: int, order: IndexArray) -> IndexArray:
    """Each row's fold. Groups come in `order`, and each joins the fold with the fewest rows.

    Those above half a fold's size go first: dealt last, they would leave the folds uneven.
    """
    sizes, filled = np.bincount(groups), np.zeros(folds, dtype=np.int64)
    large = np.where(2 * folds * sizes > len(groups), sizes, 0)
    fold_of = np.empty(len(sizes), dtype=np.int64)
    for group in order[np.argsort(-large[order], kind="stable")]:
        fold_of[group] = fold = filled.argmin()
        filled[fold] += sizes[group]
    return fold_of[groups]


def _balance(Y: Labels, groups: IndexArray, shares: FloatArray, order: IndexArray) -> IndexArray:
    """Each row's part, such that every part has about its share of the rows and of each label.

    Groups with the rarest labels go first. Each joins, among the parts with room, the one that
    is furthest below its share of that group's labels. Rarer labels weigh more.
    """
    from scipy import sparse

    n_rows = len(groups)
    members = sparse.csr_matrix((np.ones(n_rows), (groups, np.arange(n_rows))))
    # The first column counts rows, as a label that every row has.
    counts = members @ sparse.hstack([np.ones((n_rows, 1)), sparse.csr_matrix(Y)], format="csr")
    counts.sort_indices()
    totals, sizes = np.asarray(counts.sum(axis=0)).ravel(), np.bincount(groups)
    weights = np.maximum.reduceat(counts.data / totals[counts.indices], counts.indptr[:-1])
    targets = np.round(shares * n_rows, 6)
    held, dealt = np.zeros((len(shares), len(totals))), np.zeros(len(totals))
    part_of = np.empty(len(order), dtype=np.int64)
    for turn, group in enumerate(order[np.argsort(-weights[order], kind="stable")]):
        stored = slice(*counts.indptr[group : group + 2])
        labels, added = counts.indices[stored], counts.data[stored]
        dealt[labels] += added
        # How full each part would be, as a multiple of its share of what has been dealt.
        fullness = (held[:, labels] + added / 2) / (shares[:, None] * dealt[labels])
        costs = (fullness * (added / np.sqrt(totals[labels]))).sum(axis=1).round(9)
        overflow = np.maximum(held[:, 0] + sizes[group] / 2 - targets, 0)
        empty = held[:, 0] == 0
        must_wait = ~empty & (empty.sum() >= len(order) - turn)
        part_of[group] = part = np.lexsort((held[:, 0] / shares, costs, overflow, must_wait))[0]
        held[part, labels] += added
    return part_of[groups]
