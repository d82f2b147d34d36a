"""No route gives a child without its parent."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import mlexp
from mlexp.core.hierarchy import consistent, links_of
from mlexp.core.prediction import thresholded

PARENTS = ((1, 3), (2,), (), ())
UPSIDE_DOWN = """
import numpy as np

class Net:
    def fit(self, X, Y):
        return self

    def predict_proba(self, X):
        return np.tile([0.9, 0.8, 0.3], (len(X), 1))
"""


def test_a_label_gets_the_least_score_of_its_line():
    scores = np.array([[0.9, 0.8, 0.7, 0.6], [0.9, 0.8, 0.1, 0.6], [0.1, 0.6, 0.7, 0.8]])
    expected = np.array([[0.6, 0.7, 0.7, 0.6], [0.1, 0.1, 0.1, 0.6], [0.1, 0.6, 0.7, 0.8]])
    found = consistent(thresholded(scores), links_of(PARENTS))
    assert_array_equal(found.scores, expected)
    assert_array_equal(found.decisions, expected >= 0.5)
    cut = consistent(thresholded(scores).cut_to(3), links_of(PARENTS))
    assert cut.scores.toarray().tolist() == [[0, 0.7, 0.7, 0], [0, 0, 0, 0.6], [0, 0.6, 0.7, 0.8]]
    assert_array_equal(cut.decisions.toarray(), expected >= 0.5)


def test_a_users_method_obeys_the_hierarchy_in_a_run_and_in_a_model(lab):
    (lab.folder / "net.py").write_text(UPSIDE_DOWN)
    (lab.folder / "parents.csv").write_text("y0,y1\ny1,y2\n")
    methods, datasets = {"Net": "./net.py:Net"}, [lab.data | {"hierarchy": "parents.csv"}]
    results = lab.run(methods, datasets=datasets, predictions=True)
    written = pd.read_csv(lab.out / results.manifest["predictions"][0]["scores"])
    assert (written[["y0", "y1", "y2"]] == 0.3).all(axis=None)
    assert not results.per_label.predicted.any()
    mlexp.train(lab.config(methods, datasets=datasets)).save("m.mlexp")
    model = mlexp.load_model("m.mlexp", trust=True)
    assert (model.predict_proba("toy.csv") == 0.3).all(axis=None)
    assert model.predict("toy.csv", at_least=1).all(axis=None)
    flat = lab.run(methods, datasets=[lab.data | {"hierarchy": False}])
    assert flat.per_label.predicted.tolist() == [61, 61, 0]


def test_an_estimator_obeys_the_parents_that_it_is_given(lab):
    free = mlexp.build(["minmax", "mlknn"]).fit(lab.X, lab.Y).predict_proba(lab.X)
    bound = mlexp.build(["minmax", "mlknn"]).fit(lab.X, lab.Y, parents=[(), (0,), ()])
    assert (free[:, 1] > free[:, 0]).any()
    assert_array_equal(bound.predict_proba(lab.X)[:, 1], free[:, :2].min(axis=1))


@pytest.mark.parametrize(
    ("name", "level", "leaves", "from_clus", "tolerance"),
    [
        ("derisi_fun", 0.05, 9, (0.189239467, 0.182768900), 1e-8),
        ("derisi_fun", 0.01, 5, (0.184246532, 0.183143496), 1e-8),
        # These two have missing values, which Clus treats in its own way.
        ("eisen_fun", 0.05, None, (0.283627, 0.207782), 0.01),
        ("cellcycle_fun", 0.05, None, (0.220086, 0.175022), 0.01),
    ],
)
def test_clus_hmc_gives_cluss_figures(name, level, leaves, from_clus, tolerance, public):
    data = public(name)
    train = data.split.train
    tree = mlexp.ClusHMC(level=level).fit(data.X[train], data.Y[train], parents=data.parents)
    assert leaves in (None, tree.n_leaves_)
    for rows, expected in zip((train, data.split.test), from_clus, strict=True):
        found = mlexp.score(data.Y[rows], tree.predict_proba(data.X[rows]), metrics="pooled_auprc")
        assert found["pooled_auprc"] == pytest.approx(expected, abs=tolerance)


def test_another_hierarchy_refits_even_if_the_labels_stay_the_same(lab):
    data = lab.write("nested", lab.X, np.column_stack([lab.Y[:, 0], *[lab.Y.max(axis=1)] * 2]))
    for parent in ("y1", "y2"):
        (lab.folder / "parents.csv").write_text(f"y0,{parent}\n")
        lab.run({"P": "prior"}, datasets=[data | {"hierarchy": "parents.csv"}])
        assert lab.fitted == 3
