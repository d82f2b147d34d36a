"""What a report shows, and how. None of it enters a trial's key."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from mlexp.core.conditions import KINDS
from mlexp.errors import plain, suggest

LATEX_FORMS = ("auto", "table", "table*", "tabular")
ALPHAS = (1e-6, 1)
DIGITS = (1, 12)
POINTS = {"pt": 1.0, "mm": 72.27 / 25.4, "cm": 72.27 / 2.54, "in": 72.27}
WIDTHS = (150, 2000)
ROPE_HINT = "a difference from 0 up, such as 0.01, or a share of the figures, such as 1%"
FILES = {
    "tables": "summary ranks leaderboard datasets levels metric dataset ablations grids picks "
    "friedman wilcoxon t-tests bayes stability labels frequency times claims",
    "figures": "cd bonferroni-dunn radar curve curves heat convergence time-quality labels "
    "frequency",
}
"""The kinds of files, with which their names begin."""
WIDTH_HINT = "a length from 150pt to 2000pt, such as 345pt, 12.2cm or 6.5in"


@dataclass(frozen=True)
class Options:
    """The keys of a config's `report`. An empty list stands for all names, or the default files."""

    metrics: Sequence[str] = ()
    pick: str | None = None
    control: str | None = None
    alpha: float = 0.05
    rope: str = "1%"
    digits: int = 4
    methods: Sequence[str] = ()
    datasets: Sequence[str] = ()
    conditions: Sequence[str] = ()
    ablations: Mapping[str, Sequence[str]] = field(default_factory=dict)
    tables: Sequence[str] = ()
    figures: Sequence[str] = ()
    latex: str = "auto"
    latex_width: str | None = None
    latex_names: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Options":
        """Keys that a later release adds are passed over."""
        return cls(**{key: value for key, value in data.items() if key in KEYS})


KEYS = tuple(option.name for option in fields(Options))


def matching(word: str, names: Collection[str]) -> str | None:
    """The name that a word spells, in any case and punctuation if that leaves no doubt."""
    if word in names:
        return word
    # `BR+` and `BR` are different methods, so a plus sign counts.
    alike = [name for name in names if (plain(name), "+" in name) == (plain(word), "+" in word)]
    return alike[0] if len(alike) == 1 else None


def is_wanted(name: str, asked: Sequence[str], extra: Iterable[str]) -> bool:
    """Whether a file is asked for. The default is all but the `extra` kinds."""
    is_default = ("default" in asked or not asked) and not _is_of_kind(name, extra)
    return is_default or "all" in asked or _is_of_kind(name, asked)


def _is_of_kind(name: str, kinds: Iterable[str]) -> bool:
    """Whether a file is of one of these kinds, or is named by one."""
    return any(f"{name}-".startswith(f"{kind}-") for kind in kinds)


def file_choice(key: str, word: str) -> str:
    """An item of `tables` or `figures`. Raises ValueError with the remedy."""
    kind, known = word.strip().lower(), [*FILES[key].split(), "default", "all", "none"]
    if _is_of_kind(kind, known):
        return kind
    hint = suggest(kind, known) or f" The {key} are: {', '.join(known)}."
    raise ValueError(f"a report has no {key[:-1]} {word!r}.{hint}")


def rope_of(text: str) -> tuple[float, bool]:
    """Half the width, and whether it is a share. Raises ValueError unless as `ROPE_HINT` says."""
    is_share = text.endswith("%")
    if not 0 <= (amount := float(text.removesuffix("%"))) < float("inf"):
        raise ValueError(text)
    return amount / (100 if is_share else 1), is_share


def rules_of(pick: str) -> dict[str, str]:
    """The rules behind a pick's label, such as `mean` or `n_features=each, default=inner-cv`."""
    parts = (part.rpartition("=") for part in pick.split(", "))
    return {name or "default": rule for name, _, rule in parts}


def condition_name(word: str) -> str:
    """`Missing = 20%` as `missing=0.2`. Any other text stays as it is."""
    found = re.fullmatch(rf"({'|'.join(KINDS)}) ?[=: ] ?(\d*\.?\d+) ?(%?)", word.strip().lower())
    return f"{found[1]}={float(found[2]) / (100 if found[3] else 1):.12g}" if found else word


def points(length: str) -> float:
    """A text width. Raises ValueError unless it is as `WIDTH_HINT` says."""
    found = re.fullmatch(r"(\d*\.?\d+) ?(pt|mm|cm|in)", length.strip().lower())
    if not found or not WIDTHS[0] <= (width := float(found[1]) * POINTS[found[2]]) <= WIDTHS[1]:
        raise ValueError(length)
    return width
