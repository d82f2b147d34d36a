"""The clustering half of DEC."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix


def nearest(rows: FloatArray, centres: FloatArray) -> IndexArray:
    """Each row's nearest centre. An empty cluster takes the row farthest from its own."""
    closeness = rows @ centres.T
    closeness -= 0.5 * np.einsum("ij,ij->i", centres, centres)
    clusters: IndexArray = closeness.argmax(axis=1)
    sizes = np.bincount(clusters, minlength=len(centres))
    if not sizes.all():
        errors = ((rows - centres[clusters]) ** 2).sum(axis=1)
        for empty in np.flatnonzero(sizes == 0):
            farthest = np.argmax(np.where(sizes[clusters] > 1, errors, -1))
            sizes[clusters[farthest]] -= 1
            clusters[farthest], sizes[empty] = empty, 1
    return clusters


def least_error(rows: FloatArray, assignments: IndexArray, n_clusters: int) -> IndexArray:
    """The first of the assignments (one a row) with the least error and no empty cluster."""
    n_assignments, n_rows = assignments.shape
    n_cells = n_assignments * n_clusters
    cells = (assignments.T + np.arange(0, n_cells, n_clusters)).astype(np.int32).ravel()
    starts = np.arange(0, len(cells) + 1, n_assignments)
    sums = sparse.csc_matrix((np.ones(len(cells)), cells, starts), (n_cells, n_rows)) @ rows
    sizes = np.bincount(cells, minlength=n_cells)
    # The error is the total sum of squares less this sum between the clusters.
    between = np.where(sizes, np.einsum("ij,ij->i", sums, sums) / np.maximum(sizes, 1), -np.inf)
    best: IndexArray = assignments[between.reshape(n_assignments, -1).sum(axis=1).argmax()]
    return best


def moves(before: IndexArray, after: IndexArray, n_clusters: int) -> Matrix:
    """Clusters by rows: 1 where a row joins and -1 where it leaves. Cluster -1 is none."""
    joining = np.flatnonzero(before != after)
    leaving = joining[before[joining] >= 0]
    signs = np.repeat([1.0, -1.0], [len(joining), len(leaving)])
    places = np.r_[after[joining], before[leaving]], np.r_[joining, leaving]
    return sparse.csr_matrix((signs, places), (n_clusters, len(after)))
