"""A new feature selector. Put your own in its place, and run again: only it is fitted anew."""

import numpy as np

ROUNDS = 30
TOLERANCE = 1e-4


def rank(X, Y, alpha=1.0, beta=1.0):
    """Column indices from 0, best first, by the norm of each feature's row of weights W.

    W minimises |XW - Y|^2 + alpha |W|_2,1 + beta tr(W L W'). The second term empties whole rows.
    In the third, L is the Laplacian of the labels' similarity, so similar labels get similar
    weights.
    """
    X, Y = (_unit_columns(A - A.mean(axis=0)) for A in (X, Y))
    similarity = np.maximum(Y.T @ Y, 0)
    spectrum, axes = np.linalg.eigh(np.diag(similarity.sum(axis=1)) - similarity)
    # On the axes of L the labels come apart, and no term of the objective changes.
    Y = Y @ axes
    gram, moments = X.T @ X, X.T @ Y
    scale, objective = np.ones(X.shape[1]), []
    for _ in range(ROUNDS):
        # Reweighted least squares: scale^2 is twice the norm of each row in the last round.
        W = np.column_stack(
            [
                np.linalg.solve(gram + np.diag(alpha / scale**2 + beta * value), column)
                for value, column in zip(spectrum, moments.T, strict=True)
            ]
        )
        norms = np.linalg.norm(W, axis=1)
        smoothness = (W**2).sum(axis=0) @ spectrum
        objective.append(((X @ W - Y) ** 2).sum() + alpha * norms.sum() + beta * smoothness)
        if len(objective) > 1 and objective[-2] - objective[-1] <= TOLERANCE * objective[-1]:
            break
        scale = np.sqrt(2 * norms + 1e-12)
    rank.objective_ = objective  # one value for each iteration: the report draws it
    return np.argsort(-norms, kind="stable")


def _unit_columns(A):
    return A / (np.linalg.norm(A, axis=0) + 1e-12)
