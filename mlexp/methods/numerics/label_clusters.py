"""Orders labels so that each half, quarter and so on holds like ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, Matrix, stack
from mlexp.core.prediction import best_of
from mlexp.kernels.node_models import renumber
from mlexp.methods.numerics.even_scale import unit_length

MOST_VALUES, ROUNDS, BLOCK_CELLS = 200, 12, 2**22


def label_vectors(X: Matrix, rows_by_label: Matrix) -> Matrix:
    """The sum of each label's rows at length 1, with its largest values alone."""
    work = (rows_by_label @ np.diff(X.indptr).astype(np.int64)).clip(max=X.shape[1]).cumsum()
    firsts = np.flatnonzero(np.diff(work // BLOCK_CELLS)) + 1
    parts = []
    for labels in np.split(np.arange(len(work)), firsts):
        sums = (rows_by_label[labels] @ X).tocsc().tocsr()  # sorts the indices in linear time
        is_signed = sums.data.min(initial=0) < 0
        parts.append(unit_length(sums if is_signed else best_of(sums, MOST_VALUES)).astype("f4"))
    return stack(parts)


def halves(size: int, depth: int) -> IndexArray:
    """Where each of the 2^depth parts starts, and where the last ends."""
    return np.arange(2**depth + 1) * size >> depth


def clustered(vectors: Matrix, depth: int, seed: int, each: Callable[..., Any]) -> IndexArray:
    """By balanced 2-means on the cosine, `depth` times over. `each` is a `map`."""
    order = np.arange(vectors.shape[0])
    for level in range(depth):
        bounds = halves(len(order), level + 1)

        def split(part: int, level: int = level, bounds: Any = bounds) -> None:
            start, middle, end = bounds[2 * part : 2 * part + 3]
            labels, rng = order[start:end], np.random.default_rng([seed, level, part])
            labels[:] = labels[_two_means(narrowed(vectors, labels)[0], middle - start, rng)]

        list(each(split, range(2**level)))
    return order


def narrowed(X: Matrix, rows: IndexArray) -> tuple[Matrix, IndexArray]:
    """These rows without the columns that they leave empty, and the columns that are left."""
    part = X[rows]
    columns = part.indices.astype(np.int32, copy=False)
    originals = np.empty(min(X.shape[1], len(columns)), np.int32)
    count = renumber(columns, np.full(X.shape[1], -1, np.int32), originals)
    return sparse.csr_matrix((part.data, columns, part.indptr), (len(rows), count)), originals[
        :count
    ]


def _two_means(vectors: Matrix, size: int, rng: np.random.Generator) -> IndexArray:
    """An order of the rows whose first `size` are one cluster."""
    count, across = vectors.shape[0], vectors.T
    total, is_first = across @ np.ones(count, np.float32), np.zeros(count, np.float32)
    centres = vectors[rng.choice(count, 2, replace=False)].toarray()
    for _ in range(ROUNDS):
        first, second = (centre / (np.linalg.norm(centre) or 1) for centre in centres)
        order = np.argsort(vectors @ (second - first), kind="stable")
        moved = size - is_first[order[:size]].sum()
        if moved <= size / 200:
            break
        is_first[order] = np.arange(count) < size
        centres = (first := across @ is_first), total - first
    return order
