"""Phrases that captions, warnings and verdicts share."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from mlexp.core.metrics import Metric

MOST_NAMES = 20
SIZE_PARAMETERS = ("n_features", "n_components")


def listed(names: Iterable[str]) -> str:
    """`a, b and c`."""
    names = list(names)
    if len(names) > MOST_NAMES:
        names[MOST_NAMES - 1 :] = [f"{len(names) - MOST_NAMES + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def name_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Matches a whole name in a text. The longest goes first, so that `BR+` is not `BR`."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![\w-])({choices})(?![\w-])")


def with_arrow(measure: Metric) -> str:
    return f"{measure.title} {'↑' if measure.higher_is_better else '↓'}"


def in_sentence(measure: Metric) -> str:
    """The title without the capital that starts it, unless that belongs to a name."""
    title = measure.title
    keeps_capital = title.startswith("Hamming") or not title[1:2].islower()
    return title if keeps_capital else title[0].lower() + title[1:]


def direction(measure: Metric) -> str:
    return f"{'higher' if measure.higher_is_better else 'lower'} is better"


def protocol_phrase(protocol: str | Mapping[str, Any], given_splits: Collection[int] = (1,)) -> str:
    """`given_splits` are the numbers of splits that the datasets come with."""
    if isinstance(protocol, str) or "given" in protocol:
        count, *others = given_splits
        if not isinstance(protocol, str) and "otherwise" in protocol:
            share = f"{100 * protocol['otherwise']:.4g}%"
            return f"the given split, or else a stratified one that trains on {share} of the rows"
        if others:
            return "each dataset's given folds"
        return "the given train/test split" if count == 1 else f"the {count} given folds"
    assign = protocol.get("assign", "random")
    if "cv" in protocol:
        phrase = f"{protocol['cv']}-fold {assign} cross-validation"
    else:
        shares = listed(f"{100 * ratio:.4g}%" for ratio in protocol["ratios"])
        several = protocol["ratios"][1:]
        splits = f"{assign} splits that train" if several else f"a {assign} split that trains"
        phrase = f"{splits} on {shares} of the rows"
    repeats = protocol.get("repeats", 1)
    return phrase if repeats == 1 else f"{phrase}, repeated {repeats} times"


def as_value(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def abridged(values: list[str]) -> str:
    return ", ".join(values if len(values) < 7 else [*values[:3], "…", values[-1]])
