"""The thresholds against slow searches that measure every candidate with the real metrics."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, clone

import mlexp
from mlexp import (
    BR,
    MetaLabeler,
    MlexpError,
    MlexpWarning,
    OneThreshold,
    PCut,
    RCut,
    SCut,
    Threshold,
)
from mlexp.config import parse_method
from mlexp.core.dataset import Split
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Classifier
from mlexp.methods.numerics.cut_measures import MEASURES
from mlexp.metrics.evaluation import Evaluation
from mlexp.metrics.registry import METRICS, measure
from mlexp.steps.groups import job_group
from mlexp.steps.shared_fits import fit_and_score
from tests.methods.samples import as_dataset, mixed

RNG = np.random.default_rng(0)
SCORES = RNG.integers(0, 21, (26, 4)) / 20
Y = (SCORES + RNG.normal(0, 0.3, SCORES.shape) > 0.65).astype(np.int8)
KNOWN = RNG.random(Y.shape) < 0.7
KNOWN[3], KNOWN[:9, 2] = False, False
BLOCKS = np.array_split(np.arange(26), 3)
FITS = []

every_measure = pytest.mark.parametrize("name", MEASURES)
every_mask = pytest.mark.parametrize("known", [np.ones(Y.shape, bool), KNOWN], ids=["all", "some"])


class Given(Classifier):
    """Scores by the first features, and records its fits."""

    uses_known = True

    def _fit(self, X, Y, levels):
        FITS.append((X, self._fit_data))

    def _scores(self, X):
        return X[:, : self._n_labels]


class Margins(Given):
    def _midpoint(self):
        return 0.0

    def _scores(self, X):
        return 1000 * (super()._scores(X) - 0.5)


def value(name, rows, decisions, known):
    prediction = Prediction(SCORES[rows], decisions)
    return measure(Evaluation(Y[rows], prediction, known[rows]), name, "mulan")


def best(name, candidates, values):
    values = np.array(values) * (1 if METRICS[name].higher_is_better else -1)
    return candidates[np.argmax(values >= values.max() - 1e-10)]


def top(scores, counts):
    decisions = np.zeros(scores.shape, bool)
    for row, count in enumerate(np.broadcast_to(counts, len(scores))):
        order = sorted(range(scores.shape[1]), key=lambda j: (-scores[row, j], -j))
        decisions[row, order[: max(int(count), 0)]] = True
    return decisions


def test_every_flat_decision_metric_can_be_a_measure():
    of_decisions = {name for name, kind in METRICS.items() if kind.of == "decisions"}
    assert of_decisions - set(MEASURES) == {"h_precision", "h_recall", "h_f1"}


@every_mask
@every_measure
def test_one_threshold_searches_coarsely_and_then_finely(name, known):
    def search(rows, grid):
        return best(name, grid, [value(name, rows, SCORES[rows] >= t / 100, known) for t in grid])

    chosen = [search(rows, search(rows, range(0, 101, 10)) + np.arange(-5, 6)) for rows in BLOCKS]
    model = OneThreshold(base=Given(), measure=name, shuffle=False).fit(SCORES, Y, known=known)
    assert model.threshold_ == pytest.approx(np.mean(chosen) / 100)


@every_mask
@every_measure
def test_rcut_takes_the_best_number(name, known):
    totals = [sum(value(name, r, top(SCORES[r], t), known) for r in BLOCKS) for t in range(5)]
    model = RCut(base=Given(), measure=name, shuffle=False).fit(SCORES, Y, known=known)
    assert_array_equal(model.predict(SCORES), top(SCORES, best(name, range(5), totals)))


def literal_scut(name, rows, known):
    cuts, passes, labels = np.full(4, 0.5), [], np.flatnonzero(known[rows].any(axis=0))
    while len(passes) < 2 or (abs(passes[-1] - passes[-2]) > 0.001 * passes[0]).any():
        sums = []
        for label in labels:
            rising = np.sort(SCORES[rows, label][known[rows, label]])
            candidates, values = [rising[0], *(rising[:-1] + rising[1:]) / 2], []
            for cuts[label] in candidates:
                values.append(value(name, rows, SCORES[rows] >= cuts, known))
            cuts[label] = best(name, candidates, values)
            sums.append(sum(values))
        passes.append(np.array(sums))
    return np.where(known[rows].any(axis=0), cuts, np.nan)


@every_mask
@every_measure
def test_scut_tunes_the_labels_in_turn(name, known):
    expected = np.nanmean([literal_scut(name, rows, known) for rows in BLOCKS], axis=0)
    model = SCut(base=Given(), measure=name, shuffle=False, above_top=False).fit(
        SCORES, Y, known=known
    )
    assert_allclose(model.thresholds_, expected)


@pytest.mark.parametrize(
    ("per_label", "labels", "expected"),
    [
        (False, [[1, 0], [1, 0]], [[1, 0], [1, 0], [0, 0]]),  # one cell fewer than the 3 due
        (False, [[0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]]),
        (True, [[1, 0], [1, 0]], [[1, 0], [1, 0], [0, 0]]),
        (True, [[0, 1], [0, 0], [0, 0]], [[0, 1], [0, 0], [0, 0]]),
    ],
)
def test_pcut_on_a_case_worked_by_hand(per_label, labels, expected):
    scores = np.array([[0.9, 0.4], [0.7, 0.2], [0.3, 0.1]])
    model = PCut(base=Given(), per_label=per_label).fit(scores[: len(labels)], labels)
    assert_array_equal(model.predict(scores), expected)


@pytest.mark.parametrize(
    ("model", "cut"),
    [(Threshold(value=0.3), "value"), (OneThreshold(), "threshold_"), (SCut(), "thresholds_")],
    ids=str,
)
def test_a_score_at_the_threshold_is_predicted_and_one_just_below_is_not(model, cut):
    model = clone(model).set_params(base=Given()).fit(SCORES, Y)
    at = np.broadcast_to(getattr(model, cut), 4)
    assert_array_equal(model.predict(np.array([at, np.nextafter(at, -1)])), [[1] * 4, [0] * 4])


@pytest.mark.parametrize("per_label", [False, True])
def test_pcut_predicts_the_scores_that_tie_with_its_cut(per_label):
    model = PCut(base=Given(), per_label=per_label).fit(SCORES, Y)
    assert model.predict(np.full((10, 4), 0.3)).all()


def test_one_threshold_cuts_the_probabilities_of_raw_scores():
    model = OneThreshold(base=Margins()).fit(SCORES, Y)
    near = 0.5 + np.linspace(-0.01, 0.01, 400).reshape(-1, 4)
    assert_array_equal(model.predict(near), model.predict_proba(near) >= model.threshold_)


@pytest.mark.parametrize(("counts", "expected"), [([0, 1], 1), ([2, 3], 3), ([1, 1, 2], 1)])
def test_rcut_rounds_the_mean_number_of_labels_half_up(counts, expected):
    scores = SCORES[: len(counts)]
    assert RCut(base=Given()).fit(scores, top(scores, counts)).n_labels_ == expected


def test_unknown_labels_do_not_lower_the_number_predicted():
    labels, known = np.ones((4, 3)), np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]])
    for kind in (RCut, MetaLabeler):
        assert kind(base=Given()).fit(SCORES[:4], labels, known=known).predict(SCORES).all()
    assert PCut(base=Given()).fit(SCORES[:4], labels, known=known).cardinality_ == 3


@pytest.mark.parametrize("inputs", ["features", "scores", "sorted_scores"])
@pytest.mark.parametrize("most_cells", [0, 1000])
def test_metalabeler_rounds_a_least_squares_count(inputs, most_cells, monkeypatch):
    monkeypatch.setattr("mlexp.methods.classifiers.metalabeler.MOST_DENSE_CELLS", most_cells)
    X = np.column_stack([SCORES, Y.sum(axis=1) + np.sin(np.arange(26))])
    read = {"features": X, "scores": SCORES, "sorted_scores": np.sort(SCORES)}[inputs]
    read = np.column_stack([read, np.ones(26)])
    counts = np.floor(read @ np.linalg.lstsq(read, Y.sum(axis=1))[0] + 0.5)
    model = MetaLabeler(base=Given(), inputs=inputs).fit(X, Y)
    assert_array_equal(model.predict(X), top(SCORES, counts))


@pytest.mark.parametrize("shuffle", [False, True])
def test_blocks_keep_groups_whole_and_the_base_is_told_the_facts(shuffle):
    groups = np.arange(26) % 7
    FITS.clear()
    X = np.column_stack([SCORES, np.arange(26)])
    SCut(base=Given(), shuffle=shuffle).fit(X, Y, groups=groups, known=KNOWN)
    left_out = []
    for seen, facts in FITS:
        rows = seen[:, -1].astype(int)
        assert_array_equal(facts.groups, groups[rows])
        assert_array_equal(facts.known, KNOWN[rows])
        assert_array_equal(rows, np.flatnonzero(np.isin(groups, groups[rows])))
        left_out += np.setdiff1d(np.arange(26), rows).tolist()
    assert (len(FITS), sorted(left_out)) == (4, list(range(26)))


def test_two_groups_make_two_blocks():
    with pytest.warns(MlexpWarning, match="give 2 blocks"):
        SCut(base=Given()).fit(SCORES, Y, groups=np.arange(26) % 2)


def test_a_single_group_leaves_nothing_to_hold_out():
    with pytest.warns(MlexpWarning, match="no block to hold out"):
        model = SCut(base=Given()).fit(SCORES, Y, groups=np.zeros(26))
    assert_array_equal(model.thresholds_, SCut(base=Given(), folds=0).fit(SCORES, Y).thresholds_)


@pytest.mark.parametrize("model", [PCut(), RCut(), SCut(folds=0), MetaLabeler()], ids=str)
def test_raw_scores_pass_unchanged_and_are_cut_unsquashed(model):
    raw = clone(model).set_params(base=Margins()).fit(SCORES, Y)
    assert_array_equal(raw.decision_function(SCORES), 1000 * (SCORES - 0.5))
    assert_array_equal(
        raw.predict(SCORES), clone(model).set_params(base=Given()).fit(SCORES, Y).predict(SCORES)
    )


def test_an_outside_classifier_sees_all_labels_at_once():
    class Counting(BaseEstimator):
        def fit(self, X, Y):
            self.width_ = Y.shape[1]
            return self

        def predict_proba(self, X):
            return np.full((len(X), self.width_), self.width_ / 10)

    assert (Threshold(base=Counting()).fit(SCORES, Y).predict_proba(SCORES) == 0.4).all()


def test_rcut_refuses_two_ways_to_set_its_number():
    with pytest.raises(MlexpError, match="Remove one"):
        RCut(base=Given(), n_labels=2, measure="micro_f1").fit(SCORES, Y)


def test_in_a_run_all_thresholds_share_one_fit_and_one_set_of_blocks(monkeypatch):
    X, labels, levels = mixed(0)
    methods = [{"use": "threshold", "value": value} for value in (0.2, 0.4, 0.6)]
    methods += [{"use": use, "shuffle": False} for use in ("pcut", "rcut", "one_threshold", "scut")]
    methods.append({"use": "scut", "measure": "micro_f1", "shuffle": False})
    expected = [mlexp.build(m).fit(X[:60], labels[:60], levels).predict(X[60:]) for m in methods]
    chains, sizes, fit = list(map(parse_method, methods)), [], BR._fit
    monkeypatch.setattr(
        BR, "_fit", lambda self, X, *rest: sizes.append(len(X)) or fit(self, X, *rest)
    )
    split = Split("given", np.arange(60), np.arange(60, 90))
    outcomes = list(fit_and_score(chains, as_dataset(X, labels, levels), split, 0))
    assert len(set(map(job_group, chains))) == 1
    assert (len(outcomes), sizes) == (8, [60, 40, 40, 40])
    for outcome in outcomes:
        assert_array_equal(outcome.prediction.decisions, expected[outcome.position])
