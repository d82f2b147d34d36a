import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import solve_sylvester
from sklearn.metrics.pairwise import cosine_similarity as cosines

import mlexp
from mlexp.methods.selectors.glfs import _groups
from tests.methods.samples import built, mixed


@pytest.mark.parametrize(
    ("name", "seed", "rounds", "objective", "best"),
    [
        # From the authors' code; the others from a separate, literal version.
        ("pml_fsso", 2, 191, 575.244777, [4, 46, 3, 17, 47, 69, 38, 66, 35, 1]),
        ("ssfs", 4, 116, 295.629211, [50, 3, 12, 68, 67, 65, 7, 5, 25, 17]),
        ("mfs_mcdm", 0, 0, None, [4, 68, 50, 3, 41, 51, 6, 10, 11, 65]),
    ],
)
def test_the_best_ten_on_emotions(name, seed, rounds, objective, best, public):
    data = public("emotions")
    X, Y = mlexp.MinMax().fit_transform(data.X[data.split.train]), data.Y[data.split.train]
    selector = built(name, {"n_features": 10, "random_state": seed}).fit(X, Y)
    assert selector.selected_.tolist() == best
    if rounds:
        assert (selector.n_iter_, selector.objective_[-1]) == (rounds, pytest.approx(objective))


def test_glfs_follows_its_definition():
    X, Y, _ = mixed(0, rows=40, labels=7)
    found = mlexp.GLFS(beta=0.5, n_groups=3, max_iter=2).fit(X, Y).scores_
    Y, Xc, (W, M) = Y.astype(float), X - X.mean(axis=0), np.random.default_rng(0).random((2, 10, 7))
    G, Z = Xc.T @ Xc, Y.copy()
    L = 2**0.5 * np.linalg.norm(G, 2)
    for _ in range(2):  # the look-ahead starts in the third round
        V = W - (G @ (W + M) - Xc.T @ Z) / L
        W = np.sign(V) * np.maximum(abs(V) - 0.5 / L, 0)
        for own in _groups(Y.T, 5, 0):
            D = np.diag(0.5 / np.linalg.norm(M[:, own], axis=1))
            M[:, own] = np.linalg.solve(G + 10 * D, (Xc.T @ Z - G @ W)[:, own])
        for own in _groups(X, 3, 0):
            C, H = np.tile(Y[own].mean(axis=0), (len(own), 1)), np.eye(len(own)) - 1 / 40
            U, B = np.diag(cosines(Y[own], C)[:, 0]), 0.6 * np.eye(7) + 0.4 * cosines(Y[own].T)
            right = H @ X[own] @ (W + M) + 0.2 * U @ C + Y[own] @ B.T
            Z[own] = solve_sylvester(H + 0.2 * U, B @ B.T, right)
    assert_allclose(found, np.linalg.norm(W + M, axis=1), rtol=1e-6)
