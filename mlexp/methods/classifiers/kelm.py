"""Kernel ELM: kernel ridge regression on the -1/+1 labels."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.errors import DataError, note
from mlexp.methods.base import Classifier, DataShape, Grade
from mlexp.methods.base.shared_work import once
from mlexp.methods.families.linear import POSITIVE
from mlexp.methods.numerics.design import design_of
from mlexp.methods.numerics.distances import Distances
from mlexp.methods.numerics.solvers import solve
from mlexp.methods.parameters import param

MOST_ROWS = 15_000
"""The kernel and its factor then take 3.6 GB."""
SHARED_CELLS = 2**25
"""The largest kernel of test rows that a sweep keeps: 270 MB."""
MOST_WIDTHS = 1e10
"""With squared lengths of more widths than this, rounding shows in the kernel's sixth digit."""
FAINT = 1e-4
LEAST_EXPONENT = -100
"""Smaller entries change no digit of the factor, and slow it down with subnormal numbers."""


class KELM(Classifier):
    """The kernel extreme learning machine.

    With K(x, z) = exp(-ssq(x - z) / width) and T the -1/+1 labels, the scores are
    K(new, train) (K(train, train) + I/C)^-1 T. A score above 0 predicts a label. Nothing is random.
    The width must suit the features' scale, so put `minmax` or `unit_rows` first. It takes at most
    15,000 training rows.
    """

    name = "kelm"
    family = "linear and kernel"
    version = 2
    keeps_rows = True
    grade = Grade.VERIFIED
    data_concerns = frozenset({"scale"})
    citation = Citation(
        ("Huang, Guang-Bin", "Zhou, Hongming", "Ding, Xiaojian", "Zhang, Rui"),
        2012,
        "Extreme learning machine for regression and multiclass classification",
        journal="IEEE Transactions on Systems, Man, and Cybernetics, Part B",
    )
    choices = (
        "The original has no defaults. Its usage example has C = 1 and a width of 100.",
        "The original predicts the one class of the top score. Here each label has its own sign.",
    )

    C: float = param(1, POSITIVE, "the weight of the errors; its inverse is the ridge penalty")
    width: float = param(1, POSITIVE, "the squared distance at which the kernel falls to 1/e")

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        if shape.rows > MOST_ROWS:
            raise DataError(
                f"kelm needs a rows-by-rows matrix, and takes at most {MOST_ROWS:,} training "
                f"rows, not {shape.rows:,}. Use ml_rbf, whose kernel has few centres, or plst."
            )

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> Hashable:
        return cls.name, params.get("width")

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.check_data({}, DataShape(X.shape[0], X.shape[1], Y.shape[1]))
        self._design, self._width = design_of(X, levels), self._value("width")
        rows = self._design(X)
        self._distances = once("distances", [rows], lambda: Distances(rows))
        K, misfit = once(("kernel", self._width), [self._distances], self._training_kernel)
        if misfit:
            note(f"kelm: {misfit}. Change the width, or put minmax or unit_rows first.")
        self._weights = solve(K, 1 / self._value("C"), 2.0 * Y - 1)

    def _training_kernel(self) -> tuple[FloatArray, str]:
        """K, and what is wrong with the width, if anything."""
        spread = self._distances.squares.max() / self._width
        if spread > MOST_WIDTHS:
            raise DataError(
                f"kelm: the rows' squared distances reach {spread:.0e} times the width, so no row "
                "is like any other. Put minmax or unit_rows first, or raise the width."
            )
        K = self._distances.among_rows()
        K *= -1 / self._width
        if -4 * spread < LEAST_EXPONENT:
            np.maximum(K, LEAST_EXPONENT, out=K)
        np.exp(K, out=K)
        if 0 < spread < FAINT:
            return K, "the width is so large that all rows look alike"
        if len(K) > 1 and np.median(K.sum(axis=1)) < 1 + FAINT:
            return K, "the width is so small that most rows are like no other"
        return K, ""

    def _scores(self, X: Matrix) -> FloatArray:
        rows = self._design(X)
        parts: Iterable[FloatArray] = map(self._kernel, self._distances.of(rows))
        if rows.shape[0] * len(self._weights) <= SHARED_CELLS:
            parts = once(("test kernel", self._width), [self._distances, rows], lambda: [*parts])
        scores = np.vstack([part @ self._weights for part in parts])
        if not scores.any(axis=1).all():
            note(
                "kelm: some rows are too far from all training rows to be scored, and get no "
                "label. Raise the width, or put unit_rows first."
            )
        return scores

    def _predict(self, X: Matrix) -> Prediction:
        scores = self._scores(X)
        return Prediction(scores, scores > 0, 0.0)

    def _kernel(self, distances: FloatArray) -> FloatArray:
        distances *= -1 / self._width
        np.exp(distances, out=distances)
        return distances

    def _midpoint(self) -> float:
        return 0.0
