import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logit

from mlexp.methods.numerics import losses

Z = np.array([[2, -1, 0.5, -3], [-0.5, 1.5, 0, 1]])
KEPT, FULL = np.array([[1, 0, 0, 0], [0, 0, 0, 1]]), np.array([[1, 0, 1, 0], [0, 0, 0, 1]])
LOGITS = logit(np.array([[0.9, 0.2, 0.6, 0.1], [0.3, 0.7, 0.4, 0.8]]))
CASES = [
    ("an", KEPT, (), (0.580573, -0.014900, 0.033617)),
    ("an_ls", KEPT, (), (0.649320, -0.002401, 0.021118)),
    ("wan", KEPT, (), (0.230205, -0.014900, 0.011206)),
    ("epr", KEPT, (1.5,), (0.079271, -0.010813, 0.007654)),
    ("role", KEPT, (1.5, LOGITS), (0.610383, -0.006607, 0.008136)),
    ("em", KEPT, (0.1,), (0.014185, -0.014900, -0.002458)),
    ("asl", FULL, (0, 4, 0.05), (1.450432, -0.119203, 0.000578)),
    ("asl", FULL, (1, 4, 0.05), (0.814528, -0.014209, 0.000578)),
    ("zlpr", FULL, (), (1.587833, -0.038848, 0.129748)),
]
"""The value and the first two slopes. All but zlpr's are from the authors' code."""


@pytest.mark.parametrize(("name", "y", "settings", "expected"), CASES)
def test_a_loss_has_its_authors_value_and_gradient(name, y, settings, expected):
    value, slope, *_ = getattr(losses, name)(Z, y, np.ones(Z.shape), *settings)
    assert (value, *slope[0, :2]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("case", [c for c in CASES if c[0] not in ("role", "asl")], ids=str)
def test_a_gradient_is_the_slope_of_the_value_under_a_mask(case):
    (name, y, settings, _), known = case, np.array([[1, 0, 1, 1], [1, 1, 0, 1]])

    def loss(z):
        return getattr(losses, name)(z.reshape(Z.shape), y * known, known, *settings)

    slopes = approx_fprime(Z.ravel(), lambda z: loss(z)[0])
    assert loss(Z)[1].ravel() == pytest.approx(slopes, abs=1e-6)
