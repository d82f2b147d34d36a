import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlexp.report.plots import canvas, math_names, panels, radar, selection
from tests.report.made import AP, FAILED, HL, contents_of, drawn, make_results, plots_of, table_of


def plots(folder, methods, **config):
    return plots_of(make_results(folder, {"d": methods}, **config))


def test_a_curve_shows_each_settings_mean_with_a_line_for_all_features(tmp_path):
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
    found = plots(tmp_path, methods, baseline=0.3, pick=["mean"])
    figure = drawn(found["curve-d-by-number-of-features"])
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels == ["_A", "$B$", "Fixed", "All features"]
    first, _, fixed, everything = (line.get_xydata() for line in figure.axes[0].lines)
    assert_allclose(first, [[10, 0.4], [20, 0.6], [30, np.nan]])
    assert_allclose([fixed, everything], [[[10, 0.8], [30, 0.8]], [[10, 0.3], [30, 0.3]]])


def test_the_all_features_line_is_drawn_once_whatever_else_is_swept(tmp_path):
    sizes = {f"n_features={n}": 0.5 for n in (1, 2, 3, 4)}
    wide = {f"{size}, a={a}": 0.6 for size in sizes for a in (1, 2)}
    found = plots(tmp_path, {"A": sizes, "B": wide}, baseline=0.3)
    series = found["curve-d-by-number-of-features"].data.panels[0].series
    assert [line.label for line in series] == ["A", "B, a=1", "B, a=2", "All features"]


def test_a_name_is_no_formula(tmp_path):
    plot = plots(tmp_path, {r"$\\bad{$": {"k=1": 0.1, "k=2": 0.2}})["curve-d-by-k"]
    assert canvas.render(plot).files["pdf"].startswith(b"%PDF")


@pytest.mark.parametrize(("latex", "is_set"), [(r"$\alpha x$-FS", True), (r"$\nothing$", False)])
def test_a_pdf_shows_a_latex_name_if_matplotlib_can_set_it(tmp_path, latex, is_set):
    sweep = {"k=1": 0.1, "k=2": 0.2}
    report = {"latex_names": {"A": latex}}
    plot = plots(tmp_path, {"A": sweep, "A+$": sweep}, report=report)["curve-d-by-k"]
    assert (b"DejaVuSans-Oblique" in canvas.render(plot).files["pdf"]) == is_set
    labels = [line.label for line in math_names.spelt(plot.data, plot.names).panels[0].series]
    assert labels == [math_names.MARK + latex, "A+$"]


def test_fifteen_lines_differ_without_colour(tmp_path):
    found = plots(tmp_path, {f"m{n}": {"k=a": n / 20, "k=b": 0.9} for n in range(15)})
    axes = drawn(found["curve-d-by-k"]).axes[0]
    assert len({line.get_marker() for line in axes.lines}) == 15
    assert [label.get_text() for label in axes.get_xticklabels()] == ["a", "b"]


def test_a_heat_map_puts_each_figure_at_its_two_values(tmp_path):
    sweep = {
        f"a={a}, b={b}, n_features={n}": a / 10 + b / 100 + n / 1000
        for a in (2, 1)
        for b in (1, 2, 3)
        for n in (1, 2, 3, 6)
    }
    plot = plots(tmp_path, {"A": sweep})["heat-d-of-a"]
    axes = drawn(plot).axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("b", "a")
    assert plot.title == "A on d, mean over n_features"
    assert_allclose(axes.images[0].get_array(), [[0.113, 0.123, 0.133], [0.213, 0.223, 0.233]])
    assert axes.patches[0].get_xy() == (1.5, 0.5)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([1e-3, 0.01, 0.1, 1, 10, 100, 1e3], "10⁻³ 10⁻² 10⁻¹ 10⁰ 10¹ 10² 10³"),
        ([2.0**n for n in range(-10, 11, 2)], "2⁻¹⁰ 2⁻⁶ 2⁻² 2² 2⁶ 2¹⁰"),
        ([0.1, 1, 10], "0.1 1 10"),
        ([0.003 * 3**n for n in range(7)], "0.003 0.027 0.243 2.187"),
    ],
)
def test_a_geometric_sweep_has_readable_ticks(values, labels):
    assert panels.ticks(values)[1] == labels.split()


