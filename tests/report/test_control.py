"""Marks against a control, the answer of a study, and the options that shape its tables."""

import json
import math

import numpy as np
import pytest
from scipy import stats

from mlexp.report import text_report
from mlexp.report.analysis.standings import standings
from tests.report.made import AP, HL, contents_of, make_results, mlexp, table_of, tables

MINE = [0.60, 0.70, 0.80]
ROW = {
    "Mine": MINE,
    "Worse": [0.5, 0.59, 0.71],
    "Noisy": [0.59, 0.5, 0.6],
    "Better": [0.7, 0.81, 0.89],
}


def corrected_p(ours, theirs):
    gaps = np.subtract(ours, theirs)
    return float(2 * stats.t.sf(gaps.mean() / math.sqrt((1 / 3 + 1 / 2) * gaps.var(ddof=1)), 2))


def test_marks_follow_the_corrected_t_test_and_each_metrics_direction(tmp_path):
    make_results(tmp_path, {"d1": ROW, "d2": ROW | {"Worse": MINE}}, metrics=[AP, HL])
    found = tables(tmp_path, "--control", "Mine", "--digits", 1)
    table = found["Average precision ↑"]
    assert "| d1 | <ins>0.7±0.1</ins> | 0.6±0.1• | 0.6±0.1 | **0.8±0.1**◦ |" in table
    assert "| Win/tie/loss of Mine | | 1/1/0 | 2/0/0 | 0/0/2 |" in table
    assert "| By t-test (•/tie/◦) | | 1/1/0 | 0/2/0 | 0/0/2 |" in table
    assert "corrected resampled t-test at α = 0.05" in table
    assert "| By t-test (•/tie/◦) | | 0/1/1 | 0/2/0 | 2/0/0 |" in found["Hamming loss ↓"]
    assert "| Worse | 0.6±0.1• | **0.6±0.1**◦ | 1/0/1 |" in found["d1"]


def test_a_mark_appears_exactly_at_its_p_value(tmp_path):
    make_results(tmp_path, {"d": {name: ROW[name] for name in ("Mine", "Noisy")}})
    p = corrected_p(MINE, ROW["Noisy"])
    for alpha, is_marked in ((p * 1.001, True), (p * 0.999, False)):
        table = tables(tmp_path, "--control", "Mine", "--alpha", alpha)["Average precision ↑"]
        assert ("0.0551•" in table) == is_marked


def test_figures_without_shared_splits_are_named_as_untested(tmp_path):
    make_results(tmp_path / "run", {"d1": ROW, "d2": ROW})
    (tmp_path / "paper.csv").write_text("AP,Theirs\nd1,0.1\nd2,0.1\n")
    table = tables(tmp_path / "run", tmp_path / "paper.csv", "--control", "Mine")
    assert "| 0/0/2 | |" in table["Average precision ↑"]
    assert "not tested: Theirs, on d1 and d2." in table["Average precision ↑"]


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (2, "it is not significantly better than any other method."),
        (6, "its lead over the runner-up is not significant. It is significantly better than C."),
        (12, "it is significantly better than every other method."),
    ],
)
def test_the_answer_says_who_won_by_how_much_and_how_surely(tmp_path, count, words):
    # Nemenyi's CD for three methods is 3.314 / sqrt(count).
    figures = table_of("BAC", **{f"d{n}": [0.2, 0.1 - n % 2 / 50, 0.3] for n in range(count)})
    assert contents_of(make_results(tmp_path, figures, metrics=[HL])).answers == [
        f"A has the best average rank over {count} datasets in Hamming loss. In Hamming loss it "
        f"beats the runner-up, B, on {count} of them, and is 0.1100 ahead on average. "
        f"At α = 0.05 {words}"
    ]


def beaten(folder, figures, **report):
    """The methods that the answer calls significantly worse than the best."""
    (standing,) = standings(contents_of(make_results(folder, figures, report=report)).leading[0])
    return standing.beaten


@pytest.mark.parametrize(("control", "expected"), [(None, "D"), ("A", "CD"), ("B", "D")])
def test_only_a_best_that_is_the_control_gets_the_smaller_difference(tmp_path, control, expected):
    # Nemenyi's CD is 2.098 and Bonferroni-Dunn's 1.955, and C is 2 ranks behind.
    figures = table_of("ABCD", **{f"d{n}": [0.9, 0.8, 0.7, 0.6] for n in range(5)})
    assert beaten(tmp_path, figures, control=control) == list(expected)


def test_nothing_is_significant_unless_the_overall_test_rejects(tmp_path):
    # The ends are 19 ranks apart and the CD is 14.8, but F(19, 57) is only 1.12.
    middle = list(np.linspace(0.2, 0.8, 18))
    rows = {f"d{n}": [0.9, *middle[:: (-1) ** n], 0.1] for n in range(4)}
    assert beaten(tmp_path, table_of([f"m{n}" for n in range(20)], **rows)) == []


@pytest.mark.parametrize(("control", "pairs"), [(None, 3), ("A", 2), ("B", 3)])
def test_a_lead_on_one_dataset_is_corrected_for_the_pairs_tested(tmp_path, control, pairs):
    figures = {"d": {"A": MINE, "B": ROW["Worse"], "C": ROW["Worse"]}}
    p = pairs * corrected_p(MINE, ROW["Worse"])
    for alpha, expected in ((p * 1.001, ["B", "C"]), (p * 0.999, [])):
        assert beaten(tmp_path, figures, control=control, alpha=alpha) == expected


