"""Fills unknown labels from similar rows, within the clusters of affinity propagation."""

import warnings

import numpy as np
from sklearn.cluster import affinity_propagation
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import euclidean_distances, pairwise_distances_argmin

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Matrix
from mlexp.errors import note
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.design import blocks
from mlexp.methods.numerics.kmeans import Space
from mlexp.methods.numerics.label_counts import label_shares
from mlexp.methods.numerics.row_differences import range_scaled
from mlexp.methods.numerics.row_sample import sample_rows
from mlexp.methods.ties import TIE

MOST_CLUSTERED_ROWS = 2000
"""Affinity propagation passes messages between all pairs of rows, again and again."""
DAMPING = 0.8


def filled_labels(X: Matrix, Y: LabelArray, levels: IndexArray, known: BoolArray) -> LabelArray:
    """Y, with 1 for each unknown label that most of the row's cluster is known to have.

    A row's vote weighs 1 / (1 + its distance). Where no row of the cluster knows the label, all
    rows that know it vote equally.
    """
    scaled = range_scaled(X, levels)[0]
    rows = Space(scaled, levels)(scaled)
    clusters, positive = _clusters(rows), Y * known
    shares = np.tile(label_shares(Y, known), (len(Y), 1))
    for cluster in np.unique(clusters):
        members = np.flatnonzero(clusters == cluster)
        asking = members[~known[members].all(axis=1)]
        for block in (asking[part] for part in blocks(len(asking), len(members))):
            weights = 1 / (1 + euclidean_distances(rows[block], rows[members]))
            ayes, votes = weights @ positive[members], weights @ known[members]
            shares[block] = np.where(votes > 0, divide_or_zero(ayes, votes), shares[block])
    return np.where(known, Y, shares >= 0.5 - TIE).astype(np.int8)


def _clusters(rows: Matrix) -> IndexArray:
    """Each row's nearest exemplar. The preference is the median similarity, as is usual."""
    sample = rows[sample_rows(rows.shape[0], MOST_CLUSTERED_ROWS)]
    if sample.shape[0] < rows.shape[0]:
        note(f"wfsam: the clusters' exemplars come from a sample of {sample.shape[0]:,} rows.")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        exemplars, _ = affinity_propagation(
            -euclidean_distances(sample, squared=True), damping=DAMPING, copy=False, random_state=0
        )
    if any(warning.category is ConvergenceWarning for warning in caught):
        note("wfsam: affinity propagation did not converge, so its last clusters fill the labels.")
    if len(exemplars) == 0:
        return np.zeros(rows.shape[0], np.int64)
    nearest: IndexArray = pairwise_distances_argmin(rows, sample[exemplars])
    return nearest
