"""The figures in the results folder, against fits made by hand."""

import csv
import statistics

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import f1_score, hamming_loss, label_ranking_average_precision_score

import mlexp
from mlexp.config import load_config, prepare
from mlexp.core.experiment import Tune
from mlexp.splits import inner_splits, make_splits
from tests.fixtures.lab import ROWS, assert_same_numbers, figures, planted

FOLD = np.arange(ROWS) % 3
SWEEP = {"kNN": {"use": "mlknn", "k": [1, 3, 9]}}
PICKS = ["each", "mean", "inner-cv", "best-on-test"]


def scores_by_hand(lab, k, train, test):
    return mlexp.MLkNN(k=k).fit(lab.X[train], lab.Y[train]).predict_proba(lab.X[test])


def loss_by_hand(lab, k, train, test):
    return hamming_loss(lab.Y[test], scores_by_hand(lab, k, train, test) >= 0.5)


def losses_by_hand(lab, k):
    return [loss_by_hand(lab, k, fold != FOLD, fold == FOLD) for fold in range(3)]


def row(results, **cells):
    table = results.summary
    (position,) = np.flatnonzero((table[list(cells)] == list(cells.values())).all(axis=1))
    return table.iloc[position]


def test_each_gives_the_mean_and_sample_deviation_of_separate_fits(lab):
    results = lab.run(SWEEP)
    for k in (1, 3, 9):
        losses, cells = losses_by_hand(lab, k), row(results, setting=f"k={k}")
        assert list(results.folds.query(f"setting == 'k={k}'").hamming_loss) == pytest.approx(
            losses
        )
        assert cells.hamming_loss == pytest.approx(statistics.mean(losses))
        assert cells.hamming_loss_std == pytest.approx(statistics.stdev(losses))
        assert (cells.splits, cells.status) == (3, "ok")


def test_mean_averages_the_settings_within_each_split(lab):
    by_split = np.mean([losses_by_hand(lab, k) for k in (1, 3, 9)], axis=0)
    cells = row(lab.run(SWEEP, pick="mean"), pick="mean")
    assert cells.hamming_loss == pytest.approx(statistics.mean(by_split))
    assert cells.hamming_loss_std == pytest.approx(statistics.stdev(by_split))


def test_best_on_test_chooses_for_each_metric_in_its_own_direction(lab):
    results = lab.run(SWEEP, pick=["each", "best-on-test"])
    each, best = results.summary.query("pick == 'each'"), row(results, pick="best-on-test")
    for metric, choose in [("hamming_loss", "idxmin"), ("average_precision", "idxmax")]:
        winner = each.loc[getattr(each[metric], choose)()]
        assert each[metric].nunique() > 1
        assert best[f"{metric}_setting"] == winner.setting
        assert list(best[[metric, f"{metric}_std"]]) == list(winner[[metric, f"{metric}_std"]])


def test_inner_cv_chooses_on_the_training_rows_of_each_split(lab):
    keys = {"pick": "inner-cv", "tune": {"metric": "hamming_loss", "folds": 4}}
    results = lab.run(SWEEP, **keys)
    experiment, datasets = prepare(load_config(lab.config(SWEEP, **keys)))
    losses = []
    for i, split in enumerate(make_splits(datasets["toy"], experiment.protocol, 0)):
        folds = inner_splits(datasets["toy"], split, Tune(folds=4), 0)
        inner = {
            k: np.mean([loss_by_hand(lab, k, f.train, f.test) for f in folds]) for k in (1, 3, 9)
        }
        best = min(inner, key=inner.get)
        assert results.picks.setting[i] == f"k={best}"
        assert results.picks.inner_score[i] == pytest.approx(inner[best])
        losses.append(loss_by_hand(lab, best, split.train, split.test))
    assert row(results, pick="inner-cv").hamming_loss == pytest.approx(np.mean(losses))


def test_a_tie_goes_to_the_first_setting(lab):
    results = lab.run({"Prior": lab.prior(tag=[5, 2, 8])}, pick=["inner-cv", "best-on-test"])
    assert set(results.picks.setting) == {"tag=5"}
    assert row(results, pick="best-on-test").coverage_setting == "tag=5"