def test_many_settings_of_another_parameter_become_their_mean(tmp_path):
    sweep = {f"a={a}, b={b}": a / 10 + b / 100 for a in range(6) for b in range(5)}
    (line,) = plots(tmp_path, {"A": sweep})["curve-d-by-a"].data.panels[0].series
    assert line.label == "A, mean over b"
    assert_allclose(line.ys, np.arange(6) / 10 + 0.02)


def test_the_number_of_plots_is_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "MOST_PLOTS_OF_A_KIND", 1)
    results = make_results(tmp_path, {d: {"A": {"k=1": 0.1, "k=2": 0.2}} for d in "abc"})
    assert list(plots_of(results)) == ["curve-a-by-k"]
    assert "first 1 of 3 plots" in contents_of(results).figures[1][0]


def test_the_radar_rescales_each_dataset_with_the_best_outside(tmp_path):
    row = {"A": (0.70, 0.20), "B": (0.75, 0.21), "C": (0.80, 0.24)}
    figures = {"d1": row, "d2": row, "d3": dict.fromkeys("ABC", 0.5)}
    found = plots_of(make_results(tmp_path, figures, metrics=[AP, HL]))
    for metric, expected in ((AP, [0.1, 0.3, 0.5]), (HL, [0.5, 0.4, 0.1])):
        closed = [line.get_xydata() for line in drawn(found[f"radar-{metric}"]).axes[0].lines[-3:]]
        radii = np.linalg.norm(closed, axis=2)
        assert_allclose(radii, [[radius, radius, radar.BEST, radius] for radius in expected])


def test_bonferroni_dunn_spans_its_difference_around_the_control(tmp_path):
    figures = table_of("ABCD", **{f"d{n}": [0.9, 0.8, 0.7, 0.6] for n in range(10)})
    found = plots_of(make_results(tmp_path, figures, report={"control": "B"}))
    # Demsar's q for four methods is 2.394.
    assert_allclose(found[f"bonferroni-dunn-{AP}"].data.bars, [(1, 2 + 2.394 / 3**0.5)], atol=1e-3)
    assert found[f"cd-{AP}"].data.bars == [(1, 2), (2, 3), (3, 4)]
    texts = drawn(found[f"bonferroni-dunn-{AP}"]).axes[0].texts
    assert [text.get_text() for text in texts if text.get_weight() == "bold"] == ["B (2.00)"]


def test_time_stands_against_the_average_rank(tmp_path):
    row = {"A": {"k=1": 0.5, "k=2": 0.9}, "B": 0.6}
    found = plots_of(make_results(tmp_path, {"d1": row, "d2": row}, pick=["mean"]))
    points = [line.get_xydata()[0] for line in drawn(found["time-quality"]).axes[0].lines]
    assert_allclose(points, [[3, 1], [3, 2]])


def test_a_sign_is_explained_below_and_not_after_the_datasets_name(tmp_path):
    steps = {"A": {"grade": "reconstructed"}}
    plot = plots(tmp_path, {"A": {"k=1": 0.1, "k=2": 0.2}}, steps=steps)["curve-d-by-k"]
    assert (plot.data.heading, plot.data.note[:15]) == ("d", "† Reconstructed")
    assert "†" not in plot.caption


def test_a_font_installed_after_matplotlib_listed_them_is_found(tmp_path, monkeypatch):
    from matplotlib import font_manager

    fonts = font_manager.fontManager.ttflist
    late = next(font.fname for font in fonts if font.name == "STIXGeneral")
    (tmp_path / "damaged.ttf").write_bytes(b"no font")
    listed = [font for font in fonts if font.name != "STIXGeneral"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", listed)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [late, f"{tmp_path}/damaged.ttf"])
    assert "STIXGeneral" in canvas._installed_fonts.__wrapped__()


def test_a_crowded_plot_of_time_names_the_control_and_the_best(tmp_path):
    row = {f"M{n}": n / 100 for n in range(50)}
    found = plots_of(make_results(tmp_path, {"d1": row, "d2": row}, report={"control": "M3"}))
    figure = drawn(found["time-quality"])
    named = {text.get_text() for text in figure.legends[0].get_texts()}
    assert named == {"M3", *(f"M{n}" for n in range(39, 50))}
    assert len(figure.axes[0].lines) == 50
