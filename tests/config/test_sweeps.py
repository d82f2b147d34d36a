"""Sweeps, canonical parameters and `--set`."""

import pytest

from mlexp.config import parse_method, prepare
from mlexp.core.experiment import Protocol
from mlexp.errors import ConfigError, MlexpWarning

pytestmark = [
    pytest.mark.filterwarnings("ignore::mlexp.errors.MlexpWarning"),
    pytest.mark.usefixtures("folder"),
]


@pytest.mark.parametrize(
    ("method", "labels"),
    [
        ("mlknn", ""),
        ("{use: mlknn, k: {from: 1, to: 3}}", "k=1; k=2; k=3"),
        ("{use: mlknn, k: {from: 9, to: 1, step: -4}}", "k=9; k=5; k=1"),
        ("{use: mlknn, k: [1, {from: 5, to: 12, step: 5}]}", "k=1; k=5; k=10"),
        ("{use: fbr, keep: {from: 0.1, to: 0.3, step: 0.1}}", "keep=0.1; keep=0.2; keep=0.3"),
        ("{use: fbr, keep: [0.2, 20%, 2e-1]}", "keep=0.2"),
        (
            "[{use: pmu, n_features: {from: 50%, to: 100%, step: 50%}}, br]",
            "n_features=50%; n_features=100%",
        ),
        (
            "[{use: pmu, n_features: {from: 0.5, to: 1, step: 0.5}}, br]",
            "n_features=50%; n_features=100%",
        ),
        (
            "[{use: pmu, n_features: [1, 2]}, {use: mlknn, k: [3, 4]}]",
            "n_features=1, k=3; n_features=1, k=4; n_features=2, k=3; n_features=2, k=4",
        ),
        ("[{use: rf_ml, k: [1]}, {use: mlknn, k: [2]}]", "rf_ml.k=1, mlknn.k=2"),
        ("[{use: pmu, bins: [2]}, {use: pmu, bins: [3]}, br]", "pmu#1.bins=2, pmu#2.bins=3"),
        ("{use: br, base: {use: c45, min_leaf: [1, 5]}}", "min_leaf=1; min_leaf=5"),
        (
            "{use: br, base: [mlnb, {use: c45, min_leaf: [1, 5]}]}",
            "base=mlnb; base=c45(min_leaf=1); base=c45(min_leaf=5)",
        ),
        ("{use: cc, order: [2, 0, 1]}", ""),
        ("{use: cc, order: [random, [2, 0, 1]]}", "order=random; order=[2, 0, 1]"),
        ("[{use: pmu, n_features: {from: 2, to: 99, step: 3}}, br]", "n_features=2; n_features=5"),
        ("[{use: pca, n_components: [6, 7]}, br]", "n_components=6"),
        (
            "[{use: pmu, n_features: [10, 20]}, {use: mlknn, k: [1, 2]}]",
            "n_features=6, k=1; n_features=6, k=2",
        ),
        ("[{use: pca, n_components: 3}, {use: pmu, n_features: [2, 4]}, br]", "n_features=2"),
        (
            "[{use: sklearn.kernel_approximation:RBFSampler, n_components: [50]}, br]",
            "n_components=50",
        ),
    ],
)
def test_a_sweep_gives_these_settings(settings, method, labels):
    assert "; ".join(setting.label for setting in settings(method)) == labels


def test_a_setting_holds_the_values_that_its_label_shows(settings):
    found = settings("[{use: pmu, n_features: [9]}, {use: br, base: {use: c45, min_leaf: [1, 5]}}]")
    assert [s.chain[0].params["n_features"] for s in found] == [6, 6]
    assert [s.chain[1].params["base"].params["min_leaf"] for s in found] == [1, 5]


def test_a_single_size_above_the_data_is_left_for_the_method_to_cap(settings):
    assert settings("[{use: pmu, n_features: 9}, br]")[0].chain[0].params["n_features"] == 9


def test_values_may_differ_by_dataset(load):
    experiment, _ = prepare(
        load("""
        datasets: [{path: tiny.csv, labels: -3, name: A}, {path: tiny.csv, labels: -2, name: B}]
        methods:
          M:
            use: mlknn
            k: {by_dataset: {a: {from: 1, to: 2}, yeast: 9, default: 7}}
        """)
    )
    found = experiment.methods[0].settings
    assert {name: [s.chain[0].params["k"] for s in found[name]] for name in found} == {
        "A": [1, 2],
        "B": [7],
    }


def test_a_literal_list_is_one_value_and_a_bare_one_is_pointed_out(settings):
    step = "{use: sklearn.neural_network:MLPClassifier, hidden_layer_sizes: %s}"
    (one,) = settings(step % "{literal: [8, 4]}")
    assert one.chain[0].params["hidden_layer_sizes"] == [8, 4]
    with pytest.warns(MlexpWarning, match="is a sweep"):
        assert len(settings(step % "[8, 4]")) == 2


