"""A parameter that is a list of steps or chains, and a chain as a base."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import mlexp
from mlexp.config import parse_method
from mlexp.core.spec import every_step
from mlexp.steps.build import build_step

MINE = """
import numpy as np
from mlexp.methods.base import Classifier
from mlexp.methods.families.base_learner import as_whole_step
from mlexp.methods.parameters import Members, param

class Mean(Classifier):
    uses_known = True
    name = "mean"
    members: list | None = param(None, Members(), "whose scores are averaged")

    def _fit(self, X, Y, levels):
        data = self._data_of(X, Y, levels)
        self.members_ = [as_whole_step(member)._fit_on(data) for member in self.members]

    def _scores(self, X):
        return np.mean([member._prediction(X).probabilities for member in self.members_], axis=0)

class Known(Classifier):
    uses_known = True
    def _fit(self, X, Y, levels):
        self.facts_ = self._data_of(X, Y, levels).facts
"""
MEAN = "./mine.py:Mean"
MEMBERS = ["prior", ["minmax", "kelm"], "sklearn.neighbors:KNeighborsClassifier"]

pytestmark = pytest.mark.filterwarnings("ignore::mlexp.MlexpWarning")


@pytest.fixture(autouse=True)
def mine(folder):
    Path("mine.py").write_text(MINE, encoding="utf-8")


def mean_of(*members):
    return {"use": MEAN, "members": list(members)}


def scores_of(method, data):
    return mlexp.build(method).fit(data.X[:40], data.Y[:40]).predict_proba(data.X[40:])


def test_members_score_as_they_do_alone(data, fit):
    expected = np.mean([scores_of(member, data) for member in MEMBERS], axis=0)
    assert_allclose(scores_of(mean_of(*MEMBERS), data), expected)
    (outcome,) = fit(data, mean_of(*MEMBERS))
    assert_allclose(outcome.prediction.scores, expected)


def test_every_step_is_found_and_is_in_the_key():
    chain = parse_method(mean_of(*MEMBERS))
    uses = [step.use for step in every_step(chain)]
    assert uses == [MEAN, "prior", "chain", "minmax", "kelm", MEMBERS[2]]
    assert pickle.loads(pickle.dumps(chain))[0].digest == chain[0].digest

    def key(*members):
        return parse_method(mean_of(*members))[0].digest

    assert key("ML-kNN") == key(["mlknn"]) == key({"use": "mlknn", "k": 10})
    others = ["mlknn"], ["minmax", "mlknn"], ["minmax", {"use": "mlknn", "k": 3}]
    assert len({*map(key, others), key("mlknn", "prior"), key("prior", "mlknn")}) == 5


def test_twins_get_different_seeds_which_other_members_do_not_change():
    def seeds(*members, seed=0):
        built = build_step(parse_method(mean_of(*members))[0], seed, "given").members
        lasts = (getattr(member, "steps", [member])[-1] for member in built)
        return [last.random_state for last in lasts]

    first, second = seeds("ecc", "ecc")
    assert first != second
    assert seeds("rakel", "ecc", ["minmax", "ecc"])[1:] == [first, second]
    assert seeds("ecc", seed=1) != [first]
    assert seeds({"use": "ecc", "random_state": 7}) == [7]


def test_the_list_is_no_sweep_but_may_hold_some(settings):
    text = f"{{use: '{MEAN}', members: [prior, [minmax, {{use: mlknn, k: %s}}]]}}"
    assert [setting.label for setting in settings(text % 3)] == [""]
    for found in (
        settings(text % [3, 5]),
        settings(text % 1, "methods.M.members.1.mlknn.k=[3, 5]"),
    ):
        assert [setting.label for setting in found] == ["k=3", "k=5"]
        assert [s.chain[0].members[1].members[1].params["k"] for s in found] == [3, 5]


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ("[]", "members must be a list of classifiers"),
        ("[prior, []]", "needs at least one step"),
        ("[prior, klem]", "Did you mean 'kelm'?"),
        ("[minmax, kelm]", "as in [minmax, mlknn]"),
        ("[[prior, kelm]]", "prior passes no features on"),
        ("[[{use: pca, fit_on: all}, kelm]]", "Remove `fit_on: all`"),
        ("[{use: scores, file: a.csv}]", "scores must be the first step"),
        ("[[minmax, {use: cc, order: [1, 0]}]]", "on tiny, cc"),
    ],
)
def test_a_wrong_member_is_refused_before_any_fit(refusal, members, words):
    message = refusal(f"methods:\n  M: {{use: '{MEAN}', members: {members}}}")
    assert message.startswith("study.yaml:2: ")
    assert words in message


def test_a_chain_passes_on_what_is_known_of_the_rows(data):
    known, words = np.arange(180).reshape(60, 3) % 7 > 0, np.arange(6) % 2 == 0
    method = mean_of([{"use": "random", "n_features": 3}, "./mine.py:Known"])
    model = mlexp.build(method).fit(data.X, data.Y, groups=np.arange(60), known=known, words=words)
    selector, last = model.members_[0].steps_
    assert_array_equal(last.facts_["known"], known)
    assert_array_equal(last.facts_["groups"], np.arange(60))
    assert_array_equal(last.facts_["words"], words[selector.get_support()])


def test_a_base_is_a_chain_where_a_list_cannot_be_a_sweep(settings):
    found = settings("{use: br, base: [c45, [{use: pca, n_components: 2}, kelm]]}")
    assert [setting.label for setting in found] == ["base=c45", "base=pca(n_components=2)+kelm"]
    assert len(settings("{use: br, base: [c45, mlnb]}")) == 2


def test_a_chain_under_a_threshold_scores_as_it_does_alone(data):
    chain = [{"use": "random", "n_features": 3}, "kelm"]
    model = mlexp.build({"use": "rcut", "base": {"literal": chain}})
    model = pickle.loads(pickle.dumps(clone(model).fit(data.X[:40], data.Y[:40])))
    assert_array_equal(model.predict_proba(data.X[40:]), scores_of(chain, data))


def test_a_chain_under_br_is_fitted_to_each_label(data):
    chain = [{"use": "sklearn.feature_selection:SelectKBest", "k": 1}, "kelm"]
    alone = [mlexp.build(chain).fit(data.X[:40], y[:40, None]) for y in data.Y.T]
    expected = np.hstack([model.predict_proba(data.X[40:]) for model in alone])
    assert_allclose(scores_of({"use": "br", "base": [chain]}, data), expected)


def test_members_run_in_workers_are_cited_and_are_saved_in_a_model():
    config = {
        "datasets": {"path": "tiny.csv", "labels": -3},
        "protocol": {"cv": 2},
        "methods": {"M": mean_of(*MEMBERS[:2]), "T": {"use": "rcut", "base": [MEMBERS[1]]}},
    }
    results = mlexp.run(config, out="out", jobs=2)
    assert not results.manifest["failures"]
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "of prior and [minmax (range [0.0, 1.0]), then kelm (Huang" in page
    for heading in "MT":
        model = mlexp.train(config, method=heading)
        model.save("m.mlexp")
        again = mlexp.load_model("m.mlexp", trust=heading == "M")
        assert_array_equal(again.predict_proba("tiny.csv"), model.predict_proba("tiny.csv"))
