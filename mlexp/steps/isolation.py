"""Keeps a run's fits of users' code from depending on each other, or on what no key covers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mlexp.core.spec import Spec, every_step
from mlexp.errors import note
from mlexp.methods.base.overrides import overrides_inner_work
from mlexp.steps.build import method_of, seed_of
from mlexp.user_code import loader, lookup, module_state
from mlexp.user_code.watched_files import data_files_read, is_watching


def start_afresh(spec: Spec) -> None:
    """Call it before a step is built, or a metric is called."""
    for step in every_step((spec,)):
        if step.source is not None and (name := loader.unload_if_changed(step)):
            note(
                f"{step.use} changes the module's variable `{name}`. The file is loaded again for "
                "each step, so that no result depends on earlier fits. For a cache, use "
                "functools.cache."
            )


def may_share_work(spec: Spec) -> bool:
    """A subclass with its own kernel, say, must not be given the one that its parent computed."""
    subclasses = (method_of(step) for step in every_step((spec,)) if ":" in step.use)
    return not any(map(overrides_inner_work, filter(None, subclasses)))


@contextmanager
def isolated(spec: Spec, seed: int, split_name: str) -> Iterator[None]:
    """For any work of a step. A subclass of a built-in has no wrapper to seed it, so this does."""
    outside = [step for step in every_step((spec,)) if ":" in step.use]
    if not outside:
        yield
        return
    with module_state.seeded(seed_of(spec, seed, split_name)), data_files_read(outside) as files:
        yield
    _note_unwatched(outside, files)


def _note_unwatched(steps: Sequence[Spec], read: Sequence[Path]) -> None:
    files = [f for step in steps if not is_watching(step) for f in lookup.read_on_loading(step)]
    # A step's reads cannot be told from those of its base.
    if not any(map(is_watching, steps)):
        files += read
    if files:
        note(
            f"{steps[0].use} reads {files[0]}, but a change to that file would refit nothing. "
            "List it beside `use`, as in `watch: [FILE]`."
        )
