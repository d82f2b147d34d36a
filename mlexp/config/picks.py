"""The `pick` of a config: one rule for a whole sweep, or a rule for each parameter."""

from collections.abc import Iterator

from mlexp.config.located_values import Faults, Node, key_form
from mlexp.core.experiment import PICKS, Experiment
from mlexp.core.picks import DEFAULT, Rules, spellings
from mlexp.errors import suggest


def read_picks(node: Node, faults: Faults) -> dict[str, Rules]:
    """Each pick's rules, by its label."""
    picks: dict[str, Rules] = {}
    for item in node.listed or [node]:
        with faults.caught():
            given = item.value if item.is_mapping and item.value else {DEFAULT: item}
            rules = {
                DEFAULT if key_form(name) == DEFAULT else name.strip(): rule.choice("pick", PICKS)
                for name, rule in given.items()
            }
            rules[DEFAULT] = rules.pop(DEFAULT, "each")
            label = ", ".join(f"{name}={rule}" for name, rule in rules.items())
            picks[label if len(rules) > 1 else rules[DEFAULT]] = rules
    return picks


def unmatched_rules(experiment: Experiment) -> Iterator[str]:
    """A message for each rule that names no swept parameter, and so would silently do nothing."""
    known = {
        spelling: None
        for entry in experiment.methods
        for name in entry.swept
        for spelling in spellings(entry, name)
    }
    for name in {name: None for rules in experiment.rules.values() for name in rules}:
        if name != DEFAULT and name not in known:
            swept = dict.fromkeys(name for entry in experiment.methods for name in entry.swept)
            advice = suggest(name, known) or f" They sweep: {', '.join(swept) or 'nothing'}."
            yield f"pick has a rule for {name!r}, but no method sweeps it.{advice}"
