"""Slow versions of the selectors, written straight from their definitions on dense arrays."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations

import numpy as np
from scipy import linalg, optimize

TIE = 1e-10


def filled(X, nominal):
    X = X.copy()
    for column, is_nominal in zip(X.T, nominal, strict=True):
        known = sorted(column[~np.isnan(column)]) or [0]
        mean = float(sum(map(Fraction, known)) / len(known))
        column[np.isnan(column)] = max(known, key=known.count) if is_nominal else mean
    return X


def cuts(column, bins, strategy):
    ordered, n = sorted(column), len(column)
    if ordered[0] == ordered[-1]:
        return []
    if strategy == "width":
        return [ordered[0] + j * (ordered[-1] - ordered[0]) / bins for j in range(1, bins)]
    next_highest = sorted(set(column))[-2]
    ranks = [max(1, math.floor(j * n / bins + 0.5)) for j in range(1, bins)]
    return sorted({min(ordered[rank - 1], next_highest) for rank in ranks})


def discretize(X, nominal, bins=2, strategy="frequency"):
    X = filled(X, nominal)
    for column in (X[:, j] for j in np.flatnonzero(~nominal)):
        found = cuts(column, bins, strategy)
        column[:] = [sum(cut < value for cut in found) for value in column]
    return X


@cache
def entropy(*variables):
    counts = np.array(list(Counter(zip(*variables, strict=True)).values()))
    return -sum(p * math.log2(p) for p in counts / counts.sum())


def information(a, b):
    return entropy(a) + entropy(b) - entropy(a, b)


def information_given(a, b, c):
    return entropy(a, c) + entropy(b, c) - entropy(a, b, c) - entropy(c)


def interaction(a, b, c):
    return information(a, b) - information_given(a, b, c)


def variables(X):
    return [tuple(column) for column in X.T]


def ratio(top, bottom):
    return top / bottom if abs(bottom) > 1e-14 else 0


def mean(values):
    return ratio(sum(values), len(values))


def shares(amounts):
    amounts = np.array(amounts, dtype=float)
    return amounts / amounts.sum() if amounts.sum() > TIE else np.ones(len(amounts)) / len(amounts)


def greedy(candidates, score, count=None):
    picked, left = [], sorted(candidates)
    while left and len(picked) != count:
        gains = [score(f, picked) for f in left]
        picked.append(left.pop(next(i for i, g in enumerate(gains) if g >= max(gains) - TIE)))
    return picked


def ranked(scores, candidates=None):
    return greedy(range(len(scores)) if candidates is None else candidates, lambda f, _: scores[f])


def counting(order):
    def select(X, Y, nominal, count, bins=2, strategy="frequency", **parameters):
        F = variables(discretize(X, nominal, bins, strategy))
        return order(F, variables(Y), count, **parameters)[:count]

    return select


def by_formula(score):
    """A greedy selector from score(f, picked features, labels)."""

    @counting
    def select(F, L, count):
        return greedy(range(len(F)), lambda f, S: score(F[f], [F[s] for s in S], L), count)

    return select


def relevance(f, L):
    return sum(information(f, label) for label in L)


def among_labels(f, L):
    return sum(interaction(f, a, b) for a, b in combinations(L, 2))


def with_picked(f, S, L):
    return sum(interaction(f, s, label) for s in S for label in L)


@by_formula
def pmu(f, S, L):
    return relevance(f, L) - among_labels(f, L) - with_picked(f, S, L)


@by_formula
def d2f(f, S, L):
    return relevance(f, L) - with_picked(f, S, L)


@by_formula
def fimf(f, S, L):
    return relevance(f, L) - among_labels(f, L)


@by_formula
def scls(f, S, L):
    return relevance(f, L) * (1 - ratio(sum(information(f, s) for s in S), entropy(f)))


@by_formula
def lrfs(f, S, L):
    conditional = sum(information_given(f, b, a) for a, b in permutations(L, 2))
    return conditional - len(L) * mean([information(f, s) for s in S])


@counting
def wfsam(F, L, count, weights="positives"):
    W = shares([sum(map(int, label)) if weights == "positives" else 1 for label in L])
    return ranked([W @ [information(f, label) for label in L] for f in F])


@counting
def mfslm(
    F,
    L,
    count,
    pool=2,
    weights="others",
    average="arithmetic",
    redundancy="mean",
    stage_one="greedy",
):
    def nmi(a, b):
        pair = [entropy(a), entropy(b)]
        averages = {"arithmetic": mean(pair), "geometric": math.sqrt(math.prod(pair))}
        return ratio(information(a, b), (averages | {"min": min(pair), "max": max(pair)})[average])

    W = [
        sum(nmi(a, b) for j, b in enumerate(L) if i != j or weights == "all")
        for i, a in enumerate(L)
    ]
    W = shares([1] * len(L) if weights == "uniform" else W)
    cde = [W @ [nmi(f, label) for label in L] for f in F]
    combine = mean if redundancy == "mean" else sum
    first = greedy(
        range(len(F)),
        lambda f, S: cde[f] - combine([nmi(F[f], F[s]) for s in S]),
        math.ceil(pool * count),
    )
    if stage_one == "sorted":
        others = [[nmi(f, g) for j, g in enumerate(F) if i != j] for i, f in enumerate(F)]
        scores = [own - combine(rest) for own, rest in zip(cde, others, strict=True)]
        first = ranked(scores)[: math.ceil(pool * count)]
    return ranked(cde, first)


@counting
def grro(F, L, count, alpha=100, beta=0.1):
    M = np.array([[information(f, label) for label in L] for f in F])
    G = np.array([[information(f, g) for g in F] for f in F])
    np.fill_diagonal(G, 1)
    R = np.zeros((len(L), len(L)))
    for (i, a), (j, b) in permutations(enumerate(np.array(L, dtype=float)), 2):
        if a.any() and b.any():
            R[i, j] = 1 - a @ b / linalg.norm(a) / linalg.norm(b)
    return ranked(linalg.solve_sylvester(np.eye(len(F)) + alpha * G, beta * R, M).sum(axis=1))


@counting
def mfsls(F, L, count, first_share=0.6, second_share=0.3):
    parts = np.array_split(ranked([relevance(f, L) for f in F]), 3)
    first = math.ceil(round(first_share * count, 9))
    second = min(count - first, math.ceil(round(second_share * count, 9)))
    due = [first, second, count - first - second]
    for part, following in ((0, 1), (1, 2), (2, 1), (1, 0)):
        overflow = max(0, due[part] - len(parts[part]))
        due[part], due[following] = due[part] - overflow, due[following] + overflow
    picked = []
    for part, number in zip(parts, due, strict=True):
        scores = {f: -sum(information(F[f], F[g]) for g in part if g != f) for f in part}
        picked += ranked(scores, part)[:number]
    return picked


def differences(X, nominal):
    """Rows by rows by features."""
    X = filled(X, nominal)
    gaps = np.abs(X[:, None] - X)
    return np.where(nominal, gaps > 0, gaps / np.where(np.ptp(X, axis=0), np.ptp(X, axis=0), 1))


def distances(gaps, metric):
    return linalg.norm(gaps, ord=2 if metric == "euclidean" else 1, axis=2)


def muco(X, Y, nominal, count, intersection="product"):
    def fuzzy(A, B):
        both = A * B if intersection == "product" else np.minimum(A, B)
        return -np.log2(A.sum(axis=1) * B.sum(axis=1) / (len(A) * both.sum(axis=1))).mean()

    A = np.exp(-differences(X, nominal)).T
    Y = Y.astype(float)
    L = np.array([[ratio(a @ b, linalg.norm(a) * linalg.norm(b)) for b in Y] for a in Y])
    np.fill_diagonal(L, 1)
    return greedy(
        range(len(A)), lambda f, S: fuzzy(A[f], L) - mean([fuzzy(A[f], A[s]) for s in S]), count
    )


def rf_ml(X, Y, nominal, count, k=10, metric="manhattan", asked=None):
    gaps, (n, d) = differences(X, nominal), X.shape
    sum_dY, sum_df, sum_both = 0, np.zeros(d), np.zeros(d)
    asked = range(n) if asked is None else asked
    for i, far in zip(asked, distances(gaps, metric)[asked], strict=True):
        nearest = ranked(-far, set(range(n)) - {i})[:k]
        for j in nearest:
            dY = np.mean(Y[i] != Y[j])
            sum_dY += dY / len(nearest)
            sum_df += gaps[i, j] / len(nearest)
            sum_both += dY * gaps[i, j] / len(nearest)
    scores = [
        ratio(both, sum_dY) - ratio(df - both, len(asked) - sum_dY)
        for df, both in zip(sum_df, sum_both, strict=True)
    ]
    return ranked(scores)[:count]


def lwmf(X, Y, nominal, count, metric="euclidean", weights="margin", asked=None):
    gaps, (n, q) = differences(X, nominal), Y.shape
    margins, gains = np.zeros(q), np.zeros((q, X.shape[1]))
    asked = range(n) if asked is None else asked
    for i, far in zip(asked, distances(gaps, metric)[asked], strict=True):
        others = ranked(-far, set(range(n)) - {i})
        for label in range(q):
            hits = [j for j in others if Y[j, label] == Y[i, label]]
            misses = [j for j in others if Y[j, label] != Y[i, label]]
            if hits and misses:
                margins[label] += max(0, far[misses[0]] - far[hits[0]])
                gains[label] += gaps[i, misses[0]] - gaps[i, hits[0]]
    return ranked(shares(margins if weights == "margin" else [1] * q) @ gains)[:count]


def mfs_ka(X, Y, nominal, count, rounds=3, scaling="norm"):
    """Needs distinct kernels that are linearly independent, or the weights are not unique."""

    def kernels(columns, nominal):
        centre = np.eye(len(columns)) - 1 / len(columns)
        linear = [
            np.equal.outer(x, x) / 2 if is_nominal else np.outer(x, x)
            for x, is_nominal in zip(columns.T, nominal, strict=True)
        ]
        return np.array([(centre @ K @ centre).ravel() for K in linear]).T * (
            np.ptp(columns, axis=0) > 0
        )

    K, L = kernels(filled(X, nominal), nominal), kernels(Y.astype(float), [False] * Y.shape[1])
    norms = np.where(K.any(axis=0), linalg.norm(K, axis=0), 1)
    units = norms if scaling == "norm" else 1
    label_weights = shares([1] * Y.shape[1])
    for _ in range(rounds):
        target = L @ label_weights
        feature_weights = shares(optimize.nnls(K / units, target)[0])
        label_weights = shares(optimize.nnls(L, K / units @ feature_weights)[0])
    weighted = ranked(feature_weights, np.flatnonzero(feature_weights > TIE))
    rest = ranked(target @ K / norms, np.flatnonzero(feature_weights <= TIE))
    return (weighted + rest)[:count]
