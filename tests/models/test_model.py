"""Opening a model that is damaged, foreign, from another version, or holds code."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import mlexp
from mlexp.io import limits
from mlexp.models import archive, state
from mlexp.models.state_checks import parts_of
from tests.methods.samples import mixed
from tests.models.visits import study

pytestmark = pytest.mark.usefixtures("clinic")
PATH = Path("m.mlexp")


def saved(method, **keys):
    model = mlexp.train(study({"M": method}, **keys))
    model.save(PATH)
    return model


def rewrite(card=(), content=None):
    """As an edit would leave it: with sound checksums."""
    with zipfile.ZipFile(PATH) as old:
        data, steps = json.loads(old.read(archive.CARD)), old.read(archive.STATE)
    with zipfile.ZipFile(PATH, "w") as new:
        new.writestr(archive.CARD, json.dumps(data | dict(card)))
        new.writestr(archive.STATE, content or steps)


def altered(model, kind, change):
    change(next(p for p in parts_of(model._fitted.steps) if type(p).__name__ == kind))
    rewrite(content=state.to_bytes(model._fitted._asdict()))


def refusal(**options):
    with pytest.raises(mlexp.MlexpError) as caught:
        mlexp.load_model(PATH, **options)
    assert str(caught.value).startswith("m.mlexp: ")
    return str(caught.value)


def test_a_cut_or_a_flipped_bit_is_refused_or_changes_nothing():
    expected = saved("logistic").predict_proba("new.csv")
    whole = PATH.read_bytes()
    for at in np.linspace(50, len(whole) - 1, 25).astype(int):
        PATH.write_bytes(whole[:at])
        assert "damaged" in refusal()
        PATH.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        try:
            assert_array_equal(mlexp.load_model(PATH).predict_proba("new.csv"), expected)
        except mlexp.MlexpError as error:
            assert "damaged" in str(error)


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"\x80\x04N.", skops.io.dumps([1])])
def test_a_file_that_is_no_model_is_refused(content, command):
    PATH.write_bytes(content)
    assert "is not an mlexp model" in refusal()
    assert "is not an mlexp model" in command("info m.mlexp", 2).stderr


@pytest.mark.parametrize(
    ("card", "words"),
    [
        ({"format": 2, "schema": None}, "format 2, from a later mlexp"),
        ({"format": "1"}, "no format version"),
        ({"schema": {}}, "damaged"),
        ({"rows": None}, "lacks 'rows'"),
    ],
)
def test_a_later_or_broken_card_is_refused(card, words):
    saved("prior")
    rewrite(card)
    assert words in refusal()


def test_the_size_limits_hold(monkeypatch):
    model = saved("prior")
    zeros = state.to_bytes(sparse.csr_matrix(np.ones((300, 300))))
    monkeypatch.setattr(limits, "MAX_BYTES", 200_000)
    rewrite(content=zeros)
    assert "arrays take more than" in refusal()
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    assert "over the limit" in refusal()
    with pytest.raises(mlexp.MlexpError, match="limit"):
        model.save("other.mlexp")


def put(array, value):
    array[(0,) * array.ndim] = value


@pytest.mark.parametrize(
    ("method", "kind", "change"),
    [
        ("br", "LabelTree", lambda m: put(m.tree["first_child"], 0)),
        ("br", "LabelTree", lambda m: put(m.tree["n_children"], 10**9)),
        ("c45", "C45", lambda m: put(m.trees_[1]["column"], 10**9)),
        ("lp", "ClassTree", lambda m: put(m.leaves.classes, 10**9)),
        ("mlknn", "MLkNN", lambda m: put(m._own, -(10**9))),
        ("mlknn", "MLkNN", lambda m: put(m._Y, 100)),
        ("mlknn", "Neighbours", lambda m: setattr(m, "_X", m._X[:, :2])),
        ("mlnb", "Gaussians", lambda m: setattr(m, "_deviations", m._deviations[:1])),
        ("rfpct", "Tree", lambda m: put(m.children_left, 10**9)),
        ("rfpct", "Tree", lambda m: put(m.feature, 10**9)),
        ("logistic", "Linear", lambda m: put(m.intercepts, 9)),
    ],
)
def test_altered_arrays_are_refused_before_they_are_used(method, kind, change):
    model = saved({"use": "rfpct", "n_trees": 1} if method == "rfpct" else method)
    altered(model, kind, change)
    assert "damaged" in refusal()


@pytest.mark.parametrize(
    ("estimator", "change"),
    [
        (SVC(), lambda m: put(m._n_support, 10**6)),
        (KNeighborsClassifier(algorithm="kd_tree"), lambda m: put(m._tree.get_arrays()[1], 99)),
        (
            GradientBoostingClassifier(n_estimators=1),
            lambda m: setattr(m, "n_features_in_", 1),
        ),
        (
            HistGradientBoostingClassifier(max_iter=1),
            lambda m: put(m._predictors[0][0].nodes["left"], 10**6),
        ),
    ],
)
def test_scikit_learns_estimators_need_no_trust_and_are_checked(estimator, change):
    X, Y, _ = mixed(0)
    estimator.fit(X, Y[:, 0])
    assert_array_equal(state.from_bytes(state.to_bytes(estimator)).predict(X), estimator.predict(X))
    change(estimator)
    with pytest.raises(ValueError, match="do not fit together"):
        state.from_bytes(state.to_bytes(estimator))


def test_a_sparse_matrix_with_a_wrong_index_is_refused():
    matrix = sparse.identity(3, format="csr")
    matrix.indices[0] = 7
    with pytest.raises(ValueError, match="must be < 3"):
        state.from_bytes(state.to_bytes(matrix))


@pytest.mark.parametrize(
    ("loader", "module", "name"),
    [
        ("FunctionNode", "os", "getcwd"),
        ("ObjectNode", "marker", "Thing"),
        ("ObjectNode", "mlexp.methods.base.method", "Path"),
        ("ObjectNode", "mlexp.methods.encoding", "np"),
        ("ObjectNode", "mlexp.user_code.loader", "UserCode"),
        ("ConstructorFromReduceNode", "mlexp.methods.encoding", "Encoder"),
        ("ObjectNode", "sklearn.feature_extraction.text", "CountVectorizer"),
    ],
)
def test_a_type_off_the_list_is_never_made(loader, module, name, monkeypatch):
    saved("prior")
    Path("marker.py").write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(".")
    with zipfile.ZipFile(content := io.BytesIO(), "w") as inner:
        node = {"__loader__": loader, "__module__": module, "__class__": name, "protocol": 2}
        inner.writestr("schema.json", json.dumps(node))
    rewrite(content=content.getvalue())
    assert name in refusal()
    assert not Path("ran").exists()


def test_another_scikit_learn_matters_only_to_a_model_that_holds_its_estimators(command):
    older = {"packages": {"scikit-learn": "0.1"}}
    saved("logistic")
    rewrite(older)
    assert "scikit-learn" not in command("predict m.mlexp new.csv").stderr
    model = saved("sklearn.naive_bayes:GaussianNB")
    rewrite(older)
    assert "holds estimators of scikit-learn 0.1" in command("predict m.mlexp new.csv").stderr
    altered(model, "GaussianNB", lambda m: delattr(m, "theta_"))
    assert "saved with scikit-learn 0.1 (here" in refusal()


def test_a_corrected_method_opens_with_a_warning(monkeypatch):
    saved("prior")
    monkeypatch.setattr(mlexp.Prior, "version", 99)
    with pytest.warns(mlexp.MlexpWarning, match="'prior' have changed .* scores as it did"):
        mlexp.load_model(PATH)


MINE = """
import numpy as np
print("loaded mine")
rank = lambda X, Y: np.argsort(-X.std(axis=0))

