import numpy as np


class Prior:
    def fit(self, X, Y):
        self.shares_ = np.mean(Y, axis=0)
        return self

    def predict_proba(self, X):
        return np.tile(self.shares_, (len(X), 1))
