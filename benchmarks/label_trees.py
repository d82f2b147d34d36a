"""`label_tree` beside omikuji and napkinXC, if installed; then on ten times the data.

Each trains and predicts on one core, with its defaults and as many trees. The peers get rows of
length 1, as their guides ask; omikuji reads them from a file, so its time includes that.
"""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import normalize

import mlexp
from benchmarks.harness import MLEXP, call, command, show
from mlexp.core import cores
from mlexp.core.labels import as_dense
from mlexp.core.prediction import best_of

METRICS = ["precision_at_1", "precision_at_3", "precision_at_5", "psp_at_5"]
ONE_TREE = "{use: label_tree, trees: 1}"
SIZES = {"20,000 labels": (50_000, 50_000, 20_000), "200,000 labels": (500_000, 200_000, 200_000)}


def ours(trees, X, Y, X_test, folder):
    mlexp.LabelTree(leaf=2).fit(X[:50], as_dense(Y[:50, :50]))  # loads the kernels

    def work():
        with cores.using(1):
            return best_of(mlexp.LabelTree(trees=trees).fit(X, Y).predict_proba(X_test), 5)

    return work


def omikuji(trees, X, Y, X_test, folder):
    import omikuji

    with (path := Path(folder) / "rows.txt").open("wb") as file:
        kept = np.asarray(Y.sum(axis=1)).ravel() > 0
        file.write(f"{kept.sum()} {X.shape[1]} {Y.shape[1]}\n".encode())
        dump_svmlight_file(normalize(X[kept]), sparse.csr_matrix(Y[kept]), file, multilabel=True)
    settings = omikuji.Model.default_hyper_param()
    settings.n_trees = trees
    rows = [list(zip(row.indices, row.data, strict=True)) for row in normalize(X_test)]

    def work():
        model = omikuji.Model.train_on_data(str(path), settings, n_threads=1)
        model.init_prediction_thread_pool(1)
        return as_matrix([model.predict(row, top_k=5) for row in rows], Y.shape[1])

    return work


def napkinxc(trees, X, Y, X_test, folder):
    from napkinxc.models import PLT

    X, X_test, labels = normalize(X), normalize(X_test), sparse.lil_matrix(Y).rows.tolist()

    def work():
        model = PLT(f"{folder}/plt", threads=1, ensemble=trees, seed=0)
        model.fit(X, labels)
        return as_matrix(model.predict_proba(X_test, top_k=5), Y.shape[1])

    return work


def as_matrix(best, n_labels):
    cells = [(row, label, score) for row, own in enumerate(best) for label, score in own]
    rows, labels, scores = zip(*cells, strict=True)
    return sparse.csr_matrix((scores, (rows, labels)), (len(best), n_labels))


def prepared(tool, trees, source, folder):
    warnings.simplefilter("ignore")
    data = mlexp.load(source)
    X, Y, train, test = sparse.csr_matrix(data.X), data.Y, data.split.train, data.split.test
    return tool(trees, X[train], Y[train], X[test], folder)


def side_by_side(name, source, folder):
    data = mlexp.load(source)
    test, train = data.Y[data.split.test], data.Y[data.split.train]
    rows = []
    for tool, trees in [(ours, 1), (omikuji, 1), (napkinxc, 1), (ours, 3), (omikuji, 3)]:
        if tool is ours or find_spec(tool.__name__):
            used = call(partial(prepared, tool), trees, source, folder, repeats=1)
            figures = mlexp.score(test, used.result, metrics=METRICS, train=train)
            rows.append([tool.__name__, trees, *figures.values(), used.cpu, used.megabytes])
    show(name, ["", "trees", *METRICS, "CPU s", "MB"], rows)


def generated(name, folder):
    path = Path(folder) / str(SIZES[name][2])
    script = [sys.executable, "-m", "benchmarks.many_labels_data"]
    subprocess.run([*script, *map(str, SIZES[name]), "0", path], check=True)
    return path


def whole_commands(folder):
    rows = []
    for name in SIZES:
        path = generated(name, folder)
        config = path.with_suffix(".yaml")
        config.write_text(f"datasets: [{path}/]\nprotocol: given\nmethods: {{Tree: {ONE_TREE}}}\n")
        for title, arguments in {
            "info": ["info", path],
            "run": ["run", config, "--out", f"{path}-results"],
        }.items():
            used = command([*MLEXP, *arguments], cores=2)
            rows.append([name, title, used.wall, used.cpu, used.megabytes])
        print(used.result)
    show("Whole commands, on two cores", ["", "", "s", "CPU s", "MB"], rows)


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("bibtex", "delicious"):
            side_by_side(name, name, folder)
        side_by_side("20,000 labels", generated("20,000 labels", folder), folder)
        whole_commands(folder)


if __name__ == "__main__":
    main()
