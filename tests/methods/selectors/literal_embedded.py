"""The embedded selectors as their definitions read: dense, with diagonals and inverses.

Each takes the training rows and their 0/1 labels, and returns the features' scores.
"""

import numpy as np
from numpy.linalg import inv, norm
from scipy.linalg import solve_sylvester
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from tests.methods.classifiers.literal_linear import lap, ssq

EPS = 2.0**-52


def lengths(A):
    return np.sqrt((A**2).sum(axis=1) + EPS)


def reweighting(A):
    return np.diag(0.5 / lengths(A))


def neighbours(X, k):
    distances = cdist(X, X, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, kind="stable")[:, :k], distances


def linked(X, k):
    A = np.zeros((len(X), len(X)))
    np.put_along_axis(A, neighbours(X, k)[0], 1, axis=1)
    return A


def heat(X, t):
    A = linked(X, 5)
    return np.maximum(A, A.T) * np.exp(-cdist(X, X, "sqeuclidean") / (2 * t**2))


def steady(objective):
    return len(objective) > 1 and abs(objective[-1] / objective[-2] - 1) < 1e-3


def rfs(X, Y, gamma=1, rounds=50):
    V, D = np.eye(len(X)), np.eye(X.shape[1])
    for _ in range(rounds):
        W = inv(X.T @ V @ X + gamma * D) @ X.T @ V @ Y
        V, D = reweighting(X @ W - Y), reweighting(W)
    return norm(W, axis=1)


def mdfs(X, Y, alpha=1, beta=1, gamma=100):
    (n, q), T = Y.shape, 2 * Y - 1
    A, H, L0 = linked(X, q - 1), np.eye(n) - 1 / n, q * np.eye(q) - 1
    L, Xc, objective = lap((A + A.T) / 2), H @ X, []
    W = np.random.default_rng(0).random((X.shape[1], q))
    while not steady(objective):
        F = solve_sylvester(L + alpha * (H + np.eye(n)), beta * L0, alpha * (Xc @ W + T))
        W = inv(alpha * Xc.T @ Xc + gamma * reweighting(W)) @ (alpha * Xc.T @ F)
        smooth = np.trace(F.T @ L @ F) + beta * np.trace(L0 @ F.T @ F)
        errors = ssq(Xc @ W - H @ F) + ssq(F - T)
        objective.append(smooth + alpha * errors + gamma * lengths(W).sum())
    return norm(W, axis=1)


def mlmlfs(X, Y, penalty=1, alpha=0.01, p=1, rounds=20, known=True):
    T, L = np.where(known, 2 * Y - 1, 0), lap(heat(X, cdist(X, X).mean()))
    rng = np.random.default_rng(0)
    W, b, h = rng.random((X.shape[1], Y.shape[1])), rng.random(Y.shape[1]), np.ones(X.shape[1])
    g = 0.5 / lengths(X @ W + b - T)
    for _ in range(rounds):
        Xc = X - np.average(X, axis=0, weights=g)
        B = np.diag(g) @ Xc + alpha * L @ Xc
        W = inv(B.T @ Xc + penalty * np.diag(h)) @ B.T @ T
        h = p / 2 * ((W**2).sum(axis=1) + EPS) ** (p / 2 - 1)
        g = 0.5 / lengths(X @ W + b - T)
        b = np.average(T - X @ W, axis=0, weights=g)
        T = np.where(known, T, np.clip(X @ W + b, -1, 1))
    return norm(W, axis=1)


def mifs(X, Y, alpha=1, beta=0.1, gamma=1, n_latent=2):
    rng, L, objective = np.random.default_rng(0), lap(heat(X, 1)), []
    V, B = rng.random((len(X), n_latent)), rng.random((n_latent, Y.shape[1]))
    W = inv(X.T @ X + gamma * np.eye(X.shape[1])) @ X.T @ V
    while not steady(objective):
        V = solve_sylvester(np.eye(len(X)) + beta * L, alpha * B @ B.T, X @ W + alpha * Y @ B.T)
        B = inv(V.T @ V) @ V.T @ Y
        W = inv(X.T @ X + gamma * reweighting(W)) @ X.T @ V
        errors = ssq(X @ W - V) + alpha * ssq(Y - V @ B)
        objective.append(errors + beta * np.trace(V.T @ L @ V) + gamma * lengths(W).sum())
    return norm(W, axis=1)


def reconstruction(X, k):
    R = np.eye(len(X))
    for i, near in enumerate(neighbours(X, k)[0]):
        gram = (X[near] - X[i]) @ (X[near] - X[i]).T
        if np.linalg.matrix_rank(gram, 1e-10 * np.trace(gram)) < k:
            gram += 1e-3 * (np.trace(gram) or 1) * np.eye(k)
        weights = inv(gram).sum(axis=1)
        R[i, near] -= weights / weights.sum()
    return R


def numeric_label(R, t):
    """With u = t (1 + v), it is least squares over v >= 0. The small rows prefer u near t."""
    A = np.vstack([R * t, 1e-9**0.5 * np.eye(len(t))])
    return t * (1 + nnls(A, np.r_[-R @ t, 0 * t], maxiter=100 * len(t))[0])


def adaptive(Z, k):
    near, distances = neighbours(Z, k + 1)
    A = np.zeros(distances.shape)
    for i, others in enumerate(near):
        gaps = distances[i, others[-1]] - distances[i, others]
        A[i, others] = gaps / (gaps.sum() + EPS)
    return (A + A.T) / 2


def unit(A):
    return A / np.maximum(norm(A, axis=1, keepdims=True), 1e-14)


def mcls(X, Y, k=5):
    R = reconstruction(X, k)
    U = np.column_stack([numeric_label(R, t) for t in 2.0 * Y.T - 1])
    S, B = adaptive(X, k) * adaptive(unit(U), k), np.maximum(linked(X, k), linked(X, k).T)
    g, near, far, scores = S.sum(axis=1), lap(B), lap(1 - B), []
    for x, f in zip(X.T, unit(X).T, strict=True):
        f = f - np.average(f, weights=g)
        spread = g @ f**2 if g @ f**2 >= 1e-12 else 1e4
        scores.append(f @ S @ f / spread * (x @ near @ x) / (x @ far @ x))
    return np.array(scores)
