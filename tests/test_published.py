"""Methods with random parts, against published figures and those of their authors' code."""

from pathlib import Path

import numpy as np
import pytest

import mlexp
from tests.methods.samples import built

CONFIGS = Path(__file__).parent.parent / "configs"


def summary_of(template, lab, *overrides):
    return mlexp.run(CONFIGS / f"{template}.yaml", out=lab.out, overrides=overrides).summary


def test_the_partial_labels_template_gives_lv_et_als_rows_on_emotions(lab, mirror):
    methods = "{NI: [&s {use: minmax, range: [-1, 1]}, pml_ni], LENFN: [*s, pml_lenfn]}"
    found = summary_of("partial-labels", lab, "datasets=[emotions]", f"methods={methods}")
    # The sixth, .746, is missed: see docs/imperfect-labels.md.
    published = [0.777, 0.783, 0.749, 0.761, 0.680]
    assert found.average_precision.tolist()[:5] == pytest.approx(published, abs=0.02)


@pytest.mark.parametrize(
    ("loss", "from_cole"),
    [
        ("an", (0.701, 0.240, 0.304)),
        ("an_ls", (0.719, 0.221, 0.304)),
        ("wan", (0.744, 0.185, 0.236)),
        ("epr", (0.741, 0.190, 0.214)),
        ("role", (0.744, 0.185, 0.210)),
        ("em", (0.732, 0.194, 0.650)),
    ],
)
def test_a_linear_model_on_single_positives_gives_the_authors_figures(loss, from_cole, public):
    data = public("yeast")
    (X, Y), test = (data.X[data.split.train], data.Y[data.split.train]), data.split.test
    kept = np.eye(14)[[row.nonzero()[0][i % row.sum(dtype=int)] for i, row in enumerate(Y)]]
    settings = {"hidden": [], "batch": 16, "rate": 1e-3, "epochs": 25, "expected_labels": 4.228}
    scores = mlexp.MLP(loss=loss, plain=True, **settings).fit(X, kept).predict_proba(data.X[test])
    names = ["average_precision", "ranking_loss", "hamming_loss"]
    found = mlexp.score(data.Y[test], scores, metrics=names, convention="zhang")
    assert list(found.values()) == pytest.approx(from_cole, abs=0.015)


@pytest.mark.parametrize(
    ("name", "dataset", "expected", "tolerance"),
    [
        # Mulan's, one seed, whose F1 has a standard deviation of .015.
        ("cocoa", "yeast", {"average_precision": 0.568, "macro_f1": 0.413}, 0.025),
        # napkinXC's.
        ("label_tree", "bibtex", {"precision_at_3": 0.390, "precision_at_5": 0.286}, 0.01),
    ],
)
def test_a_method_gives_the_original_tools_figures(name, dataset, expected, tolerance, public):
    data = public(dataset)
    model = built(name).fit(data.X[data.split.train], data.Y[data.split.train], data.levels)
    X, Y = data.X[data.split.test], data.Y[data.split.test]
    found = mlexp.score(Y, model.predict_proba(X), model.predict(X), list(expected))
    assert found == pytest.approx(expected, abs=tolerance)
