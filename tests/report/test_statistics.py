import itertools
import json
import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from mlexp.report.analysis import statistics
from mlexp.report.analysis.stability import stability
from mlexp.report.plots.critical_difference import cliques
from tests.report.made import AP, FAILED, HL, make_results, mlexp, table_of


def compared(*arguments):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    result = mlexp("compare", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout, parse_constant=refuse), result.stderr


@given(st.lists(st.integers(0, 4), min_size=1, max_size=9))
def test_ranks_equal_scipys(values):
    assert_array_equal(statistics.ranks(np.array(values) / 10), stats.rankdata(-np.array(values)))


def test_figures_that_differ_by_rounding_error_are_tied():
    assert_array_equal(statistics.ranks(np.array([0.1 + 0.2, 0.3, 0.2])), [1.5, 1.5, 3])


@pytest.mark.parametrize("shape", [(3, 3), (6, 7), (25, 15)])
def test_friedman_equals_scipys_without_ties(shape):
    merits = np.random.default_rng(0).random(shape)
    ours, theirs = statistics.friedman(statistics.ranks(merits)), stats.friedmanchisquare(*merits.T)
    assert_allclose([ours.chi2, ours.p], [theirs.statistic, theirs.pvalue], rtol=1e-12)


def test_friedman_with_ties_as_worked_by_hand():
    # R = 1.375, 1.875, 2.75, so chi2 = 4 (12.96875 - 12) and F = 3 chi2 / (8 - chi2).
    result = statistics.friedman(np.array([[1, 2, 3], [1.5, 1.5, 3], [1, 3, 2], [2, 1, 3]]))
    f = 11.625 / 4.125
    assert_allclose(result, [3.875, math.exp(-3.875 / 2), f, (1 + f / 3) ** -3, result.exact])


@pytest.mark.parametrize("shape", [(4, 2), (7, 2), (4, 3), (2, 4)])
def test_the_exact_friedman_p_counts_every_order(shape):
    ranked = statistics.ranks(
        np.random.default_rng(0).integers(4, size=shape) + np.arange(shape[1])
    )
    orders = np.array(list(itertools.product(*map(itertools.permutations, ranked))))
    uneven = (orders.sum(axis=1) ** 2).sum(axis=1)
    assert statistics.friedman(ranked).exact == pytest.approx((uneven >= uneven[0]).mean())


@pytest.mark.parametrize(("k", "n", "expected"), [(5, 3, 3.175), (6, 3, 3.955), (6, 4, 3.425)])
def test_the_critical_difference_matches_published_values(k, n, expected):
    # They come from a table of q with three decimals, and are then rounded themselves.
    rounding = 5e-4 * math.sqrt(k * (k + 1) / (6 * n)) + 5e-4
    assert statistics.critical_difference(k, n, 0.1) == pytest.approx(expected, abs=rounding)


@pytest.mark.parametrize(("k", "alpha"), [(2, 0.05), (10, 0.1), (70, 0.001), (5, 0.9)])
def test_nemenyis_quantile_equals_scipys(k, alpha):
    q = statistics.critical_difference(k, 1, alpha) / math.sqrt(k * (k + 1) / 12)
    assert stats.studentized_range.sf(q, k, np.inf) == pytest.approx(alpha, rel=1e-7)


@pytest.mark.parametrize(
    ("k", "alpha", "q"), [(2, 0.05, 1.960), (5, 0.05, 2.498), (10, 0.05, 2.773), (6, 0.1, 2.326)]
)
def test_bonferroni_dunn_matches_demsars_table(k, alpha, q):
    found = statistics.bonferroni_dunn(k, 12, alpha) / math.sqrt(k * (k + 1) / 72)
    assert found == pytest.approx(q, abs=5e-4)


