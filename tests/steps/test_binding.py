"""Sparse and dense copies share a key only where the code cannot tell them apart."""

from dataclasses import replace
from pathlib import Path

import pytest
from scipy import sparse

from mlexp.config import parse_method
from mlexp.engine.keys import trial_key
from mlexp.steps.binding import bind


@pytest.mark.parametrize(
    ("method", "differs"),
    [
        ("mlknn", False),
        ("sklearn.naive_bayes:GaussianNB", False),
        (["sklearn.preprocessing:MinMaxScaler", "mlknn"], False),
        (["./mine.py:dense", "mlknn"], False),
        (["./mine.py:either", "mlknn"], True),
        ("./mine.py:Subclass", True),
        ({"use": "br", "base": "sklearn.linear_model:SGDClassifier"}, True),
        (["sklearn.decomposition:TruncatedSVD", "mlknn"], True),
    ],
)
def test_the_storage_is_in_the_key_of_outside_code_that_sees_it(method, differs, data, folder):
    Path("mine.py").write_text(
        "from mlexp import MLkNN\nclass Subclass(MLkNN): pass\n"
        "def dense(X, Y): pass\ndef either(X, Y): pass\neither.sparse = True"
    )
    chain = parse_method(method)
    copies = data, replace(data, X=sparse.csr_matrix(data.X))
    dense, other = (trial_key("", bind(chain, copy, data.split)) for copy in copies)
    assert dense == trial_key("", chain)
    assert (dense != other) == differs
