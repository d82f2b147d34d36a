import re

import pytest

from mlexp.report import text_report
from tests.report.made import AP, FAILED, HL, make_results, mlexp, table_of, tables


def rows(text, start):
    lines = (line for line in text.splitlines() if line.startswith(start + "  "))
    return [re.split(r"\s{2,}", line.strip())[1:] for line in lines]


def test_a_run_on_one_dataset_prints_one_table_of_methods_by_metrics(tmp_path):
    figures = {"yeast": {"A": ([0.1, 0.2, 0.3], 0.5), "B": (0.3, 0.7), "C": (0.4, 0.6)}}
    steps = {"B": {"grade": "reconstructed"}}
    assert text_report(make_results(tmp_path, figures, metrics=[HL, AP], steps=steps)).split(
        "\n"
    ) == [
        "yeast. Entries are the mean ± standard deviation over 3-fold random cross-validation.",
        "",
        "Method    Hamming loss ↓    Average precision ↑",
        "--------  ----------------  ---------------------",
        "A         0.2000±0.1000*    0.5000±0.0000",
        "B†        0.3000±0.0000+    0.7000±0.0000*",
        "C         0.4000±0.0000     0.6000±0.0000+",
        "",
        "* best, + second best.",
        "† Reconstructed from its paper's prose: B.",
        "Metrics follow the mulan convention.",
        "",
        "B is best on yeast on 1 of 2 metrics (A on 1). In average precision it leads C by 0.1000. "
        "At α =",
        "0.05 it is significantly better than every other method.",
    ]


def test_a_run_on_several_datasets_prints_ranks_and_wins_for_each_metric(tmp_path):
    figures = table_of("ABC", d1=[0.9, 0.8, 0.7], d2=[0.6, 0.6, 0.7], d3=[0.9, 0.4, 0.1])
    text = text_report(make_results(tmp_path, figures, metrics=[AP, HL]))
    assert rows(text, "Average rank") == [["1.50*", "2.17+", "2.33"], ["2.50", "1.83+", "1.67*"]]
    assert rows(text, "Win/tie/loss of A") == [["2/1/0", "2/0/1"]]
    assert rows(text, "Win/tie/loss of C") == [["2/0/1", "2/0/1"]]


def test_ties_are_judged_on_the_printed_digits(tmp_path):
    make_results(tmp_path, table_of("ABCD", d=[0.50004, 0.49996, 0.4, 0.3]))
    table = tables(tmp_path)["Average precision ↑"]
    assert table.count("**0.5000±0.0000**") == 2
    assert "<ins>0.4000±0.0000</ins>" in table
    assert "<ins>0.49996" in tables(tmp_path, "--digits", 5)["Average precision ↑"]


def test_a_failed_fold_gives_no_mean(tmp_path):
    text = text_report(make_results(tmp_path, table_of("AB", d=[[0.9, FAILED, 0.9], 0.5])))
    assert rows(text, "A") == [["failed"]]
    assert "0.9" not in text


def test_picks_stand_side_by_side_with_their_difference(tmp_path):
    figures = {"d": {"A": {"k=1": 0.5, "k=2": 0.7}, "B": 0.6}}
    text = text_report(make_results(tmp_path, figures, pick=["inner-cv", "best-on-test"]))
    expected = ["A", "0.5000±0.0000", "0.7000±0.0000 (2)", "+0.2000"]
    assert rows(text, "Average precision ↑") == [expected]


def test_every_table_of_figures_says_what_biases_it(tmp_path):
    row = {"A": {"k=1": 0.5, "k=2": 0.7}, "B": 0.6}
    make_results(
        tmp_path,
        {"d1": row, "d2": row},
        metrics=[AP, HL],
        pick=["inner-cv", "best-on-test"],
        steps={"B": {"fit_on": "all"}},
        claims=[{"method": "A", "beats": "B"}],
    )
    found = tables(tmp_path)
    found = {t: table for t, table in found.items() if not t.startswith(("Datasets", "Grids"))}
    assert len(found) == 23
    for title, table in found.items():
        leak = "(fit_on: all), so the estimate is optimistically biased: B."
        assert (leak in table) != title.endswith("beside best-on-test")
        assert ("(best-on-test), so the estimate is" in table) != title.endswith("(inner-cv)")


def test_a_reconstructed_base_learner_or_swept_step_earns_the_footnote(tmp_path):
    step = {"use": "x", "grade": "reconstructed", "params": {}}
    steps = {"A": {"base": step}, "B": {"alternatives": [step]}}
    assert "prose: A and B." in text_report(
        make_results(tmp_path, table_of("AB", d=[0.5, 0.5]), steps=steps)
    )


def test_a_sweep_under_each_also_gets_its_best_for_each_metric(tmp_path):
    sweep = {"n_features=10": (0.5, 0.1), "n_features=20": (0.7, 0.2)}
    make_results(tmp_path, {"d": {"A": sweep}}, metrics=[AP, HL])
    found = tables(tmp_path)
    assert "| A | n_features=10 | 0.5000±0.0000 | **0.1000±0.0000** |" in found["d"]
    best = found["d (best over the sweep)"]
    assert "| A | 0.7000±0.0000 (20) | 0.1000±0.0000 (10) |" in best
    assert "best-on-test" in best


