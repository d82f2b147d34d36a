"""The label-set and pairwise methods against literal versions, and their limits."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

from mlexp import BR, C45, CLR, EPS, HOMER, LP, PS, RPC, MlexpError, MlexpWarning, RAkEL, RAkELd
from mlexp.methods.numerics.balanced_kmeans import assign
from tests.methods.samples import mixed

X, Y, LEVELS = mixed(0, rows=200, labels=7)
X, Y, TEST = X[:150], Y[:150], X[150:]
NEIGHBOURS = KNeighborsClassifier(4)
"""A base with many tied classes."""


def literal_lp(X, Y):
    """Marginal scores, the winner's scores, and decisions."""
    sets = sorted(set(map(tuple, Y)))
    shares = NEIGHBOURS.fit(X, [sets.index(tuple(row)) for row in Y]).predict_proba(TEST)
    decisions, top = np.array(sets)[shares.argmax(axis=1)], shares.max(axis=1, keepdims=True)
    return shares @ sets, np.where(decisions, top, 1 - top), decisions


def assert_gives(model, scores, decisions, Y=Y):
    model.fit(X, Y)
    assert_allclose(model.predict_proba(TEST), scores, atol=1e-11)
    assert_array_equal(model.predict(TEST), decisions)


def test_lp_scores_labels_by_their_sets_in_blocks_of_any_size(monkeypatch):
    wide = np.hstack([Y, 1 - Y[:, ::-1]])
    marginal, winner, decisions = literal_lp(X, wide)
    assert_gives(LP(base=NEIGHBOURS, ties="first"), marginal, decisions, wide)
    monkeypatch.setattr("mlexp.methods.numerics.design.BLOCK_CELLS", 500)
    assert_gives(LP(base=NEIGHBOURS, ties="first", scores="winner"), winner, decisions, wide)


def test_tied_sets_are_drawn_evenly_and_alike_in_any_batch():
    rows = np.random.default_rng(0).normal(size=(3000, 2))
    model = LP().fit(np.zeros((7, 2)), np.eye(4, dtype=int)[[0, 0, 1, 1, 2, 2, 3]])
    drawn = model.predict(rows)
    assert_allclose(drawn.mean(axis=0), [1 / 3, 1 / 3, 1 / 3, 0], atol=0.03)
    assert_array_equal(model.predict(sparse.csr_matrix(rows[::-7])), drawn[::-7])


def test_lp_on_decision_values_picks_the_bases_own_class():
    sets, classes = np.unique(Y[:, :3], axis=0, return_inverse=True)
    model = LP(base=RidgeClassifier()).fit(X, Y[:, :3])
    assert_array_equal(model.predict(TEST), sets[RidgeClassifier().fit(X, classes).predict(TEST)])
    shares = 1 / (1 + np.exp(-RidgeClassifier().fit(X, classes).decision_function(TEST)))
    assert_allclose(model.predict_proba(TEST), shares / shares.sum(axis=1)[:, None] @ sets)


def literal_ps(rows, prune, strategy, b):
    counts, kept = Counter(map(tuple, Y[rows])), []
    frequent = sorted(
        (s for s in counts if counts[s] > prune), key=lambda s: (-sum(s), -counts[s], s)
    )
    for row in rows:
        subsets = [s for s in frequent if any(s) and (s <= Y[row]).all()]
        subsets = subsets[:b] if strategy == "a" else [s for s in subsets if sum(s) > b]
        kept += [(row, s) for s in ([tuple(Y[row])] if tuple(Y[row]) in frequent else subsets)]
    rows, sets = map(np.array, zip(*kept, strict=True))
    return LP(ties="first").fit(X[rows], sets)


