"""Every mistake gets its line and a way to mend it, before any fit."""

import sys
from types import ModuleType

import pytest

from mlexp.config import load_config, prepare
from mlexp.errors import ConfigError, DataError, MlexpWarning

pytestmark = pytest.mark.usefixtures("folder")


def test_an_error_reads_as_where_what_and_how(refusal):
    assert refusal("methods:\n  F:\n    use: flbr\n    kep: 0.2") == (
        "study.yaml:4: flbr has no parameter 'kep'. Did you mean 'keep'? See `mlexp methods flbr`."
    )


def test_all_errors_come_at_once_in_the_order_of_the_file(refusal):
    lines = refusal("""
        datasets: [yeest, yeast]
        protocol: {cv: 1}
        sed: 1
        methods:
          A: mlkn
          B: {use: mlknn, k: 0}
          B: br
          C: [minmax, {use: mfslm, n_features: 0}]
        metrics: [haming_loss]
        claims: [{method: Z, beats: A}]
        convention: mulan
        convention: zhang
    """).splitlines()
    assert [int(line.split(":")[1]) for line in lines] == [1, 2, 3, 5, 6, 7, 8, 8, 9, 10, 12]


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("mlkn", "Did you mean 'mlknn'?"),
        ("WFSNR", "no recoverable definition"),
        ("dec+mlknn", "[dec, mlknn]"),
        ("", "must be one method's name"),
        ("[]", "at least one step"),
        ("{k: 5}", "needs `use`"),
        ("{use:mlknn}", "a colon and then a space"),
        ("{use: mlknn, k=5}", "a colon and then a space"),
        ("{use: mlknn，k: 5}", "Replace '，'"),
        ("{use: [[br, cc]]}", "one method's name"),
        ("{use: mlknn, k: 2.5}", "k must be a whole number, at least 1, not 2.5"),
        ("{use: mlknn, k: true}", "whole number"),
        ("{use: fbr, keep: '0,2'}", "decimal point"),
        ("{use: mlknn, k: 5, K: 6}", "duplicate key"),
        ("{use: mlknn, metric: cosin}", "Did you mean 'cosine'?"),
        ("{use: flbr, keep: 20}", "at most 1"),
        ("{use: br, base: {use: c45, confidance: 0.1}}", "Did you mean 'confidence'?"),
        ("{use: br, base: pca}", "a base must be a classifier"),
        ("mfslm", "must end in a classifier"),
        ("[mlknn, mlnb]", "must be the last step"),
        ("[{use: mfslm, fit_on: all}, mlknn]", "uses labels"),
        ("{use: mlknn, fit_on: all}", "uses labels"),
        ("[{use: pca, fit_on: test}, mlknn]", "one of train, all"),
        ("{use: cc, order: [1, 0]}", "on tiny, cc: order lists 2 labels, but the data has 3"),
        ("{use: mlknn, k: []}", "sweep is empty"),
        ("{use: mlknn, k: {from: 1}}", "both ends"),
        ("{use: mlknn, k: {from: 1, to: 5, stp: 2}}", "Did you mean 'step'?"),
        ("{use: mlknn, k: {from: 5, to: 1}}", "never gets from 5 to 1"),
        ("{use: mlknn, k: {from: 1, to: 5, step: 0}}", "never gets"),
        ("{use: mlknn, k: {from: 0, to: 5}}", "at least 1, not 0"),
        ("{use: fbr, keep: {from: 0.1, to: 0.5}}", "Give it a `step`"),
        ("{use: fbr, keep: {from: 10%, to: 50%, step: 10}}", "percentages"),
        ("{use: mlknn, k: {from: 1, to: 1e18}}", "limit of 1,000,000"),
        ("{use: mlknn, k: {from: 1, to: 400}, smoothing: {from: 1, to: 400}}", "1,600,000 trials"),
        ("{use: mlknn, k: {by_dataset: {yeast: 1}}}", "no value for 'tiny'"),
        ("{use: mlknn, k: {by_dataset: {tinny: 1, default: 2}}}", "Did you mean 'tiny'?"),
        ("sklearn.svm:LinearSVM", "Did you mean 'LinearSV"),
        ("sklern.svm:SVC", "No module named 'sklern'"),
        ("{use: sklearn.svm:SVC, c: 1}", "Did you mean 'C'?"),
        ("{use: sklearn.svm:SVC, C: [1, -1]}", "The 'C' parameter"),
        ("sklearn.multiclass:OneVsRestClassifier", "needs `estimator`"),
        ("sklearn.cluster:KMeans", "must end in a classifier"),
        ("[sklearn.svm:SVC, mlknn]", "must be the last step"),
        ("[{use: sklearn.feature_selection:SelectKBest, fit_on: all}, mlknn]", "uses labels"),
        ("[./absent.py:rank, mlknn]", "no file or folder 'absent.py'"),
        ("[./mine.py, mlknn]", "./mine.py:rank"),
        ("[{use: rankings, file: r.csv}, mlknn]", "needs `counted_from`: 0 or 1"),
        ("[minmax, {use: scores, file: s.csv}]", "must be the first step"),
    ],
)
def test_a_faulty_method_is_refused_at_its_line(refusal, method, words):
    message = refusal(f"methods:\n  M: {method}")
    assert message.startswith("study.yaml:2: ")
    assert words in message


