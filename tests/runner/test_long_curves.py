"""A curve on one split is shared among workers, and nothing else changes."""

import pytest

from tests.fixtures.lab import assert_same_numbers

ONE_SPLIT = {"protocol": {"ratios": [0.7]}}
SIZES = [1, 2, 3, 4, 5]
SCALED = """
import mlexp

class Doubled(mlexp.SCLS):
    def transform(self, X):
        return 2 * super().transform(X) + 1
"""


@pytest.mark.parametrize(
    "steps",
    [
        ["minmax", {"use": "mfslm", "n_features": SIZES}, {"use": "mlknn", "k": [2, 5]}],
        [{"use": "pmu", "n_features": SIZES}, {"use": "scls", "n_features": 2}, "br"],
        [{"use": "pca", "n_components": SIZES}, "mlknn"],
        [{"use": "./scaled.py:Doubled", "n_features": SIZES}, "mlnb"],
    ],
)
def test_two_workers_give_the_tables_of_one(lab, steps):
    (lab.folder / "scaled.py").write_text(SCALED)
    one = lab.run({"M": steps}, **ONE_SPLIT)
    two = lab.run({"M": steps}, out=lab.folder / "two", jobs=2, **ONE_SPLIT)
    assert_same_numbers(one, two)
    assert (two.summary.status == "ok").all()
    assert one.manifest["notes"] == two.manifest["notes"]


def test_the_selector_runs_once_and_its_points_run_in_several_processes(lab):
    lab.run({"M": [lab.rank(n_features=[1, 2, 3, 4, 5, 6]), lab.prior()]}, jobs=3, **ONE_SPLIT)
    selecting = [call for call in lab.calls() if "threads" in call]
    assert len(selecting) == 1
    assert len({call["pid"] for call in lab.calls() if "stuck" in call}) == 3
    assert lab.fitted == 7


def test_the_selectors_time_counts_once_in_a_divided_curve(lab):
    (lab.folder / "slow.py").write_text(
        "import time\n"
        "def rank(X, Y):\n"
        "    end = time.process_time() + 0.5\n"
        "    while time.process_time() < end: pass\n"
        "    return range(X.shape[1])\n"
    )
    steps = [{"use": "./slow.py:rank", "n_features": SIZES}, lab.prior()]
    results = lab.run({"M": steps}, jobs=2, pick="mean", **ONE_SPLIT)
    assert 0.5 <= results.summary.fit_seconds[0] < 1
    assert 0.5 <= results.manifest["cpu_seconds"] < 1


def test_a_size_that_fails_in_the_selector_fails_alone(lab):
    (lab.folder / "short.py").write_text("def rank(X, Y):\n    return [0, 1, 2, 3]\n")
    steps = [{"use": "./short.py:rank", "n_features": SIZES}, "mlknn"]
    results = lab.run({"M": steps}, jobs=2, **ONE_SPLIT)
    assert list(results.summary.status) == ["ok"] * 4 + ["failed"]