@pytest.mark.parametrize(
    ("subsets", "d", "expected"),
    [
        ([[0, 1], [0, 2], [0, 1, 3]], 5, (11 / 56, 0.016081)),
        ([[0, 1], [0, 1], [0, 2]], 5, (4 / 9, ((0.740797 - 4 / 9) / 1.959964) ** 2)),
        ([[0, 1], [2, 3]], 4, (-1, 0)),
        ([[0, 1], [1, 0]], 4, (1, 0)),
        ([[0, 1], [1, 0]], 2, (np.nan, np.nan)),
        ([[0, 1]], 4, (np.nan, np.nan)),
    ],
)
def test_stability_as_worked_by_hand(subsets, d, expected):
    assert_allclose(stability(list(map(np.array, subsets)), d), expected, atol=1e-6)


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=8).filter(any))
def test_wilcoxon_equals_a_count_over_every_pattern_of_signs(gaps):
    nonzero = np.array([gap for gap in gaps if gap])
    ranks = stats.rankdata(abs(nonzero))
    sums = [abs(ranks @ signs) for signs in product((-1, 1), repeat=len(ranks))]
    expected = np.mean(np.array(sums) >= abs(ranks @ np.sign(nonzero)))
    # Subtracting leaves rounding error, which must not break the ties.
    noisy = (0.7 + np.array(gaps) / 100) - 0.7
    assert statistics.wilcoxon(noisy) == pytest.approx(expected)


@pytest.mark.parametrize("n", [2, 6, 8, 14, 50, 51])
@pytest.mark.parametrize("digits", [1, 9])
def test_wilcoxon_equals_scipys(n, digits):
    gaps = np.random.default_rng(n).normal(0.1, 0.3, n).round(digits)
    # SciPy 1.13 has another default for small samples with ties.
    method = stats.PermutationMethod() if n <= 13 else "auto"
    assert statistics.wilcoxon(gaps) == pytest.approx(stats.wilcoxon(gaps, method=method).pvalue)


def test_holm_as_worked_by_hand():
    adjusted = statistics.holm(np.array([0.04, 0.01, 0.6, 0.035, 0.7]))
    assert_allclose(adjusted, [0.14, 0.05, 1, 0.14, 1])


def test_the_t_test_is_the_paired_test_with_a_larger_variance():
    gaps = np.random.default_rng(0).normal(0.01, 0.01, 10)
    t = stats.ttest_1samp(gaps, 0).statistic / math.sqrt(1 + 10 / 9)
    assert statistics.corrected_t_test(gaps, 1 / 9) == pytest.approx(2 * stats.t.sf(t, 9))


def test_bars_join_the_longest_runs_within_the_critical_difference():
    assert cliques([1, 1.5, 2.2, 2.4, 5], 1.0) == [(0, 1), (1, 3)]


def test_json_has_the_promised_shape_and_respects_each_direction(tmp_path):
    figures = table_of("ABC", d1=[0.9, 0.8, 0.7], d2=[0.6, 0.7, 0.5], d3=[0.9, 0.4, 0.1])
    make_results(tmp_path, figures, metrics=[AP, HL])
    data, _ = compared(tmp_path)
    differences = ["nemenyi_cd", "bonferroni_dunn_cd"]
    tests = ["friedman", "iman_davenport", *differences, "pairs", "bayes"]
    assert list(data[AP]) == ["ranks", *tests, "elo"]
    assert data[AP]["ranks"] == pytest.approx({"A": 4 / 3, "B": 5 / 3, "C": 3})
    assert data[HL]["ranks"] == pytest.approx({"A": 8 / 3, "B": 7 / 3, "C": 1})
    friedman = {"chi2": 14 / 3, "p": math.exp(-7 / 3), "exact_p": 7 / 36}
    assert data[AP]["friedman"] == pytest.approx(friedman)
    assert data[AP]["iman_davenport"] == pytest.approx({"F": 7, "p": 4 / 81})
    assert data[AP]["pairs"][1] == {"a": "A", "b": "C", "p": 0.25, "p_holm": 0.75}


def test_a_control_is_tested_against_each_other_method_only(tmp_path):
    make_results(tmp_path, table_of("ABC", d1=[0.9, 0.8, 0.7], d2=[0.8, 0.7, 0.5], d3=[1, 0.4, 0]))
    pairs = compared(tmp_path, "--control", "c")[0][AP]["pairs"]
    assert pairs == [{"a": "C", "b": other, "p": 0.25, "p_holm": 0.5} for other in "AB"]


def test_complete_agreement_gives_valid_json_and_its_exact_chance(tmp_path):
    make_results(tmp_path, {f"d{n}": {"A": 0.9, "B": 0.8, "C": 0.7} for n in range(3)})
    assert compared(tmp_path)[0][AP]["iman_davenport"] == {"F": None, "p": pytest.approx(1 / 36)}
    assert "0.0278" in " ".join(mlexp("compare", tmp_path).stdout.split())


