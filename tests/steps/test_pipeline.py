"""A chain as one estimator."""

from dataclasses import replace

import numpy as np
from numpy.testing import assert_array_equal

import mlexp


def test_the_word_columns_are_followed_through_the_steps_as_in_a_run(data, fit):
    words = np.arange(6) >= 2
    data = replace(data, X=np.where(words, np.maximum(data.X, 0).round(), data.X), words=words)
    method = [{"use": "scls", "n_features": 4}, "tfidf", "mlknn"]
    train, test = data.split.train, data.split.test
    built = mlexp.build(method).fit(data.X[train], data.Y[train], words=words)
    assert_array_equal(built.predict_proba(data.X[test]), fit(data, method)[0].prediction.scores)
    unmarked = mlexp.build(method).fit(data.X[train], data.Y[train])
    assert (unmarked.predict_proba(data.X[test]) != built.predict_proba(data.X[test])).any()
