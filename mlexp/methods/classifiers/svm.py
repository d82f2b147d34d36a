"""A linear support vector machine, as Weka's SMO."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.single_target import Model, SingleTarget
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.columns import Scaled
from mlexp.methods.numerics.design import blocks
from mlexp.methods.numerics.linear_model import Linear
from mlexp.methods.parameters import Number, param


class SVM(SingleTarget):
    """A linear support vector machine on features scaled to a range of 1.

    As the base of `lp` and its kin it fits each pair of classes, and a class scores its share of
    their votes. For another kernel, use `sklearn.svm:SVC`.
    """

    name = "svm"
    version = 2
    grade = Grade.VERIFIED
    citation = Citation(
        ("Cortes, Corinna", "Vapnik, Vladimir"),
        1995,
        "Support-vector networks",
        journal="Machine Learning",
    )
    choices = (
        "A label's score is the logistic function of its margin. Weka's is 0 or 1.",
        "Many sparse columns within 0 to 1, as from `tfidf`, keep their scale, unlike in Weka.",
    )

    C: float = param(1.0, Number(above=0), "the cost of a row inside the margin")

    def _encoding(self, X: Matrix, levels: IndexArray) -> Scaled:
        return Scaled(X, levels, words_together=True)

    def _learn(self, encoding: Scaled, rows: Matrix, y: IndexArray, n_classes: int) -> Model:
        model = SVC(C=self._value("C"), kernel="linear", decision_function_shape="ovo")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            model.fit(rows, y)
        if n_classes > 2:
            return PairVotes(model)
        return Linear(np.array(to_dense(model.coef_).T), model.intercept_)


@dataclass
class PairVotes:
    model: SVC

    def predict_proba(self, rows: Matrix) -> FloatArray:
        n_classes = len(self.model.classes_)
        first, second = np.triu_indices(n_classes, 1)
        votes = [
            np.bincount(np.where(margins > 0, first, second), minlength=n_classes)
            for part in blocks(rows.shape[0], len(first))
            for margins in self.model.decision_function(rows[part])
        ]
        return np.array(votes) / len(first)
