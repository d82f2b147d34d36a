"""A chain as it stands for one split, so that its key covers all that can change its result."""

from dataclasses import replace
from functools import lru_cache

from scipy import sparse

from mlexp.core.dataset import Dataset, Split
from mlexp.core.spec import Chain, Spec, every_step
from mlexp.methods.external import imported
from mlexp.methods.external.calling import guarded, tags_of
from mlexp.steps.build import outside_object, target_of


def bind(chain: Chain, dataset: Dataset, split: Split) -> Chain:
    chain = imported.bind(chain, dataset, split)
    return tuple(map(_on_sparse_data, chain)) if sparse.issparse(dataset.X) else chain


@lru_cache(maxsize=4096)
def _on_sparse_data(spec: Spec) -> Spec:
    """The data's digest leaves its storage out, but outside code may treat the two differently."""
    if any(map(_gets_sparse_data, every_step((spec,)))):
        return replace(spec, version=f"{spec.version} on sparse data")
    return spec


def _gets_sparse_data(spec: Spec) -> bool:
    if ":" not in spec.use or spec.role == "argument":
        return False
    if spec.role == "function":
        return bool(getattr(target_of(spec), "sparse", False))
    with guarded(spec.use, None):
        try:
            return not spec.role or bool(tags_of(outside_object(spec, "")).input_tags.sparse)
        except Exception:  # its fit will report that
            return True