@pytest.mark.parametrize(("prune", "strategy", "b"), [(3, "a", 2), (1, "a", 3), (2, "b", 1)])
def test_ps_replaces_rare_sets_by_frequent_subsets(prune, strategy, b):
    literal = literal_ps(np.arange(150), prune, strategy, b)
    model = PS(prune=prune, strategy=strategy, b=b, ties="first")
    assert_gives(model, literal.predict_proba(TEST), literal.predict(TEST))


def test_ps_without_a_frequent_set_is_lp_and_says_so():
    plain = LP(ties="first").fit(X, Y)
    with pytest.warns(MlexpWarning, match="Lower `prune`"):
        assert_gives(PS(prune=150, ties="first"), plain.predict_proba(TEST), plain.predict(TEST))


def test_eps_counts_the_decisions_of_models_on_samples():
    rng, votes = np.random.default_rng(1), []
    for _ in range(4):
        votes.append(literal_ps(np.sort(rng.permutation(150)[:99]), 2, "a", 3).predict(TEST))
        rng.integers(2**63)
    share = np.mean(votes, axis=0)
    assert_gives(EPS(n_models=4, ties="first", random_state=1), share, share >= 0.5)


def test_rakel_counts_the_decisions_of_the_models_that_hold_a_label():
    subsets, votes = [[0, 1, 2], [1, 4], [4, 1, 5, 0]], np.full((3, 50, 7), np.nan)
    for model, labels in zip(votes, map(sorted, subsets), strict=True):
        model[:, labels] = literal_lp(X, Y[:, labels])[2]
    votes[0][:, [3, 6]] = 0
    share = np.nanmean(votes, axis=0)
    with pytest.warns(MlexpWarning, match="in no subset"):
        assert_gives(RAkEL(base=NEIGHBOURS, ties="first", labelsets=subsets), share, share >= 0.5)


@pytest.mark.parametrize(("n_labels", "expected"), [(7, 14), (4, 4), (3, 1)])
def test_rakel_draws_distinct_subsets_twice_the_labels_or_all(n_labels, expected):
    subsets = RAkEL().fit(X, Y[:, :n_labels]).labelsets_
    assert len(subsets) == len({frozenset(s) for s in subsets if len(set(s)) == 3}) == expected


@pytest.mark.parametrize(("k", "sizes"), [(3, [3, 4]), (5, [5, 2]), (6, [7]), (1, [1] * 7)])
def test_rakeld_deals_the_labels_out_and_keeps_each_models_answer(k, sizes):
    model = RAkELd(k=k, base=NEIGHBOURS, ties="first").fit(X, Y)
    assert list(map(len, model.labelsets_)) == sizes
    assert sorted(np.concatenate(model.labelsets_)) == list(range(7))
    for labels in model.labelsets_:
        marginal, _, decisions = literal_lp(X, Y[:, labels])
        assert_allclose(model.predict_proba(TEST)[:, labels], marginal)
        assert_array_equal(model.predict(TEST)[:, labels], decisions)


@pytest.mark.parametrize("votes", ["hard", "soft"])
@pytest.mark.parametrize("base", [C45(compare="exact"), LogisticRegression()])
def test_pairs_vote_and_a_virtual_label_decides(base, votes):
    labels = np.column_stack([Y[:, :3], Y[:, 0], 0 * Y[:, 0]])  # a twin, and one never seen

    def vote(rows, y):
        share = BR(base=base).fit(X[rows], y[rows]).predict_proba(TEST)[:, 0]
        return share if votes == "soft" else 1.0 * (share >= 0.5)

    won = np.zeros((50, 5))
    for i, j in combinations(range(5), 2):
        if (rows := labels[:, i] != labels[:, j]).any():
            won[:, i] += (share := vote(rows, labels[:, i]))
            won[:, j] += 1 - share
    ranker = RPC(base=base, votes=votes).fit(X, labels)
    assert_gives(ranker, won / 4, won / 4 >= ranker.threshold_, labels)
    assert ranker.predict(X).sum() == pytest.approx(labels.sum(), rel=0.3)
    alone = np.column_stack([vote(slice(None), y) for y in labels.T])
    is_ahead = (won + alone - (1 - alone).sum(axis=1, keepdims=True)).round(9) >= 0
    assert_gives(CLR(base=base, votes=votes), (won + alone) / 5, is_ahead, labels)


