import numpy as np
from numpy.testing import assert_allclose

from tests.report.made import contents_of, drawn, make_results, plots_of, table_of, with_labels


def rows(results):
    (table,) = contents_of(results).sections["Labels"]
    return table.title, [[cell.text for cell in row] for row in table.rows]


def test_the_best_method_or_the_control_gets_a_row_for_each_label(tmp_path):
    figures = table_of("AB", d=[0.5, 0.6])
    results = with_labels(make_results(tmp_path, figures), [5, 0, 9])
    title, (header, *body, mean) = rows(results)
    own = results.per_label.query("method == 'B'")[["precision", "recall", "f1", "auc"]].to_numpy()
    assert (title, header) == (
        "Labels of d: B",
        ["Label", "Support", "Precision", "Recall", "F1", "AUC"],
    )
    assert body[0] == ["label 2", "9", *(f"{value:.4f}" for value in own[2])]
    assert body[2] == ["label 1", "0", *"––––"]
    assert mean[2:] == [f"{value:.4f}" for value in (own[0] + own[2]) / 2]
    controlled = make_results(tmp_path, figures, report={"control": "A"})
    assert rows(with_labels(controlled, [5]))[0] == "Labels of d: A"


def test_a_thousand_labels_are_summed_up_by_support(tmp_path):
    support = [0] * 10 + [9] * 890 + [10] * 99 + [250]
    results = with_labels(make_results(tmp_path, {"d": {"A": 0.5}}), support)
    found = rows(results)[1]
    assert len(found) == 1 + 25 + 5
    assert [row[0] for row in found[-3:]] == [
        "Mean of 99 with support 10 to 99",
        "Mean of 890 with support 1 to 9",
        "Mean of 10 with support 0",
    ]
    assert found[-3][4] == f"{results.per_label.query('positives == 10')['f1'].mean():.4f}"
    points = drawn(plots_of(results)["labels-d"]).axes[0].lines[0].get_xydata()
    assert len(points) == 4 * 990
    # The axis points down.
    heights = results.per_label.sort_values("positives", ascending=False, kind="stable")[
        "precision"
    ]
    assert_allclose(np.corrcoef(points[:990, 1], heights[:990])[0, 1], -1)


def test_each_band_of_frequency_holds_a_third_of_the_positives(tmp_path):
    results = with_labels(make_results(tmp_path, {"d": {"A": 0.5}}), [60] + [20] * 3 + [2] * 30)
    (table,) = contents_of(results).sections["Label frequency"]
    f1 = results.per_label["f1"].to_numpy()
    expected = [f"{some.mean():.4f}" for some in np.split(f1, [1, 4])]
    assert [cell.text for cell in table.body[0][1:4]] == expected
