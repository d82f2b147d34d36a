import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlexp.errors import MlexpWarning
from mlexp.report import contents, write_report
from mlexp.report.analysis.study import Study
from mlexp.report.inputs.source import Run
from mlexp.report.plots import canvas, sweep_data, sweep_plots
from tests.report.made import FAILED, make_results


def study_of(folder, methods, **config):
    return Study([Run(make_results(folder, {"d": methods}, **config))])


@pytest.fixture
def drawn(monkeypatch):
    """The matplotlib figures, as they were saved."""
    figures, render = [], canvas.render

    def keeping(*arguments):
        *facts, draw = arguments
        return render(*facts, lambda figure: (draw(figure), figures.append(figure)))

    monkeypatch.setattr(canvas, "render", keeping)
    return figures


def test_a_curve_shows_each_settings_mean_with_a_line_for_all_features(tmp_path, drawn):
    methods = {
        "_A": {
            "n_features=20": [0.5, 0.6, 0.7],
            "n_features=10": 0.4,
            "n_features=30": [1, FAILED, 1],
        },
        "$B$": {"n_features=10": 0.1, "n_features=20": 0.2},
        "Fixed": 0.8,
        "Plain": 0.3,
    }
    write_report(make_results(tmp_path, {"d": methods}, baseline=0.3, pick=["mean"]))
    (figure,) = drawn
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels == ["_A", "$B$", "Fixed", "All features"]
    assert not any(text.get_parse_math() for text in figure.legends[0].get_texts())
    first, _, fixed, everything = (line.get_xydata() for line in figure.axes[0].lines)
    assert_allclose(first, [[10, 0.4], [20, 0.6], [30, np.nan]])
    assert_allclose([fixed, everything], [[[10, 0.8], [30, 0.8]], [[10, 0.3], [30, 0.3]]])
    assert (tmp_path / "figures/curve-d-by-number-of-features.pdf").is_file()


def test_fifteen_lines_differ_without_colour(tmp_path, drawn):
    study = study_of(tmp_path, {f"m{n}": {"k=a": n / 20, "k=b": 0.9} for n in range(15)})
    sweep_plots.curve_plot(study, sweep_data.gather(study, "d")[0][0])
    assert len({line.get_marker() for line in drawn[0].axes[0].lines}) == 15
    assert [label.get_text() for label in drawn[0].axes[0].get_xticklabels()] == ["a", "b"]


def test_a_heat_map_puts_each_figure_at_its_two_values(tmp_path, drawn):
    sweep = {
        f"a={a}, b={b}, c={c}": a / 10 + b / 100 + c / 1000
        for a in (2, 1)
        for b in (1, 2, 3)
        for c in (0, 2)
    }
    study = study_of(tmp_path, {"A": sweep})
    plot = sweep_plots.heat_map(study, sweep_data.gather(study, "d")[1][0])
    axes = drawn[0].axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel(), plot.title) == ("b", "a", "A on d, mean over c")
    assert_allclose(axes.images[0].get_array(), [[0.111, 0.121, 0.131], [0.211, 0.221, 0.231]])
    assert axes.patches[0].get_xy() == (1.5, 0.5)


def test_many_settings_of_another_parameter_become_their_mean(tmp_path):
    sweep = {f"a={a}, b={b}": a / 10 + b / 100 for a in range(6) for b in range(5)}
    (line,) = sweep_data.gather(study_of(tmp_path, {"A": sweep}), "d")[0][0].lines
    assert line.label == "A, mean over b"
    assert_allclose(line.figures[:, 0], np.arange(6) / 10 + 0.02)


def test_the_number_of_plots_is_capped_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MOST_PLOTS_OF_A_KIND", 1)
    results = make_results(tmp_path, {d: {"A": {"k=1": 0.1, "k=2": 0.2}} for d in "abc"})
    with pytest.warns(MlexpWarning, match="first 1 of 3 plots"):
        write_report(results)
    assert [path.name for path in tmp_path.glob("figures/*.png")] == ["curve-a-by-k.png"]


def test_a_font_installed_after_matplotlib_listed_them_is_found(tmp_path, monkeypatch):
    from matplotlib import font_manager

    fonts = font_manager.fontManager.ttflist
    late = next(font.fname for font in fonts if font.name == "STIXGeneral")
    (tmp_path / "damaged.ttf").write_bytes(b"no font")
    listed = [font for font in fonts if font.name != "STIXGeneral"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", listed)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [late, f"{tmp_path}/damaged.ttf"])
    assert "STIXGeneral" in canvas._installed_fonts.__wrapped__()