def test_a_method_that_sweeps_nothing_gets_no_inner_folds_and_equal_rows(lab):
    results = lab.run({"Prior": lab.prior()}, pick=PICKS)
    assert [call["rows"] for call in lab.calls()] == [41, 41, 40]
    assert list(results.summary.pick) == PICKS
    assert len(figures(results.summary).drop(columns="pick").drop_duplicates()) == 1
    assert results.picks.empty


def test_a_curve_selects_once_per_training_set_inner_folds_included(lab):
    lab.run({"Mine": [lab.rank(n_features=[1, 2, 3]), "mlknn"]}, pick="inner-cv")
    assert len(lab.calls()) == 3 + 3 * 3


def test_on_pure_noise_inner_cv_stays_at_chance_while_best_on_test_rises(lab):
    rng = np.random.default_rng(0)
    datasets = [
        lab.write(f"noise{i}", rng.normal(size=(60, 30)), rng.integers(2, size=(60, 3)))
        for i in range(12)
    ]
    method = [{"use": "random", "n_features": 2, "random_state": {"from": 1, "to": 20}}, "mlknn"]
    summary = lab.run(
        {"Random": method},
        datasets=datasets,
        protocol={"ratios": [0.6]},
        pick=["inner-cv", "best-on-test"],
        tune={"metric": "hamming_loss", "folds": 2},
    ).summary
    loss = summary.groupby("pick").hamming_loss.mean()
    # The labels are fair coins, and 12 x 24 x 3 of them are tested.
    standard_error = 0.5 / np.sqrt(12 * 24 * 3)
    assert abs(loss["inner-cv"] - 0.5) < 2.5 * standard_error
    assert loss["best-on-test"] < 0.5 - 4 * standard_error


def test_an_undefined_metric_on_one_split_leaves_no_mean_of_the_others(lab):
    Y = np.where((FOLD == 0)[:, None], 0, lab.Y)
    with pytest.warns(mlexp.MlexpWarning, match="average_precision is undefined"):
        results = lab.run({"kNN": "mlknn"}, datasets=[lab.write("bare", lab.X, Y)])
    assert list(results.folds.average_precision.isna()) == [True, False, False]
    assert np.isnan(results.summary.average_precision[0])
    assert results.summary.hamming_loss[0] > 0


def test_a_baseline_is_the_chain_without_its_selector_and_shares_a_listed_method(lab):
    knn = {"use": "mlknn", "k": [3, 5]}
    results = lab.run({"Mine": [lab.rank(n_features=[1, 2]), knn], "kNN": {**knn, "k": 3}})
    assert lab.fitted == 3 * (4 + 1 + 1)
    assert set(results.baselines.method) == {"Mine"}
    for k in (3, 5):
        losses = results.baselines.query(f"setting == 'k={k}'").hamming_loss
        assert list(losses) == pytest.approx(losses_by_hand(lab, k))
    described = results.manifest["methods"]["Mine"]
    assert described["settings"]["k=5"] == {"k": 5}
    assert "n_features" not in described["steps"][0]["params"]
    assert "k" not in described["steps"][1]["params"]


def test_a_selector_of_fixed_size_has_no_baseline_and_lists_its_features(lab):
    results = lab.run({"Mine": [lab.rank(n_features=3), {"use": "mlknn", "k": [3, 5]}]})
    assert results.baselines.empty
    assert [sorted(cell.split()) for cell in results.selected.features] == [["0", "1", "2"]] * 6


def test_two_headings_for_one_chain_share_its_fits_and_each_has_its_whole_time(lab):
    twice = lab.run({"A": "mlknn", "B": "mlknn"})
    assert lab.fitted == 3
    once = lab.run({"A": "mlknn"})
    assert twice.folds.fit_seconds.sum() == pytest.approx(2 * once.folds.fit_seconds.sum())
    assert twice.manifest["cpu_seconds"] == once.manifest["cpu_seconds"]


