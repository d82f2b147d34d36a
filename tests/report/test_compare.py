import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mlexp.report.output import write
from tests.report.made import AP, FAILED, HL, make_results, mlexp

SCRIPT = Path(__file__).parents[2] / "docs" / "check-results.sh"
OLD = {"d": {"A": (0.5, 0.2), "B": (0.6, 0.3)}}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_with_no_argument_it_prints_the_run_that_finished_last_and_writes_nothing(tmp_path):
    for name, year in (("a", 2021), ("b", 2023), ("c", 2022)):
        make_results(tmp_path / "results" / name, {"d": {f"from {name}": 0.5}}, finished=str(year))
    before = set(tmp_path.rglob("*"))
    assert "from b" in mlexp("compare").stdout
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "no finished run under results/"),
        (["nowhere"], "no such results folder"),
        (["."], "not a results folder"),
        (["run", "--metric", "coverag"], "Did you mean 'coverage'"),
        (["run", "--metric", "coverage"], "no figures for coverage"),
        (["wide.csv", "--metric", "coverag"], "Did you mean 'coverage'"),
        (["run", "--control", "Z"], "They have: A, B"),
        (["run", "--alpha", "5"], "--alpha"),
        (["run", "--alpha", "nan"], "must be a number"),
        (["run", "--format", "latx"], "Did you mean 'latex'"),
        (["run", "--tolerance", "0.1"], "needs --against"),
        (["run", "--against", "run", "--tolerance", "-1%"], "from 0 up"),
        (["run", "--against", "run", "--tolerance", "coverag=1"], "Did you mean 'coverage'"),
        (["run", "--method", "Z"], "They have: A, B"),
        (["run", "--method", "A", "--control", "B"], "not among the methods shown"),
        (["run", "--condition", "missing=0.2"], "no condition"),
        (["run", "--pick", "best"], "best-on-test"),
        (["run", "--latex-name", "A"], "its LaTeX"),
        (["run", "--latex-width", "3"], "345pt"),
        (["run", "--metric", "ap", "--format", "docx"], "--out"),
    ],
)
def test_a_mistake_gets_a_message_and_status_2(tmp_path, arguments, words):
    make_results(tmp_path / "run", OLD, metrics=[AP, HL])
    (tmp_path / "wide.csv").write_text("dataset,A\nd,0.5\n")
    result = mlexp("compare", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_word_without_the_extra_says_how_to_get_it(tmp_path, monkeypatch):
    make_results(tmp_path, {"d": {"A": 0.5}})
    monkeypatch.setattr(write, "find_spec", lambda name: None)
    result = mlexp("compare", tmp_path, "--format", "docx")
    assert result.exit_code == 2
    assert "office extra" in result.stderr


@pytest.mark.parametrize(
    ("new", "status", "words"),
    [
        ({"A": (0.5, 0.2), "B": (0.6, 0.3)}, 0, "Nothing moved"),
        ({"A": (0.9, 0.1), "B": (0.6, 0.3)}, 0, "0.5000 0.9000 +0.4000 better"),
        ({"A": (0.49, 0.21), "B": (0.6, 0.3)}, 0, "-0.0100 worse, within tolerance"),
        ({"A": (0.499999, 0.2), "B": (0.6, 0.3)}, 0, "0.4999990"),
        ({"A": (0.48, 0.2), "B": (0.6, 0.3)}, 3, "d A average_precision 0.5000 0.4800"),
        ({"A": (0.5, 0.22), "B": (0.6, 0.3)}, 3, "d A hamming_loss 0.2000 0.2200"),
        ({"A": (0.5, 0.2)}, 3, "missing"),
        ({"A": (0.5, 0.2), "B": FAILED}, 3, "failed"),
        ({"A": (0.5, 0.2), "B": (0.6, 0.3), "C": 0.1}, 0, "new"),
    ],
)
def test_against_fails_on_what_got_worse_or_went_missing(tmp_path, new, status, words):
    make_results(tmp_path / "old", OLD, metrics=[AP, HL])
    make_results(tmp_path / "new", {"d": new}, metrics=[AP, HL])
    result = mlexp("compare", "new", "--against", "old", "--tolerance", 0.01)
    assert result.exit_code == status
    assert words in " ".join(result.stdout.split())


def test_against_misses_a_dropped_metric_or_setting_unless_narrowed(tmp_path):
    sweep = {"k=1": 0.5, "k=2": 0.6, "k=3": 0.7}
    make_results(tmp_path / "old", {"d": {"A": sweep}}, metrics=[AP, HL])
    make_results(tmp_path / "metric", {"d": {"A": sweep}})
    make_results(tmp_path / "setting", {"d": {"A": {"k=1": 0.5, "k=2": 0.6}}}, metrics=[AP, HL])
    assert mlexp("compare", "metric", "--against", "old").exit_code == 3
    assert mlexp("compare", "metric", "--against", "old", "--metric", HL).exit_code == 3
    assert mlexp("compare", "metric", "--against", "old", "--metric", AP).exit_code == 0
    assert "A (k=3)" in mlexp("compare", "setting", "--against", "old").stdout


def test_against_takes_published_figures(tmp_path):
    make_results(tmp_path / "new", {"yeast": {"A": {"k=1": 0.5, "k=2": 0.7}}}, pick=["mean"])
    (tmp_path / "paper.csv").write_text("AP,A\nYeast,0.61\n")
    for tolerance, status in ((0.01, 0), (0.005, 3)):
        result = mlexp("compare", "new", "--against", "paper.csv", "--tolerance", tolerance)
        assert result.exit_code == status


def test_a_report_with_nothing_to_draw_or_test_loads_no_heavy_library(tmp_path):
    make_results(tmp_path / "run", {"d1": {"A": 0.5}, "d2": {"A": 0.6}})
    code = (
        "import sys; from mlexp.cli import main;"
        "main(['compare', 'run', '--out', 'out', '--format', 'text'], standalone_mode=False);"
        "print('loaded', *sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8")
    heavy = {"numba", "sklearn", "matplotlib", "scipy.stats", "docx", "openpyxl"}
    assert not heavy.intersection(printed.partition("loaded")[2].split())
    assert (tmp_path / "out/report.html").is_file()


def test_the_example_script_guards_claims_and_accepted_figures(tmp_path):
    random = np.random.default_rng(0)
    X = random.normal(size=(60, 3))
    table = np.column_stack([X, X[:, :2] > 0])
    np.savetxt("mine.csv", table, "%g", ",", header="a,b,c,y1,y2", comments="")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}

    def check(method, claim):
        Path("study.yaml").write_text(
            f"datasets: [{{path: mine.csv, labels: -2}}]\nprotocol: {{cv: 2}}\n"
            f"methods: {{Mine: {method}}}\n"
            f"claims: [{{method: Mine, metric: hamming_loss, {claim}}}]\n"
        )
        command = ["sh", SCRIPT, "study.yaml", "accepted", "0.005"]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    first = check("mlnb", "equals: 0.9, within: 0.01")
    assert (first.returncode, "FAILS" in first.stdout) == (3, True), first.stderr
    shutil.copytree("results/ci", "accepted")
    same = check("mlnb", "equals: 0, within: 1")
    assert (same.returncode, "Nothing moved" in same.stdout) == (0, True)
    worse = check("[{use: random, n_features: 1}, mlnb]", "equals: 0, within: 1")
    assert (worse.returncode, "worse" in worse.stdout) == (3, True)


