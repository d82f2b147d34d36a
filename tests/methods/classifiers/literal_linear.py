"""The linear and kernel classifiers as their definitions read: dense, with inverses.

Each takes the training rows, their 0/1 labels and the test rows, and returns the test scores.
"""

import numpy as np
from numpy.linalg import inv, norm
from scipy.spatial.distance import cdist, pdist


def ssq(A):
    return (A**2).sum()


def soft(A, t):
    return np.sign(A) * np.maximum(abs(A) - t, 0)


def lap(A):
    return np.diag(A.sum(axis=1)) - A


def with_ones(X):
    return np.c_[X, np.ones(len(X))]


def cos(Y):
    Y = np.where(Y.sum(axis=0) == 0, 1, Y)
    return 1 - cdist(Y.T, Y.T, "cosine")


def ridge_fit(X, Y, ridge):
    return inv(X.T @ X + ridge * np.eye(X.shape[1])) @ X.T @ Y


def look_aheads(rounds):
    t = [1, 1]
    while len(t) <= rounds:
        t.append((1 + np.sqrt(1 + 4 * t[-1] ** 2)) / 2)
    return [(t[k - 1] - 1) / t[k] for k in range(1, rounds + 1)]


def llsf(X, Y, test, alpha=2**-5, beta=2**-3, ridge=0.1, max_iter=100, tol=1e-4, relative=False):
    R, G, XY = 1 - cos(Y), X.T @ X, X.T @ Y
    L = np.sqrt(2 * (norm(G, 2) ** 2 + norm(alpha * R, 2) ** 2))
    W = before = ridge_fit(X, Y, ridge)
    last = 0
    for weight in look_aheads(max_iter):
        V = W + weight * (W - before)
        before, W = W, soft(V - (G @ V - XY + alpha * V @ R) / L, beta / L)
        f = ssq(X @ W - Y) + alpha * np.trace(R @ W.T @ W) + beta * (W != 0).sum()
        if abs(f - last) <= tol * (abs(last) if relative else 1) or f <= 0:
            break
        last = f
    return test @ W


def llsf_dl(X, Y, test, alpha=4**-3, beta=4**-2, gamma=4**-1, ridge=0.1, max_iter=100, tol=1e-3):
    X, test = with_ones(X), with_ones(test)
    R, G, XY, YY = 1 - cos(Y), X.T @ X, X.T @ Y, Y.T @ Y
    L = np.sqrt(3 * sum(norm(A, 2) ** 2 for A in (G, alpha * R, XY)) + 2 * norm(YY, 2) ** 2)
    W = W0 = ridge_fit(X, Y, ridge)
    D = D0 = ridge_fit(Y, Y, ridge)
    last = 0
    for weight in look_aheads(max_iter):
        V, E = W + weight * (W - W0), D + weight * (D - D0)
        W0, W = W, soft(V - (G @ V + XY @ D - XY + alpha * V @ R) / L, beta / L)
        D0, D = D, soft(E - (YY @ E - YY + XY.T @ W) / L, gamma / L)
        f = ssq(X @ W + Y @ D - Y) + alpha * np.trace(R @ W.T @ W)
        f += beta * (W != 0).sum() + gamma * (D != 0).sum()
        if abs(f - last) <= tol * abs(last) or f <= 0:
            break
        last = f
    scores = llsf(X, Y, test, alpha, beta, ridge, max_iter, tol, relative=True)
    for _ in range(3):
        scores = test @ W + (scores >= 0.5) @ D
    return scores


