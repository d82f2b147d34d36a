import re

from hypothesis import given
from hypothesis import strategies as st

from mlexp.io.filenames import readable_names


def test_a_name_gets_a_hash_only_if_it_would_collide():
    found = readable_names(["ML-kNN", "PMU+ML-kNN", "BR", "BR+", "Peña", "a b", "A-B", "a-b"])
    assert list(found.values())[:5] == ["ml-knn", "pmu-ml-knn", "br", "br-plus", "pena"]
    assert found["a-b"] == "a-b"
    assert all(re.fullmatch("a-b--[0-9a-f]{10}", found[name]) for name in ("a b", "A-B"))


@given(st.lists(st.text("aA-_ +./é艺", max_size=4) | st.sampled_from(["CON", "x" * 99, "x" * 98])))
def test_names_are_safe_and_distinct_in_any_order(names):
    found = readable_names(names)
    assert len(set(found.values())) == len(set(names))
    assert all(re.fullmatch(r"(?!con$)[a-z0-9][a-z0-9_-]{0,59}", part) for part in found.values())
    assert readable_names(reversed(names)) == found