class Mine:
    def fit(self, X, Y):
        import parts
        self.part = parts.Part(Y.mean(axis=0))
        return self

    def predict_proba(self, X):
        return self.part.shares ** (1 + X[:, :1] / 50)

class Unsaveable(Mine):
    def fit(self, X, Y):
        self.link = lambda x: x
        return super().fit(X, Y)

class Sampling:
    def fit(self, X, Y):
        self.rng = np.random.default_rng(0)
        return self

    def predict_proba(self, X):
        return self.rng.random((len(X), 3))

def count(Y, scores):
    return len(Y)
"""


@pytest.fixture
def mine():
    Path("mine.py").write_text(MINE)
    Path("parts.py").write_text("class Part:\n  def __init__(self, shares): self.shares = shares")


def test_a_users_step_needs_trust_and_opens_in_a_fresh_process_without_its_file(mine, command):
    method = [{"use": "./mine.py:rank", "n_features": 1}, "./mine.py:Mine"]
    model = saved(method, metrics=[{"use": "./mine.py:count", "better": "higher"}])
    Path("mine.py").unlink()
    Path("parts.py").unlink()
    assert "'./mine.py:Mine'. If you trust whoever made it, add --trust" in refusal()
    assert "needs --trust" in command("info m.mlexp").stdout
    done = subprocess.run(
        [sys.executable, "-m", "mlexp", "predict", PATH, "new.csv", "--scores", "--trust"],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONPATH": str(Path(mlexp.__file__).parent.parent)},
    )
    assert "20.0000" in done.stderr
    found = pd.read_csv(io.StringIO(done.stdout), index_col=0)
    assert_allclose(found, model.predict_proba("new.csv"))
    rewrite({"outside": []})
    assert "types that could run code" in refusal()


def test_a_step_that_draws_as_it_predicts_can_be_saved(mine):
    saved("./mine.py:Sampling")
    first, second = (mlexp.load_model(PATH, trust=True).predict_proba("new.csv") for _ in "12")
    assert_array_equal(first, second)


def test_a_users_metric_runs_only_with_trust(mine, command):
    saved("prior", metrics=["micro_f1", {"use": "./mine.py:count", "better": "higher"}])
    result = command("predict m.mlexp new.csv --out p.csv")
    assert "count is left out" in result.stderr
    assert result.stdout.count("↑") == 1


def test_a_state_that_would_not_open_is_not_saved(mine):
    with pytest.raises(mlexp.MlexpError, match=r"cannot be saved .* no lambda"):
        saved("./mine.py:Unsaveable")
    assert not PATH.exists()
