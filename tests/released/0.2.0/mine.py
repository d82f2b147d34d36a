"""A user's file as written against 0.2.0. Its text is hashed into keys, so it never changes."""

import numpy as np
from helper import spread

import mlexp
from mlexp.methods.base import Grade
from mlexp.methods.encoding import Filler
from mlexp.methods.inputs import to_dense
from mlexp.methods.parameters import Whole, param
from mlexp.methods.selector import Selector
from mlexp.methods.ties import best_first


def rank(X, Y, known, groups):
    return np.argsort(-spread(X), kind="stable")


class Spread(Selector):
    name = "spread"
    grade = Grade.DEFINED
    uses_labels = False

    ddof: int = param(0, Whole(0), "subtracted from the number of rows")

    def _rank(self, X, Y, levels, count):
        return best_first(to_dense(Filler(X, levels)(X)).var(axis=0, ddof=self.ddof))


class Softer(mlexp.MLkNN):
    def fit(self, X, y, nominal=None):
        return super().fit(X, y, nominal)

    def predict_proba(self, X):
        return super().predict_proba(X) ** 0.5


class Double:
    def fit(self, X):
        return self

    def transform(self, X):
        return 2 * X


class Centres:
    def fit(self, X, Y):
        Y = Y.reshape(len(Y), -1)
        self.centres_ = Y.T @ X / np.maximum(Y.sum(axis=0), 1)[:, None]
        return self

    def predict_proba(self, X):
        return 1 / (1 + np.abs(X[:, None] - self.centres_).mean(axis=2))
