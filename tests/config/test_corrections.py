import pytest

from mlexp.config import parse_method


@pytest.mark.parametrize(("min_leaf", "is_as_released"), [(2, True), (25, True), (26, False)])
def test_stored_trees_are_fitted_again_only_if_their_leaves_are_large(min_leaf, is_as_released):
    (br,) = parse_method({"use": "br", "base": {"min_leaf": min_leaf}})
    assert (br.params["base"].version == "1") == is_as_released
