"""The `methods` of a config: under each heading, a chain of steps for each setting."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import product

from mlexp.config.located_values import Node
from mlexp.config.methods.steps import AnyStep, Option, read_chain
from mlexp.config.methods.sweeps import Context
from mlexp.core.experiment import MethodEntry, Setting
from mlexp.errors import ConfigError

Key = tuple[int, str]
"""A step's position, and the path of one of its parameters."""


def read_methods(
    methods: dict[str, Node], datasets: Sequence[str], context: Context
) -> tuple[MethodEntry, ...]:
    """Every heading's entry. One with faults has no settings."""
    if not methods:  # every heading has been refused
        return ()
    chains = {heading: _read_chains(node, datasets, context) for heading, node in methods.items()}
    sizes = {
        heading: sum(_fits(steps, context) for steps in by_dataset.values())
        for heading, by_dataset in chains.items()
    }
    try:
        context.check_size(methods[max(sizes, key=sizes.__getitem__)], sum(sizes.values()))
    except ConfigError as error:
        context.faults.add(error)
        chains = {heading: {} for heading in chains}
    return tuple(
        _entry(heading, methods[heading].key_place, by_dataset, context)
        for heading, by_dataset in chains.items()
    )


def _fits(steps: list[AnyStep], context: Context) -> int:
    """On one split, with its inner folds."""
    settings = math.prod(step.size for step in steps)
    return settings * (1 + context.inner_folds * (settings > 1))


def _read_chains(node: Node, datasets: Sequence[str], context: Context) -> dict[str, list[AnyStep]]:
    """The steps by dataset; one shared list, unless `by_dataset` makes them differ."""
    chains: dict[str, list[AnyStep]] = {}
    context.depends_on_dataset = False
    for name in datasets:
        if not chains or context.depends_on_dataset:
            context.dataset = name
            steps = read_chain(node, context)
        chains[name] = steps
    return chains


def _entry(
    heading: str, place: str, chains: dict[str, list[AnyStep]], context: Context
) -> MethodEntry:
    distinct = {id(steps): steps for steps in chains.values()}
    options = {key: [step.expand(context) for step in steps] for key, steps in distinct.items()}
    uses = {
        (index, path): axis[0].value.use.rpartition(":")[2]
        for axes in options.values()
        for index, axis in enumerate(axes)
        for option in axis
        for path in option.swept
    }
    names = _names(uses)
    settings = {key: _settings(axes, names) for key, axes in options.items()}
    by_dataset = {name: settings[id(steps)] for name, steps in chains.items()}
    return MethodEntry(heading, by_dataset, place, {name: key for key, name in names.items()})


def _settings(axes: list[list[Option]], names: dict[Key, str]) -> tuple[Setting, ...]:
    return tuple(
        Setting(
            tuple(option.value for option in choice),
            {
                names[index, path]: value
                for index, option in enumerate(choice)
                for path, value in option.swept.items()
            },
        )
        for choice in product(*axes)
    )


def _names(uses: dict[Key, str]) -> dict[Key, str]:
    """For each swept parameter, the shortest of `k`, `mlknn.k` and `mlknn#2.k` that is clear."""
    forms = {
        (index, path): (path.rpartition(".")[2], f"{use}.{path}", f"{use}#{index + 1}.{path}")
        for (index, path), use in uses.items()
    }
    counts = Counter(form for names in forms.values() for form in names)
    return {key: next(name for name in names if counts[name] == 1) for key, names in forms.items()}
