"""Phrases that captions, warnings and verdicts share."""

from collections.abc import Iterable, Mapping
from typing import Any

from mlexp.core.metrics import Metric

MOST_NAMES = 20
PICK_PHRASES = {
    "each": "every setting is shown (each)",
    "mean": "the mean over all settings (mean)",
    "inner-cv": "settings chosen by {metric} on {folds} folds of the training rows (inner-cv)",
    "best-on-test": "the best setting for each metric, chosen on the test rows (best-on-test), "
    "which flatters",
}


def listed(names: Iterable[str]) -> str:
    """`a, b and c`."""
    names = list(names)
    if len(names) > MOST_NAMES:
        names[MOST_NAMES - 1 :] = [f"{len(names) - MOST_NAMES + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_arrow(measure: Metric) -> str:
    return f"{measure.title} {'↑' if measure.higher_is_better else '↓'}"


def in_sentence(measure: Metric) -> str:
    """The title without the capital that starts it, unless that belongs to a name."""
    title = measure.title
    keeps_capital = title.startswith("Hamming") or not title[1:2].islower()
    return title if keeps_capital else title[0].lower() + title[1:]


def protocol_phrase(protocol: str | Mapping[str, Any]) -> str:
    if isinstance(protocol, str):
        return "the given train/test split"
    if "cv" in protocol:
        phrase = f"{protocol['cv']}-fold {protocol.get('assign', 'random')} cross-validation"
    else:
        shares = listed(f"{100 * ratio:.4g}%" for ratio in protocol["ratios"])
        splits = (
            "random splits that train" if protocol["ratios"][1:] else "a random split that trains"
        )
        phrase = f"{splits} on {shares} of the rows"
    repeats = protocol.get("repeats", 1)
    return phrase if repeats == 1 else f"{phrase}, repeated {repeats} times"
