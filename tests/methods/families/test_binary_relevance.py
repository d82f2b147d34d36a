"""The binary-relevance family against literal versions that fit one label at a time."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.stats import entropy
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import ClassifierChain

from mlexp import BR, C45, CC, CPDBR, DBR, ECC, FBR, FLBR, GCC, LIFT, MLSF, MLkNN, PruDent
from mlexp.methods.base import TrainingData
from mlexp.methods.families.label_models import Training
from tests.methods.samples import mixed

X, Y, LEVELS = mixed(0, rows=260, labels=7)
X, Y, TEST = X[:200], Y[:200], X[200:]
FEATURES, LABELS = range(X.shape[1]), range(Y.shape[1])
BASES = pytest.mark.parametrize("base", [C45(), MLkNN(k=5)], ids=["c45", "mlknn"])


def one_label(
    label,
    features=FEATURES,
    partners=(),
    guessed=None,
    base=None,
    rows=slice(None),
    test=TEST,
    inputs=Y,
):
    features, partners = list(features), list(partners)
    train = np.hstack([X[:, features], inputs[:, partners]])[rows]
    test = np.hstack([test[:, features], guessed[:, partners]]) if partners else test[:, features]
    levels = np.append(LEVELS[features], [2] * len(partners)).astype(int)
    return clone(base or C45()).fit(train, Y[rows, label], levels).predict_proba(test)[:, 0]


def each_label(score):
    return np.column_stack([score(label) for label in LABELS])


def scores_of(model):
    return model.fit(X, Y, LEVELS).predict_proba(TEST)


def bits(a, b):
    return class_entropy(a) + class_entropy(b) - class_entropy(a, b)


def class_entropy(*columns):
    """Written out, as scikit-learn's checks of its input would take most of this file's time."""
    counts = Counter(zip(*(column.tolist() for column in columns), strict=True)).values()
    return -sum(n / sum(counts) * math.log2(n / sum(counts)) for n in counts)


def mdl_cuts(x, y):
    cuts = [(a + b) / 2 for a, b in pairwise(np.unique(x))]
    if not cuts:
        return []
    gains = [round(bits(x > cut, y), 10) for cut in cuts]
    cut = cuts[np.argmax(gains)]
    sides = [x < cut, x > cut]
    terms = [len(set(part)) * class_entropy(part) for part in (y, y[sides[0]], y[sides[1]])]
    cost = math.log2(len(cuts)) + math.log2(3 ** len(set(y)) - 2) - (terms[0] - terms[1] - terms[2])
    if max(gains) <= cost / len(y):
        return []
    return [*mdl_cuts(x[sides[0]], y[sides[0]]), cut, *mdl_cuts(x[sides[1]], y[sides[1]])]


def literal_gain(x, y, is_nominal):
    known = ~np.isnan(x)
    bins = x[known] if is_nominal else np.searchsorted(mdl_cuts(x[known], y[known]), x[known])
    table = np.array(
        [np.bincount(y[known][bins == b], minlength=2) for b in np.unique(bins)], float
    )
    table += np.outer(table.sum(axis=1) / known.sum(), np.bincount(y[~known], minlength=2))
    return class_entropy(y) - table.sum(axis=1) @ entropy(table, base=2, axis=1) / len(y)


def top(gains, share):
    order = sorted(gains, key=lambda j: -round(gains[j], 10))
    return sorted(order[: math.ceil(share * len(gains))])


@pytest.mark.parametrize("missing", [0, 0.2])
def test_gains_follow_fayyad_and_iranis_rule(missing):
    X, Y, levels = mixed(1, rows=120, labels=2, missing=missing)
    Y[:, 1] = np.abs(np.nan_to_num(X[:, 0])) < 0.6
    for label, y in enumerate(Y.T):
        expected = [literal_gain(x, y, count > 0) for x, count in zip(X.T, levels, strict=True)]
        assert_allclose(
            Training(TrainingData(X, Y, levels)).feature_gains(label), expected, atol=1e-12
        )
    assert expected[0] > 0.4, "the band needs two cuts"


@BASES
def test_br_is_one_model_for_each_label(base):
    assert_array_equal(scores_of(BR(base=base)), each_label(lambda j: one_label(j, base=base)))


@BASES
def test_dbr_stacks_on_the_first_levels_decisions(base):
    guessed = each_label(lambda j: one_label(j, base=base)) >= 0.5
    others = {j: [other for other in LABELS if other != j] for j in LABELS}
    expected = each_label(lambda j: one_label(j, FEATURES, others[j], guessed, base))
    assert_array_equal(scores_of(DBR(base=base)), expected)


def stacked(is_partner):
    first = each_label(one_label)
    partners = {j: [i for i in LABELS if i != j and is_partner(Y[:, i], Y[:, j])] for j in LABELS}
    assert 0 < sum(map(len, partners.values())) < len(LABELS) * (len(LABELS) - 1)
    return first, each_label(lambda j: one_label(j, FEATURES, partners[j], first >= 0.5))


def test_cpdbr_keeps_the_correlated_labels():
    _, second = stacked(lambda a, b: abs(np.corrcoef(a, b)[0, 1]) >= 0.3)
    assert_array_equal(scores_of(CPDBR(threshold=0.3)), second)


def test_prudent_answers_from_the_more_confident_level():
    first, second = stacked(lambda a, b: bits(a, b) >= 0.05)
    surer = np.abs(second - 0.5).round(10) > np.abs(first - 0.5).round(10)
    assert_array_equal(scores_of(PruDent(threshold=0.05)), np.where(surer, second, first))


@pytest.fixture(scope="module")
def gains():
    return [{f: literal_gain(X[:, f], Y[:, j], LEVELS[f] > 0) for f in FEATURES} for j in LABELS]


def test_fbr_keeps_a_share_rounded_up_or_all_above_a_gain(gains):
    expected = each_label(lambda j: one_label(j, top(gains[j], 0.25)))
    assert_array_equal(scores_of(FBR(keep="25%")), expected)
    kept = FBR(min_gain=0.03).fit(X, Y, LEVELS).features_
    assert [list(row) for row in kept] == [[f for f in row if row[f] >= 0.03] for row in gains]


@pytest.mark.parametrize("base", [C45(), MLkNN()])
def test_a_label_with_no_feature_left_scores_its_share(base):
    assert_allclose(scores_of(FBR(min_gain=2, base=base)), np.tile(Y.mean(axis=0), (len(TEST), 1)))


@pytest.mark.parametrize("measure", ["precision", "accuracy"])
@pytest.mark.parametrize("stack_on", ["truth", "predictions", "fitted"])
def test_flbr_takes_its_five_steps(gains, measure, stack_on):
    features = [top(gains[j], 0.4) for j in LABELS]

    def decisions(fit, check):
        return (
            each_label(lambda j: one_label(j, features[j], rows=np.sort(fit), test=X[check])) >= 0.5
        )

    rows = np.random.default_rng(3).permutation(200)
    said, truth = decisions(rows[:133], rows[133:]), Y[rows[133:]]
    quality = {
        "precision": (said & truth).sum(0) / said.sum(0),
        "accuracy": (said == truth).mean(0),
    }
    error_prone = [j for j in LABELS if quality[measure][j] < 0.76]
    related = [top({i: bits(Y[:, i], Y[:, j]) for i in LABELS if i != j}, 0.4) for j in LABELS]
    partners = [[i for i in labels if i not in error_prone] for labels in related]
    inputs = Y.copy()
    for fold in np.array_split(rows, 3) if stack_on == "predictions" else []:
        inputs[fold] = decisions(np.setdiff1d(rows, fold), fold)
    if stack_on == "fitted":
        inputs = decisions(rows, np.arange(200))
    guessed = each_label(lambda j: one_label(j, features[j])) >= 0.5
    expected = each_label(lambda j: one_label(j, features[j], partners[j], guessed, inputs=inputs))

    model = FLBR(keep=0.4, threshold=0.76, measure=measure, stack_on=stack_on, random_state=3)
    assert_array_equal(scores_of(model), expected)
    assert 0 < len(error_prone) < len(LABELS)
    assert list(model.error_prone_) == error_prone
    assert [list(row) for row in model.partners_] == partners


def test_fbr_can_drop_the_features_of_no_gain(gains):
    kept = FBR(keep=0.9, drop_zero_gain=True).fit(X, Y, LEVELS).features_
    expected = [[f for f in top(row, 0.9) if row[f] > 1e-9] for row in gains]
    assert [list(row) for row in kept] == expected
    assert min(map(len, expected)) < 9


def test_flbr_can_check_the_labels_on_all_features():
    rows = np.random.default_rng(3).permutation(200)
    said = each_label(lambda j: one_label(j, rows=np.sort(rows[:133]), test=X[rows[133:]])) >= 0.5
    expected = np.flatnonzero((said & Y[rows[133:]]).sum(0) / said.sum(0) < 0.76).tolist()
    on_all, on_kept = (
        FLBR(keep=0.1, threshold=0.76, check_on=which, random_state=3).fit(X, Y, LEVELS)
        for which in ("all", "kept")
    )
    assert on_all.error_prone_.tolist() == expected != on_kept.error_prone_.tolist()


def test_conditional_partners_each_add_most_to_those_before():
    labels = np.column_stack([Y, Y[:, 0]])  # a twin adds nothing, and leaves nothing to add

    def joint(columns):
        return labels[:, columns] @ 2 ** np.arange(len(columns))

    model = FLBR(keep=0.4, threshold=0, partners="conditional").fit(X, labels, LEVELS)
    assert not len(model.error_prone_)
    for j, y in enumerate(labels.T):
        picked = []
        for _ in range(3):
            adds = {i: bits(y, joint([*picked, i])) - bits(y, joint(picked)) for i in range(8)}
            best = max(set(adds) - {j}, key=lambda i: (round(adds[i], 10), -i))
            picked += [best] * int(adds[best] > 1e-10)
        assert model.partners_[j].tolist() == sorted(picked)
    assert model.partners_[0].tolist() == [7]


def test_a_label_that_is_never_predicted_is_error_prone():
    rare = np.column_stack([Y, np.arange(200) == 0])
    assert 7 in FLBR(threshold=0).fit(X, rare, LEVELS).error_prone_


def chained(parents, **options):
    scores = np.zeros((len(TEST), len(LABELS)))
    for label, before in parents.items():
        scores[:, label] = one_label(label, FEATURES, sorted(before), scores >= 0.5, **options)
    return scores


def chain_of(order):
    return {label: order[:place] for place, label in enumerate(order)}


@BASES
def test_cc_passes_its_decisions_down_the_chain(base):
    order = [3, 0, 6, 1, 5, 2, 4]
    assert_array_equal(scores_of(CC(order=order, base=base)), chained(chain_of(order), base=base))


def test_cc_on_a_foreign_base_is_scikit_learns_chain():
    theirs = ClassifierChain(LogisticRegression()).fit(X, Y).predict_proba(TEST)
    assert_allclose(CC(base=LogisticRegression()).fit(X, Y).predict_proba(TEST), theirs, atol=1e-9)


def test_ecc_averages_random_chains_on_bootstrap_samples():
    rng = np.random.default_rng(5)
    draws = [(rng.permutation(7).tolist(), rng.integers(200, size=200)) for _ in range(3)]
    expected = np.mean([chained(chain_of(order), rows=rows) for order, rows in draws], axis=0)
    assert_allclose(scores_of(ECC(n_chains=3, random_state=5)), expected, atol=1e-11)


@pytest.mark.parametrize("train_on", ["group", "all"])
def test_gcc_chains_along_the_nearest_groups_maximum_spanning_tree(train_on):
    model = GCC(n_groups=2, train_on=train_on)
    scores = scores_of(model)

    def nearest(rows):
        return np.linalg.norm(model._space(rows)[:, None] - model.centres_, axis=2).argmin(axis=1)

    for group, parents in enumerate(model.parents_):
        rows, asked = np.flatnonzero(nearest(X) == group), nearest(TEST) == group
        shared = np.array([[bits(a, b) for a in Y[rows].T] for b in Y[rows].T])
        edges = [(label, parent) for label, parent in parents.items() if parent is not None]
        heaviest = 2 * 6 - minimum_spanning_tree(2 - shared).sum()
        assert sum(shared[edge] for edge in edges) == pytest.approx(heaviest)
        assert next(iter(parents)) == Y[rows].sum(axis=0).argmax()
        before = {label: [] if parent is None else [parent] for label, parent in parents.items()}
        expected = chained(before, rows=rows if train_on == "group" else slice(None))
        assert_array_equal(scores[asked], expected[asked])


@pytest.mark.parametrize("keep", [0.5, 0.1])
def test_mlsf_keeps_the_features_that_are_dense_in_both_classes(keep):
    scaled = (X - X.min(axis=0)) / np.ptp(X, axis=0)

    def features(j):
        ones, zeros = (top(dict(enumerate(scaled[Y[:, j] == c].mean(0))), keep) for c in (1, 0))
        return sorted(set(ones) & set(zeros)) or ones

    assert_array_equal(scores_of(MLSF(keep=keep)), each_label(lambda j: one_label(j, features(j))))


def test_lift_learns_from_the_distances_to_each_classes_centres():
    model = LIFT().fit(X, Y[:, :2])
    for j, centres in model.centres_.items():
        count = math.ceil(0.1 * np.bincount(Y[:, j]).min())
        assert len(centres) == 2 * count
        train, test = (np.linalg.norm(rows[:, None] - centres, axis=2) for rows in (X, TEST))
        for c, own in ((1, slice(count)), (0, slice(count, None))):
            nearest = train[Y[:, j] == c, own].argmin(axis=1)
            means = [X[Y[:, j] == c][nearest == i].mean(axis=0) for i in range(count)]
            assert_allclose(centres[own], means, atol=1e-9)
        assert_allclose(
            model.predict_proba(TEST)[:, [j]], C45().fit(train, Y[:, j]).predict_proba(test)
        )
    assert list(model.centres_) == [0, 1]