def lsml(X, Y, test, lambda1=100, lambda2=1e-5, lambda3=1e-3, lambda4=1e-5, tol=0.01, known=1):
    X, test = with_ones(X), with_ones(test)
    G, XY, YY = X.T @ X, X.T @ Y, Y.T @ Y
    L = np.sqrt(2 * sum(norm(A, 2) ** 2 for A in (G, XY, (1 + lambda1) * YY)))
    W = W0 = ridge_fit(X, Y, 1)
    C = C0 = np.zeros(YY.shape)
    last = 0
    for weight in look_aheads(30):
        V, E = W + weight * (W - W0), C + weight * (C - C0)
        gradient = YY @ E - XY.T @ W + lambda1 * Y.T @ (known * (Y @ E - Y)) + lambda3
        C0, C = C, np.maximum(0, E - gradient / L)
        gradient = G @ V - XY @ C + lambda4 * V @ (lap(C) + lap(C).T)
        W0, W = W, soft(V - gradient / L, lambda2 / L)
        f = ssq(X @ W - Y @ C) + lambda1 * ssq(known * (Y @ C - Y)) + lambda2 * (W != 0).sum()
        f += lambda3 * (C != 0).sum() + lambda4 * np.trace(W @ lap(C0) @ W.T)
        if abs(f - last) <= tol * abs(last) or f <= 0:
            break
        last = f
    return test @ W


def clml(X, Y, test, alpha=2**-6, beta=2**-7, lambda1=2**-7, lambda2=2**-5, k=10, tol=1e-3):
    def a(W):
        return np.diag([1 / length if length else 0 for length in norm(W, axis=1)])

    distances = cdist(X, X)
    M = X.T @ lap(1.0 * (distances <= np.sort(distances)[:, [k - 1]])) @ X
    A, G, XY = lap(cos(Y)), X.T @ X, X.T @ Y
    W = before = ridge_fit(X, Y, 8)
    L = norm(G, 2) ** 2 + (alpha * norm(G, 2) * norm(A, 2)) ** 2 + norm(lambda1 * M, 2) ** 2
    L, last = np.sqrt(4 * L + norm(lambda2 * a(W), 2) ** 2), 0
    for weight in look_aheads(30):
        V, D = W + weight * (W - before), a(W)
        gradient = G @ V - XY + alpha * G @ V @ A + lambda1 * M @ V + lambda2 * D @ V
        before, W = W, soft(V - gradient / L, beta / L)
        f = ssq(X @ W - Y) + alpha * np.trace(A @ W.T @ G @ W) + lambda1 * np.trace(W.T @ M @ W)
        f += beta * (W != 0).sum() + lambda2 * np.trace(W.T @ D @ W)
        if abs(f - last) <= tol or f <= 0:
            break
        last = f
    return test @ W


def threshold(scores, Y, known=True):
    def accuracy(cut):
        true, predicted = (Y == 1) & known, (scores >= cut) & known
        return (
            (true & predicted).sum(axis=1) / np.maximum((true | predicted).sum(axis=1), 1)
        ).sum()

    return max((j / 50 * scores.max() for j in range(51)), key=accuracy)


def kelm(X, Y, test, C=1, width=1):
    def K(A):
        return np.exp(-((A**2).sum(axis=1)[:, None] + (X**2).sum(axis=1) - 2 * A @ X.T) / width)

    return K(test) @ np.linalg.solve(K(X) + np.eye(len(X)) / C, 2 * Y - 1)