def given(lab, name, X_test, Y_test):
    lab.write("train", lab.X, lab.Y)
    lab.write(name, X_test, Y_test)
    methods = {
        "Select": ["minmax", {"use": "mfslm", "n_features": [2, 4]}, {"use": "mlknn", "k": [3, 7]}],
        "Project": ["standardize", {"use": "pca", "n_components": [2, 3]}, "mlnb"],
        "Trees": "flbr",
    }
    dataset = {"train": "train.csv", "test": f"{name}.csv", "labels": -3, "name": "toy"}
    keys = {"protocol": "given", "pick": "inner-cv", "predictions": True}
    results = lab.run(methods, datasets=[dataset], out=lab.folder / name, **keys)
    files = [results.folder / entry["scores"] for entry in results.manifest["predictions"]]
    return results, [line for file in files for line in file.read_text().splitlines()]


def test_other_test_rows_change_nothing_fitted_or_picked(lab):
    X, Y = planted(seed=1, rows=20)
    first, first_scores = given(lab, "first", X, Y)
    second, second_scores = given(lab, "second", np.vstack([X[:1], 50 * X[1:] + 9]), 1 - Y)
    assert_frame_equal(figures(first.picks), figures(second.picks), check_exact=True)
    assert_frame_equal(first.selected, second.selected)
    kept_row = [line for line in first_scores if f",given,{ROWS}," in line]
    assert len(kept_row) == 4 + 2 + 1
    assert set(kept_row) <= set(second_scores) != set(first_scores)


def test_other_test_labels_change_no_score(lab):
    X, Y = planted(seed=1, rows=20)
    first, first_scores = given(lab, "first", X, Y)
    second, second_scores = given(lab, "second", X, 1 - Y)
    assert first_scores == second_scores
    assert list(first.folds.hamming_loss) == pytest.approx(list(1 - second.folds.hamming_loss))


def test_predictions_hold_each_test_row_under_the_names_of_the_labels(lab):
    labels = ["calm", "a,b", "艺术"]
    datasets = [lab.write("toy", lab.X, lab.Y, labels)]
    results = lab.run({"knn": {"use": "mlknn", "k": 5}}, datasets=datasets, predictions=True)
    expected = np.empty(lab.Y.shape)
    for fold in range(3):
        expected[fold == FOLD] = scores_by_hand(lab, 5, fold != FOLD, fold == FOLD)

    def read(path):
        with (results.folder / "predictions" / path).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    for kind, values in [("scores", expected), ("decisions", expected >= 0.5)]:
        rows = sorted(read(f"toy/knn/{kind}.csv"), key=lambda row: int(row["row"]))
        assert [[float(row[label]) for label in labels] for row in rows] == values.tolist()
        assert [row["split"] for row in rows] == [f"fold {fold + 1}" for fold in FOLD]
    per_label = read("per_label.csv")
    assert [row["label"] for row in per_label] == labels
    f1 = f1_score(lab.Y, expected >= 0.5, average=None)
    assert [float(row["f1"]) for row in per_label] == pytest.approx(f1)


def test_build_gives_the_numbers_of_a_run(lab):
    method = [{"use": "random", "n_features": 3}, "ecc"]
    results = lab.run({"M": method}, seed=4, convention="sklearn")
    model = mlexp.build(method, seed=4, split="fold 2").fit(lab.X[FOLD != 1], lab.Y[FOLD != 1])
    scores = model.predict_proba(lab.X[FOLD == 1])
    expected = label_ranking_average_precision_score(lab.Y[FOLD == 1], scores)
    assert results.folds.average_precision[1] == pytest.approx(expected, abs=1e-12)


def test_the_numbers_do_not_depend_on_the_workers_or_on_inline_fitting(lab, monkeypatch):
    methods = {"Curve": [{"use": "random", "n_features": [2, 4]}, SWEEP["kNN"]], "ECC": "ecc"}
    one = lab.run(methods, pick=PICKS, out="one")
    assert_same_numbers(one, lab.run(methods, pick=PICKS, out="three", jobs=3))
    monkeypatch.setattr("mlexp.runner.dispatch.can_fork", lambda: False)
    monkeypatch.delattr("mlexp.executors.processes.execute")
    assert_same_numbers(one, lab.run(methods, pick=PICKS, out="inline"))


def test_a_metric_that_a_methods_scores_leave_undefined_names_the_method(lab):
    notes = lab.run({"K": "plst", "N": "mlknn"}, metrics="log_loss").manifest["notes"]
    assert "K has no log_loss, which needs scores within 0 to 1." in notes
