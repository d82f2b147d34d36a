"""The ways in which a protocol damages the training rows."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from mlexp.errors import plain


class Kind(NamedTuple):
    axis: str
    """The title of a plot's axis."""
    sentence: str
    """With `{}` for the level."""
    is_share: bool = True
    plain: float = 0
    """The level that changes nothing."""


KINDS = {
    "missing": Kind("Missing labels", "Of the positive training labels, {} are hidden."),
    "noise": Kind("Label noise", "Of the negative training labels, {} are set to 1."),
    "candidates": Kind("False labels per row", "Each training row gains {} false labels.", False),
    "candidates_fill_to": Kind(
        "Candidate labels per row", "False labels fill each training row to {} candidates.", False
    ),
    "candidates_share": Kind(
        "False labels per true one", "Each training row gains false labels: {} of its true ones."
    ),
    "single_positive": Kind(
        "Single positives", "Of the training rows, {} keep only one of their positive labels."
    ),
    "labelled": Kind("Labelled rows", "Of the training rows, {} keep their labels.", plain=1),
    "feature_noise": Kind(
        "Feature noise", "Of the training features' values, {} are replaced by another row's."
    ),
}
NAME = re.compile(rf"({'|'.join(KINDS)})=(\d*\.?\d+(?:e-\d+)?)")


@dataclass(frozen=True)
class Condition:
    """One level of one of `KINDS`."""

    kind: str
    level: float
    of: str = ""
    """For `missing` and `noise`, the cells of which that share is damaged."""
    datasets: tuple[str, ...] = ()
    """Those that it applies to; empty for all."""

    @property
    def name(self) -> str:
        return f"{self.kind}={self.level:.12g}"

    def applies_to(self, dataset: str) -> bool:
        return not self.datasets or plain(dataset) in map(plain, self.datasets)

    @property
    def is_plain(self) -> bool:
        return self.level == KINDS[self.kind].plain

    @property
    def key(self) -> str:
        """In a config's protocol."""
        return "candidates" if self.kind.startswith("candidates") else self.kind
