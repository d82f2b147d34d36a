"""A user's own classifier, with no base class."""

import numpy as np


class Centroids:
    def fit(self, X, Y):
        self.spread = X.std(axis=0) + 1
        self.centres = Y.T @ X / np.maximum(Y.sum(axis=0), 1)[:, None]
        return self

    def predict_proba(self, X):
        return np.exp(-np.square((X[:, None] - self.centres) / self.spread).mean(axis=2))
