"""C4.5 as its rules read: slow, recursive, and sharing nothing with the compiled tree."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.stats import norm

SLACK = 1e-6


def above(a, b):
    return a - b > SLACK


def at_least(a, b):
    return b - a < SLACK


def info(counts):
    def xlogx(x):
        return x * math.log2(x) if x >= SLACK else 0.0

    return xlogx(sum(counts)) - sum(map(xlogx, counts))


def errors(counts):
    return sum(counts) - max(counts)


@dataclass
class Node:
    rows: dict
    test: tuple | None = None
    children: list = field(default_factory=list)


class LiteralC45:
    def __init__(self, X, y, levels, confidence=0.25, min_leaf=2, n_classes=2):
        self.X, self.y, self.levels = X.tolist(), y.tolist(), levels.tolist()
        self.confidence, self.z, self.min_leaf = confidence, norm.ppf(1 - confidence), min_leaf
        self.n_classes, self.raisings = n_classes, 0
        self.root = self.grow(dict.fromkeys(range(len(y)), 1.0))
        self.collapse(self.root)
        self.prune(self.root)

    def classes(self, rows):
        counts = [0] * self.n_classes
        for i, weight in rows.items():
            counts[self.y[i]] += weight
        return counts

    def branch(self, value, test):
        return int(value) if test[1] is None else int(not at_least(test[1], value))

    def split(self, rows, test):
        parts = [{} for _ in range(self.levels[test[0]] or 2)]
        for i, weight in rows.items():
            if not math.isnan(self.X[i][test[0]]):
                parts[self.branch(self.X[i][test[0]], test)][i] = weight
        sizes = [sum(part.values()) for part in parts]
        for i, weight in rows.items():
            if math.isnan(self.X[i][test[0]]):
                for part, size in zip(parts, sizes, strict=True):
                    share = size / sum(sizes) if sum(sizes) else 1 / len(parts)
                    if above(share, 0):
                        part[i] = weight * share
        return parts

    def candidate(self, rows, f):
        total = sum(rows.values())
        known = {i: w for i, w in rows.items() if not math.isnan(self.X[i][f])}

        def gain_of(parts):
            return (info(self.classes(known)) - sum(info(self.classes(p)) for p in parts)) / total

        if self.levels[f]:
            best, midpoint = self.split(known, (f, None)), None
            if sum(at_least(sum(part.values()), self.min_leaf) for part in best) < 2:
                return None
            gain = gain_of(best)
        else:
            least = 0.1 * sum(known.values()) / self.n_classes
            least = min(least, 25) if above(least, self.min_leaf) else self.min_leaf
            if not at_least(len(known), 2 * least):
                return None
            values, gain, cuts = sorted({self.X[i][f] for i in known}), 0, 0
            for low, high in zip(values, values[1:], strict=False):  # noqa: RUF007
                parts = [
                    {i: w for i, w in known.items() if (self.X[i][f] > low) == side}
                    for side in (False, True)
                ]
                if low + 1e-5 < high and all(at_least(sum(p.values()), least) for p in parts):
                    cuts += 1
                    if above(gain_of(parts), gain):
                        gain, best, midpoint = gain_of(parts), parts, (low + high) / 2
            if not cuts or not above(gain := gain - math.log2(cuts) / total, 0):
                return None
        split_info = info([sum(p.values()) for p in best] + [total - sum(known.values())])
        return f, gain, gain / (split_info / total) if split_info >= SLACK else 0, midpoint

    def grow(self, rows):
        node, counts = Node(rows), self.classes(rows)
        if errors(counts) < SLACK or not at_least(sum(counts), 2 * self.min_leaf):
            return node
        found = [c for f in range(len(self.levels)) if (c := self.candidate(rows, f))]
        many = [at_least(count, 0.3 * len(self.y)) for count in self.levels]
        gains = [gain for f, gain, _, _ in found if all(many) or not many[f]]
        best = 0
        for f, gain, ratio, midpoint in found if gains else []:
            if gain >= sum(gains) / len(gains) - 0.001 and above(ratio, best):
                best, node.test = ratio, (f, midpoint)
        if node.test:
            f, midpoint = node.test
            if midpoint is not None:
                node.test = f, max(row[f] for row in self.X if at_least(midpoint, row[f]))
            node.children = [self.grow(part) for part in self.split(rows, node.test)]
        return node

    def training_errors(self, node):
        if node.children:
            return sum(map(self.training_errors, node.children))
        return errors(self.classes(node.rows))

    def collapse(self, node):
        if self.training_errors(node) >= errors(self.classes(node.rows)) - 0.001:
            node.children = []
        for child in node.children:
            self.collapse(child)

    def extra(self, n, e):
        if e < 1:
            none = n * (1 - self.confidence ** (1 / n))
            return none + e * (self.extra(n, 1) - none)
        if e + 0.5 >= n:
            return max(n - e, 0)
        f, z = (e + 0.5) / n, self.z
        root = math.sqrt(f / n - f**2 / n + z**2 / (4 * n**2))
        return n * (f + z**2 / (2 * n) + z * root) / (1 + z**2 / n) - e

    def estimate(self, node, rows):
        if node.children:
            parts = self.split(rows, node.test)
            return sum(map(self.estimate, node.children, parts))
        counts = self.classes(rows)
        return (
            errors(counts) + self.extra(sum(counts), errors(counts)) if sum(counts) >= SLACK else 0
        )

    def recount(self, node, rows):
        node.rows = rows
        if node.children:
            for child, part in zip(node.children, self.split(rows, node.test), strict=True):
                self.recount(child, part)

    def prune(self, node):
        if not node.children:
            return
        heaviest = node.children[0]
        for child in node.children:
            self.prune(child)
            if at_least(sum(child.rows.values()), sum(heaviest.rows.values())):
                heaviest = child
        leaf, tree, raised = (self.estimate(n, node.rows) for n in (Node({}), node, heaviest))
        if at_least(tree + 0.1, leaf) and at_least(raised + 0.1, leaf):
            node.children = []
        elif at_least(tree + 0.1, raised):
            self.raisings += bool(heaviest.children)
            node.test, node.children = heaviest.test, heaviest.children
            self.recount(node, node.rows)
            self.prune(node)

    def score(self, x):
        return self.shares(x, self.root)[1]

    def shares(self, x, node):
        counts = self.classes(node.rows)
        if node.children and math.isnan(x[node.test[0]]):
            filled = [(sum(c.rows.values()), c) for c in node.children if c.rows]
            return sum(weight * self.shares(x, c) for weight, c in filled) / sum(counts)
        if node.children and (child := node.children[self.branch(x[node.test[0]], node.test)]).rows:
            return self.shares(x, child)
        return np.array(counts) / sum(counts)