def test_an_answer_from_the_best_of_a_sweep_comes_with_a_warning(tmp_path):
    contents = contents_of(make_results(tmp_path, {"d": {"A": {"k=1": 0.1, "k=2": 0.9}, "B": 0.5}}))
    assert contents.answers[0].startswith("With each sweep at its best on the test rows: A is")
    assert "optimistically biased: A." in contents.cautions[0]


@pytest.mark.parametrize(("methods", "datasets"), [(10, 12), (40, 12), (90, 1), (90, 3)])
def test_a_run_prints_two_screens_at_most_and_says_where_the_rest_is(tmp_path, methods, datasets):
    row = {f"m{n}": n / 100 for n in range(methods)}
    claims = [
        {"method": "m0", "beats": "m1", "metric": AP},
        {"method": "m0", "beats": "m1", "metric": HL},
    ]
    figures = {f"d{n}": row for n in range(datasets)}
    text = text_report(make_results(tmp_path, figures, metrics=[AP, HL], claims=claims))
    assert len(text.splitlines()) <= 72
    assert all(words in text for words in (str(tmp_path / "report.html"), "1 of 2 hold", "FAILS"))
    assert f"m{methods - 1}" in text


def test_the_configs_report_shapes_the_tables_and_flags_override_it(tmp_path):
    report = {"methods": ["C", "A"], "datasets": ["d3", "d1"], "digits": 1, "control": "A"}
    figures = table_of("ABC", d1=[0.9, 0.8, 0.7], d2=[0.1, 0.6, 0.7], d3=[0.5, 0.9, 0.1])
    make_results(tmp_path / "run", figures, report=report)
    table = tables(tmp_path / "run")["Average precision ↑"]
    assert "| Dataset | C | A |" in table
    assert "| d3 | 0.1±0.0• | **0.5±0.0** | | d1 |" in table
    assert "| Average rank | 2.00 | **1.00** |" in table
    table = tables(tmp_path / "run", "--method", "b,c", "--dataset", "D2")["Average precision ↑"]
    assert "| Dataset | B | C |" in table
    assert table.endswith(
        "| d2 | 0.6±0.0 | **0.7±0.0** | Bold: best. Metrics follow the mulan convention."
    )
    (tmp_path / "paper.csv").write_text("AP,Theirs\nd1,0.1\nd3,0.1\n")
    data = json.loads(mlexp("compare", tmp_path / "run", tmp_path / "paper.csv", "--json").stdout)
    assert list(data[AP]["ranks"]) == ["C", "A", "Theirs"]


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize(
    ("columns", "figure", "methods"),
    [("", "", "A | B"), (",AP", ",0.51", "A | B"), (",AP", ",0.6", r"A \[extra.csv\]§")],
)
def test_a_file_that_adds_a_metric_adds_no_method(tmp_path, columns, figure, methods, first):
    make_results(tmp_path / "run", table_of("AB", d=[0.512, 0.4]))
    (tmp_path / "extra.csv").write_text(f"dataset,method,Mine ↑{columns}\nD,A,0.61{figure}\n")
    found = tables(*[tmp_path / "extra.csv", tmp_path / "run"][:: 1 if first else -1])
    assert f"| {methods} |" in found["CPU seconds per split"] + found["d"]
    assert ("0.61§" in found["d"]) == (methods == "A | B")
    assert "§ Quoted from extra.csv" in found["d"]


def test_an_added_metric_costs_a_sweep_none_of_its_rows(tmp_path):
    make_results(tmp_path / "run", {"d": {"A": {"k=1": 0.5, "k=2": 0.7}}})
    (tmp_path / "extra.csv").write_text("dataset,method,Mine ↑\nd,A,0.61\n")
    table = tables(tmp_path / "run", tmp_path / "extra.csv")["d"]
    assert all(
        row in table for row in ("| A | k=1 | 0.5", "| A | k=2 | **0.7", "| A | | – | 0.61§")
    )


def test_the_best_of_a_sweep_gets_the_t_test_of_that_setting(tmp_path):
    sweep = {"k=1": ROW["Noisy"], "k=2": ROW["Better"]}
    (swept,), (alone,) = (
        contents_of(make_results(tmp_path / name, {"d": {"A": figures, "B": MINE}})).leading[0]
        for name, figures in (("swept", sweep), ("alone", sweep["k=2"]))
    )
    assert swept.pairs == alone.pairs != []


def test_a_lead_over_a_quoted_figure_is_called_untested(tmp_path):
    make_results(tmp_path / "run", {"d": {name: ROW[name] for name in ("Better", "Worse")}})
    (tmp_path / "paper.csv").write_text("AP,Theirs\nd,0.75\n")
    mlexp("compare", tmp_path / "run", tmp_path / "paper.csv", "--out", tmp_path / "out")
    said = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "runner-up is untested. It is significantly better than Worse." in said
    assert "1 of 1" in said


def test_a_caption_names_the_datasets_that_have_groups(tmp_path):
    results = make_results(tmp_path, {"d1": ROW, "d2": ROW})
    results.manifest["datasets"]["d2"]["grouped"] = True
    assert "with each group of d2 on one side" in " ".join(text_report(results).split())
