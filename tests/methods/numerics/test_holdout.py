import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mlexp.methods.numerics.holdout import cut_parts, random_parts


@given(st.lists(st.integers(0, 9), min_size=1, max_size=40), st.sampled_from([2, 3, 7, [5]]))
def test_every_row_is_in_one_part_and_no_group_in_two(groups, parts):
    groups = np.array(groups)
    found = random_parts(len(groups), parts, np.random.default_rng(0), groups)
    assert sorted(np.concatenate(found)) == list(range(len(groups)))
    assert sum(len(set(groups[part])) for part in found) == len(set(groups))
    assert all(len(part) for part in found)
    assert len(found) >= min(2, len(set(groups)))


def test_a_cut_moves_to_the_nearest_boundary_between_groups():
    found = cut_parts(np.arange(8), 2, np.array([5, 1, 5, 5, 1, 2, 2, 2]))
    assert [part.tolist() for part in found] == [[0, 2, 3], [1, 4, 5, 6, 7]]
