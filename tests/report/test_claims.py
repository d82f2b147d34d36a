import re
from pathlib import Path

import pytest

from mlexp.config import load_config
from mlexp.errors import ConfigError
from mlexp.report import failed_claims, text_report
from tests.report.made import AP, FAILED, HL, RL, make_results

# Against B, A wins on all three metrics on d1, on two on d2, and on one (with a tie) on d3.
FIGURES = {
    "d1": {"A": (0.9, 0.1, 0.1), "B": (0.8, 0.2, 0.2), "C": (0.7, 0.3, 0.3)},
    "d2": {"A": (0.9, 0.1, 0.3), "B": (0.8, 0.2, 0.2), "C": (0.7, 0.05, 0.1)},
    "d3": {"A": (0.9, 0.2, 0.3), "B": (0.8, 0.2, 0.2), "C": (0.7, 0.3, 0.4)},
}


def holds(folder, claim, figures=FIGURES, metrics=(AP, HL, RL), **config):
    claims = [{"method": "A", **claim}]
    return not failed_claims(
        make_results(folder, figures, metrics=metrics, claims=claims, **config)
    )


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ({"beats": "B"}, False),
        ({"beats": "B", "at_least": 2}, True),
        ({"beats": "B", "at_least": 3}, False),
        ({"beats": "B", "at_most": 2}, True),
        ({"beats": "B", "at_most": 1}, False),
        ({"beats": "B", "datasets": ["d1"]}, True),
        ({"beats": "B", "datasets": ["d1"], "exactly": True}, False),
        ({"beats": "B", "except": "D3", "exactly": True}, True),
        ({"beats": "B", "dataset": "d1", "every_metric": True, "exactly": True}, True),
        ({"beats": "B", "metric": "Average precision"}, True),
        ({"beats": "B", "dataset": "d2", "metrics": [AP, RL]}, False),
        ({"beats": "B", "dataset": "d3", "metric": HL}, False),
        ({"beats": "all", "dataset": "d1"}, True),
        ({"beats": ["B", "C"], "dataset": "d2"}, False),
        ({"outranks": "all"}, True),
        ({"outranks": "all", "every_metric": True}, False),
        ({"outranks": "C", "every_metric": True}, True),
        ({"equals": 0.89, "within": 0.01, "metric": AP}, True),
        ({"equals": 0.1, "within": 0.01, "metric": HL}, False),
    ],
)
def test_a_claim_about_methods_gets_the_verdict_worked_by_hand(tmp_path, claim, expected):
    assert holds(tmp_path, claim) == expected


@pytest.mark.parametrize(
    ("curve", "claim", "expected"),
    [
        ([0.5, 0.7, 0.6, 0.4], {"best": "keep", "between": ["10%", "20%"]}, True),
        ([0.5, 0.6, 0.7, 0.4], {"best": "keep", "between": [0.1, 0.2]}, False),
        ([0.5, 0.7, 0.6, FAILED], {"best": "keep", "between": [0.1, 0.2]}, False),
        ([0.6, 0.7, 0.5, 0.4], {"worsens_with": "keep"}, True),
        ([0.5, 0.7, 0.6, 0.4], {"worsens_with": "keep"}, False),
        ([0.5, 0.5, 0.5, 0.5], {"worsens_with": "keep"}, False),
    ],
)
def test_a_claim_about_a_sweep_reads_its_curve(tmp_path, curve, claim, expected):
    # Out of order, and with a loss that mirrors the precision.
    points = reversed(list(zip([0.1, 0.2, 0.5, 1.0], curve, strict=True)))
    figures = {"d": {"A": {f"keep={keep}": (value, 1 - value) for keep, value in points}}}
    assert holds(tmp_path, claim, figures, [AP, HL], pick=["mean"]) == expected


def test_percentages_are_numbers_unless_a_sweep_mixes_them_with_counts(tmp_path):
    shares = {"d": {"A": {"n=5%": 0.7, "n=10%": 0.6, "n=100%": 0.5}}}
    assert holds(tmp_path, {"worsens_with": "n"}, shares, [AP])
    assert holds(tmp_path, {"best": "n", "between": [0.05, 0.05]}, shares, [AP])
    mixed = {"d": {"A": {"n=90%": 0.7, "n=2": 0.6, "n=3": 0.5}}}
    assert not holds(tmp_path, {"worsens_with": "n"}, mixed, [AP])


