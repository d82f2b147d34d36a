"""A selector as one function, and classes in the user's file."""

import pickle
import textwrap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mlexp.config import parse_method
from mlexp.errors import ConfigError
from mlexp.methods.external import calling
from mlexp.steps.build import build_step

pytestmark = pytest.mark.usefixtures("folder")


def mine(source, name="rank", **params):
    Path("mine.py").write_text("import numpy as np\n" + textwrap.dedent(source), encoding="utf-8")
    return {"use": f"./mine.py:{name}", **params}


def curve(step, *sizes):
    return [[{**step, "n_features": size}, "mlnb"] for size in sizes]


def test_one_call_serves_a_curve_and_its_prints_stay_off_the_results(data, fit, capsys):
    step = mine("def rank(X, Y, **params): print(X.shape, params); return [4, 0, 5]", alpha=2)
    assert [o.selected for o in fit(data, *curve(step, 1, 2, 3))] == [(4,), (4, 0), (4, 0, 5)]
    assert capsys.readouterr() == ("", "(40, 6) {'alpha': 2}\n")


def test_a_function_that_takes_n_features_is_asked_for_each_size(data, fit):
    step = mine("def rank(X, Y, n_features): return range(n_features, 2 * n_features)")
    assert [o.selected for o in fit(data, *curve(step, 1, "50%"))] == [(1,), (3, 4, 5)]


def test_a_function_may_declare_its_own_default_size(data, fit):
    step = mine("def rank(X, Y, n_features=4): return range(6)")
    assert fit(data, [step, "mlnb"])[0].selected == (0, 1, 2, 3)


def test_a_short_ranking_fails_only_the_sizes_beyond_it(data, fit):
    two, three = fit(data, *curve(mine("def rank(X, Y): yield from (1, 0)"), 2, 3))
    assert two.selected == (1, 0)
    assert three.error == "./mine.py:rank ranks 2 features, but n_features is 3."


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("None", "returned nothing"),
        ("[]", "shape (0,)"),
        ("np.zeros((2, 3))", "shape (2, 3)"),
        ("[0, np.nan]", "NaN"),
        ("[1, 2, 1]", "repeated index, 1"),
        ("X.var(axis=0)", "a score and not an index"),
        ("X[0] > 0", "repeated index"),
        ("np.arange(1, 7)", "index 6, which is out of range"),
        ("[-1, 0]", "index -1"),
        ("{0, 1}", "a set"),
        ("['a', 'b']", "not an array of numbers"),
        ("1 / 0", "ZeroDivisionError"),
        ("__import__('sys').exit(3)", "exit(3)"),
    ],
)
def test_a_faulty_ranking_is_reported_against_the_function(data, fit, result, words):
    (outcome,) = fit(data, *curve(mine(f"def rank(X, Y): return {result}"), 2))
    assert outcome.error.startswith("./mine.py:rank")
    assert words in outcome.error


def test_the_function_gets_dense_filled_copies_and_labels_that_do_not_overflow(data, fit):
    step = mine("""
        def rank(X, Y, nominal):
            assert type(X) is np.ndarray and not np.isnan(X).any() and not nominal.any()
            assert (Y * 100 * 2).max() == 200
            X[:], Y[:] = 0, 0
            return range(6)
    """)
    data.X[0, 0] = np.nan
    for dataset in (data, replace(data, X=sparse.csr_matrix(data.X))):
        own, plain = fit(dataset, *curve(step, 6), "mlnb")
        assert own.error is None
        assert_array_equal(own.prediction.scores, plain.prediction.scores)


def test_wide_sparse_data_is_not_made_dense_but_the_function_may_take_it(data, fit, monkeypatch):
    monkeypatch.setattr(calling, "MOST_DENSE_BYTES", 100)
    data = replace(data, X=sparse.csr_matrix(data.X))
    source = "def rank(X, Y): return np.argsort(X.getnnz(axis=0), kind='stable')\n"
    assert "rank.sparse = True" in fit(data, *curve(mine(source), 2))[0].error
    assert fit(data, *curve(mine(source + "rank.sparse = True"), 2))[0].selected == (0, 1)


def test_a_function_that_draws_from_the_global_generator_repeats(data):
    spec, _ = parse_method(curve(mine("def rank(X, Y): return np.random.permutation(6)"), 6)[0])

    def order(seed, split):
        np.random.seed()
        return list(build_step(spec, seed, split).fit(data.X, data.Y).selected_)

    assert order(0, "fold 1") == order(0, "fold 1")
    assert order(0, "fold 2") != order(0, "fold 1") != order(1, "fold 1")


