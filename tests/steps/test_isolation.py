"""A fit of a user's code does not depend on the fits before it, nor silently on a file."""

import textwrap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlexp.core.prediction import thresholded
from mlexp.engine.measuring import measure_all
from mlexp.metrics.evaluation import Evaluation

pytestmark = pytest.mark.usefixtures("folder")


def mine(source, name="rank", **params):
    Path("mine.py").write_text("import numpy as np\n" + textwrap.dedent(source))
    return {"use": f"./mine.py:{name}", **params}


@pytest.mark.parametrize(
    ("start", "body"),
    [
        ("n = 0", "global n; n += 1; return [n]"),
        ("n = {}", "return [n.setdefault(X.shape, variant + 1) - variant]"),
        ("class n: calls = []", "n.calls.append(0); return [len(n.calls)]"),
        ("n = np.zeros(1)", "n[0] += 1; return n"),
        ("import itertools; n = itertools.count(1)", "return [next(n)]"),
    ],
)
def test_each_fit_starts_from_the_file_as_it_loads(start, body, data, fit):
    step = mine(f"{start}\ndef rank(X, Y, variant=0): {body}", n_features=1)
    outcomes = fit(data, *([{**step, "variant": variant}, "mlnb"] for variant in range(3)))
    assert [outcome.selected for outcome in outcomes] == [(1,)] * 3
    assert "changes the module's variable `n`" in outcomes[1].notes[0]


def test_a_file_that_changes_nothing_is_loaded_once_and_keeps_its_caches(data, fit, capsys):
    source = """
        import functools
        from sklearn.base import BaseEstimator
        rng, SIZES = np.random.default_rng(0), [1, 2]
        CYCLE = []
        CYCLE += [CYCLE] * 900

        @functools.cache
        def table():
            print("computed")

        class Mine(BaseEstimator):
            def __init__(self, variant=0): self.variant = variant
            def fit(self, X, Y): table()
            def predict_proba(self, X): return rng.random((len(X), 3))
    """
    outcomes = fit(data, *(mine(source, "Mine", variant=variant) for variant in range(3)))
    assert capsys.readouterr().err == "computed\n"
    assert [outcome.notes for outcome in outcomes] == [()] * 3


@pytest.mark.parametrize("generator", ["np.random", "rng"])
def test_a_subclass_draws_the_same_whatever_ran_before(generator, data, fit):
    source = f"""
        from mlexp import MLNB
        rng = np.random.default_rng(0)
        class Mine(MLNB):
            def predict_proba(self, X): return {generator}.random((len(X), 3))
    """
    step = mine(source, "Mine")
    assert_array_equal(
        fit(data, step)[0].prediction.scores, fit(data, ["minmax", step], step)[1].prediction.scores
    )


@pytest.mark.parametrize(
    "source",
    [
        "def rank(X, Y): return np.loadtxt('order.txt')",
        "ORDER = np.loadtxt('order.txt')\ndef rank(X, Y): return ORDER",
    ],
)
def test_an_edit_to_a_file_that_the_code_reads_refits_it(source, lab):
    Path("reader.py").write_text(f"import numpy as np\n{source}")
    for order, fitted in [("2 1", 3), ("2 1", 0), ("0 4", 3), ("2 1", 0)]:
        Path("order.txt").write_text(order)
        results = lab.run({"M": [{"use": "./reader.py:rank", "n_features": 2}, "prior"]})
        assert (lab.fitted, set(results.selected.features)) == (fitted, {order})
        assert not results.manifest["notes"]


def test_a_new_version_of_an_imported_package_refits_it(lab, monkeypatch):
    Path("reader.py").write_text("def rank(X, Y):\n    if 0: import pond\n    return [0, 1]")
    for at, (version, fitted) in enumerate([("1", 3), ("1", 0), ("2", 3)]):
        (info := lab.folder / str(at) / "site-packages" / "pond-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: pond\nVersion: {version}\n")
        monkeypatch.syspath_prepend(info.parent)
        lab.run({"M": [{"use": "./reader.py:rank", "n_features": 2}, "prior"]})
        assert lab.fitted == fitted


def test_a_file_that_the_code_writes_itself_needs_no_watching(data, fit):
    step = mine("def rank(X, Y): np.save('t.npy', [2, 1]); return np.load('t.npy')")
    assert fit(data, [step, "mlnb"])[0].notes == ()


def test_a_metric_is_isolated_and_watched_as_a_step_is(load, data):
    mine("""
        n, rng = [], np.random.default_rng(0)
        def cost(Y, scores):
            n.append(0)
            return len(n) + rng.random() + np.loadtxt("offset.txt")
    """)
    found = {}
    for offset in (0, 10):
        Path("offset.txt").write_text(str(offset))
        metrics = '[{use: "./mine.py:cost", better: lower, watch: offset.txt}]'
        metric = load(f"methods: [mlnb]\nmetrics: {metrics}").definitions["cost"]
        case, column = Evaluation(data.Y, thresholded(np.zeros((60, 3)))), metric.column("mulan")
        first, second = (measure_all(case, [metric], "mulan", routine=False) for _ in range(2))
        assert first.figures[column] == second.figures[column]
        found[column] = first.figures[column]
    assert [int(value) for value in found.values()] == [1, 11]


def test_under_any_threshold_a_subclass_draws_what_it_draws_alone(data, fit):
    source = """
        from mlexp import MLNB
        class Mine(MLNB):
            def fit(self, X, Y, nominal=None):
                return super().fit(X + np.random.normal(size=X.shape), Y, nominal)
    """
    step = mine(source, "Mine")
    wrappers = [{"use": name, "base": step} for name in ("rcut", "scut")]
    (alone,), (second,), both = fit(data, step), fit(data, wrappers[1]), fit(data, *wrappers)
    for outcome in (second, *both):
        assert_array_equal(outcome.prediction.scores, alone.prediction.scores)
    assert_array_equal(both[1].prediction.decisions, second.prediction.decisions)


def test_a_subclass_is_not_given_the_work_that_it_replaces(data, fit):
    source = """
        from mlexp.methods.classifiers.plst import PLST
        class Mine(PLST):
            def _scatter(self, X, Z): return -super()._scatter(X, Z)
    """
    step = mine(source, "Mine", n_components=1)
    theirs, ours = fit(data, {"use": "plst", "n_components": 1}, step)
    assert not np.allclose(ours.prediction.scores, theirs.prediction.scores)
    assert_array_equal(ours.prediction.scores, fit(data, step)[0].prediction.scores)


@pytest.mark.parametrize("rows", ["::-1", "::2"])
def test_a_subclass_that_resamples_is_not_given_the_mask_of_other_rows(rows, data, fit):
    source = f"""
        from mlexp import BR
        class Mine(BR):
            def fit(self, X, Y, nominal=None): return super().fit(X[{rows}], Y[{rows}], nominal)
    """
    known = (data.Y == 1) | (np.arange(60) >= 20)[:, None]
    (masked,), (plain,) = (fit(d, mine(source, "Mine")) for d in (replace(data, known=known), data))
    assert_array_equal(masked.prediction.scores, plain.prediction.scores)
    assert "changes the rows or their labels" in masked.notes[0]
