"""The counting core gives the entropies of the plain contingency tables."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import mutual_info_score

from mlexp.methods.numerics.information import Counts
from tests.methods.selectors import literal


def counts_of(codes, Y):
    return Counts(sparse.csr_matrix(codes, dtype=float), np.asarray(Y, dtype=np.int8))


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 4), st.integers(1, 9))
def test_every_quantity_equals_its_definition(seed, n_rows, n_labels, n_values):
    rng = np.random.default_rng(seed)
    codes = rng.integers(-1, n_values, (n_rows, 5)) * (rng.random((n_rows, 5)) < [0, 0.2, 1, 1, 1])
    Y = rng.random((n_rows, n_labels)) < rng.random(n_labels)
    counts, F, L = counts_of(codes, Y), literal.variables(codes), literal.variables(Y)
    pairs = [
        (counts.entropy, [literal.entropy(f) for f in F]),
        (counts.relevance, [literal.relevance(f, L) for f in F]),
        (counts.label_information, [[literal.information(f, y) for y in L] for f in F]),
        (counts.label_pair_interaction, [literal.among_labels(f, L) for f in F]),
    ]
    for s in range(5):
        pairs.append((counts.information(s), [literal.information(f, F[s]) for f in F]))
        pairs.append((counts.interaction(s), [literal.with_picked(f, [F[s]], L) for f in F]))
    for found, expected in pairs:
        assert_allclose(found, expected, rtol=0, atol=1e-12)


def test_information_is_scikit_learns_in_bits():
    codes = np.random.default_rng(0).integers(0, [2, 3, 50], (200, 3))
    counts = counts_of(codes, np.zeros((200, 1)))
    for f, s in combinations(range(3), 2):
        expected = mutual_info_score(codes[:, f], codes[:, s]) / np.log(2)
        assert counts.information(s)[f] == pytest.approx(expected, abs=1e-12)


def test_the_parts_of_an_exclusive_or_interact_by_minus_one_bit():
    counts = counts_of([[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]])
    assert_array_equal(counts.relevance, [0, 0])
    assert_array_equal(counts.interaction(1), [-1, 0])


def test_renamed_values_tie_exactly_even_over_many_labels():
    rng = np.random.default_rng(0)
    feature = rng.integers(0, 3, 500)
    codes = np.column_stack([feature, 2 - feature, np.ones(500)])
    first, second, constant = counts_of(codes, rng.random((500, 300)) < 0.1).label_pair_interaction
    assert first == second != 0
    assert constant == 0
