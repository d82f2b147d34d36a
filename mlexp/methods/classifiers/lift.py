"""LIFT: each label on the distances to the cluster centres of its two classes."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction, thresholded
from mlexp.methods.base import Grade
from mlexp.methods.families.base_learner import TargetModel, as_learner
from mlexp.methods.families.binary_relevance import WithBase
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.design import blocks
from mlexp.methods.numerics.kmeans import Space, distances, k_means
from mlexp.methods.numerics.prediction_rows import stacked
from mlexp.methods.numerics.row_sample import max_rows_param, noted_sample
from mlexp.methods.numerics.score_scales import side_by_side
from mlexp.methods.parameters import SHARE, param, seed_param, share_of


class LIFT(WithBase):
    """Label-specific features by clustering.

    For each label, k-means runs on its positive rows and on its negative rows, and the distances
    to those centres are its features. A fitted model has `centres_`, by label.

    Its authors' base learner is LIBSVM on the raw distances:
    `base: {use: "sklearn.svm:SVC", kernel: linear}`. Put `minmax` first, or that can be very slow.

    There are more centres as there are more rows, so its time and memory grow with the square of
    the rows. Beyond `max_rows` it learns from a sample, and says so.
    """

    name = "lift"
    family = "label-specific features"
    grade = Grade.DEFINED
    citation = Citation(
        ("Zhang, Min-Ling", "Wu, Lei"),
        2015,
        "LIFT: Multi-label learning with label-specific features",
        journal="IEEE Transactions on Pattern Analysis and Machine Intelligence",
    )
    data_concerns = frozenset({"scale"})

    ratio: float | str = param(0.1, SHARE, "centres for each class, as a share of the smaller one")
    max_rows: int | None = max_rows_param("the most training rows to learn from")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        seed = self._value("random_state")
        self._space, self._shares = Space(X, levels), Y.mean(axis=0)
        sample = noted_sample(self.name, len(Y), self._value("max_rows"))
        data = self._data_of(X, Y, levels).take(sample)
        rows, Y = self._space(data.X), data.Y
        self.centres_: dict[int, FloatArray] = {}
        self._models: dict[int, TargetModel] = {}
        for label, y in enumerate(Y.T):
            classes = np.flatnonzero(y), np.flatnonzero(1 - y)
            if count := share_of(self.ratio, min(map(len, classes))):
                centres = np.vstack([k_means(rows[members], count, seed) for members in classes])
                self.centres_[label] = centres
                numeric = np.zeros(len(centres), dtype=np.int64)
                training = Training(data.with_features(distances(rows, centres), numeric))
                learner = as_learner(self.base, training)
                self._models[label] = learner.fit_label(y, training.features, None)

    def _from_base(self, X: Matrix) -> Prediction:
        rows = self._space(X)
        by_label = [thresholded(np.full(X.shape[0], share)) for share in self._shares]
        for label, model in self._models.items():
            centres = self.centres_[label]
            parts = (distances(rows[part], centres) for part in blocks(X.shape[0], len(centres)))
            by_label[label] = stacked([model.predict(Queries(part)) for part in parts])
        return side_by_side(by_label)
