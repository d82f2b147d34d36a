"""A dataset's figures, and what in it will bend results."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Literal

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.dataset import Dataset
from mlexp.core.labels import as_sparse, is_sparse, label_counts, mean_ir, row_keys, scumble
from mlexp.datasets.raw_table import FEWEST_ROWS_FOR_AN_ID
from mlexp.errors import listed, shown

UNEVEN_SCALES = 100
"""The widest feature's range over the narrowest's, from which distances ignore the latter."""

FEWEST_ROWS_FOR_A_SUMMARY = 10
SUMMARY_SAMPLE = 2000

Kind = Literal["labels", "empty", "unseen", "leak", "split", "constant", "scale", "distance"]


@dataclass(frozen=True)
class Concern:
    kind: Kind
    message: str


def statistics(dataset: Dataset) -> dict[str, Any]:
    """The figures by which papers introduce a dataset."""
    instances, labels = dataset.Y.shape
    Y = as_sparse(dataset.Y)
    cardinality = Y.nnz / instances
    return {
        "instances": instances,
        "features": dataset.X.shape[1],
        "nominal": int(dataset.nominal.sum()),
        "labels": labels,
        "cardinality": cardinality,
        "density": cardinality / labels,
        "distinct": len(set(row_keys(Y))),
        "mean_ir": mean_ir(label_counts(Y)),
        "scumble": float(scumble(Y).mean()),
    }


def concerns(dataset: Dataset) -> list[Concern]:
    low, high = _ranges(dataset.X)
    found = [
        *_label_concerns(dataset),
        *_group_concerns(dataset),
        *_leaks(dataset, low, high),
        *_label_summaries(dataset),
        *_row_numbers(dataset, high - low),
        *_feature_concerns(dataset, high - low),
        *_row_concerns(dataset.X),
    ]
    return [Concern(concern.kind, f"{dataset.name}: {concern.message}") for concern in found]


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def _named(names: list[str], mask: Any) -> list[str]:
    return [names[index] for index in np.flatnonzero(mask)]


def _label_concerns(dataset: Dataset) -> Iterator[Concern]:
    Y, counts = dataset.Y, label_counts(dataset.Y)
    present, known = counts > 0, Y.shape[0] if dataset.known is None else dataset.known.sum(axis=0)
    cases: list[tuple[Kind, Any, str]] = [
        ("labels", ~present, "no positive rows"),
        ("labels", present & (counts == known), "no negative rows"),
    ]
    if dataset.split is not None:
        unseen = present & (label_counts(Y[dataset.split.train]) == 0)
        cases.append(("unseen", unseen, "no positive rows in the given training part"))
    for kind, mask, fault in cases:
        if names := _named(dataset.label_names, mask):
            subject = _count(len(names), "label has", "labels have")
            yield Concern(kind, f"{subject} {fault}, so cannot be learnt: {listed(names)}.")
    is_whole = True if dataset.known is None else dataset.known.all(axis=1)
    if empty := int(((label_counts(Y.T) == 0) & is_whole).sum()):
        yield Concern(
            "empty",
            f"{_count(empty, 'row has', 'rows have')} no labels. The ranking metrics are not "
            "defined there, and conventions differ in how they count such rows.",
        )


def _group_concerns(dataset: Dataset) -> Iterator[Concern]:
    if cut := dataset.groups_cut():
        yield Concern("split", f"{cut} So `protocol: given` is refused.")


def _label_summaries(dataset: Dataset) -> Iterator[Concern]:
    """Features that count a row's labels, or give each label set a value of its own."""
    X, Y = dataset.X, dataset.Y
    if not isinstance(X, np.ndarray) or len(X) < FEWEST_ROWS_FOR_A_SUMMARY:
        return
    X, Y = X[:: 1 + len(X) // SUMMARY_SAMPLE], Y[:: 1 + len(X) // SUMMARY_SAMPLE]
    sets, counts = np.array(row_keys(Y), dtype=object), label_counts(Y.T)
    _, first, label_set = np.unique(sets, return_index=True, return_inverse=True)
    for index in np.flatnonzero((X[first[label_set.ravel()]] == X).all(axis=0)):
        values = X[:, index]
        if counts.max() > max(1, counts.min()) and (values == counts).all():
            fault = "equals the number of a row's labels"
        elif 2 < len(np.unique(values)) == len(first) <= len(X) / 2:
            fault = "has a value of its own for each set of labels"
        else:
            continue
        yield Concern(
            "leak",
            f"feature {shown(dataset.feature_names[index])} {fault}. "
            "If it was made from the labels, it gives the answer away: list it under `ignore`.",
        )


def _ranges(X: Matrix) -> tuple[FloatArray, FloatArray]:
    """Each feature's least and greatest known value; NaN if it has none."""
    if isinstance(X, np.ndarray):
        return np.fmin.reduce(X, axis=0), np.fmax.reduce(X, axis=0)
    low = np.where(np.bincount(X.indices, minlength=X.shape[1]) < X.shape[0], 0.0, np.nan)
    high = low.copy()
    np.fmin.at(low, X.indices, X.data)
    np.fmax.at(high, X.indices, X.data)
    return low, high


def _leaks(dataset: Dataset, low: FloatArray, high: FloatArray) -> Iterator[Concern]:
    """Two-valued features that divide the rows exactly as a label does, either way round."""
    labels = defaultdict(list)
    for name, key in zip(dataset.label_names, row_keys(dataset.Y.T), strict=True):
        labels[key].append(name)
    X, rows = dataset.X, dataset.Y.shape[0]
    dense = isinstance(X, np.ndarray)
    # A word in a text may well give a label away: that is what there is to learn.
    candidates = (high > low) & (True if dataset.words is None else ~dataset.words)
    if dense:
        candidates &= ((low == X) | (high == X)).all(axis=0)
    else:
        X, positives = X.tocsc(), label_counts(dataset.Y)
        sizes = np.diff(X.indptr)
        candidates &= np.isin(sizes, [*positives, *(rows - positives), rows])
        # Among very many rare words and rare labels, some agree by chance.
        candidates &= sizes >= FEWEST_ROWS_FOR_AN_ID * is_sparse(dataset.Y)
        columns = np.repeat(np.arange(len(sizes)), sizes)
        candidates[columns[(X.data != low[columns]) & (X.data != high[columns])]] = False
    pairs, every, lengths = [], np.arange(rows), set(map(len, labels))
    for index in np.flatnonzero(candidates):
        stored = slice(None) if dense else slice(*X.indptr[index : index + 2])
        values, ones = (X[:, index], every) if dense else (X.data[stored], X.indices[stored])
        if len(ones) == rows:
            ones = ones[values == values[0]]
        elif (values != values[0]).any():
            continue
        sides = [ones, *([np.setdiff1d(every, ones)] if 4 * (rows - len(ones)) in lengths else [])]
        for label in (n for side in sides for n in labels.get(side.astype(np.int32).tobytes(), [])):
            pairs.append(f"{shown(dataset.feature_names[index])} equals label {shown(label)}")
    if pairs:
        more = f" (and {len(pairs) - 3:,} more such pairs)" if len(pairs) > 3 else ""
        yield Concern(
            "leak",
            f"feature {', '.join(pairs[:3])}{more}, up to its coding. "
            "If it was made from the label, it gives the answer away: remove it, or list its "
            "column under `ignore`.",
        )


def _row_numbers(dataset: Dataset, spans: FloatArray) -> Iterator[Concern]:
    rows = dataset.Y.shape[0]
    if rows < FEWEST_ROWS_FOR_AN_ID:
        return
    for index in np.flatnonzero(spans == rows - 1):
        values = dataset.X[:, [index]]
        values = values if isinstance(values, np.ndarray) else values.toarray()
        if (np.diff(values, axis=0) == 1).all():
            yield Concern(
                "leak",
                f"feature {shown(dataset.feature_names[index])} counts the rows. If it is an id, "
                "it gives away their order: give it as `id`, or list it under `ignore`.",
            )


def _feature_concerns(dataset: Dataset, spans: FloatArray) -> Iterator[Concern]:
    varies = spans > 0
    if names := _named(dataset.feature_names, ~varies):
        subject = _count(len(names), "feature is", "features are")
        yield Concern("constant", f"{subject} constant: {listed(names)}.")
    numeric = np.flatnonzero(varies & ~dataset.nominal)
    if dataset.words is not None:
        # Counts of words are `tfidf`'s to scale.
        numeric = numeric[~dataset.words[numeric]]
    if not numeric.size:
        return
    widest, narrowest = numeric[spans[numeric].argmax()], numeric[spans[numeric].argmin()]
    if spans[widest] / UNEVEN_SCALES >= spans[narrowest]:
        names = dataset.feature_names
        yield Concern(
            "scale",
            f"features are on very different scales: {shown(names[widest])} spans "
            f"{spans[widest]:.3g} and {shown(names[narrowest])} {spans[narrowest]:.3g}. "
            "The widest dominate distances and projections: put minmax or standardize first.",
        )


def _row_concerns(X: Matrix) -> Iterator[Concern]:
    if isinstance(X, np.ndarray):
        zero = int((~X.any(axis=1)).sum())
        rows = ((row + 0.0).tobytes() for row in X)  # Adding 0 turns -0 into 0.
    else:
        zero = int((np.diff(X.indptr) == 0).sum())
        spans = map(slice, X.indptr[:-1], X.indptr[1:])
        rows = (X.indices[span].tobytes() + X.data[span].tobytes() for span in spans)
    if zero:
        subject = _count(zero, "row is", "rows are")
        yield Concern("distance", f"{subject} all-zero: no feature has a value other than 0.")
    if repeats := X.shape[0] - len({blake2b(row, digest_size=16).digest() for row in rows}):
        yield Concern(
            "distance",
            f"{_count(repeats, 'row is a duplicate', 'rows are duplicates')} of an earlier row's "
            "features. Equal rows tie as neighbours, and can fall on both sides of a split.",
        )
