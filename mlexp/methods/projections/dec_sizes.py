"""DEC's `auto` sizes, chosen from the training rows' spectrum and never from labels."""

import numpy as np

from mlexp.methods.numerics.principal_axes import Axes

SUBSPACE_PER_COMPONENT = 4
CLUSTERS_PER_COMPONENT = 4
ROWS_PER_CLUSTER = 5
LEAST_VARIANCE = 0.5
THRESHOLD_POLYNOMIAL = (0.56, -0.95, 1.82, 1.43)
"""Gavish and Donoho's threshold for unknown noise, in median singular values, by aspect ratio."""


def auto_components(axes: Axes) -> int:
    """How many principal axes stand above the noise; at least those with half of the variance.

    The second part serves spectra that are flat, or too short to show the noise.
    """
    squares = axes.squares
    if not axes.hold_all_variance:
        return max(1, len(squares) // SUBSPACE_PER_COMPONENT)
    aspect = len(squares) / max(axes.data.n_rows, axes.data.n_features)
    lengths = np.sqrt(squares)
    signal = lengths > np.polyval(THRESHOLD_POLYNOMIAL, aspect) * np.median(lengths)
    short = np.cumsum(squares) < LEAST_VARIANCE * squares.sum()
    return max(int(signal.sum()), int(short.sum()) + 1)


def auto_clusters(n_components: int, n_rows: int) -> int:
    """Several clusters for each direction, as long as each has enough rows to average out noise.

    c centres span only c - 1 directions, and with few to spare the last of those are weak.
    """
    return max(
        n_components + 1, min(CLUSTERS_PER_COMPONENT * n_components, n_rows // ROWS_PER_CLUSTER)
    )