def plst(X, Y, test, n_components=None, ridge=0.1, conditional=False):
    means = (2 * Y - 1).mean(axis=0)
    Z = 2 * Y - 1 - means
    hat = X @ inv(X.T @ X + ridge * np.eye(X.shape[1])) @ X.T if conditional else None
    V = np.linalg.svd(Z.T @ hat @ Z if conditional else Z.T @ Z)[0]
    V = V[:, : n_components or (Y.shape[1] + 1) // 2]
    return with_ones(test) @ ridge_fit(with_ones(X), Z @ V, ridge) @ V.T + means


def cplst(X, Y, test, **settings):
    return plst(X, Y, test, conditional=True, **settings)


def ml_rbf(X, Y, test, centres, mu=1):
    def layer(A):
        width = mu * pdist(centres).mean()
        return with_ones(np.exp(-cdist(A, centres, "sqeuclidean") / (2 * width**2)))

    return layer(test) @ np.linalg.pinv(layer(X), rcond=1e-13) @ (2 * Y - 1)


STEPS = 60


def descent(cost, gradient, x, project=lambda x: x):
    costs = [cost(x)]
    for _ in range(STEPS):
        D = gradient(x)
        if norm(D) < 1e-6 or (len(costs) > 4 and (abs(np.diff(costs[-5:-1])) < 1e-5).all()):
            break
        s = 4 * (costs[-2] - costs[-1]) / ssq(D) if len(costs) > 1 else 0
        s = s if s * norm(D) > 2e-16 else 1 / norm(D)
        f, trials = cost(project(x - s * D)), 1
        while f > costs[-1] - 1e-4 * s * ssq(D) and trials < 25:
            s, trials = s / 2, trials + 1
            f = cost(project(x - s * D))
        if f > costs[-1]:
            break
        x, costs = project(x - s * D), [*costs, f]
        if s * norm(D) < 1e-10:
            break
    return x


def glocal(X, Y, test, groups, rank=20, rounds=15, known=None, local=1e-5, overall=1e-3):
    (n, d), q, k, g = X.shape, Y.shape[1], rank, groups.max() + 1
    T, J = 2 * Y - 1, np.ones(Y.shape) if known is None else known
    o = J.sum()
    a, b, c = o / (k * n), local * o / (n / g) ** 2, overall * o / n**2
    rV, rU, rW = (0.125 * o / (size * k) for size in (n, q, d))
    parts = [X[groups == j] for j in range(g)]
    Gs = [c * len(part) / n * X.T @ X + b * part.T @ part for part in parts]
    rng = np.random.default_rng(0)
    U, V, W = rng.random((q, k)), rng.random((n, k)), np.zeros((d, k))
    Zs = [rng.random((q, k)) for _ in Gs]

    def E(U, V):
        return J * (V @ U.T - T)

    def corr(U, W, pairs):
        return sum(np.trace(U @ (W.T @ G @ W) @ U.T @ Z @ Z.T) for G, Z in pairs)

    def step_V():
        return descent(
            lambda V: (ssq(E(U, V)) + a * ssq(V - X @ W) + rV * ssq(V)) / 2,
            lambda V: E(U, V) @ U + a * (V - X @ W) + rV * V,
            V,
        )

    def step_U(size, pairs):
        return descent(
            lambda U: size(E(U, V)) + rU * size(U) + corr(U, W, pairs),
            lambda U: E(U, V).T @ V + rU * U + sum(Z @ Z.T @ U @ W.T @ G @ W for G, Z in pairs),
            U,
        )

    def step_W(size, pairs):
        return descent(
            lambda W: a * size(V - X @ W) + rW * size(W) + corr(U, W, pairs),
            lambda W: (
                a * X.T @ (X @ W - V) + rW * W + sum(G @ W @ U.T @ Z @ Z.T @ U for G, Z in pairs)
            ),
            W,
        )

    def step_Z(G, Z):
        return descent(
            lambda Z: corr(U, W, [(G, Z)]) / 2,
            lambda Z: U @ W.T @ G @ W @ U.T @ Z,
            Z,
            lambda Z: Z / norm(Z, axis=1, keepdims=True),
        )

    for _ in range(rounds):
        U = step_U(lambda A: ssq(A) / 2, [])
        V = step_V()
        W = step_W(lambda A: ssq(A) / 2, [])
    pairs = list(zip(Gs, Zs, strict=True))
    for _ in range(rounds):
        pairs = [(G, step_Z(G, Z)) for G, Z in pairs]
        V = step_V()
        U = step_U(lambda A: norm(A, 2) ** 2, pairs)
        W = step_W(lambda A: norm(A, 2) ** 2, pairs)
    return test @ W @ U.T
