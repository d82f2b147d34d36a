"""Graphs of near rows and of related labels, and their Laplacians."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.methods.base.shared_work import once
from mlexp.methods.numerics.design import blocks, summed_products
from mlexp.methods.numerics.neighbours import Neighbours


def nearest(X: Matrix, k: int) -> IndexArray:
    """Each row's k nearest other rows, nearest first; all of them if there are fewer."""
    k = min(k, X.shape[0] - 1)
    return once(("nearest rows", k), [X], lambda: Neighbours(X).of_own_rows(k))


def squared_distances(X: Matrix, neighbours: IndexArray) -> FloatArray:
    """From each row to each of its neighbours."""
    distances = np.empty(neighbours.shape)
    for rows in blocks(X.shape[0], X.shape[1]) if not sparse.issparse(X) else [slice(None)]:
        for place, others in enumerate(neighbours[rows].T):
            gaps = X[others] - X[rows]
            distances[rows, place] = summed_products(gaps, gaps, 1)
    return distances


def links(neighbours: IndexArray, weights: FloatArray | float = 1.0) -> Matrix:
    """The sparse rows-by-rows matrix that links each row to its neighbours."""
    n_rows, k = neighbours.shape
    values = np.broadcast_to(weights, neighbours.shape).flatten()
    starts = k * np.arange(n_rows + 1)
    return sparse.csr_matrix((values, neighbours.flatten(), starts), (n_rows, n_rows))


def heat_graph(X: Matrix, k: int, width: float) -> Matrix:
    """Links rows of which either is among the other's neighbours, by exp(-d^2 / 2 width^2)."""
    neighbours = nearest(X, k)
    graph = links(neighbours, np.exp(-squared_distances(X, neighbours) / (2 * width**2)))
    return graph.maximum(graph.T)


def laplacian(graph: Matrix) -> Matrix:
    """diag(row sums) - graph."""
    degrees = np.asarray(graph.sum(axis=1)).ravel()
    if sparse.issparse(graph):
        return (sparse.diags(degrees) - graph).tocsr()
    result = -graph
    np.fill_diagonal(result, degrees - graph.diagonal())
    return result
