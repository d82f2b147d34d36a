import re

import numpy as np
import pytest

from mlexp.report.formats.latex_layout import SIZES
from mlexp.report.formats.latex_text import Speller
from mlexp.report.output.write import latex_of
from tests.report.made import contents_of, make_results, mlexp


def study(folder, methods, datasets, **report):
    random = np.random.default_rng(0)
    figures = {
        f"dataset{d}": {
            f"M{m}": list(random.normal(0.6, 0.05) + random.normal(0, 0.005, 3))
            for m in range(methods)
        }
        for d in range(datasets)
    }
    return contents_of(make_results(folder, figures, report={"control": "M0", **report}))


def latex(contents):
    return latex_of(contents).table(contents.sections["By metric"][0])


def test_a_small_table_takes_one_column_and_a_large_one_both(tmp_path):
    small, large = latex(study(tmp_path, 2, 2, digits=2)), latex(study(tmp_path, 10, 12))
    assert re.findall(r"\\begin\{table\*?\}", small) == [r"\begin{table}"]
    assert set(re.findall(r"\\begin\{table\*?\}", large)) == {r"\begin{table*}"}
    assert large.startswith("% Needs \\usepackage{booktabs}.\n")
    assert not re.search("resizebox|scalebox|tiny", large)


def test_a_table_of_many_methods_is_turned_and_loses_no_figure(tmp_path):
    text = latex(study(tmp_path, 40, 3, latex_width="466pt"))
    assert "\nMethod & dataset0 & dataset1 & dataset2 & Average rank" in text
    assert text.count(r"$\pm$0") == 120


def test_a_bare_tabular_has_its_caption_in_a_comment(tmp_path):
    lines = latex(study(tmp_path, 2, 2, latex="tabular")).splitlines()
    code = [line for line in lines if not line.startswith("%")]
    assert (code[0][:15], code[-1]) == (r"\begin{tabular}", r"\end{tabular}")
    assert lines[2].startswith("% Average precision of 2 methods on 2 datasets (higher is better).")


def test_only_a_latex_name_goes_unescaped(tmp_path):
    spell = Speller({"BR": r"$\beta$"}, ["BR+", "a_BR"])
    assert spell("BR, BR+, DBR, a_BR and $x$ beat BR.") == (
        r"{$\beta$}, BR+, DBR, a\_BR and \$x\$ beat {$\beta$}."
    )
    make_results(tmp_path, {"d": {"k=1": 0.5}})
    flags = "--latex-name", r"k=1=$k=\infty$"
    assert r"{$k=\infty$}" in mlexp("compare", tmp_path, "--format", "latex", *flags).stdout
    assert "infty" not in mlexp("compare", tmp_path, *flags).stdout


@pytest.mark.parametrize(
    ("text", "points"),
    # As pdflatex sets them in Computer Modern at \\scriptsize.
    [
        ("0.5120±0.0130•", 54.7),
        ("DEC+ML-kNN", 54.1),
        ("Win/tie/loss of Mine", 73.5),
        ("entertainment", 48.8),
        ("Average precision ↑", 68.3),
    ],
)
def test_an_estimated_width_is_close_and_never_too_small(text, points):
    assert points <= Speller({}).ems(text) * SIZES[-1].em < 1.15 * points


def test_each_layout_of_a_wide_table_has_every_figure(tmp_path):
    wide, narrow = latex(study(tmp_path, 10, 12)).split("\n\\else")
    assert wide.count(r"$\pm$0") == narrow.count(r"$\pm$0") == 120
    assert wide.count("toprule") < narrow.count("toprule")
