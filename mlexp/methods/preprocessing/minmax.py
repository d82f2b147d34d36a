"""Min-max scaling."""

from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.methods.base import Grade
from mlexp.methods.families.scaler import KnownValues, Scaler
from mlexp.methods.parameters import Interval, param


class MinMax(Scaler):
    """Maps each numeric feature's training range onto 0 to 1, or another `range`.

    New values are not clipped. Nominal features and missing values pass unchanged, and sparse
    data stays sparse where a feature's least value is 0. Mulan's ML-kNN is `[minmax, mlknn]`.
    """

    name = "minmax"
    cheap = True
    grade = Grade.VERIFIED
    choices = ("A feature that is constant in training is moved to the low end, and not scaled.",)

    range: Any = param((0, 1), Interval(), "the two ends, such as [-1, 1]", omit_default=True)

    def _shift_and_scale(self, known: KnownValues) -> tuple[FloatArray, FloatArray]:
        low, high = self._value("range")
        scale = (known.highest - known.lowest) / (high - low)
        return known.lowest - low * np.where(scale > 0, scale, 1), scale
