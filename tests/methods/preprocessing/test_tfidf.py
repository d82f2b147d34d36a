"""TF-IDF, against scikit-learn's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from mlexp import TfIdf
from mlexp.errors import DataError, MlexpWarning
from mlexp.methods.inputs import to_dense


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("counts", ["raw", "log"])
def test_words_are_weighted_from_the_training_rows_and_the_rest_pass(storage, counts):
    random = np.random.default_rng(0)
    words = random.poisson(0.15, (30, 40)).astype(float)
    others = np.column_stack([random.normal(size=30), random.integers(0, 3, 30)])
    others[25, 0] = np.nan
    X, levels = np.hstack([others, words]), np.array([0, 3] + [0] * 40)
    is_word = np.arange(42) >= 2
    step = TfIdf(counts=counts).fit(storage(X[:20]), None, levels, words=is_word)
    common = (words[:20] > 0).sum(axis=0) >= 2
    reference = TfidfTransformer(sublinear_tf=counts == "log").fit(words[:20, common])
    result = to_dense(step.transform(storage(X[20:])))
    assert 0 < common.sum() < 40
    assert_array_equal(result[:, :2], others[20:])
    assert_allclose(result[:, 2:], reference.transform(words[20:, common]).toarray())
    assert step.levels_out_.tolist() == [0, 3] + [0] * common.sum()


def test_max_words_keeps_those_in_the_most_rows():
    X = np.array([[9, 1, 1], [0, 1, 1], [0, 0, 1]])
    step = TfIdf(min_rows=1, max_words=2, words="all").fit(X)
    assert step.get_feature_names_out(list("abc")).tolist() == ["b", "c"]


def test_without_text_it_changes_nothing_and_says_so():
    with pytest.warns(MlexpWarning, match="words: all"):
        assert_array_equal(TfIdf().fit_transform(np.eye(3) * 2), np.eye(3) * 2)


def test_counts_that_were_centred_are_refused():
    with pytest.raises(DataError, match="before any scaler"):
        TfIdf(words="all").fit(np.eye(3) - 0.5)