def test_a_missing_parameter_is_reported_once(refusal):
    assert "\n" not in refusal("methods: {M: sklearn.multiclass:OneVsRestClassifier}")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("protocol: {cv: 41}", "tiny has 40 rows, too few for 41 folds"),
        ("protocol: given", "tiny has no given train/test split"),
        ("protocol: {ratios: 0.999}", "leaves none to test on"),
        ("protocol: {ratios: 90}", "0.9, 90% or 9:1"),
        ("protocol: {ratios: []}", "0.9, 90% or 9:1"),
        ("protocol: {cv: 5, ratios: 0.9}", "does not go with"),
        ("protocol: {cv: 5, assign: stratifed}", "Did you mean 'stratified'?"),
        ("protocol: {cv: 5, assign: interleaved, repeats: 2}", "the same every time"),
        ("tune: {folds: 37}\npick: inner-cv", "too few for 37 inner folds"),
        ("pick: best", "one of each, mean, inner-cv, best-on-test"),
        ("seed: -1", "at least 0"),
        ("time_limit: 0", "above 0"),
        ("metrics: []", "a metric must be"),
        ("datasets: [yeest]", "Did you mean 'yeast'?"),
        ("datasets: [tiny.cvs]", "Did you mean 'tiny.csv'?"),
        ("datasets: [yeast, Yeast]", "already used"),
        ("datasets: [{train: tiny.csv}]", "both `train` and `test`"),
        ("datasets: [{path: tiny.csv, lables: 3}]", "Did you mean 'labels'?"),
        ("datasets: [{path: tiny.csv, labels: [nope]}]", "nope"),
        ("datasets: []", "needs datasets"),
        ('datasets: ["C:\\data\\x.csv"]', "single quotes"),
        ("claims: [{method: M, beats: N}]", "one figure per method"),
        ("seed：1", "Replace '：'"),
        ("seed:1", "a colon and then a space"),
        ("metrics: [coverage\nseed: 1", "close the bracket"),
    ],
)
def test_a_faulty_key_is_refused_at_its_line(refusal, line, words):
    message = refusal(f"methods: {{M: {{use: mlknn, k: [1, 2]}}, N: br}}\n{line}")
    assert message.startswith("study.yaml:2: ")
    assert words in message


def test_a_tab_is_named_along_with_the_other_errors(refusal):
    first, second = refusal("methods:\n\tA: br\nsed: 1").splitlines()
    assert first.startswith("study.yaml:2: a tab")
    assert second.startswith("study.yaml:3: ")


def test_a_missing_config_suggests_its_neighbour(load):
    load("methods: br")
    with pytest.raises(ConfigError, match=r"Did you mean 'study\.yaml'"):
        load_config("study.yml")


@pytest.mark.parametrize(
    ("method", "warns"), [("mlknn", True), ("[minmax, mlknn]", False), ("br", False)]
)
def test_uneven_scales_are_repeated_only_for_a_method_that_they_bend(
    folder, load, recwarn, method, warns
):
    (folder / "tiny.csv").write_text(
        "a,b,x,y\n" + "".join(f"{i},{i % 7}e6,1,{i % 2}\n" for i in range(20))
    )
    prepare(load(f"datasets: {{path: tiny.csv, labels: -2}}\nmethods: {{M: {method}}}"))
    assert any("different scales" in str(warning.message) for warning in recwarn) == warns


def test_tune_without_inner_cv_is_pointed_out(load):
    with pytest.warns(MlexpWarning, match="no effect"):
        load("methods: br\ntune: {folds: 5}")


def test_data_too_wide_for_a_selector_is_refused_unless_it_is_narrowed(refusal, load, monkeypatch):
    def at_most_five(params, shape):
        if shape.features > 5:
            raise DataError(f"grro takes at most 5, not {shape.features}.")

    monkeypatch.setattr("mlexp.GRRO.check_data", at_most_five)
    assert "at most 5, not 6" in refusal("methods: {M: [minmax, grro, mlknn]}")
    prepare(load("methods: {M: [{use: fimf, n_features: 5}, grro, mlknn]}"))


def test_code_typed_into_a_notebook_is_refused_since_edits_would_go_unnoticed(refusal, monkeypatch):
    notebook = ModuleType("notebook")
    exec("def rank(X, Y): return range(6)", vars(notebook))
    monkeypatch.setitem(sys.modules, "notebook", notebook)
    assert "Save it in a .py file" in refusal('methods: {M: ["notebook:rank", mlknn]}')
