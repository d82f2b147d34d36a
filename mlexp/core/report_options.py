"""What a report shows, and how. None of it enters a trial's key."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    metrics: Sequence[str] = ()
    """Empty for all."""
    pick: str | None = None
    control: str | None = None
    alpha: float = 0.05
    digits: int = 4
