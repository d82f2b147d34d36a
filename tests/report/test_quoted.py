import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlexp.errors import DataError, MlexpWarning
from mlexp.metrics import METRICS
from mlexp.report.inputs.quoted.fields import measure_of, score_of
from mlexp.report.inputs.quoted.reader import read_quoted
from tests.report.made import AP, HL, RL

NAN = math.nan
EXPECTED = {("d1", "A"): 0.5, ("d1", "B"): 0.25, ("d2", "A"): 0.75, ("d2", "B"): 0.125}
WIDE = "d1,0.5,0.25\nd2,0.75,0.125\n"


def read(folder, text, *metrics, name="paper.csv", encoding="utf-8"):
    (folder / name).write_text(text, encoding=encoding)
    source = read_quoted(folder / name, [METRICS[metric] for metric in metrics])
    return {
        metric: {row[:2]: row.scores[metric].mean for row in source.rows if metric in row.scores}
        for metric in source.measures
    }


@pytest.mark.parametrize(
    ("text", "mean", "std"),
    [
        ("0.512±0.013", 0.512, 0.013),
        (".512 (0.01)", 0.512, 0.01),
        ("0,512 +/- 0,013", 0.512, 0.013),
        ("**0.512**", 0.512, NAN),
        (r"\textbf{0.512} $\pm$ .013$\bullet$", 0.512, 0.013),
        ("0.512(2)", 0.512, NAN),
        ("0.512 (1.5)", 0.512, NAN),
        ("0.512±0.013 (3)•", 0.512, 0.013),
        ("0.512²", 0.512, NAN),
        ("6.3 (±1.5)", 6.3, 1.5),
        ("51.2±1.3%", 0.512, 0.013),
        ("０．５１２", 0.512, NAN),
        ("5.12e-1", 0.512, NAN),
        ("−0.5", -0.5, NAN),
        *((dash, NAN, NAN) for dash in ("", "-", "—", "--", "N/A", "DNF", "?")),
    ],
)
def test_a_figure_is_read_as_people_type_it(text, mean, std):
    assert score_of(text)[:2] == pytest.approx((mean, std), nan_ok=True)


@pytest.mark.parametrize("text", ["0.5 0.6", "0.5-0.6", "0.5.1", "<0.5", "inf", "1e999", "O.5"])
def test_what_is_not_one_figure_is_not_guessed_at(text):
    assert score_of(text) is None


@pytest.mark.parametrize(
    ("text", "name"),
    [("Hamming Loss↓", HL), ("HL (↓)", HL), ("Avg. Prec. (%)", AP), (r"RL$\downarrow$", RL)],
)
def test_a_metric_is_known_by_its_usual_names(text, name):
    assert measure_of(text) is METRICS[name]


def test_an_arrow_gives_the_direction_of_another_metric():
    assert measure_of("Jaccard") is None
    assert measure_of("Jaccard ↑").higher_is_better
    assert not measure_of("Seconds↓").higher_is_better


@pytest.mark.parametrize(
    "text",
    [
        "dataset,method,AP\nd1,A,0.5\nd1,B,0.25\nd2,A,0.75\nd2,B,0.125\n",
        "Method,Data set,AP↑\nA,d1,0.5\n,d2,0.75\nB,D1,0.25\n,D2,0.125\n",
        "dataset,method,metric,mean,std\nd1,A,ap,.5,.1\nd1,B,ap,.25,\nd2,A,ap,.75,\nd2,B,ap,.125,\n",
        "dataset,metric,A,B\nd1,AP,0.5,0.25\nd2,AP,0.75,0.125\n",
        "Average precision,A,B\n" + WIDE,
        "Table 3: Average precision,,\n,,\n,A,B\n" + WIDE + "Avg. rank,1,2\nW/T/L,,2/0/0\n",
        "dataset,A,B\nAverage precision,,\n" + WIDE + "Bold is best,,\n",
        "\ufeffAP;A;B\r\nd1;0,5;0,25\r\nd2;0,75;0,125\r\n",
        "sep=;\nAP (%);A;B\nd1;50;25\nd2;75;12,5\n",
        "AP\tA\tA std\tB\tstd\nd1\t0.5\t0.1\t0.25\t0.1\nd2\t0.75\t0.1\t0.125\t0.1\n",
        "| AP | **A** | B |\n|---|---|---|\n| d1 | 0.5 | 0.25 |\n| d2 | 0.75 | 0.125 |\n",
        "AP\n,dataset,A,B\n0,d1,0.5,0.25\n1,d2,0.75,0.125\n",
    ],
)
def test_layouts_and_dialects_give_the_same_figures(tmp_path, text):
    assert read(tmp_path, text) == {AP: EXPECTED}


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_chinese_is_read_in_the_usual_encodings(tmp_path, encoding):
    text = "数据集,算法,汉明损失\n艺术,方法甲,0.5±0.1\n"
    assert read(tmp_path, text, encoding=encoding) == {HL: {("艺术", "方法甲"): 0.5}}