@pytest.mark.parametrize("datasets", [1, 4])
def test_identical_methods_get_p_of_one(tmp_path, datasets):
    folds = [0.5, 0.6, 0.8]
    make_results(tmp_path, {f"d{n}": {"A": folds, "B": folds} for n in range(datasets)})
    data = compared(tmp_path)[0][AP]
    assert data["pairs"] == [{"a": "A", "b": "B", "p": 1, "p_holm": 1}]
    assert data["friedman"]["p"] == (1 if datasets > 1 else None)


@pytest.mark.parametrize(
    ("pick", "gaps"),
    [("inner-cv", [0.1, 0.2, 0]), ("best-on-test", [0.3, 0.2, 0.4]), ("mean", [0.2, 0.2, 0.2])],
)
def test_one_dataset_is_tested_on_the_folds_behind_each_pick(tmp_path, pick, gaps):
    sweep = {"k=1": [0.6, 0.7, 0.5], "k=2": [0.8, 0.7, 0.9]}
    make_results(tmp_path, {"d": {"A": sweep, "B": [0.5, 0.5, 0.4]}}, pick=[pick])
    gaps = np.add(gaps, [0, 0, 0.1])
    t = gaps.mean() / math.sqrt((1 / 3 + 1 / 2) * gaps.var(ddof=1))
    assert compared(tmp_path)[0][AP]["pairs"][0]["p"] == pytest.approx(2 * stats.t.sf(t, 2))


def test_methods_on_different_splits_are_not_paired(tmp_path):
    make_results(tmp_path / "a", {"d": {"A": [0.5, 0.6, 0.7]}}, seed=0)
    make_results(tmp_path / "b", {"d": {"B": [0.1, 0.3, 0.2]}}, seed=1)
    data, said = compared(tmp_path / "a", tmp_path / "b")
    assert data[AP]["pairs"] == []
    assert "No test is possible" in said


def test_a_dataset_with_a_failed_cell_is_left_out_and_named(tmp_path):
    figures = table_of("AB", d1=[0.9, 0.8], d2=[0.9, 0.8], bad=[0.1, [0.9, FAILED, 0.9]])
    make_results(tmp_path, figures)
    data, said = compared(tmp_path)
    assert data[AP]["ranks"] == {"A": 1, "B": 2}
    assert "missing or failed figures: bad." in said


def test_a_method_that_would_leave_one_dataset_is_left_out_instead(tmp_path):
    figures = table_of("ABC", d1=[0.9, 0.8, 1], d2=[0.9, 0.8, FAILED], d3=[0.7, 0.8, FAILED])
    make_results(tmp_path, figures)
    data, said = compared(tmp_path)
    assert data[AP]["ranks"] == pytest.approx({"A": 4 / 3, "B": 5 / 3})
    assert "missing or failed figures: C." in said


def test_a_run_on_one_of_a_papers_datasets_is_ranked_there(tmp_path):
    make_results(tmp_path / "run", {"d1": {"Mine": 0.9}})
    (tmp_path / "paper.csv").write_text("AP,A,B\nd1,0.5,0.6\nd2,0.5,0.4\nd3,0.5,0.4\n")
    data, said = compared(tmp_path / "run", tmp_path / "paper.csv")
    assert data[AP]["ranks"] == {"Mine": 1, "A": 3, "B": 2}
    assert "figures: d2 and d3." in said


@pytest.mark.parametrize(("datasets", "too_few"), [(5, True), (6, False)])
def test_it_says_when_no_difference_could_be_significant(tmp_path, datasets, too_few):
    make_results(tmp_path, {f"d{n}": {"A": 0.9, "B": n / 10} for n in range(datasets)})
    printed = mlexp("compare", tmp_path).stdout
    assert ("too few" in printed) == too_few
    assert ("(A wins)" in printed) != too_few


def test_a_method_never_competes_with_itself(tmp_path):
    row = {"A": {"k=1": 0.4, "k=2": 0.9}, "B": 0.5, "C": 0.6}
    make_results(tmp_path, {"d1": row, "d2": row}, pick=["each", "inner-cv", "best-on-test"])
    for pick, ranks in {
        "each": {"B": 2, "C": 1},
        "inner-cv": {"A": 3, "B": 2, "C": 1},
        "best-on-test": {"A": 1, "B": 3, "C": 2},
    }.items():
        assert compared(tmp_path, "--pick", pick)[0][AP]["ranks"] == ranks
    data, said = compared(tmp_path)
    assert data[AP]["ranks"]["A"] == 3
    assert "for the pick inner-cv" in said
