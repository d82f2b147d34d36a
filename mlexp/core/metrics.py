"""A metric as plain data, and a trial's figures. `mlexp.metrics` computes them."""

from array import array
from collections.abc import Iterable, Iterator, KeysView, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from mlexp.core.spec import Spec

DEFAULT_METRICS = ("hamming_loss", "one_error", "coverage", "ranking_loss", "average_precision")
MANY_LABEL_METRICS = (
    *("precision_at_1", "precision_at_3", "precision_at_5", "ndcg_at_5", "psp_at_5", "micro_f1"),
)
"""The default for sparse labels."""
CONVENTIONS = ("fair", "mulan", "zhang", "sklearn", "meka")
INPUTS = ("scores", "decisions", "probabilities")


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    of: str = "decisions"
    """Which of `INPUTS` it reads."""
    version: int = 1
    """Raise it with any change to the values, so that stored trials are measured again."""
    follows: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Each convention that has no rule of its own for this metric, and the one it follows."""
    is_share: bool = False
    """Whether it lies within 0 to 1."""
    code: Spec | None = None
    """The function of a user's metric, with its arguments."""
    takes_known: bool = False
    """Whether that function has a parameter for the mask of known labels."""
    needs: str = ""
    """What it is undefined without, if that is a matter of the method and not of the labels."""
    depth: int | None = None
    """How many of a row's best scores it reads; None if all."""

    def needs_all(self, top_k: int) -> bool:
        """Whether that many scores of each row are too few."""
        return self.depth is None or self.depth > top_k

    @property
    def uses_scores(self) -> bool:
        return self.of != "decisions"

    def column(self, convention: str) -> str:
        """Its name in the store, which changes with anything that could change a value."""
        if self.code is not None:
            return f"own {self.of} {self.code.digest[:32]}"
        version = f"@{self.version}" if self.version > 1 else ""
        return f"{self.follows.get(convention, convention)} {self.name}{version}"


class Figures(Mapping[str, float]):
    """A trial's values by column. NaN is a metric that the test rows leave undefined.

    Trials with the same columns share one index, since a run can hold a million of them.
    """

    __slots__ = ("_index", "_values")

    def __init__(self, columns: Iterable[str] = (), values: Iterable[float] = ()) -> None:
        self._index, self._values = _index(tuple(columns)), array("d", values)

    def __getitem__(self, column: str) -> float:
        return self._values[self._index[column]]

    def __contains__(self, column: object) -> bool:
        return column in self._index

    def keys(self) -> KeysView[str]:
        return self._index.keys()

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)

    def __reduce__(self) -> tuple[Any, ...]:
        return Figures, (tuple(self._index), self._values)


@lru_cache(maxsize=256)
def _index(columns: tuple[str, ...]) -> dict[str, int]:
    return {column: position for position, column in enumerate(columns)}
