"""Test scores are kept within a disk budget, so that a new metric fits nothing."""

import pytest

from tests.fixtures.lab import assert_same_numbers

METHODS = {"Sweep": {"use": "mlknn", "k": [3, 5, 7]}, "NB": "mlnb"}
MORE = {"metrics": ["hamming_loss", "micro_auc", "ndcg_at_2"]}


def on_disk(lab):
    return sum(path.stat().st_size for path in lab.stored_files("scores"))


def test_new_metrics_for_tables_and_tuning_fit_nothing(lab):
    lab.run(METHODS, pick="inner-cv")
    keys = {**MORE, "pick": "inner-cv", "tune": "macro_auprc"}
    added = lab.run(METHODS, **keys)
    assert lab.fitted == 0
    lab.run(METHODS, **keys)
    assert "Measured" not in lab.printed.err
    assert_same_numbers(added, lab.run(METHODS, out="fresh", **keys))


def test_without_scores_only_a_metric_that_is_not_routine_refits(lab):
    lab.run(METHODS, score_budget=0)
    assert on_disk(lab) == 0
    lab.run(METHODS, score_budget=0, metrics=["macro_recall"], convention="meka")
    assert lab.fitted == 0
    said = lab.command(METHODS, "--dry-run", **MORE)
    assert "its scores are not stored" in said.stdout
    refitted = lab.run(METHODS, **MORE)
    assert "Refitting 12 trials for micro_auc, ndcg_at_2" in lab.printed.err
    assert_same_numbers(refitted, lab.run(METHODS, out="fresh", **MORE))


def test_a_small_budget_goes_to_the_methods_with_few_settings(lab):
    results = lab.run(METHODS, score_budget="2 kB")
    kept = results.manifest["scores"]
    assert 0 < on_disk(lab) == kept["bytes"] <= 2000
    lab.run({"NB": "mlnb"}, score_budget="2 kB", **MORE)
    assert lab.fitted == 0
    lab.run(METHODS, score_budget="2 kB", **MORE)
    assert 0 < lab.fitted == kept["trials"] - kept["kept"]


def test_scores_that_the_config_no_longer_uses_make_room(lab):
    for seed in range(3):
        lab.run({"NB": "mlnb"}, score_budget="2 kB", seed=seed)
        assert on_disk(lab) <= 2000
    lab.run({"NB": "mlnb"}, score_budget="2 kB", seed=2, **MORE)
    assert lab.fitted == 0
    lab.run({"NB": "mlnb"}, score_budget="2 kB", seed=0)
    assert lab.fitted == 0


def test_predictions_are_written_whatever_the_budget(lab):
    results = lab.run({"NB": "mlnb"}, score_budget=0, predictions=True)
    assert (
        len((lab.out / results.manifest["predictions"][0]["scores"]).read_text().splitlines()) == 62
    )


@pytest.mark.parametrize(("text", "size"), [("1.5 GB", 15 * 10**8), ("2MiB", 2 << 20), ("0", 0)])
def test_a_budget_has_a_unit(load, refusal, text, size):
    assert load(f"methods: [br]\nscore_budget: {text}").score_budget == size
    assert "with its unit" in refusal("methods: [br]\nscore_budget: 500")
