"""Which files a report writes, and its tables of ablations, grids, times and chances."""

import json
import re

import numpy as np
import pytest

from mlexp.errors import ConfigError
from mlexp.report.analysis.statistics import bayesian_signed_rank
from tests.report.made import AP, HL, contents_of, make_results, mlexp, plots_of, table_of, tables

FIGURES = table_of("ABC", a=[0.7, 0.6, 0.9], b=[0.7, 0.5, 0.9], c=[0.8, 0.6, 0.9])


def files(folder, **report):
    results = make_results(folder, FIGURES, metrics=(AP, HL), report=report)
    plots = plots_of(results, report.get("figures", ()))
    return {table.name for table in contents_of(results).table_files}, set(plots)


def test_by_default_it_writes_what_a_paper_prints(tmp_path):
    by_metric = {f"metric-{AP}", f"metric-{HL}"}
    usual = {"summary", "ranks", "datasets", "friedman", "wilcoxon", "bayes", "times", *by_metric}
    diagrams = {f"cd-{AP}", f"cd-{HL}"}
    assert files(tmp_path) == (usual, diagrams)
    assert files(tmp_path, tables=["all"], figures=["all"]) == (
        usual | {"dataset-a", "dataset-b", "dataset-c"},
        diagrams | {f"radar-{AP}", f"radar-{HL}", "time-quality"},
    )
    chosen = files(tmp_path, tables=["metric", "dataset-b"], figures=["default", f"radar-{HL}"])
    assert chosen == (by_metric | {"dataset-b"}, diagrams | {f"radar-{HL}"})


def test_a_heat_map_stands_for_its_curves_on_several_datasets(tmp_path):
    grid = {"A": {f"k={k}, s={s}": k / 10 for k in (1, 2, 3) for s in (1, 2, 3)}}
    results = make_results(tmp_path, {"a": grid, "b": grid})
    assert set(plots_of(results, ())) == {"heat-a-of-a", "heat-b-of-a"}
    assert "curve-a-by-k" in plots_of(results, ["curve"])


def test_flags_choose_the_files_and_what_is_printed(tmp_path):
    make_results(tmp_path / "run", FIGURES)
    flags = "--table", "Ranks", "--figure", "none", "--out", tmp_path / "out"
    assert "Friedman" not in mlexp("compare", tmp_path / "run", *flags).stdout
    assert {path.stem for path in (tmp_path / "out").glob("*/*")} == {"all", "ranks"}
    assert "Did you mean 'radar'" in mlexp("compare", tmp_path / "run", "--figure", "rader").stderr


@pytest.mark.parametrize(
    ("report", "words"),
    [
        ({"figures": ["rader"]}, "no figure 'rader'. Did you mean 'radar'"),
        ({"rope": -1}, "rope must be a difference from 0 up"),
        ({"ablations": ["A"]}, "ablations must be a mapping"),
        ({"ablations": {"A": ["Z"]}}, "no method 'Z'"),
        ({"ablations": {"A": ["A"]}}, "cannot be one"),
        ({"ablations": {"A": "B"}, "control": "B"}, "is an ablation"),
    ],
)
def test_a_wrong_option_is_refused(lab, report, words):
    with pytest.raises(ConfigError, match=re.escape(words)):
        lab.run({"A": "prior", "B": "mlknn"}, report=report)


def test_ablations_have_their_own_table_and_stay_out_of_the_ranks(tmp_path):
    make_results(tmp_path, FIGURES, report={"ablations": {"A": ["C"]}})
    assert json.loads(mlexp("compare", tmp_path, "--json").stdout)[AP]["ranks"] == {"A": 1, "B": 2}
    shown = tables(tmp_path, "--digits", "1")
    assert "| c | 0.8±0.0 | **0.9±0.0**◦ |" in shown["Ablations of A"]
    assert not any("0.9±" in text for title, text in shown.items() if title != "Ablations of A")


@pytest.mark.parametrize(
    ("grid", "warning"),
    [
        ((1, 2, 3), "3 of 3 choices of k are at the edge of its grid, the smallest value"),
        ((3, 2, 1), "the largest value"),
        ((2, 1, 3), None),
        ((0, 1, 2), None),
        ((1, 2), None),
    ],
)
def test_choices_at_the_edge_of_a_grid_get_a_warning(tmp_path, grid, warning):
    figures = {"d": {"A": {f"k={k}": 0.5 for k in grid}, "B": 0.4}}
    cautions = " ".join(contents_of(make_results(tmp_path, figures, pick=["inner-cv"])).cautions)
    assert warning in cautions if warning else "edge" not in cautions
    row = f"| A | k | {', '.join(map(str, grid))} | {grid[0]} ×3 |"
    assert row in tables(tmp_path)["Grids and chosen values"]


def test_one_fit_is_timed_apart_from_the_search(lab):
    results = lab.run({"K": {"use": "mlknn", "k": [2, 3]}, "P": "prior"}, pick="inner-cv")
    shown = {table.name: table.body[0] for table in contents_of(results).tables}
    alone = (results.picks["fit_seconds"] + results.picks["predict_seconds"]).mean()
    assert shown["times-one-fit"][1].text == f"{alone:.3f}"
    assert 0 < alone < results.summary.loc[0, ["fit_seconds", "predict_seconds"]].sum()
    assert shown["times-one-fit"][2] == shown["times"][2]


def test_a_curve_that_is_only_averaged_keeps_its_time_beside_a_tuned_method(lab):
    curve = [{"use": "random", "n_features": [1, 2]}, "mlknn"]
    methods = {"K": {"use": "mlknn", "k": [2, 3]}, "R": curve}
    results = lab.run(methods, pick={"n_features": "mean", "default": "inner-cv"})
    shown = {table.name: table.body[0] for table in contents_of(results).tables}
    assert shown["times-one-fit"][2] == shown["times"][2]


@pytest.mark.parametrize(
    ("differences", "expected"),
    [
        ([0.03, 0.012, -0.004, 0.021, 0.002, -0.017, 0.009, 0.041], [0.623, 0.375, 0.002]),
        ([0.001, -0.002, 0.004, -0.03, -0.011, -0.026], [0, 0.438, 0.562]),
    ],
)
def test_the_bayesian_test_gives_baycomps_probabilities(differences, expected):
    """Of 100,000 draws. The tolerance is three standard errors of the two."""
    assert bayesian_signed_rank(np.array(differences), 0.01) == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize(("rope", "likeliest"), [("1%", "better"), ("0.01", "equivalent")])
def test_the_rope_is_a_share_of_the_figures_or_a_difference(tmp_path, rope, likeliest):
    make_results(tmp_path, {name: {"A": 0.020, "B": 0.025} for name in "abcdef"}, metrics=[HL])
    (pair,) = json.loads(mlexp("compare", tmp_path, "--json", "--rope", rope).stdout)[HL]["bayes"]
    assert (pair["a"], pair[likeliest] > 0.99) == ("A", True)
