import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mlexp.report.analysis.elo import bradley_terry, ratings
from tests.report.made import AP, FAILED, contents_of, make_results, mlexp, table_of


def rated(folder, figures):
    return ratings(contents_of(make_results(folder, figures)).leading[0])


@pytest.mark.parametrize("k", [2, 3, 12])
def test_the_ratings_are_those_of_logistic_regression_on_the_games(k):
    wins = np.random.default_rng(k).poisson(np.arange(1, k + 1)[:, None], (k, k)) * (1 - np.eye(k))
    winners, losers = np.nonzero(1 - np.eye(k))
    games, counts = np.eye(k)[winners] - np.eye(k)[losers], wins[winners, losers] + 0.5 / (k - 1)
    model = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-10)
    model.fit(np.vstack([games, -games]), np.repeat([1, 0], len(games)), np.tile(counts, 2))
    expected = 1000 + (model.coef_[0] - model.coef_.mean()) * 400 / np.log(10)
    assert bradley_terry(wins) == pytest.approx(expected, abs=0.01)


def test_json_has_each_rating_within_its_interval(tmp_path):
    make_results(tmp_path, table_of("AB", a=[0.9, 0.1], b=[0.9, 0.1], c=[0.9, 0.1], d=[0.1, 0.9]))
    elo = json.loads(mlexp("compare", tmp_path, "--json").stdout)[AP]["elo"]
    # With the added tie, A wins 3.5 games to 1.5.
    assert elo["A"]["rating"] == pytest.approx(1000 + 200 * np.log10(3.5 / 1.5), abs=0.01)
    assert elo["A"]["low"] <= 1000 < elo["A"]["rating"] < elo["A"]["high"]
    assert (elo["A"]["win_rate"], elo["B"]["datasets"]) == (0.75, 4)


def test_skipping_the_hard_datasets_gains_nothing_and_a_failure_loses(tmp_path):
    gappy = tmp_path / f"{AP}.csv"
    gappy.write_text("dataset,A,B,C\na,.9,.8,.7\nb,.9,.8,.7\nc,.2,-,.1\nd,.2,-,.1\n")
    elo = json.loads(mlexp("compare", gappy, "--json").stdout)[AP]["elo"]
    assert [(name, own["datasets"]) for name, own in elo.items()] == [("A", 4), ("B", 2), ("C", 4)]
    assert rated(tmp_path, table_of("AB", a=[FAILED, 0.1], b=[0.9, 0.1]))["A"].win_rate == 0.5
