import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.pipeline import make_pipeline

import mlexp
from mlexp.core.labels import label_counts, mean_ir, scumble
from mlexp.methods.inputs import to_dense
from tests.methods.samples import built, mixed

NAMES = ("remedial", "ml_ros", "mlsmote", "mlsol")
OWN = """
import json
import numpy as np

class Twice:
    def fit_resample(self, X, Y):
        return np.vstack([X, X + 1e-6]), np.vstack([Y, Y])

class Spy:
    def fit(self, X, Y, groups=None):
        with open("seen.jsonl", "a") as file:
            print(json.dumps([X[:, 0].round(3).tolist(), groups.tolist()]), file=file)
        return self

    def predict_proba(self, X):
        return 1 / (1 + np.exp(-X[:, :3]))
"""


@pytest.mark.parametrize(
    ("dataset", "name", "from_mulan", "deviations"),
    [
        ("emotions", "remedial", (534, 1.327715, 1.486727, 0.000850), None),
        ("yeast", "remedial", (2004, 3.164671, 7.273607, 0.064847), None),
        ("birds", "remedial", (399, 0.854637, 6.102942, 0.018468), None),
        ("yeast", "mlsmote", (1619, 4.318715, 5.153540, 0.112026), None),
        ("birds", "mlsmote", (365, 1.139726, 4.403526, 0.031457), None),
        ("emotions", "mlsmote", (755.3, 2.184, 2.129, 0.0250), 0.013),
        ("emotions", "ml_ros", (424.7, 1.858, 1.500, 0.0117), 0.019),
        ("yeast", "ml_ros", (1650, 4.303, 3.955, 0.1131), 0.023),
        ("emotions", "mlsol", (508, 2.003, 1.485, 0.0123), 0.047),
        ("birds", "mlsol", (418, 1.437, 5.590, 0.0508), 0.345),
    ],
)
def test_the_new_rows_are_like_mulans(dataset, name, from_mulan, deviations, public):
    """Random ones are means of ten seeds, with MeanIR's standard deviation over them."""
    data, found = public(dataset), []
    for seed in range(10 if deviations else 1):
        step = built(name, {"random_state": seed, "share": 0.3 if name == "mlsol" else 0.1})
        Y = step.fit_resample(data.X[data.split.train], data.Y[data.split.train], data.levels)[1]
        found.append([len(Y), Y.sum() / len(Y), mean_ir(label_counts(Y)), scumble(Y).mean()])
    allowed = (2, 0.03, deviations, 0.002) if deviations else 1e-6
    assert (np.abs(np.mean(found, axis=0) - from_mulan) <= allowed).all()


@pytest.mark.parametrize("name", NAMES)
def test_new_rows_stay_within_the_old_ones_in_any_storage(name):
    X, Y, levels = mixed(0, labels=6, missing=0.05)
    Y[15:, 0] = 0
    new, labels = built(name).fit_resample(X, Y, levels)
    assert len(labels) == len(new) > len(X)
    assert_array_equal(new[: len(X)], X)
    assert not ((new < np.nanmin(X, axis=0)) | (new > np.nanmax(X, axis=0))).any()
    assert not np.nan_to_num(new[:, levels > 0] % 1).any()
    again = built(name).fit_resample(sparse.csr_matrix(X), Y, levels)
    assert_allclose(to_dense(again[0]), new)
    assert_array_equal(again[1], labels)
    for rows, cells in ((1, Y), (2, Y), (20, 0 * Y)):
        assert len(built(name).fit_resample(X[:rows], cells[:rows], levels)[1]) >= rows


@pytest.mark.parametrize("step", ["ml_ros", "remedial", "./own.py:Twice"])
def test_copies_share_a_group_and_test_rows_pass_unchanged(step, lab):
    (lab.folder / "own.py").write_text(OWN)
    lab.Y[20:, 0] = 0
    lab.write("toy", lab.X, lab.Y)
    results = lab.run({"M": [step, "./own.py:Spy"]}, metrics=["hamming_loss"])
    errors = [((lab.X[fold::3, :3] >= 0) != lab.Y[fold::3]).mean() for fold in range(3)]
    assert results.folds.hamming_loss.tolist() == pytest.approx(errors)
    for line in (lab.folder / "seen.jsonl").read_text().splitlines():
        values, groups = json.loads(line)
        assert len(values) > 41 >= len(set(groups)) >= 40
        assert len(set(zip(values, groups, strict=True))) == len(set(groups))


def test_a_chain_resamples_and_scikit_learns_pipeline_refuses(lab):
    lab.Y[20:, 0] = 0
    chain = mlexp.build([{"use": "ml_ros", "random_state": 1}, "prior"]).fit(lab.X, lab.Y)
    Y = mlexp.MLROS(random_state=1).fit_resample(lab.X, lab.Y)[1]
    assert_allclose(chain.predict_proba(lab.X[:1])[0], Y.mean(axis=0))
    with pytest.raises(mlexp.MlexpError, match="changes the labels too"):
        make_pipeline(mlexp.MLROS(), mlexp.Prior()).fit(lab.X, lab.Y)