@pytest.mark.parametrize(
    "claim",
    [
        {"beats": "B", "at_least": 1},
        {"beats": "B", "at_most": 2},
        {"beats": "B", "dataset": "d1", "exactly": True},
        {"outranks": "B"},
    ],
)
def test_a_claim_that_touches_a_failed_cell_does_not_hold(tmp_path, claim):
    figures = {"d1": {"A": 0.9, "B": 0.1}, "d2": {"A": 0.9, "B": [0.1, 0.1, FAILED]}}
    assert not holds(tmp_path, claim, figures, [AP])


@pytest.mark.parametrize(
    ("pick", "expected"),
    [({"pick": "best-on-test"}, True), ({"pick": "inner-cv"}, False), ({}, False)],
)
def test_a_claim_must_hold_under_each_pick_that_it_is_about(tmp_path, pick, expected):
    figures = {"d": {"A": {"k=1": 0.4, "k=2": 0.9}, "B": 0.5}}
    picks = ["each", "best-on-test", "inner-cv"]
    assert holds(tmp_path, {"beats": "B", **pick}, figures, [AP], pick=picks) == expected


def test_a_verdict_shows_its_figures(tmp_path):
    claims = [{"method": "A", "beats": "B", "except": ["d1"], "metric": HL}]
    text = text_report(make_results(tmp_path, FIGURES, metrics=[AP, HL, RL], claims=claims))
    text = " ".join(text.split())
    assert "FAILS A beats B on Hamming loss, on d2 and d3: true on 1 of 2 datasets" in text
    assert "d2, yes: Hamming loss 0.1000 beats 0.2000" in text
    assert "d3, no: Hamming loss 0.2000 ties 0.2000" in text


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("{method: BR, beat: Swept}", "no key 'beat'. Did you mean 'beats'"),
        ("{method: BR}", "exactly one of"),
        ("{beats: BR}", "needs `method`"),
        ("{method: BR, beats: MLNBB}", "Did you mean 'MLNB'"),
        ("{method: BR+, beats: MLNB}", "no method 'BR+'"),
        ("{method: BR, beats: BR}", "with itself"),
        ("{method: BR, beats: Swept}", "one figure per method"),
        ("{method: BR, beats: MLNB, pick: mean}", "no pick 'mean'"),
        ("{method: BR, beats: MLNB, at_least: 2}", "1 to 1, not 2"),
        ("{method: BR, beats: MLNB, except: yeast}", "no dataset"),
        ("{method: BR, beats: MLNB, metric: macro_f1}", "no metric 'macro_f1'"),
        ("{method: BR, beats: MLNB, within: 0.1}", "does not go with"),
        ("{method: BR, beats: MLNB, exactly: 3}", "true or false"),
        ("{method: BR, equals: 0.5, within: 0.1}", "about one metric"),
        ("{method: BR, equals: 0.5, metric: coverage}", "needs `within`"),
        ("{method: BR, worsens_with: k}", "It sweeps: nothing"),
        ("{method: Swept, best: k, between: [2, 1]}", "[low, high]"),
    ],
)
def test_a_wrong_claim_is_refused_with_its_line(tmp_path, claim, words):
    config = tmp_path / "c.yaml"
    methods = "{BR: br, MLNB: mlnb, Swept: {use: mlknn, k: [1, 2]}}"
    config.write_text(f"datasets: [yeast]\nmethods: {methods}\nclaims:\n  - {claim}\n")
    with pytest.raises(ConfigError, match=rf"c\.yaml:4: .*{re.escape(words)}"):
        load_config(config)


def test_every_example_in_the_manual_can_be_judged(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "reports.md").read_text(encoding="utf-8")
    (tmp_path / "c.yaml").write_text(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    config = load_config(tmp_path / "c.yaml").resolved
    row = {"BR": 0.5, "FBR": {"keep=0.1": 0.5, "keep=1.0": 0.5}, "FLBR": 0.5}
    figures = dict.fromkeys(["birds", "emotions", "yeast"], row)
    settings = {key: config[key] for key in ("metrics", "pick", "claims")}
    # With everything tied, only `best` can hold.
    assert failed_claims(make_results(tmp_path, figures, **settings)) == len(config["claims"]) - 1


def test_close_figures_get_the_digits_that_tell_them_apart(tmp_path):
    figures, claims = {"d": {"A": 0.526312, "B": 0.526308}}, [{"method": "A", "beats": "B"}]
    assert "0.526312 beats 0.526308" in text_report(make_results(tmp_path, figures, claims=claims))


def test_a_limit_that_excludes_nothing_is_still_stated(tmp_path):
    claims = [{"method": "A", "beats": "B", "at_most": 3}]
    results = make_results(tmp_path, FIGURES, metrics=(AP, HL, RL), claims=claims)
    assert "on at most 3 of the 3 datasets" in " ".join(text_report(results).split())
