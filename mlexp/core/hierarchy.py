"""Labels that have parents. `links` is sparse, labels by labels: 1 where the column is a parent."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import chain
from typing import Any

import numpy as np

from mlexp.core.arrays import IndexArray, Labels, Matrix
from mlexp.core.labels import as_sparse, is_sparse
from mlexp.core.prediction import Prediction
from mlexp.errors import DataError

Parents = Sequence[Sequence[int]]


def links_of(parents: Parents) -> Matrix:
    from scipy import sparse

    columns = np.fromiter(chain.from_iterable(parents), np.int64)
    if ((columns < 0) | (columns >= len(parents))).any():
        raise DataError(f"parents must hold positions of labels, from 0 to {len(parents) - 1}.")
    cells = np.ones(len(columns)), columns, np.cumsum([0, *map(len, parents)])
    return sparse.csr_matrix(cells, (len(parents), len(parents)))


def top_down(links: Matrix) -> list[tuple[int, IndexArray]]:
    """Each label that has parents, with them. A parent comes before its children."""
    children = np.flatnonzero(np.diff(links.indptr)).tolist()
    above = {c: links.indices[links.indptr[c] : links.indptr[c + 1]] for c in children}
    order = TopologicalSorter({c: own.tolist() for c, own in above.items()}).static_order()
    return [(label, above[label]) for label in order if label in above]


def with_ancestors(Y: Labels, links: Matrix) -> Labels:
    """Sparse."""
    closed = added = as_sparse(Y)
    while added.nnz:
        added = as_sparse(as_sparse(added @ links) > closed)
        closed = closed + added
    return as_sparse(closed)


def consistent(prediction: Prediction, links: Matrix | None) -> Prediction:
    """No label scores above an ancestor, or is predicted without it."""
    if links is None:
        return prediction
    cap = _capped_cells if is_sparse(prediction.scores) else _capped
    scores, decisions, midpoint = prediction
    return Prediction(cap(scores, links), cap(decisions, links), midpoint)


def _capped(cells: Any, links: Matrix) -> Any:
    by_label = cells.T.copy()
    for label, parents in top_down(links):
        np.minimum(by_label[label], by_label[parents].min(axis=0), out=by_label[label])
    return np.ascontiguousarray(by_label.T)


def _capped_cells(cells: Matrix, links: Matrix) -> Matrix:
    """A cell that is not stored is below all that are, so it takes its descendants with it."""
    from scipy import sparse

    if not cells.nnz:
        return cells
    rows = np.repeat(np.arange(cells.shape[0]), np.diff(cells.indptr))
    lines = with_ancestors(sparse.identity(links.shape[0]), links)[cells.indices]
    keys = rows * cells.shape[1] + cells.indices
    wanted = np.repeat(rows, np.diff(lines.indptr)) * cells.shape[1] + lines.indices
    found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    kept = np.logical_and.reduceat(keys[found] == wanted, lines.indptr[:-1])
    values = np.minimum.reduceat(cells.data[found], lines.indptr[:-1])
    return sparse.csr_matrix((values[kept], (rows[kept], cells.indices[kept])), cells.shape)
