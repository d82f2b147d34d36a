"""Configs as people type them, and the limits on YAML."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mlexp.config import load_config
from mlexp.core.experiment import Protocol, Tune
from mlexp.errors import ConfigError, MlexpWarning

pytestmark = pytest.mark.usefixtures("folder")

CLEAN = """\
name: 艺术
datasets: [yeast]
protocol: {ratios: [0.9]}
methods:
  A: [{use: mfslm, n_features: 0.2}, {use: mlknn, smoothing: 0.001}]
  B: {use: br, base: {use: "sklearn.svm:LinearSVC", max_iter: 2000, fit_intercept: false}}
metrics: [average_precision]
pick: [inner-cv]
predictions: true
"""


def meaning(content):
    Path("c.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    e = load_config("c.yaml")
    digests = [[spec.digest for spec in m.settings["yeast"][0].chain] for m in e.methods]
    return e.name, e.datasets[0].catalogue, e.protocol, digests, e.metrics, e.picks, e.predictions


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \t\n\t\n"),
        ("name:", "\ufeff---\nname:"),
        (": ", ":\t"),
        (": ", ":\u00a0"),
        ("  A", "\u00a0\u00a0A"),
        ("[yeast]", "Yeast"),
        ("[yeast]", "\n- {name: yeast}"),
        ("datasets", "Datasets"),
        ("mlknn", "ML-kNN"),
        ("mlknn", "MLkNN"),
        ("0.001", "1e-3"),
        ("0.2", "20%"),
        ("0.2", ".2"),
        ("0.2", "'0.2'"),
        ("2000", "'2000'"),
        ("mlknn", "ｍｌｋｎｎ"),
        ("n_features", "n-features"),
        ("[0.9]", "9:1"),
        ("[0.9]", "[9:1, 90%]"),
        ("[0.9]", "'90:10'"),
        ("[0.9]", "{from: 0.9, to: 0.9}"),
        ('"sklearn.svm:LinearSVC"', "sklearn.svm:LinearSVC"),
        ('"sklearn.svm:LinearSVC"', "sklearn.svm.LinearSVC"),
        ("2000", "2e3"),
        ("false", "no"),
        ("false", "False"),
        ("[average_precision]", "Average precision"),
        ("[inner-cv]", "inner_CV"),
        ("true", "yes"),
        ("{use: mlknn,", "{<<: {use: mlknn, smoothing: 5},"),
    ],
)
def test_another_spelling_means_the_same(clean, typed):
    assert clean in CLEAN
    assert meaning(CLEAN.replace(clean, typed)) == meaning(CLEAN)


def test_utf16_is_read():
    assert meaning(CLEAN.encode("utf-16")) == meaning(CLEAN)


def test_a_comment_in_another_encoding_changes_no_value():
    assert meaning("# 实验\n".encode("gbk") + CLEAN.encode()) == meaning(CLEAN)
    assert meaning(CLEAN.replace("艺术", "a  # Größe, µ").encode("cp1252"))[0] == "a"


def test_another_encoding_is_read_with_a_note():
    with pytest.warns(MlexpWarning, match="c.yaml: not UTF-8, so read as gb18030"):
        assert meaning(CLEAN.encode("gbk")) == meaning(CLEAN)


def test_defaults_are_those_of_the_manual(load):
    e = load("methods: mlknn")
    assert (e.name, e.seed, e.picks, e.convention) == ("study", 0, ("each",), "fair")
    assert (e.protocol, e.tune) == (Protocol("cv", 10, "random"), Tune("average_precision", 3))
    assert (len(e.metrics), e.predictions, e.time_limit) == (5, False, None)


def test_names_that_look_like_other_things_stay_text(load):
    e = load("name: 007\nmethods: {1e3: br, null: br, 1.10: br, true: br, =1+1: br}")
    assert e.name == "007"
    assert [entry.heading for entry in e.methods] == ["1e3", "null", "1.10", "true", "=1+1"]


@pytest.mark.parametrize("written", ["数据 集/my data.csv", "数据 集\\my data.csv"])
def test_paths_are_relative_to_the_config(folder, written):
    data = folder / "study" / "数据 集" / "my data.csv"
    data.parent.mkdir(parents=True)
    data.touch()
    Path("study/c.yaml").write_text(f"datasets: {written}\nmethods: br", encoding="utf-8")
    (source,) = load_config("study/c.yaml").datasets
    assert (source.name, source.path.resolve()) == ("my data", data)


def test_a_mapping_from_python_may_hold_arrays_and_paths():
    method = {"use": "mlknn", "k": np.arange(1, 3), "smoothing": np.float64(2)}
    e = load_config({"datasets": [{"path": Path("tiny.csv")}], "methods": {"M": method}})
    assert [setting.label for setting in e.methods[0].settings["tiny"]] == ["k=1", "k=2"]


def test_the_resolved_config_loads_to_the_same_experiment(load):
    first = load("methods: {M: {use: mlknn, k: [1, 2]}}\nprotocol: {ratios: 2:1}\npick: mean")
    assert load_config(first.resolved).resolved == first.resolved


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(9))
DEEP_BY_ALIAS = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param("#" * (1 << 20), "1 MiB", id="size"),
        pytest.param("a: " + "[" * 100_000, "32 levels", id="depth"),
        pytest.param(DEEP_BY_ALIAS, "study.yaml:32: nested past", id="depth by alias"),
        pytest.param(LAUGHS, "100,000 YAML nodes", id="aliases"),
        pytest.param("a: &a [*a]", "no anchor &a", id="cycle"),
        pytest.param("a: !!python/object/apply:os.getcwd []", "no YAML tags", id="tag"),
    ],
)
def test_yaml_past_a_limit_is_refused(refusal, text, words):
    assert words in refusal(text)


def test_thirty_two_levels_are_within_the_limit(refusal):
    assert "limit" not in refusal("name: " + "[" * 31 + "x" + "]" * 31)
    assert "limit" in refusal("name: " + "[" * 32 + "x" + "]" * 32)


SHARED_FOLDER = settings(
    max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
WORDS = st.sampled_from(
    [
        *("use", "base", "k", "from", "to", "step", "by_dataset", "default", "literal", "fit_on"),
        *("mlknn", "br", "cc", "order", "mfslm", "n_features", "rankings", "folder", "all", "20%"),
        *("cv", "ratios", "path", "train", "test", "labels", "name", "yeast", "tiny.csv", "9:0"),
        *(
            "metric",
            "folds",
            "method",
            "beats",
            "sklearn.svm:SVC",
            "C",
            "",
            ".",
            ",",
            "\0",
            "a.py:",
        ),
    ]
)
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(-2, 12) | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@SHARED_FOLDER
@given(
    st.sampled_from(["datasets", "protocol", "methods", "pick", "tune", "claims", "seed"]), VALUES
)
def test_any_value_gives_an_experiment_or_a_message_with_its_place(key, value):
    try:
        assert load_config({"datasets": "yeast", "methods": "br", key: value}).methods
    except ConfigError as error:
        assert str(error).startswith("config")


@SHARED_FOLDER
@given(
    st.sampled_from(["br", "cc", "mlknn", "scores", "sklearn.svm:SVC"]),
    st.dictionaries(WORDS, VALUES, max_size=2),
)
def test_any_parameter_gives_settings_or_a_message_with_its_place(use, params):
    try:
        experiment = load_config({"datasets": "yeast", "methods": {"M": {**params, "use": use}}})
        assert experiment.methods[0].settings["yeast"]
    except ConfigError as error:
        assert str(error).startswith("config.methods.M")


@SHARED_FOLDER
@given(
    st.integers(0, len(CLEAN)),
    st.integers(0, 3),
    st.text("\t\n :,-[]{}&*!|>'\"%@`#?\\\0\x85：", max_size=3),
)
def test_a_damaged_config_loads_or_is_refused_with_its_line(start, length, noise):
    Path("c.yaml").write_bytes((CLEAN[:start] + noise + CLEAN[start + length :]).encode())
    try:
        assert load_config("c.yaml").methods
    except ConfigError as error:
        assert re.match(r"c\.yaml:\d+: ", str(error))
