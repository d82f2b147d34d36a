"""Pins what saved models hold. Run it as `python -m tests.models.pin`.

It writes the attributes of every saved class to saved_state.json, and a model for each family that
has none in tests/released/. A model that is there is never written again.
"""

import json
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import mlexp
from mlexp.config import load_config
from mlexp.methods.external.transformers import ForeignTransformer
from mlexp.models import archive, training
from mlexp.models.state_checks import parts_of
from tests.methods.samples import ON_MATRICES, QUICK, SMALL, built, mixed
from tests.models.visits import ROLES, visits

SHAPES = Path(__file__).with_name("saved_state.json")
RELEASED = Path(__file__).parent.parent / "released" / f"models-{archive.FORMAT}"
FEW = {"n_features": 4}
MODELS = {
    "ensembles": {"use": "auto", "effort": "quick"},
    "binary relevance": "br",
    "chains and stacks": {"use": "ecc", "n_chains": 2},
    "label sets": "rakeld",
    "pairs": "clr",
    "neighbours": ["minmax", "mlknn"],
    "linear and kernel": ["standardize", "kelm"],
    "label-specific features": "lift",
    "other classifiers": "mlnb",
    "thresholds": {"use": "scut", "base": "logistic"},
    "base learners": {"use": "cc", "base": "naive_bayes"},
    "filters": [{"use": "scls", **FEW}, "svm"],
    "embedded selectors": [{"use": "rfs", **FEW}, "brknn"],
    "projections": [{"use": "pca", "n_components": 3}, "llsf"],
    "preprocessing": ["tfidf", "discretize", "c45"],
    "networks": {"use": "chmcnn", "hidden": 4, "epochs": 2},
    "partial labels": ["minmax", "pml_ni"],
    "resamplers": ["ml_ros", {"use": "label_tree", "trees": 1}],
    "forest": {"use": "rfpct", "n_trees": 2},
    "scikit-learn": "sklearn.naive_bayes:GaussianNB",
    "own file": f"{Path(__file__).with_name('centroids.py')}:Centroids",
}


def shapes():
    """By class, the kinds of value that each attribute holds."""
    X, Y, levels = mixed(8, rows=30, labels=3, missing=0.05)
    methods = [
        built(name, SMALL, QUICK) for name, kind in ON_MATRICES.items() if not kind.needs_extra
    ]
    bases = [mlexp.Logistic(), mlexp.SVM(), mlexp.MLkNN(), LogisticRegression()]
    methods += [family(base=base) for family in (mlexp.BR, mlexp.LP) for base in bases]
    methods.append(ForeignTransformer(estimator=StandardScaler()))
    found = {}
    for part in parts_of([method.fit(X, Y, levels) for method in methods]):
        if (kind := type(part)).__module__.startswith("mlexp."):
            own = found.setdefault(f"{kind.__module__}.{kind.__name__}", {})
            # A named tuple is saved by position.
            places = enumerate(getattr(part, "_fields", ()))
            values = {f"{i} {name}": part[i] for i, name in places} or vars(part)
            for name, value in values.items():
                own.setdefault(name, set()).add(_kind(value))
    return {
        kind: {name: " or ".join(sorted(own[name])) for name in sorted(own)}
        for kind, own in sorted(found.items())
    }


def _kind(value):
    if isinstance(value, np.ndarray):
        return f"{value.ndim}-d {' '.join(value.dtype.names or [value.dtype.kind])}"
    if isinstance(value, np.generic):
        value = value.item()
    return "sparse" if sparse.issparse(value) else type(value).__name__


def _trained(method):
    dataset = {"data": visits(0, 30), "name": "visits", "labels": "codes", **ROLES}
    experiment = load_config({"datasets": [dataset], "methods": {"M": method}})
    (entry,) = experiment.methods
    (setting,) = entry.settings["visits"]
    # The model would otherwise hold this clone's path.
    chain = tuple(
        replace(spec, use="./centroids.py:Centroids", path="centroids.py") if spec.source else spec
        for spec in setting.chain
    )
    entry = replace(entry, settings={"visits": (replace(setting, chain=chain),)})
    protocol = replace(experiment.protocol, folds=2)
    return training.train(replace(experiment, methods=(entry,), protocol=protocol), *[None] * 4)


def main():
    warnings.simplefilter("ignore", mlexp.MlexpWarning)
    lines = (f" {json.dumps(kind)}: {json.dumps(own)}" for kind, own in shapes().items())
    SHAPES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    RELEASED.mkdir(exist_ok=True)
    if not (rows := RELEASED / "rows.csv").exists():
        visits(1, 8).to_csv(rows, index=False)
    for family, method in MODELS.items():
        if not (path := RELEASED / f"{family.replace(' ', '-')}.mlexp").exists():
            model = _trained(method)
            expected = {
                "scores": model.predict_proba(rows).to_numpy().tolist(),
                "decisions": model.predict(rows).to_numpy().tolist(),
            }
            path.with_suffix(".json").write_text(json.dumps(expected) + "\n")
            model.save(path)


if __name__ == "__main__":
    main()