def test_defaults_written_out_share_the_key_of_those_left_out():
    spelt_out = {"use": "FLBR", "keep": "20%", "base": {"use": "C4.5", "confidence": 0.25}}
    assert parse_method(spelt_out)[0].digest == parse_method("flbr")[0].digest
    assert parse_method({**spelt_out, "keep": 0.3})[0].digest != parse_method("flbr")[0].digest
    assert parse_method(["mdmr", "br"])[0].digest == parse_method(["d2f", "br"])[0].digest


def test_one_estimator_cannot_sweep():
    with pytest.raises(ConfigError, match="cannot sweep k"):
        parse_method({"use": "mlknn", "k": [1, 2]})


@pytest.mark.parametrize(
    ("method", "override", "same_as"),
    [
        ("mlknn", "methods.M.k=3", "{use: mlknn, k: 3}"),
        ("mlknn", "methods.M.k=[3, 4]", "{use: mlknn, k: [3, 4]}"),
        ("mlknn", "methods.M=[pca, br]", "[pca, br]"),
        ("[pca, mlknn]", "methods.M.1.k=3", "[pca, {use: mlknn, k: 3}]"),
        ("[pca, ML-kNN]", "methods.m.mlknn.k=3", "[pca, {use: mlknn, k: 3}]"),
        ("br", "methods.M.base.min_leaf=5", "{use: br, base: {use: c45, min_leaf: 5}}"),
        ("{use: mlknn, k: {from: 1, to: 9}}", "methods.M.k.to=2", "{use: mlknn, k: [1, 2]}"),
    ],
)
def test_set_equals_editing_the_file(settings, method, override, same_as):
    def digests(found):
        return [[spec.digest for spec in setting.chain] for setting in found]

    assert digests(settings(method, override)) == digests(settings(same_as))


def test_set_reaches_other_keys(load):
    overrides = "seed=4", "protocol.cv=5", "datasets=yeast,Emotions", "methods.C4.5.min_leaf=9"
    e = load("protocol: {ratios: 0.9, repeats: 2}\nmethods: {C4.5: c45}", *overrides)
    assert (e.seed, e.protocol) == (4, Protocol("cv", 5, repeats=2))
    assert [source.name for source in e.datasets] == ["yeast", "emotions"]
    assert e.resolved["methods"] == {"C4.5": {"use": "c45", "min_leaf": 9}}


def test_set_replaces_a_word_with_a_mapping(load):
    assert load("protocol: given\nmethods: br", "protocol.cv=5").protocol == Protocol("cv", 5)


def test_set_leaves_the_other_uses_of_an_alias(load):
    e = load("methods: {A: &m {use: mlknn, k: 2}, B: *m}", "methods.A.k=3")
    assert [m.settings["tiny"][0].chain[0].params["k"] for m in e.methods] == [3, 2]


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("seed", "KEY=VALUE"),
        ("sed=1", "Did you mean 'seed'?"),
        ("seed=[", "not valid YAML"),
        ("methods.Mien.k=1", "Did you mean 'Mine'?"),
        ("methods.Mine.k=1", "0 (pca), 1 (mlknn)"),
        ("methods.Mine.1.k=0", "at least 1"),
        ("methods.Mine.1.k={from: 0, to: 2}", "at least 1"),
    ],
)
def test_a_faulty_set_is_quoted_in_the_error(refusal, override, words):
    message = refusal("methods: {Mine: [pca, mlknn]}", override)
    assert message.startswith(f"--set {override}: ")
    assert words in message


@pytest.mark.parametrize(
    ("method", "labels"),
    [
        ("[{use: [pmu, SCLS, pmu], n_features: 3}, mlknn]", ["use=pmu", "use=scls"]),
        (
            "[{use: [pmu, scls], n_features: [2, 9]}, mlknn]",
            ["use=pmu, n_features=2", "use=scls, n_features=2"],
        ),
        ("{use: br, base: {use: [c45, 'sklearn.svm:LinearSVC']}}", ["use=c45", "use=LinearSVC"]),
        ("{use: br, base: [{use: [c45, mlnb]}, mlknn]}", ["base=c45", "base=mlnb", "base=mlknn"]),
    ],
)
def test_a_list_of_names_is_a_sweep(settings, method, labels):
    assert [setting.label for setting in settings(method)] == labels


def test_a_swept_name_is_the_step_that_it_would_be_alone(settings, refusal):
    swept = settings("[{use: [pmu, scls], n_features: 3}, mlknn]")
    (alone,) = settings("[{use: scls, n_features: 3}, mlknn]")
    assert swept[1].chain[0].digest == alone.chain[0].digest
    assert "mlnb has no parameter 'k'" in refusal("methods: {M: {use: [mlknn, mlnb], k: 3}}")


def test_set_keeps_the_metric_of_a_short_tune(load):
    text = "methods: {M: {use: mlknn, k: [1, 2]}}\npick: inner-cv\ntune: micro_f1"
    tune = load(text, "tune.folds=2").tune
    assert (tune.metric, tune.folds) == ("micro_f1", 2)


def test_set_reaches_a_method_in_a_list(load):
    changed, typed = (
        load("methods: [br, mlknn]", "methods.mlknn.k=3"),
        load("methods: {br: br, mlknn: {use: mlknn, k: 3}}"),
    )
    assert changed.resolved["methods"] == typed.resolved["methods"]