@pytest.mark.parametrize(
    ("tolerances", "faults"),
    [
        (["2%"], [HL]),
        (["1.9%"], [AP, HL]),
        (["5%"], []),
        (["2%", "Hamming loss=0.01"], []),
        (["hl=5%"], [AP]),
        (["hl=0", "1"], [HL]),
    ],
)
def test_tolerances_may_be_relative_and_for_one_metric(tmp_path, tolerances, faults):
    make_results(tmp_path / "old", OLD, metrics=[AP, HL])
    make_results(tmp_path / "new", {"d": {"A": (0.49, 0.21), "B": (0.6, 0.3)}}, metrics=[AP, HL])
    flags = [word for tolerance in tolerances for word in ("--tolerance", tolerance)]
    result = mlexp("compare", "new", "--against", "old", "--json", *flags)
    data = json.loads(result.stdout)
    assert (data["ok"], result.exit_code) == (not faults, 3 * bool(faults))
    assert [move["metric"] for move in data["moved"] if not move["ok"]] == faults
    assert sorted(move["change"] for move in data["moved"]) == pytest.approx([-0.01, 0.01])
    assert data[AP]["ranks"] == {"A": 2, "B": 1}


@pytest.mark.parametrize("picks", [["each"], ["mean"], ["each", "inner-cv", "best-on-test"]])
@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}])
def test_against_takes_a_copy_of_a_runs_summary(tmp_path, picks, dialect):
    figures = {"d": {"A": {"k=1, s=1": 1 / 3, "k=2, s=1": 0.7}, "B": 1e-5 / 3, "C": FAILED}}
    make_results(tmp_path / "old", figures, pick=picks).summary.to_csv(
        "ok.csv", index=False, **dialect
    )
    assert "Nothing moved" in mlexp("compare", "old", "--against", "ok.csv").stdout
    figures["d"]["A"]["k=2, s=1"] = 0.6
    make_results(tmp_path / "new", figures, pick=picks)
    assert mlexp("compare", "new", "--against", "ok.csv").exit_code == 3
    assert "0.0000" in mlexp("compare", "ok.csv").stdout
    head, _, rest = Path("ok.csv").read_text("utf-8-sig").partition("\n")
    Path("ok.csv").write_text(f"{head.replace('_', ' ').title()}\n{rest}")
    assert "Nothing moved" in mlexp("compare", "old", "--against", "ok.csv").stdout


def test_a_users_metric_in_a_summary_is_missed_if_the_run_drops_it(tmp_path):
    summary = make_results(tmp_path / "new", OLD, metrics=[AP, HL]).summary
    summary.assign(mine=0.5, mine_std=0.1).to_csv("old.csv", index=False)
    result = mlexp("compare", "new", "--against", "old.csv")
    assert (result.exit_code, result.stdout.count("missing")) == (3, 3)


def test_the_configs_report_hides_nothing_from_against(tmp_path):
    make_results(tmp_path / "old", {"d": {"A": 0.5, "B": 0.6}})
    make_results(tmp_path / "new", {"d": {"A": 0.5, "B": 0.1}}, report={"methods": ["A"]})
    assert mlexp("compare", "new", "--against", "old").exit_code == 3
    assert mlexp("compare", "new", "--against", "old", "--method", "A").exit_code == 0


def test_a_warning_names_the_run_that_differs(tmp_path):
    for name in "abc":
        make_results(tmp_path / name, {"d": {name: 0.5}}, seed=int(name == "a"))
    words = "a differs from b and c in splits: a has seed 1; b and c have seed 0."
    assert words in mlexp("compare", "a", "b", "c").stderr
