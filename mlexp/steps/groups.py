"""Which chains can share work, judging by their specs alone."""

from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from mlexp.core.spec import Chain, Spec, every_step
from mlexp.methods.external.calling import named_parameters
from mlexp.steps.build import method_of, path_parameter, target_of


def shared_steps(chain: Chain) -> int:
    """How many leading steps decide a chain's job: the cheap ones, and the first costly one."""
    return 1 + sum(1 for _ in takewhile(is_cheap, chain[:-1]))


def is_cheap(spec: Spec) -> bool:
    return bool(getattr(method_of(spec), "cheap", False))


def job_group(chain: Chain) -> str:
    """Equal for chains that share costly work."""
    *cheap, costly = chain[: shared_steps(chain)]
    return " ".join([*(spec.digest for spec in cheap), work_group(costly)])


@lru_cache(maxsize=4096)
def work_group(spec: Spec) -> str:
    """Equal for steps that share a fit, or a part of one."""
    method = method_of(spec)
    group = method.work_group(spec.params) if method else None
    return pathless(spec) if group is None else f"{spec.fit_on} {group!r}"


@lru_cache(maxsize=4096)
def facts_read(spec: Spec) -> frozenset[str]:
    """What a step, or one nested in it, names in `reads`."""
    steps = ((method_of(step), step.params) for step in every_step((spec,)))
    return frozenset(name for method, params in steps if method for name in method.reads(params))


def has_flat_cost(spec: Spec) -> bool:
    """Whether a step costs the same at any size: a user's function that ranks every feature."""
    return spec.role == "function" and "n_features" not in named_parameters(target_of(spec))


@lru_cache(maxsize=4096)
def pathless(spec: Spec) -> str:
    """Equal for steps that differ only in their `path_parameter`."""
    shared = path_parameter(spec)
    if shared not in spec.params:
        return spec.digest
    return replace(spec, params={k: v for k, v in spec.params.items() if k != shared}).digest
