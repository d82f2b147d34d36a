"""Standard scores."""

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.methods.base import Grade
from mlexp.methods.families.scaler import KnownValues, Scaler
from mlexp.methods.parameters import OneOf, Whole, param


class Standardize(Scaler):
    """Gives each numeric feature mean 0 and standard deviation 1 on the training rows.

    Nominal features and missing values pass unchanged. Centring makes sparse data dense, and is
    refused where that would be huge; `center: none` keeps it sparse, with the same distances.
    """

    name = "standardize"
    cheap = True
    grade = Grade.DEFINED
    choices = (
        "The variance divides by the count, as in scikit-learn; `ddof: 1` divides by one less.",
        "A feature that is constant in training is not scaled.",
    )

    center: str = param("mean", OneOf("mean", "none"), "what to subtract; none keeps zeros")
    ddof: int = param(0, Whole(0), "the variance divides by the count less this")

    def _shift_and_scale(self, known: KnownValues) -> tuple[FloatArray, FloatArray]:
        scale = known.deviations(self._value("ddof"))
        return known.means() if self._value("center") == "mean" else np.zeros_like(scale), scale
