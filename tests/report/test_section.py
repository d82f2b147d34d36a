"""The template `new-selector` on small data, with its report checked against the stored trials."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mlexp.config import load_config
from mlexp.errors import ConfigError
from mlexp.results import read_results
from tests.fixtures.lab import allow_forks
from tests.report.made import AP, contents_of, mlexp, plots_of, tables

TEMPLATE = Path(__file__).parents[2] / "configs" / "new-selector.yaml"
CLAIM = "claims=[{method: Mine, outranks: Random}]"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("section"), np.random.default_rng(0)
    for name in "abc":
        X = random.normal(size=(45, 8))
        rows = np.column_stack([X, X[:, :3] + random.normal(size=(45, 3)) > 0])
        np.savetxt(
            folder / f"{name}.csv", rows, "%g", ",", header=",".join("abcdefghxyz"), comments=""
        )
    sizes = "n_features: [2, 4]"
    changes = [
        f"datasets={[{'path': str(path), 'labels': -3} for path in sorted(folder.glob('*.csv'))]}",
        "protocol.cv=3",
        "tune.folds=2",
        f"metrics=[{AP}]",
        f"methods={{Mine: [{{use: './new-selector.py:rank', {sizes}, alpha: [0.1, 1], "
        f"beta: [0, 1]}}, mlnb], Random: [{{use: random, {sizes}}}, mlnb]}}",
        CLAIM,
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mlexp.api.write_report", lambda *_: None)
        allow_forks(patch)
        flags = [f"--set={change}" for change in changes]
        said = mlexp("run", TEMPLATE, "--out", folder / "out", "-j", 1, "--json", *flags)
    assert said.exit_code == 0, said.stderr
    return read_results(folder / "out"), json.loads(said.stdout)


def tuned(results, table):
    """The rows of the settings that inner folds chose for Mine, with their sizes."""
    keys = ["dataset", "method", "split", "setting"]
    rows = table.merge(results.picks[keys], on=keys).query("method == 'Mine'")
    return rows.assign(size=rows["setting"].str.extract(r"n_features=(\d+)")[0].astype(int))


def test_the_template_is_short_and_gives_the_whole_section(run):
    assert len(TEMPLATE.read_text().splitlines()) <= 25
    names = {table.name for table in contents_of(run[0]).tables} | plots_of(run[0]).keys()
    assert names >= {
        *(f"{kind}-{AP}" for kind in ("metric", "cd", "bonferroni-dunn", "radar")),
        *(f"curves-{AP}-by-number-of-features", "heat-a-of-mine", "convergence-mine"),
        *("friedman", "stability", "times", "time-quality"),
    }


def test_the_curve_has_the_other_parameters_tuned_at_each_size(run):
    plot = plots_of(run[0])["curve-b-by-number-of-features"]
    mine, _, everything = plot.data.panels[0].series
    expected = tuned(run[0], run[0].folds).query("dataset == 'b'").groupby("size")[AP].mean()
    assert (mine.label, mine.xs, everything.label) == ("Mine", [2, 4], "All features")
    assert_allclose(mine.ys, expected)
    assert "The other parameters of Mine were chosen by average precision in 2-fold" in plot.caption


def test_the_table_and_its_test_use_the_mean_of_that_curve(run):
    results = run[0]
    mine = tuned(results, results.folds).query("dataset == 'a'").groupby("split")[AP].mean()
    rival = results.folds.query("dataset == 'a' and method == 'Random'").groupby("split")[AP].mean()
    table = tables(results.folder)["Average precision ↑"]
    assert f"{mine.mean():.3f}±{mine.std():.3f}" in table
    assert "Results are averaged over the number of features." in table
    t = (mine - rival).mean() / np.sqrt((1 / 3 + 1 / 2) * (mine - rival).var())
    data = json.loads(mlexp("compare", results.folder, "--dataset", "a", "--json").stdout)
    assert data[AP]["pairs"][0]["p"] == pytest.approx(2 * stats.t.sf(abs(t), 2))


def test_stability_is_kunchevas_index_of_the_tuned_subsets(run):
    indices = []
    for k, rows in tuned(run[0], run[0].selected).query("dataset == 'c'").groupby("size"):
        a, b, c = (set(features.split()) for features in rows["features"])
        indices += [(len(x & y) * 8 - k * k) / (k * (8 - k)) for x, y in ((a, b), (a, c), (b, c))]
    (table,) = contents_of(run[0]).sections["Stability"]
    assert table.body[2][1].text == f"{np.mean(indices):.3f}"


def test_convergence_shows_the_users_objective(run):
    panel = plots_of(run[0])["convergence-mine"].data.panels[0]
    setting = f"n_features=2, {panel.title.splitlines()[1]}"
    stored = run[0].convergence.query(f"dataset == 'a' and setting == '{setting}'")
    assert len(stored) > 1
    assert_allclose(panel.series[0].ys, stored["objective"])


def test_the_templates_selector_descends_and_finds_planted_features():
    rank = runpy.run_path(TEMPLATE.with_suffix(".py"))["rank"]
    X = np.random.default_rng(0).normal(size=(200, 10))
    assert set(rank(X, (X[:, [7, 3, 3]] > [0, 0, 0.5]).astype(int), alpha=0.3)[:2]) == {3, 7}
    assert (np.diff(rank.objective_) <= 0).all()


def test_run_prints_one_json_object(run):
    results, data = run
    assert list(data) == ["summary", "claims", "failures", "folder"]
    assert [row[AP] for row in data["summary"]] == results.summary[AP].tolist()
    (claim,) = data["claims"]
    assert (claim["holds"], claim["pick"]) == (True, "n_features=mean, default=inner-cv")
    assert (data["failures"], data["folder"]) == ([], str(results.folder))


def test_a_claim_is_refused_if_the_pick_leaves_a_curve():
    with pytest.raises(ConfigError, match="needs one figure per method"):
        load_config(TEMPLATE, [CLAIM, "pick.n_features=each", "report={}"])
