import numpy as np
import pytest

import mlexp
from mlexp import metrics
from mlexp.core.metrics import CONVENTIONS
from mlexp.core.prediction import thresholded
from mlexp.metrics.evaluation import Evaluation, Training


def of_prior(data, names, **more):
    train, test = data.Y[data.split.train], data.Y[data.split.test]
    scores = np.tile(train.mean(axis=0), (len(test), 1))
    return list(mlexp.score(test, scores, metrics=names, train=train, **more).values())


def test_propensity_scores_are_napkinxcs(public):
    names = [f"{kind}_at_{k}" for kind in ("psp", "psndcg") for k in (1, 3, 5)]
    expected = [0.081522, 0.092411, 0.108767, 0.081522, 0.089558, 0.098736]
    assert of_prior(public("bibtex"), names) == pytest.approx(expected, abs=1e-6)


def test_the_two_pooled_areas_differ_on_ties(public):
    found = of_prior(public("derisi_fun"), ["pooled_auprc", "micro_average_precision"])
    assert found == pytest.approx([0.157295, 0.154684], abs=1e-6)


def test_a_rare_label_counts_for_more():
    train = np.array([[1, 0]] * 19 + [[0, 1]])
    common, rare = (1 + (np.log(20) - 1) * (2.5 / (m + 1.5)) ** 0.55 for m in (19, 1))
    found = mlexp.score([[1, 1], [0, 0]], [[0.9, 0.1]] * 2, metrics="psp_at_1", train=train)
    assert found["psp_at_1"] == pytest.approx(common / rare)
    with pytest.raises(mlexp.MlexpError, match="as `train`"):
        mlexp.score([[1, 1]], [[0.9, 0.1]], metrics="psp_at_1")


def test_pooled_auprc_interpolates_within_a_tie_and_drops_absent_labels():
    # The points (TP, FP) are (1, 0) and (3, 2), so one more lies at (2, 1).
    Y, scores = [[1, 0], [1, 0], [1, 0], [0, 0], [0, 0]], [[0.9, 1]] + [[0.5, 1]] * 4
    expected = (1 + (1 + 2 / 3) / 2 + (2 / 3 + 3 / 5) / 2) / 3
    assert mlexp.score(Y, scores, metrics="pooled_auprc")["pooled_auprc"] == pytest.approx(expected)


def test_a_sibling_gets_credit_for_the_shared_ancestors():
    names, parents = ["h_precision", "h_recall", "h_f1"], [(), (0,), (1,), (0,)]
    found = mlexp.score([[0, 0, 1, 0]], [[0, 0, 0, 1]], metrics=names, parents=parents)
    assert list(found.values()) == pytest.approx([1 / 2, 1 / 3, 2 / 5])


@pytest.mark.parametrize("seed", range(3))
def test_the_best_scores_give_what_all_scores_give(seed):
    rng = np.random.default_rng(seed)
    Y, prediction = (rng.random((40, 12)) < 0.2).astype(np.int8), thresholded(rng.random((40, 12)))
    whole, cut = (
        Evaluation(Y, p, None, Training.of(Y)) for p in (prediction, prediction.cut_to(3))
    )
    names = [name for name in metrics.names() if not metrics.builtin(name).needs_all(3)]
    assert {"one_error", "psndcg_at_3", "macro_f1", "hamming_loss"} <= set(names)
    for name in names:
        for convention in CONVENTIONS:
            expected = metrics.measure(whole, name, convention)
            assert metrics.measure(cut, name, convention) == pytest.approx(expected), name
