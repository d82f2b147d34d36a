from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlexp.core.prediction import Prediction
from mlexp.engine.packing import largest_size, pack, unpack


@pytest.mark.parametrize("n_values", [1, 2, 256, 257, 3000, 10**9])
@pytest.mark.parametrize("shape", [(1, 1), (7, 3), (900, 41)])
@pytest.mark.parametrize("midpoint", [None, 0.0])
def test_unpacking_gives_back_every_bit(n_values, shape, midpoint):
    rng = np.random.default_rng(n_values)
    scores = np.asfortranarray(np.sin(rng.integers(n_values, size=shape)) * 1e300)
    packed = pack(Prediction(scores, decisions := rng.random(shape) < 0.3, midpoint))
    found = unpack(packed)
    assert found.scores.tobytes() == scores.tobytes()
    assert_array_equal(found.decisions, decisions)
    assert found.midpoint == midpoint
    assert len(packed) <= largest_size(SimpleNamespace(Y=decisions), len(scores))


def test_the_best_scores_come_back_with_their_zeros_and_all_decisions():
    scores = np.array([[0.0, -1, -2, -3], [0.1, 0.2, 0.7, 0.6]])
    found = unpack(pack(Prediction(scores, scores > -1.5, 0.0).cut_to(2)))
    assert (found.scores.indices.tolist(), found.midpoint) == ([0, 1, 2, 3], 0)
    assert found.scores.data.tolist() == [0, -1, 0.7, 0.6]
    assert_array_equal(found.decisions.toarray(), scores > -1.5)


def test_distinct_scores_take_the_largest_size():
    scores = np.random.default_rng(0).random((99, 3))
    assert len(pack(Prediction(scores, scores > 0.5))) == largest_size(
        SimpleNamespace(Y=scores), 99
    )


def test_scores_with_few_values_take_little_over_a_byte_each():
    scores = np.random.default_rng(0).integers(11, size=(1000, 20)) / 11
    assert len(pack(Prediction(scores, scores > 0.5))) < 1.2 * scores.size
