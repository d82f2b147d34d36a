"""What a trial's key is made of, by name, so that a dry run can say which part changed."""

import hashlib
import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from mlexp.core.dataset import Dataset, Split
from mlexp.core.labels import is_sparse
from mlexp.core.spec import Chain, Spec, converted
from mlexp.core.trial import Damage, Trial

LONGEST_SHOWN_VALUE = 40


def data_parts(dataset: Dataset) -> dict[str, str]:
    """What a fit may know beyond the values. Each enters a key only if the data has it."""
    arrays = {
        "the groups": dataset.groups,
        "the unknown labels": dataset.known,
        "the text columns": dataset.words,
        "the candidate labels": dataset.candidates,
    }
    # Trials that read unknown labels as 0 were stored under the plain name.
    titles = {name: name for name in arrays} | {"the unknown labels": "the labels to pass over"}
    parts = {
        name: f"{titles[name]} {hashlib.sha256(array.astype('<i8').tobytes()).hexdigest()}"
        for name, array in arrays.items()
        if array is not None
    }
    if dataset.parents:
        parts["the hierarchy"] = hashlib.sha256(json.dumps(dataset.parents).encode()).hexdigest()
    return parts | ({"top_k": f"the best {dataset.top_k}"} if is_sparse(dataset.Y) else {})


def split_parts(dataset: Dataset, split: Split, seed: int, damage: Damage | None) -> dict[str, Any]:
    parts = {
        "the data": dataset.digest,
        "the split": f"{split.name} {split.digest}",
        "the seed": seed,
        # Fixed, so that released keys hold. A metric's version is in its column's name.
        "the metrics' code": 1,
    }
    if damage is not None:
        condition, outer = damage
        parts["the damage"] = f"{condition.kind} {condition.of} {condition.level!r} {outer.digest}"
    return parts


def key_prefix(parts: Mapping[str, Any]) -> str:
    return json.dumps(list(parts.values()))


def trial_key(prefix: str, chain: Chain) -> str:
    return hashlib.sha256(" ".join([prefix, *(spec.digest for spec in chain)]).encode()).hexdigest()


def trial_origin(trial: Trial) -> dict[str, Any]:
    """The counterpart of `Plan.job_origin` for one trial."""
    return {"method": trial.heading, "setting": trial.setting, "parts": chain_parts(trial.chain)}


def chain_parts(chain: Chain) -> dict[str, str]:
    parts = {"the steps": step_names(chain)}
    for spec in chain:
        parts.update(_step_parts(spec))
    return parts


def step_names(chain: Chain) -> str:
    return ", ".join([spec.use for spec in chain])


@lru_cache(maxsize=4096)
def _step_parts(spec: Spec) -> dict[str, str]:
    parts = {f"the code of {spec.use}": spec.version, f"fit_on of {spec.use}": spec.fit_on}
    for step in spec.inner_steps:
        parts.update(_step_parts(step))
    for name, value in converted(spec.keyed_params, lambda step: step.use).items():
        text = json.dumps(value, sort_keys=True)
        if len(text) > LONGEST_SHOWN_VALUE:
            text = hashlib.sha256(text.encode()).hexdigest()[:LONGEST_SHOWN_VALUE]
        parts[f"{name} of {spec.use}"] = text
    return parts
