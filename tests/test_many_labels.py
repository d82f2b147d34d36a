"""Sparse labels, from the file to the predictions."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from scipy import io, sparse

import mlexp
from benchmarks.many_labels_data import lines
from mlexp.cli import main
from mlexp.core import cores, labels
from mlexp.core.experiment import Protocol
from mlexp.splits import make_splits

ROWS, FEATURES, LABELS = 400, 300, 250
DATA = {"path": "many.txt", "name": "many"}
METRICS = ["precision_at_3", "psp_at_3", "ndcg_at_3", "one_error", "micro_f1", "macro_f1"]


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def dense(lab):
    text = f"{ROWS} {FEATURES} {LABELS}\n" + "".join(lines(ROWS, FEATURES, LABELS, 0))
    (lab.folder / "many.txt").write_text(text)
    return mlexp.load("many.txt")


@pytest.fixture
def as_if_many(monkeypatch):
    return lambda: monkeypatch.setattr(labels, "MOST_CELLS", 10_000)


def test_every_format_gives_the_same_sparse_labels(dense, as_if_many):
    described = json.loads(command("info", "many.txt", "--json").stdout)
    folds = make_splits(dense, Protocol(assign="stratified"), 0)
    as_if_many()
    io.savemat("many.mat", {"X": dense.X, "Y": sparse.csr_matrix(dense.Y, dtype=float)})
    frame = pd.DataFrame({"x": np.arange(ROWS) / 2})
    frame["tags"] = ["|".join(f"t{j}" for j in row.nonzero()[0]) for row in dense.Y]
    assert_array_equal(mlexp.load(frame, "tags").Y.toarray(), dense.Y[:, dense.Y.any(axis=0)])
    for data in (mlexp.load("many.txt"), mlexp.load("many.mat")):
        assert_array_equal(data.Y.toarray(), dense.Y)
    assert data.digest == dense.digest
    assert json.loads(command("info", "many.txt", "--json").stdout) == described
    again = make_splits(data, Protocol(assign="stratified"), 0)
    assert [split.digest for split in again] == [split.digest for split in folds]


def test_a_run_on_the_best_scores_gives_the_figures_of_one_on_all(lab, dense, as_if_many):
    methods = {"P": "prior", "T": ["tfidf", "label_tree"], "R": "ridge", "S": lab.prior()}
    keys = {"datasets": [DATA], "metrics": METRICS, "predictions": True}
    whole = lab.run(methods, **keys)
    as_if_many()
    cut = lab.run(methods, top_k=60, **keys)
    assert (lab.fitted, lab.failed) == (12, 0)
    assert_allclose(cut.summary[METRICS], whole.summary[METRICS])
    pd.testing.assert_frame_equal(*(r.per_label.drop(columns="auc") for r in (cut, whole)))
    written = pd.read_csv(lab.out / cut.manifest["predictions"][1]["scores"])
    assert list(written.columns[[3, 4, -1]]) == ["label_1", "score_1", "score_60"]
    lab.run(methods, top_k=60, **keys | {"metrics": ["recall_at_5"]})
    assert lab.fitted == 0
    lab.run(methods, top_k=50, **keys)
    assert lab.fitted == 12


def test_what_needs_every_cell_runs_if_it_fits_and_else_is_refused(
    lab, dense, as_if_many, monkeypatch
):
    expected = lab.run({"P": "prior"}, datasets=[DATA], metrics=["coverage"]).summary.coverage
    as_if_many()
    assert lab.run({"P": "prior"}, datasets=[DATA], metrics=["coverage"]).summary.coverage.equals(
        expected
    )
    monkeypatch.setattr("mlexp.io.limits.memory", lambda: 2**20)
    assert "psp_at_5" in lab.run({"P": "prior"}, datasets=[DATA]).summary
    with pytest.raises(
        mlexp.MlexpError, match=r"'coverage' would need .* 3.052 MiB .*precision_at"
    ):
        lab.run({"P": "prior"}, datasets=[DATA], metrics=["coverage"])
    with pytest.raises(mlexp.MlexpError, match="'precision_at_5' would need"):
        lab.run({"P": "prior"}, datasets=[DATA], metrics=["precision_at_5"], top_k=3)
    with pytest.raises(
        mlexp.MlexpError, match=r"mlknn works on all 250 .* MiB .*label_tree or auto"
    ):
        lab.run({"K": ["minmax", "mlknn"]}, datasets=[DATA])


def test_a_model_lists_its_labels(dense, as_if_many):
    as_if_many()
    assert "baseline" in command("train", "many.txt", "--effort", "quick", "-j", 1).stdout
    model = mlexp.load_model("many.mlexp")
    decisions, scores = (f.sparse.to_dense().to_numpy() for f in model.predict_both("many.txt"))
    assert mlexp.score(dense.Y, scores, decisions, "micro_f1")["micro_f1"] > 0.6
    assert ((scores > 0).sum(axis=1) == 100).all()
    assert "PSP@5" in command("predict", "many.mlexp", "many.txt", "--out", "p.csv").stdout
    tags = pd.read_csv("p.csv", keep_default_na=False).tags
    assert [set(cell.split("|")) - {""} for cell in tags] == [
        {model.labels[j] for j in row.nonzero()[0]} for row in decisions
    ]
    command("predict", "many.mlexp", "many.txt", "--out", "p.csv", "--top", 2)
    assert_allclose(pd.read_csv("p.csv").score_2, np.sort(scores)[:, -2])
    assert model.predict("many.txt", at_least=9).sparse.to_dense().sum(axis=1).min() == 9
    assert set(model.explain("many.txt", 1)) == set(tags[0].split("|"))
    assert "larger `top_k`" in command("predict", "many.mlexp", "many.txt", "--top", 101).stderr
    assert command("review", "many.txt").stdout.startswith("row,label,given,score")


def test_memory_follows_the_positives(lab):
    """As an array these labels would take 200 MB."""
    rows = (f"{7 * i},{i % 9} {i % 50}:1\n" for i in range(5000))
    (lab.folder / "many.txt").write_text("5000 50 40000\n" + "".join(rows))
    lab.run({"P": "prior"})
    tracemalloc.start()
    results = lab.run({"P": "prior"}, datasets=[DATA], protocol={"cv": 2, "assign": "stratified"})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6
    assert results.summary.precision_at_1[0] == pytest.approx(1 / 9, abs=0.01)


def test_a_label_trees_result_does_not_depend_on_the_threads(dense):
    found = []
    for count in (1, 3):
        with cores.using(count):
            found.append(mlexp.LabelTree(leaf=4).fit(dense.X, dense.Y).predict_proba(dense.X))
    assert_array_equal(*found)


def test_a_tree_of_one_node_is_liblinears_svm(dense, monkeypatch):
    from sklearn.svm import LinearSVC

    for name, value in {"MOST_PASSES": 500, "TOLERANCE": 1e-4}.items():
        monkeypatch.setattr(f"mlexp.methods.numerics.tree_levels.{name}", value)
    Y = dense.Y[:, np.argsort(-dense.Y.sum(axis=0))[:3]]
    scores = mlexp.LabelTree(scale=False, prune=0).fit(dense.X, Y).predict_proba(dense.X)
    margins = [LinearSVC(C=0.5, tol=1e-8).fit(dense.X, y).decision_function(dense.X) for y in Y.T]
    assert_allclose(np.log(scores / (1 - scores)) / 4, np.transpose(margins), atol=1e-3)
