"""A chain as it stands for one split, so that its key covers all that can change its result."""

import hashlib
import json
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from mlexp.core.dataset import Dataset, Split
from mlexp.core.spec import Chain, Spec, every_step
from mlexp.methods.external import imported
from mlexp.methods.external.calling import guarded, tags_of
from mlexp.methods.inputs import stored_values
from mlexp.steps.build import FILL, outside_object, target_of
from mlexp.steps.groups import facts_read

_digests: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


def bind(chain: Chain, dataset: Dataset, split: Split) -> Chain:
    chain = imported.bind(chain, dataset, split)
    if dataset.texts is not None:
        chain = tuple(_on_texts(spec, dataset) for spec in chain)
    if any(step.role == "classifier" for step in every_step(chain)) and _has_missing(dataset):
        chain = tuple(map(_on_missing_values, chain))
    return tuple(map(_on_sparse_data, chain)) if sparse.issparse(dataset.X) else chain


def _on_texts(spec: Spec, dataset: Dataset) -> Spec:
    """The data's digest leaves the raw text out, so that only its readers' keys cover it."""
    if "texts" not in facts_read(spec):
        return spec
    if dataset not in _digests:
        text = json.dumps(dataset.texts, default=lambda values: values.tolist())
        _digests[dataset] = hashlib.sha256(text.encode()).hexdigest()
    return replace(spec, version=f"{spec.version} with the texts {_digests[dataset]}")


@lru_cache(maxsize=4096)
def _on_sparse_data(spec: Spec) -> Spec:
    """The data's digest leaves its storage out, but outside code may treat the two differently."""
    if any(map(_gets_sparse_data, every_step((spec,)))):
        return replace(spec, version=f"{spec.version} on sparse data")
    return spec


@lru_cache(maxsize=1)
def _has_missing(dataset: Dataset) -> bool:
    return bool(np.isnan(stored_values(dataset.X)).any())


@lru_cache(maxsize=4096)
def _on_missing_values(spec: Spec) -> Spec:
    """Without `fill_missing`, a classifier that takes them gets them. Its key must tell."""
    steps = (s for s in every_step((spec,)) if s.role == "classifier" and FILL not in s.params)
    if any(_takes(step, "allow_nan") for step in steps):
        return replace(spec, version=f"{spec.version} on missing values")
    return spec


def _gets_sparse_data(spec: Spec) -> bool:
    if ":" not in spec.use or spec.role == "argument":
        return False
    if spec.role == "function":
        return bool(getattr(target_of(spec), "sparse", False))
    return not spec.role or _takes(spec, "sparse")


def _takes(spec: Spec, tag: str) -> bool:
    with guarded(spec.use, None):
        try:
            return bool(getattr(tags_of(outside_object(spec, "")).input_tags, tag))
        except Exception:  # its fit will report that
            return True