@pytest.mark.parametrize(
    ("first", "second", "means"),
    [
        ("1,234", "500.5", [1234, 500.5]),
        ("1,234", "500,5", [1.234, 500.5]),
        ("1,234±0,012", "7", [1.234, 7]),
        ("**1,234** ± 5.5", "1,200.5", [1234, 1200.5]),
        ("1.234", "7", [1.234, 7]),
        ("1.234±0.5", "7,5", [1.234, 7.5]),
    ],
)
def test_a_comma_is_settled_by_the_other_figures(tmp_path, first, second, means):
    found = read(tmp_path, f"coverage;A;B\nd;{first};{second}\n")
    assert list(found["coverage"].values()) == means


@pytest.mark.parametrize(("first", "second"), [("1,234", "7"), ("1.234", "7,5")])
def test_a_figure_with_two_readings_is_refused(tmp_path, first, second):
    with pytest.raises(DataError, match=f"csv:2: holds '{first}', which could be"):
        read(tmp_path, f"coverage;A;B\nd;{first};{second}\n")


def test_commas_in_a_title_and_a_footnote_do_not_make_the_separator(tmp_path):
    text = "Results, as printed\ndataset;method;AP\nd;A;0,2868\nBold, is best\n"
    assert read(tmp_path, text) == {AP: {("d", "A"): 0.2868}}


def test_the_flag_or_the_files_name_gives_the_metric(tmp_path):
    assert read(tmp_path, "dataset,A,B\n" + WIDE, HL) == {HL: EXPECTED}
    assert read(tmp_path, "dataset,A,B\n" + WIDE, name="Ranking loss.csv") == {RL: EXPECTED}
    with pytest.raises(DataError, match="named for ranking_loss"):
        read(tmp_path, "dataset,A,B\n" + WIDE, HL, name="rl.csv")


@pytest.mark.parametrize("second", ["RL\ndataset,A,B\n", "RL,,\n"])
def test_tables_one_below_another_keep_their_own_metrics(tmp_path, second):
    found = read(tmp_path, f"HL\ndataset,A,B\n{WIDE}\n{second}d1,0.1,0.2\n")
    assert found == {HL: EXPECTED, RL: {("d1", "A"): 0.1, ("d1", "B"): 0.2}}


def test_methods_by_datasets_is_read_with_a_note(tmp_path):
    with pytest.warns(MlexpWarning, match="columns are read as datasets"):
        assert read(tmp_path, "Method,d1,d2\nA,0.5,0.75\nB,0.25,0.125\n", AP) == {AP: EXPECTED}


def test_a_method_is_not_mistaken_for_a_deviation(tmp_path):
    found = read(tmp_path, "AP,A,SD,LP-SD\nd,0.1,0.2,0.3\n")
    assert found == {AP: {("d", "A"): 0.1, ("d", "SD"): 0.2, ("d", "LP-SD"): 0.3}}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("dataset,method,AP,Jaccard\nd,A,0.5,0.4\n", "set aside the columns headed 'Jaccard'"),
        ("AP,A,Remarks\nd,0.5,checked\n", "set aside the columns headed 'Remarks'"),
        ("AP,A\nd,51.2\n", "outside 0 to 1"),
    ],
)
def test_what_is_set_aside_or_doubtful_gets_a_warning(tmp_path, text, words):
    with pytest.warns(MlexpWarning, match=words):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no header row"),
        ("dataset,method,AP\n", "holds no figures"),
        ("dataset,A,B\n" + WIDE, "--metric"),
        ("AP,A,B\nd1,0.5,0.2S\n", r"csv:2: cannot read '0.2S' as average_precision of B on d1"),
        ("AP,A,B\nd1,0,5,0,25\n", "csv:2: this row has more fields"),
        ("AP,A,B\nd1,0.5\n", "csv:2: this row has fewer fields"),
        ("AP,A,,B\nd1,0.5,0.1,0.2\n", "column 3 needs a heading"),
        ("A,B\n0.5,0.25\n", "no column names the datasets"),
        ("method,AP\nA,0.5\n", "no column names the datasets"),
        ("dataset,method,AP↓\nd,A,0.5\n", "wrong arrow"),
        ("dataset,method,coverag\nd,A,0.5\n", "Did you mean 'coverage'"),
        ("dataset,method,AP\nd,A,0.5\nd,A,0.6\n", "csv:3: a second figure"),
        ("dataset,method,AP\nd,A,0.5\nd,,0.6\n", "csv:3: this row names no method"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(tmp_path, text, words):
    with pytest.raises(DataError, match=words):
        read(tmp_path, text)


@pytest.mark.filterwarnings("ignore::mlexp.errors.MlexpWarning")
@given(
    st.lists(
        st.lists(
            st.sampled_from(["dataset", "method", "metric", "AP", "value", "std", "A", "0.5", ""]),
            max_size=5,
        ),
        max_size=5,
    )
)
def test_a_muddled_file_gives_its_figures_or_a_clear_error(tmp_path_factory, lines):
    try:
        found = read(tmp_path_factory.getbasetemp(), "\n".join(map(",".join, lines)), AP)
    except DataError as error:
        assert "paper.csv" in str(error)
    else:
        assert 0.5 in found[AP].values()
