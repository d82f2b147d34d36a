"""Geometric sweeps, and a method for each name in a list."""

import pytest

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    ("sweep", "values"),
    [
        ("{from: 1e-3, to: 1e3, times: 10}", [0.001, 0.01, 0.1, 1, 10, 100, 1000]),
        ("{from: 2^-2, to: 2^4, times: 4}", [0.25, 1, 4, 16]),
        ("{from: 8, to: 1, times: 0.5}", [8, 4, 2, 1]),
        ("{from: 1, to: 99, times: 10}", [1, 10]),
    ],
)
def test_a_geometric_sweep_has_exact_values(settings, sweep, values):
    found = settings(f"{{use: mlknn, smoothing: {sweep}}}")
    assert [setting.values["smoothing"] for setting in found] == values


@pytest.mark.parametrize(
    ("sweep", "words"),
    [
        ("{from: 0, to: 8, times: 2}", "never gets from 0 to 8"),
        ("{from: 1, to: 8, times: 1}", "never gets from 1 to 8"),
        ("{from: 8, to: 1, times: 2}", "never gets from 8 to 1"),
        ("{from: 1, to: 8, times: 2, step: 1}", "`step` or `times`, not both"),
        ("{from: 1, to: 8, times: 1.0000001}", "over the limit"),
    ],
)
def test_a_geometric_sweep_that_cannot_work_is_refused(refusal, sweep, words):
    assert words in refusal(f"methods: {{M: {{use: mlknn, smoothing: {sweep}}}}}")


def test_use_in_a_heading_gives_a_method_for_each_name(load):
    def chains(text):
        return {
            m.heading: [s.digest for s in m.settings["tiny"][0].chain] for m in load(text).methods
        }

    assert chains("methods: {'{use}+kNN': [{use: [pmu, SCLS], n_features: 3}, mlknn]}") == chains(
        "methods: {pmu+kNN: [{use: pmu, n_features: 3}, mlknn],"
        " SCLS+kNN: [{use: scls, n_features: 3}, mlknn]}"
    )


def test_use_in_a_heading_needs_one_list(refusal):
    message = refusal("methods: {'{use}': [{use: [pmu, scls]}, {use: [br, cc]}]}")
    assert "needs exactly one list of names" in message


def test_inner_folds_count_towards_the_limit_on_trials(refusal):
    text = "methods: {M: {use: mlknn, k: {from: 1, to: 1000}}}\npick: inner-cv\ntune: {folds: 1000}"
    assert "with their inner folds" in refusal(text)
