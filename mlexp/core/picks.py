"""Which rule of a pick applies to each swept parameter."""

from collections.abc import Mapping
from typing import TypeAlias

from mlexp.core.experiment import Experiment, MethodEntry

Rules: TypeAlias = Mapping[str, str]
"""One of `PICKS` for each parameter named, and for `DEFAULT`."""

DEFAULT = "default"


def spellings(entry: MethodEntry, name: str) -> list[str]:
    """The ways to name a swept parameter, the most exact first: `mlknn.k`, `k`."""
    position, path = entry.swept[name]
    chains = (settings[0].chain for settings in entry.settings.values() if settings)
    uses = {chain[position].use.rpartition(":")[2] for chain in chains}
    exact = [name] if "." in name else []
    return [*exact, *(f"{use}.{path}" for use in sorted(uses)), path, path.rpartition(".")[2]]


def is_tuned(experiment: Experiment, entry: MethodEntry, dataset: str) -> bool:
    """Whether a method needs inner folds on a dataset."""
    return len(entry.settings[dataset]) > 1 and any(
        "inner-cv" in rule_by_parameter(rules, entry).values()
        for rules in experiment.rules.values()
    )


def rule_by_parameter(rules: Rules, entry: MethodEntry) -> dict[str, str]:
    return {
        name: next((rules[s] for s in spellings(entry, name) if s in rules), rules[DEFAULT])
        for name in entry.swept
    }
