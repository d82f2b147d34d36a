"""BP-MLL against gradient descent by finite differences of its loss."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlexp import BPMLL, MlexpError
from mlexp.methods.classifiers.bpmll import best_thresholds
from tests.methods.samples import mixed

X, Y, _ = mixed(1, rows=12)
X = X[:, :3]
SCALED = 1.6 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 0.8


def outputs(weights, row):
    hidden = np.tanh(np.append(row, 1) @ weights[:8].reshape(4, 2))
    return np.tanh(np.append(hidden, 1) @ weights[8:].reshape(3, 4))


@pytest.mark.parametrize("share_known", [1, 0.8])
def test_training_descends_the_pairwise_loss_row_by_row(share_known):
    known = np.random.default_rng(1).random(Y.shape) < share_known
    present, absent = known & (Y == 1), known & (Y == 0)

    def loss(weights, i):
        c = outputs(weights, SCALED[i])
        return np.exp(c[absent[i]] - c[present[i], None]).mean()

    rng, objective = np.random.default_rng(0), []
    weights = rng.uniform(-0.5, 0.5, 20)
    for _ in range(2):
        losses = []
        for i in rng.permutation(np.flatnonzero(present.any(axis=1) & absent.any(axis=1))):
            losses.append(loss(weights, i))
            rises = [loss(weights + h, i) - loss(weights - h, i) for h in 1e-6 * np.eye(20)]
            weights = 0.99 * weights - 0.3 * np.array(rises) / 2e-6
        objective.append(np.mean(losses))
    model = BPMLL(hidden=2, rate=0.3, decay=0.01, epochs=2).fit(X, Y, known=known)
    c = np.array([outputs(weights, row) for row in SCALED])
    assert_allclose(model.predict_proba(X), (c + 1) / 2, atol=1e-7)
    assert_allclose(model.objective_, objective, atol=1e-7)
    inputs = np.column_stack([c, np.ones(len(c))])
    line = np.linalg.lstsq(inputs, best_thresholds(c, present * 1 - absent))[0]
    assert_array_equal(model.predict(X), c > (inputs @ line)[:, None])


def test_a_rows_threshold_makes_the_fewest_errors():
    c = np.tile([0.5, -0.5, 0.1, 0.1], (5, 1))
    signs = [[1, -1, 1, 1], [1, -1, -1, -1], [-1, -1, -1, -1], [1, 1, 1, 1], [1, -1, -1, 1]]
    assert_allclose(best_thresholds(c, np.array(signs)), [-0.2, 0.3, 0.6, -0.6, -0.2])


def test_a_network_too_large_is_refused_with_a_way_out():
    with pytest.raises(MlexpError, match="Lower hidden"):
        BPMLL(hidden=10**8).fit(X, Y)
