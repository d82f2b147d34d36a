"""Keeps a run's fits of users' code from depending on each other, or on what no key covers."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from mlexp.core.spec import Spec, every_step
from mlexp.methods.base.overrides import overrides_inner_work
from mlexp.steps.build import method_of, seed_of
from mlexp.user_code import lookup, module_state


def start_afresh(spec: Spec) -> None:
    """Call it before a step is built, or a metric is called."""
    for step in every_step((spec,)):
        lookup.start_afresh(step)


def may_share_work(spec: Spec) -> bool:
    """A subclass with its own kernel, say, must not be given the one that its parent computed."""
    subclasses = (method_of(step) for step in every_step((spec,)) if ":" in step.use)
    return not any(map(overrides_inner_work, filter(None, subclasses)))


@contextmanager
def isolated(spec: Spec, seed: int, split_name: str) -> Iterator[None]:
    """For any work of a step. A subclass of a built-in has no wrapper to seed it, so this does."""
    outside = [step for step in every_step((spec,)) if ":" in step.use]
    with ExitStack() as stack:
        if outside:
            stack.enter_context(module_state.seeded(seed_of(spec, seed, split_name)))
            stack.enter_context(lookup.noting_unwatched(outside))
        yield
