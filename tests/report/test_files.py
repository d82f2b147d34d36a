import csv
import io
import json
import re
from html.parser import HTMLParser

import docx
import openpyxl
import pytest
from PIL import Image

from mlexp.errors import MlexpWarning
from mlexp.metrics import METRICS
from mlexp.report import write_report
from mlexp.report.formats.latex_text import escaped
from mlexp.report.inputs.quoted.reader import read_quoted
from tests.report.made import AP, HL, HOSTILE, make_results, mlexp, table_of

pytestmark = pytest.mark.filterwarnings("ignore:No font found")


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A report in every format, in which each hostile name is a dataset and a method."""
    root = tmp_path_factory.mktemp("hostile")
    row = {name: position / 10 for position, name in enumerate(HOSTILE)}
    make_results(root / "run", dict.fromkeys(HOSTILE, row), report={"tables": ["all"]})
    result = mlexp("compare", root / "run", "--out", root / "out", "--format", "docx,xlsx,html")
    assert result.exit_code == 0
    return root / "out"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_names_never_choose_where_a_file_is_written(hostile):
    assert {path.name for path in hostile.parent.iterdir()} == {"run", "out"}
    names = names_in(hostile) - {".report.json", "report.html"}
    assert all(re.fullmatch(r"(tables|figures)/[a-z0-9_-]+\.[a-z]+", name) for name in names)
    assert len(list(hostile.glob("tables/dataset-*.md"))) == len(HOSTILE)


def test_the_page_shows_names_literally_and_needs_no_other_file(hostile):
    page = Page(hostile / "report.html")
    assert set(HOSTILE) <= set(page.texts)
    assert "img" in page.tags
    anchors = re.findall(r' id="([^"]+)"', (hostile / "report.html").read_text(encoding="utf-8"))
    assert {link[1:] for link in page.links if link[0] == "#"} <= set(anchors)
    assert len(anchors) == len(set(anchors))
    assert page.texts.index("Beware") < page.texts.index("Contents") < page.texts.index("Set-up ")
    assert not page.tags & {"b", "script", "link"}
    assert all(link.startswith(("#", "data:image/png")) for link in page.links)


def test_text_columns_stay_aligned_under_chinese_names(hostile):
    text = (hostile / f"tables/metric-{AP}.txt").read_text(encoding="utf-8")
    starts = {line.replace("艺术", "four").find("0.0000±") for line in text.split("\n")}
    assert len(starts - {-1}) == 1


def test_markdown_escapes_names(hostile):
    lines = (hostile / f"tables/metric-{AP}.md").read_text(encoding="utf-8").split("\n")
    cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", lines[2])[2:-1]]
    assert cells == [r"50%\_a\&b", r"\<b\>", "=1+1", r"a\|b", r"\$x\$", "../x", "艺术"]


def test_latex_escapes_names_and_marks_the_best(hostile):
    text = (hostile / "tables/all.tex").read_text(encoding="utf-8")
    assert r"50\%\_a\&b & \textless{}b\textgreater{} & =1+1 & a\textbar{}b & \$x\$" in text
    assert r"\underline{0.5000$\pm$0.0000} & \textbf{0.6000$\pm$0.0000} \\" in text
    assert "CJKutf8" in text
    assert text.replace("艺术", "").isascii()
    assert escaped("[λ]--\\~") == r"{[}$\lambda${]}-\kern0pt -\textbackslash{}\textasciitilde{}"


def test_csv_holds_no_formula_and_reads_back(hostile):
    for path in hostile.glob("tables/*.csv"):
        rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")))
        assert not [field for row in rows for field in row if field.startswith(("=", "@"))]
    rows = read_quoted(hostile / f"tables/metric-{AP}.csv", [METRICS[AP]]).rows
    expected = {(d, m): n / 10 for d in HOSTILE for n, m in enumerate(HOSTILE)}
    assert {row[:2]: row.scores[AP].mean for row in rows} == expected


def test_excel_holds_names_as_text_and_figures_as_numbers(hostile):
    book = openpyxl.load_workbook(hostile / "tables/all.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    sheet = next(sheet for sheet in book if "metric-" in sheet.title)
    assert [cell.value for cell in sheet["A"][1:8]] == HOSTILE
    assert (sheet["N2"].value, sheet["N2"].font.bold) == (0.6, True)


def test_word_holds_native_tables(hostile):
    table = docx.Document(hostile / "tables/all.docx").tables[3]
    assert [cell.text for cell in table.rows[0].cells[1:]] == HOSTILE
    second, best = (cell.paragraphs[0].runs[0] for cell in table.rows[1].cells[-2:])
    assert (best.text, best.bold, second.underline) == ("0.6000±0.0000", True, True)


def test_control_characters_in_a_name_break_no_format(tmp_path):
    make_results(tmp_path, {"d": {"a\nb\x1b": 0.5}})
    assert mlexp("compare", tmp_path, "--format", "docx,xlsx").exit_code == 0
    assert "\n| a b " in (tmp_path / "tables/dataset-d.md").read_text(encoding="utf-8")


def test_figures_are_pdf_and_png(hostile):
    assert (hostile / f"figures/cd-{AP}.pdf").read_bytes().startswith(b"%PDF")
    darkest, lightest = Image.open(hostile / f"figures/cd-{AP}.png").convert("L").getextrema()
    assert darkest < 30 < 230 < lightest


def test_the_page_describes_the_set_up_and_cites_each_paper_once(tmp_path):
    paper = {"authors": ["Müller, A", "Li, B"], "year": 2007, "title": "R&D", "journal": "J"}
    step = {"citation": paper, "params": {"k": 10}}
    steps = {"A": step, "B": step, "C": {"citation": {**paper, "journal": ""}}}
    steps["D"] = {"use": "other", "citation": {**paper, "title": ""}}
    write_report(make_results(tmp_path, table_of("ABCD", d=[0.5, 0.6, 0.7, 0.8]), steps=steps))
    text = " ".join(Page(tmp_path / "report.html").texts)
    assert "A is mlknn (Müller and Li 2007; k 10)." in text
    assert re.findall(r"@\w+\{\w+", text) == ["@article{muller2007", "@misc{muller2007b"]
    assert "% Left out: Müller and Li 2007, for other: no confirmed title." in text
    assert r"author = {M{\"u}ller, A and Li, B}" in text
    assert r"title = {{R\&D}}" in text


def test_the_page_says_what_the_stored_scores_cost(tmp_path):
    results = make_results(tmp_path, {"d": {"A": 0.5}})
    results.manifest["scores"] = {"bytes": 2_345_678, "budget": 10**9, "kept": 2, "trials": 3}
    write_report(results)
    text = " ".join(Page(tmp_path / "report.html").texts)
    assert "2 of 3 trials are kept" in text
    assert "2.3 MB on disk, within a score_budget of 1 GB." in text


def test_a_new_report_removes_its_stale_files_and_none_of_the_users(tmp_path):
    write_report(make_results(tmp_path, {"old": {"A": 0.5}}, metrics=[AP, HL]))
    (tmp_path / "tables/mine.tex").write_text("mine")
    for name in ("dataset-old.tex", f"metric-{AP}.tex"):
        (tmp_path / "tables" / name).write_text("edited")
    with pytest.warns(MlexpWarning, match="is kept as"):
        write_report(make_results(tmp_path, {"new": {"A": 0.7}}))
    assert [name for name in names_in(tmp_path) if "-old" in name or HL in name] == [
        "tables/dataset-old.kept1.tex"
    ]
    assert (tmp_path / "tables/mine.tex").read_text() == "mine"
    assert (tmp_path / f"tables/metric-{AP}.kept1.tex").read_text() == "edited"
    assert "0.7000" in (tmp_path / f"tables/metric-{AP}.tex").read_text(encoding="utf-8")


def test_a_damaged_list_of_files_reaches_nothing_outside_the_report(tmp_path):
    results = make_results(tmp_path / "run", {"d": {"A": 0.5}})
    (tmp_path / "mine.txt").write_text("mine")
    (tmp_path / "run/.report.json").write_text(json.dumps({"../mine.txt": [], "summary.csv": []}))
    write_report(results)
    assert {"mine.txt", "run/summary.csv"} <= names_in(tmp_path)


def test_a_workbook_asked_for_once_is_kept_fresh(tmp_path):
    write_report(make_results(tmp_path, {"d": {"A": 0.5}}))
    assert not list(tmp_path.glob("tables/*.xlsx"))
    mlexp("compare", tmp_path, "--format", "excel")
    write_report(make_results(tmp_path, {"d": {"A": 0.7}}))
    assert openpyxl.load_workbook(tmp_path / "tables/all.xlsx").worksheets[1]["B2"].value == 0.7
