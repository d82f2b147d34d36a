"""LIFT: each label on the distances to the cluster centres of its two classes."""

import numpy as np
from sklearn.base import clone

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.families.binary_relevance import WithBase
from mlexp.methods.families.label_models import as_classifier
from mlexp.methods.numerics.kmeans import Space, distances, k_means
from mlexp.methods.parameters import SHARE, param, seed_param, share_of


class LIFT(WithBase):
    """Label-specific features by clustering.

    For each label, k-means runs on its positive rows and on its negative rows, and the distances
    to those centres are its features. A fitted model has `centres_`, by label.
    """

    name = "lift"
    grade = Grade.DEFINED
    citation = Citation(
        ("Zhang, Min-Ling", "Wu, Lei"),
        2015,
        "LIFT: Multi-label learning with label-specific features",
    )
    data_concerns = frozenset({"scale"})

    ratio: float | str = param(0.1, SHARE, "centres for each class, as a share of the smaller one")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        seed = self._value("random_state")
        self._space, self._shares = Space(X, levels), Y.mean(axis=0)
        rows = self._space(X)
        self.centres_: dict[int, FloatArray] = {}
        self._models: dict[int, Classifier] = {}
        for label, y in enumerate(Y.T):
            classes = np.flatnonzero(y), np.flatnonzero(1 - y)
            if count := share_of(self.ratio, min(map(len, classes))):
                centres = np.vstack([k_means(rows[members], count, seed) for members in classes])
                self.centres_[label] = centres
                self._models[label] = clone(as_classifier(self.base)).fit(
                    distances(rows, centres), y
                )

    def _scores(self, X: Matrix) -> FloatArray:
        rows, scores = self._space(X), np.tile(self._shares, (X.shape[0], 1))
        for label, model in self._models.items():
            scores[:, label] = model.predict_proba(distances(rows, self.centres_[label]))[:, 0]
        return scores
