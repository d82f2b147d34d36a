"""Figures are drawn only when they change, and to the same files on any number of cores."""

import os
import sys
from xml.etree import ElementTree

import pytest

from mlexp.errors import MlexpWarning
from mlexp.report import write_report
from mlexp.report.output import drawing
from mlexp.report.plots import canvas
from tests.report.made import make_results, with_labels


def results(folder, last=0.2):
    figures = {name: {"A": {"k=1": 0.1, "k=2": 0.2}} for name in "abc"}
    return make_results(folder, figures | {"d": {"A": {"k=1": 0.1, "k=2": last}}})


@pytest.fixture
def rendered(monkeypatch):
    """The names of the plots that this process draws. Their files only hold their recipes."""
    names = []

    def render(plot):
        names.append(plot.name[6])
        return canvas.Drawing(dict.fromkeys(drawing.SUFFIXES, plot.recipe.encode()))

    monkeypatch.setattr(canvas, "render", render)
    return names


def figures(folder):
    return {path.name: path.read_bytes() for path in folder.glob("figures/*")}


def test_only_a_changed_deleted_or_edited_figure_is_drawn_again(tmp_path, rendered):
    write_report(results(tmp_path), 1)
    first, page = figures(tmp_path), (tmp_path / "report.html").read_bytes()
    write_report(results(tmp_path), 1)
    assert (rendered, figures(tmp_path)) == (list("abcd"), first)
    assert (tmp_path / "report.html").read_bytes() == page
    (tmp_path / "figures/curve-a-by-k.pdf").unlink()
    (tmp_path / "figures/curve-b-by-k.png").write_text("edited")
    with pytest.warns(MlexpWarning, match="kept as"):
        write_report(results(tmp_path, last=0.3), 1)
    assert rendered[4:] == list("abd")
    changed = {name[6] for name in first if first[name] != figures(tmp_path)[name]}
    assert changed == {"d"}


@pytest.mark.parametrize("crash", [False, True])
def test_workers_give_the_same_files_even_if_they_die(tmp_path, rendered, monkeypatch, crash):
    write_report(results(tmp_path / "one"), 1)
    if sys.platform == "linux":
        monkeypatch.setattr(drawing.threading, "active_count", lambda: 1)
    if crash:
        monkeypatch.setattr(drawing, "_work", lambda *_: os._exit(1))
    write_report(results(tmp_path / "two"), 2)
    assert figures(tmp_path / "one") == figures(tmp_path / "two")
    assert len(rendered) == (8 if crash or sys.platform != "linux" else 4)


def test_a_run_of_one_method_plots_its_labels_without_matplotlib(tmp_path, rendered):
    write_report(with_labels(make_results(tmp_path, {"<d>": {"A": 0.5}}), [5, 0, 9]))
    svg = ElementTree.fromstring(figures(tmp_path)["labels-d.svg"])
    assert {"Labels of <d>", "label 2"} <= set(svg.itertext())
    # Four metrics of two labels, and the legend.
    assert (len(svg.findall(".//{*}circle")), rendered) == (9, [])
