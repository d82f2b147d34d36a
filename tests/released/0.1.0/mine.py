"""A user's file as written against 0.1.0. Its text is hashed into keys, so it never changes."""

import numpy as np
from helper import spread

from mlexp.methods.base import Grade
from mlexp.methods.counts import Counts
from mlexp.methods.criteria import GreedySelector, as_weights, divide_or_zero, refuse_wide
from mlexp.methods.relevance import Relevance
from mlexp.nouns.arrays import FloatArray
from mlexp.nouns.citation import Citation


def rank(X, Y):
    return np.argsort(-spread(X), kind="stable")


class Greedy(GreedySelector):
    name = "greedy"
    grade = Grade.DEFINED
    citation = Citation(("others",))

    def _score(self, counts: Counts, picked) -> FloatArray:
        refuse_wide(self.name, counts.n_features)
        return as_weights(counts.relevance) - divide_or_zero(picked.redundancy, 1 + picked.count)


class EveryOther(Relevance):
    name = "every_other"
    grade = Grade.DEFINED

    def _features(self, training, label):
        return np.arange(label % 2, training.n_features, 2)


class Double:
    def fit(self, X):
        return self

    def transform(self, X):
        return 2 * X


class FirstThree(Double):
    def fit(self, X):
        self.width_ = X.shape[1]
        return self

    def get_support(self):
        return np.arange(self.width_) < 3


class Centres:
    def fit(self, X, Y):
        Y = Y.reshape(len(Y), -1)
        self.centres_ = Y.T @ X / np.maximum(Y.sum(axis=0), 1)[:, None]
        return self

    def predict_proba(self, X):
        return 1 / (1 + np.abs(X[:, None] - self.centres_).mean(axis=2))
