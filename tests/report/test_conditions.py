import json

import pytest
from numpy.testing import assert_allclose

from mlexp.report import failed_claims, text_report
from tests.report.made import AP, make_conditions, make_results, mlexp, plots_of, table_of, tables

CLEAN = table_of("AB", d1=[0.9, 0.8], d2=[0.7, 0.6])
DAMAGED = table_of("AB", d1=[0.3, 0.5], d2=[0.2, 0.4])
LEVELS = {"missing=0": CLEAN, "missing=0.4": DAMAGED}


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_conditions(tmp_path / "run", LEVELS)


def test_each_level_has_its_own_table_and_ranks():
    found = tables("run")
    assert "| Average rank | **1.00** | 2.00 |" in found["Average precision ↑ (missing=0)"]
    damaged = found["Average precision ↑ (missing=0.4)"]
    assert "| d1 | 0.3000±0.0000 | **0.5000±0.0000** |" in damaged
    assert "Of the positive training labels, 40% are hidden." in damaged
    assert "| A | **1.00** | 2.00 |" in found["Average ranks by condition ↓"]
    assert not [title for title in tables("run", "--condition", "missing=40%") if "=0)" in title]


def test_curves_run_over_the_level(run):
    found = plots_of(run)
    first, second = found[f"curves-{AP}-by-missing"].data.panels
    assert (first.title, first.xlabel, first.series[0].xs) == ("d1", "Missing labels (%)", [0, 40])
    assert_allclose([line.ys for line in second.series], [[0.7, 0.2], [0.6, 0.4]])
    assert {"curve-d1-by-missing", f"cd-{AP}-missing-0-4"} <= found.keys()


def test_a_sweep_is_not_averaged_over_the_conditions(tmp_path):
    levels = {f"noise={n}": {"d": {"A": {"k=1": 0.5 - n, "k=2": 0.6 - n}}} for n in (0, 0.2)}
    plot = plots_of(make_conditions(tmp_path / "swept", levels))["curve-d-by-k-noise-0-2"]
    assert_allclose(plot.data.panels[0].series[0].ys, [0.3, 0.4])


def test_json_names_its_condition_and_holds_the_others():
    result = mlexp("compare", "run", "--json")
    data = json.loads(result.stdout)[AP]
    assert (data["condition"], data["ranks"]) == ("missing=0", {"A": 1, "B": 2})
    assert data["conditions"]["missing=0.4"]["ranks"] == {"A": 2, "B": 1}
    assert "The JSON is for missing=0" in result.stderr


@pytest.mark.parametrize(
    ("scope", "fails"),
    [({}, 1), ({"condition": "missing=0"}, 0), ({"conditions": ["missing=40%"]}, 1)],
)
def test_a_claim_must_hold_under_each_condition_that_it_is_about(tmp_path, scope, fails):
    results = make_conditions(
        tmp_path / "c", LEVELS, claims=[{"method": "A", "beats": "B", **scope}]
    )
    assert failed_claims(results) == fails
    assert ("under missing=0.4: true on 0" in " ".join(text_report(results).split())) == bool(fails)


def test_against_compares_each_condition_with_its_own(tmp_path):
    make_conditions(tmp_path / "swapped", {"missing=0": DAMAGED, "missing=0.4": CLEAN})
    (tmp_path / "old.csv").write_bytes((tmp_path / "run/summary.csv").read_bytes())
    for old in ("run", "old.csv"):
        assert mlexp("compare", "run", "--against", old).exit_code == 0
        moved = json.loads(mlexp("compare", "swapped", "--against", old, "--json").stdout)["moved"]
        verdicts = {(move["condition"], move["verdict"]) for move in moved}
        assert verdicts == {("missing=0", "worse"), ("missing=0.4", "better")}
    narrowed = mlexp("compare", "swapped", "--against", "run", "--condition", "missing=0.4")
    assert narrowed.exit_code == 0


def test_a_plain_run_stands_for_level_0_only(tmp_path):
    make_results(tmp_path / "plain", CLEAN)
    assert mlexp("compare", "run", "--against", "plain").exit_code == 0
    assert mlexp("compare", "plain", "--against", "run").exit_code == 3
    (tmp_path / "paper.csv").write_text("AP,C\nd1,0.1\nd2,0.1\n")
    (tmp_path / "levels.csv").write_text(
        "dataset,condition,method,AP\nd1,Missing=40%,D,0.9\nd2,Missing=40%,D,0.9\n"
    )
    result = mlexp("compare", "run", "paper.csv", "levels.csv", "--json")
    conditions = json.loads(result.stdout)[AP]["conditions"]
    assert ["".join(tests["ranks"]) for tests in conditions.values()] == ["ABC", "ABD"]
    assert "paper.csv names no condition, so it is left out under missing=0.4." in result.stderr


def test_one_table_has_each_dataset_at_each_level():
    table = tables("run", "--digits", "1")["Average precision ↑ at each level"]
    assert "| d2 | 0 | **0.7±0.0** | 0.6±0.0 | | d2 | 0.4 | 0.2±0.0 | **0.4±0.0** |" in table