def flat(node):
    return [label for child in node for label in flat(child)] if isinstance(node, list) else [node]


@pytest.mark.parametrize("base", [BR(), LP(ties="first"), NEIGHBOURS])
def test_homer_descends_into_the_predicted_children(base):
    labels = np.column_stack([Y, np.zeros((150, 2), dtype=int)])
    scores, decisions = np.zeros((50, 9)), np.zeros((50, 9), dtype=int)

    def descend(node, rows, reached):
        meta = np.column_stack([labels[:, flat(child)].max(axis=1) for child in node])
        model = (BR(base=base) if base is NEIGHBOURS else base).fit(X[rows], meta[rows])
        answers = zip(node, meta.T, model.predict_proba(TEST).T, model.predict(TEST).T, strict=True)
        for child, members, share, said in answers:
            if isinstance(child, int):
                scores[reached, child] = (share * said)[reached]
                decisions[reached, child] = said[reached]
                continue
            scores[np.ix_(reached, flat(child))] = share[reached, None]
            if members.any():
                descend(child, members == 1, reached & (said == 1))

    hierarchy = [[[0, 3], 1], 2, [4, 6, 5], [7, 8]]
    descend(hierarchy, slice(None), np.ones(50, dtype=bool))
    assert_gives(HOMER(base=base, hierarchy=hierarchy), scores, decisions, labels)


def test_balanced_clustering_groups_similar_labels():
    rng = np.random.default_rng(0)
    labels = np.tile(rng.random((150, 3)) < 0.4, 3) ^ (rng.random((150, 9)) < 0.02)
    found = [sorted(HOMER(random_state=s).fit(X[:, :1], labels).hierarchy_) for s in range(5)]
    assert found.count([[0, 3, 6], [1, 4, 7], [2, 5, 8]]) >= 4


@pytest.mark.parametrize("partition", ["balanced", "random"])
def test_a_hierarchy_is_balanced_even_if_labels_are_equal(partition):
    def check(node):
        assert 2 <= len(node) <= 3
        for child in node:
            assert len(flat(child)) <= -(-len(flat(node)) // 3)
            if isinstance(child, list):
                check(child)

    labels = np.hstack([Y[:30], np.zeros((30, 13), dtype=int)])
    tree = HOMER(partition=partition).fit(X[:30], labels).hierarchy_
    check(tree)
    assert sorted(flat(tree)) == list(range(20))


def test_a_full_cluster_passes_on_its_farthest_member():
    distances = np.array([[3, 4, 9], [5, 1, 6], [1, 2, 3]], dtype=float)
    assert assign(distances, 1).tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (RAkEL(labelsets=[[0, 7]]), "holds label 7, but the data has 7"),
        (RAkEL(labelsets=[[0, 0]]), "labelsets must be lists of distinct"),
        (RAkEL(labelsets=[0, 1]), "labelsets must be lists of distinct"),
        (RAkELd(labelsets=[[0, 1, 2, 3], [3, 4, 5, 6]]), "each label from 0 to 6 once"),
        (HOMER(hierarchy=[[0, 1], [2, 3, 4, 6]]), "lacks label 5"),
        (HOMER(hierarchy=[[0, 1, 7], [2, 3, 4, 5, 6]]), "holds label 7"),
        (HOMER(hierarchy=[[0, 1], [1, 2]]), "hierarchy must be nested lists"),
        (CLR(max_pairs=20), "7 labels need 21 models.*homer"),
    ],
)
def test_settings_that_do_not_suit_the_labels_are_refused(model, words):
    with pytest.raises(MlexpError, match=words):
        model.fit(X, Y)
