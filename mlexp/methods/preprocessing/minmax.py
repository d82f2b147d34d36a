"""Min-max scaling."""

from mlexp.core.arrays import FloatArray
from mlexp.methods.base import Grade
from mlexp.methods.families.scaler import KnownValues, Scaler


class MinMax(Scaler):
    """Maps each numeric feature's training range onto 0 to 1.

    New values are not clipped. Nominal features and missing values pass unchanged, and sparse
    data stays sparse where a feature's least value is 0. Mulan's ML-kNN is `[minmax, mlknn]`.
    """

    name = "minmax"
    cheap = True
    grade = Grade.VERIFIED
    choices = ("A feature that is constant in training is moved to 0, and not scaled.",)

    def _shift_and_scale(self, known: KnownValues) -> tuple[FloatArray, FloatArray]:
        return known.lowest, known.highest - known.lowest
