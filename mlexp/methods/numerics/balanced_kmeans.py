"""k-means whose clusters are of about one size (Tsoumakas, Katakis and Vlahavas 2008)."""

from bisect import insort

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, Matrix

ROUNDS = 20


def balanced_k_means(points: Matrix, k: int, rng: np.random.Generator) -> IndexArray:
    """The cluster of each row of a sparse 0/1 matrix. None holds more than ceil(rows / k)."""
    n_points = points.shape[0]
    centres = points[_starts(points, k, rng)].toarray().T
    lengths, clusters = np.diff(points.indptr)[:, None], np.full(n_points, -1)
    for _ in range(ROUNDS):
        squares = lengths - 2 * (points @ centres) + (centres**2).sum(axis=0)
        # Rounded, so that equal distances tie.
        before, clusters = clusters, assign(squares.round(8), -(-n_points // k))
        if (before == clusters).all():
            break
        members = clusters[:, None] == np.arange(k)
        sizes = members.sum(axis=0)
        means = (points.T @ members.astype(np.float64)) / np.maximum(sizes, 1)
        centres = np.where(sizes > 0, means, centres)
    return clusters


def assign(distances: FloatArray, room: int) -> IndexArray:
    """Each point joins its nearest cluster. One that overflows passes its farthest member on to
    that member's next nearest."""
    choices = [iter(row) for row in np.argsort(distances, axis=1, kind="stable").tolist()]
    members: list[list[tuple[float, int]]] = [[] for _ in range(distances.shape[1])]
    clusters = np.empty(len(distances), dtype=np.int64)
    for newcomer in range(len(distances)):
        point = newcomer
        while True:
            clusters[point] = cluster = next(choices[point])
            insort(members[cluster], (distances[point, cluster], point))
            if len(members[cluster]) <= room:
                break
            _, point = members[cluster].pop()
    return clusters


def _starts(points: Matrix, k: int, rng: np.random.Generator) -> list[int]:
    """k random points that differ from each other, as far as there are such."""
    order, different = rng.permutation(points.shape[0]).tolist(), dict[bytes, int]()
    for point in order:
        ones = points.indices[points.indptr[point] : points.indptr[point + 1]]
        different.setdefault(ones.tobytes(), point)
    return list(dict.fromkeys([*different.values(), *order]))[:k]