@pytest.mark.parametrize(
    ("source", "params", "words"),
    [
        ("def rank(X, Y)\n  pass", {}, "mine.py:2: SyntaxError"),
        ("\nimport absent_package", {}, "line 3: ModuleNotFoundError"),
        ("raise SystemExit", {}, "line 2: SystemExit"),
        ("def rnak(X, Y): pass", {}, "Did you mean 'rnak'?"),
        ("rank = 3", {}, "Name a class or a function"),
        ("def rank(X): pass", {}, "rank(X, Y)"),
        ("def rank(X, Y, alpha): pass", {}, "needs `alpha`"),
        ("def rank(X, Y, alpha=1): pass", {"alhpa": 2}, "Did you mean 'alpha'?"),
        ("def rank(X, Y): pass", {"fit_on": "all"}, "uses labels"),
    ],
)
def test_a_faulty_file_is_refused_before_any_fit(source, params, words):
    with pytest.raises(ConfigError) as caught:
        parse_method([mine(source, **params), "mlnb"])
    assert words in str(caught.value)


def test_the_key_follows_the_source_and_its_helpers_but_not_the_path(folder):
    def digest(use="./mine.py:rank"):
        return parse_method([use, "mlnb"])[0].digest

    Path("helper.py").write_text("ORDER = [0]")
    mine("from helper import ORDER\ndef rank(X, Y): return ORDER")
    first = digest()
    Path("mine.py").rename("moved.py")
    assert digest("moved.py:rank") == first
    Path("helper.py").write_text("ORDER = [1]")
    second = digest("moved.py:rank")
    mine("from helper import ORDER\ndef rank(X, Y): return ORDER[:]")
    assert len({first, second, digest()}) == 3


def test_a_worker_runs_the_file_and_its_helpers_without_a_disk(data):
    Path("helper.py").write_text("ORDER = [3, 1]")
    step = mine("""
        from dataclasses import dataclass

        @dataclass
        class Options:
            size: "int" = 2

        def rank(X, Y):
            import helper
            return helper.ORDER[: Options().size]
    """)
    sent = pickle.dumps(parse_method(curve(step, 2)[0])[0])
    for file in ("mine.py", "helper.py"):
        Path(file).unlink()
    spec = replace(pickle.loads(sent), version="not loaded in this process")
    assert list(build_step(spec, 0, "given").fit(data.X, data.Y).selected_) == [3, 1]


PRIOR = """
    class Prior:
        def __init__(self, scale=1.0):
            self.scale = scale
        def fit(self, X, Y):
            self.prior = Y.mean(axis=0)
        def predict_proba(self, X):
            scores = np.tile(self.prior * self.scale, (len(X), 1))
            return %s
"""


def test_a_plain_class_is_a_classifier_or_a_base(data, fit):
    step = mine(PRIOR % "scores", "Prior", scale=0.5)
    for outcome in fit(data, step, {"use": "br", "base": step}):
        assert_array_equal(
            outcome.prediction.scores, np.tile(data.Y[:40].mean(axis=0) / 2, (20, 1))
        )


@pytest.mark.parametrize(
    ("result", "words"),
    [("scores.T", "shape (3, 20)"), ("scores * np.nan", "NaN"), ("scores * 9", "between 0 and 1")],
)
def test_faulty_scores_are_reported_against_the_class(data, fit, result, words):
    (outcome,) = fit(data, mine(PRIOR % result, "Prior"))
    assert outcome.error.startswith("./mine.py:Prior: predict_proba returned")
    assert words in outcome.error


def test_a_subclass_of_a_built_in_method_keeps_its_parameters(data, fit):
    step = mine("from mlexp import MLkNN\nclass Mine(MLkNN): pass", "Mine", k=3)
    own, built_in = fit(data, step, {"use": "mlknn", "k": 3})
    assert_array_equal(own.prediction.scores, built_in.prediction.scores)


def test_a_subclass_is_obeyed_in_a_sweep_and_along_a_curve(data, fit):
    source = """
        from mlexp import MLkNN
        class Mine(MLkNN):
            def predict_proba(self, X): return 1 - super().predict_proba(X)
            def predict(self, X): return self.predict_proba(X) > 0.7
    """

    def predictions(step):
        chains = [
            [{"use": "scls", "n_features": size}, {**step, "k": k}]
            for size in (2, 4)
            for k in (3, 5)
        ]
        return [outcome.prediction for outcome in fit(data, *chains)]

    plain = predictions({"use": "mlknn"})
    for found, expected in zip(predictions(mine(source, "Mine")), plain, strict=True):
        assert_array_equal(found.scores, 1 - expected.scores)
        assert_array_equal(found.decisions, 1 - expected.scores > 0.7)
