"""`mlexp.score`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, label_ranking_loss

import mlexp

rng = np.random.default_rng(0)
Y, SCORES = rng.integers(2, size=(30, 4)), rng.random((30, 4))


def test_it_gives_scikit_learns_figures_and_matches_columns_by_name():
    expected = {"micro_f1": f1_score(Y, SCORES >= 0.5, average="micro")}
    expected["ranking_loss"] = label_ranking_loss(Y, SCORES)
    frames = pd.DataFrame(Y), pd.DataFrame(SCORES).iloc[:, ::-1]
    for given in [(Y, SCORES), frames, (Y, 9 * SCORES, SCORES >= 0.5)]:
        assert mlexp.score(*given, metrics=list(expected)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ((Y, 9 * SCORES), "give the `decisions`"),
        ((SCORES, Y), "only 0 and 1"),
        ((Y, SCORES.T), "shape"),
    ],
)
def test_what_would_give_a_wrong_figure_is_refused(given, words):
    with pytest.raises(mlexp.MlexpError, match=words):
        mlexp.score(*given)
