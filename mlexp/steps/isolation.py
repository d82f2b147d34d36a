"""Keeps a run's fits of users' code from depending on each other, or on what no key covers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlexp.core.spec import Spec, every_step
from mlexp.errors import note
from mlexp.methods.base.overrides import overrides_inner_work
from mlexp.steps.build import method_of, seed_of
from mlexp.user_code import inputs, loader, lookup, module_state
from mlexp.user_code.watched_files import data_files_read

_read: dict[tuple[str, str], dict[Path, None]] = {}
"""By step, all the files that this process has seen it read, since it may cache them."""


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
    for step in outside:
        # A step's reads cannot be told from those of its base.
        seen = _read.setdefault((step.path, step.version), {})
        seen.update(dict.fromkeys([*lookup.read_on_loading(step), *files]))
        for line in (*(inputs.file_line(file, step) for file in seen), *inputs.package_lines(step)):
            note(line)