def test_a_note_names_the_parameters_of_each_methods_best_setting(tmp_path):
    row = {"A": {"n=1": 0.5, "n=2": 0.7}, "B": {"a=1, b=x": 0.6, "a=2, b=y": 0.4}}
    text = text_report(make_results(tmp_path, {"d": row}, pick=["best-on-test"]))
    assert rows(text, "B") == [["0.6000±0.0000 (1, x)"]]
    assert "In brackets: the best n for A; a and b for B." in text


def test_a_huge_sweep_is_thinned_and_says_so(tmp_path):
    text = text_report(make_results(tmp_path, {"d": {"A": {f"k={k}": 0.5 for k in range(400)}}}))
    settings = [row[0] for row in rows(text, "A")]
    assert (len(settings), settings[0], settings[-1]) == (25, "k=0", "k=399")
    assert "Only 25 of the 400 settings of A" in text


def test_times_add_up_the_settings_and_the_datasets(tmp_path):
    row = {"A": {"k=1": 0.5, "k=2": 0.7}, "B": 0.6}
    make_results(tmp_path, {"d1": row, "d2": row})
    assert (
        "| d2 | 3.000 | 1.500 | | Total | 6.000 | 3.000 |"
        in tables(tmp_path)["CPU seconds per split"]
    )


def test_a_wide_table_is_divided_without_losing_a_column(tmp_path):
    row = {f"method{n}": n / 100 for n in range(15)}
    text = text_report(make_results(tmp_path, {"d1": row, "d2": row}))
    assert [len(panel) for panel in rows(text, "d1")] == [8, 7]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"protocol": {"cv": 5}}, "protocol: a has 3-fold random cross-validation; b has 5-fold"),
        ({"convention": "zhang"}, "convention: a has mulan; b has zhang"),
        ({"seed": 7}, "splits: a has seed 0; b has seed 7"),
        ({"data": "b"}, "different data under the name 'd'"),
        (
            {"steps": {"A": {"params": {"k": 3}}}},
            "b differs from a in the method 'A': a has no other parameter; b has mlknn k=3",
        ),
    ],
)
def test_mixing_runs_warns_of_the_difference(tmp_path, change, words):
    make_results(tmp_path / "a", {"d": {"A": 0.5}})
    make_results(tmp_path / "b", {"d": {"A": 0.6}}, **change)
    result = mlexp("compare", tmp_path / "a", tmp_path / "b")
    assert words in result.stderr
    assert words in " ".join(result.stdout.split())
    assert rows(result.stdout, "Dataset")[1] == ["A [a]", "A [b]"]


def test_runs_that_agree_are_joined_without_a_warning(tmp_path):
    make_results(tmp_path / "a", table_of("AB", d1=[0.5, 0.6]))
    make_results(tmp_path / "b", {"d1": {"A": 0.5}, "d2": {"A": 0.7}})
    result = mlexp("compare", tmp_path / "a", tmp_path / "b")
    assert result.stderr == ""
    assert rows(result.stdout, "d2")[1] == ["0.7000±0.0000", "–"]


def test_runs_with_different_picks_meet_in_one_table_that_names_both(tmp_path):
    sweep = {"k=1": 0.5, "k=2": 0.7}
    make_results(tmp_path / "a", {"d": {"A": sweep}}, pick=["mean"])
    make_results(tmp_path / "b", {"d": {"B": sweep}}, pick=["best-on-test"])
    table = tables(tmp_path / "a", tmp_path / "b")["Average precision ↑"]
    assert "| d | 0.6000±0.0000 | **0.7000±0.0000** (2) |" in table
    assert "b differs from a in pick: a has mean; b has best-on-test" in table


def test_quoted_figures_are_marked_and_keep_their_digits(tmp_path):
    make_results(tmp_path / "run", {"yeast": {"A": 0.5}})
    (tmp_path / "paper.csv").write_text("dataset,method,AP\nYeast,A,.61\nYeast,B,.4\n")
    table = tables(tmp_path / "run", tmp_path / "paper.csv")["Average precision ↑"]
    assert r"| Dataset | A | A \[paper.csv\]§ | B§ |" in table
    assert "| yeast | <ins>0.5000±0.0000</ins> | **0.61** | 0.4 |" in table
    assert "§ Quoted from paper.csv" in table


def test_one_method_on_many_datasets_is_printed_as_one_table(tmp_path):
    figures = {f"d{n}": {"A": n / 100} for n in range(40)}
    lines = text_report(make_results(tmp_path, figures, metrics=[AP, HL])).splitlines()
    rows = [line.split() for line in lines if line.startswith("d37")]
    assert [(len(row), row[1][:6]) for row in rows] == [(3, "0.3700")]
