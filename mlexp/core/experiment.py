"""A checked config."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from mlexp.core.conditions import Condition
from mlexp.core.labels import TOP_K
from mlexp.core.metrics import DEFAULT_METRICS, Metric
from mlexp.core.roles import Roles
from mlexp.core.spec import Chain

PICKS = ("each", "mean", "inner-cv", "best-on-test")

LabelSource: TypeAlias = int | str | Path | list[str] | None
"""A count (negative from the end), names, one column of tags, an XML file or a file of labels."""


@dataclass(frozen=True)
class DataSource:
    """Where a dataset comes from: `catalogue`, or `path`, or `train` with `test`, or `data`."""

    name: str
    catalogue: str | None = None
    path: Path | None = None
    train: Path | None = None
    test: Path | None = None
    labels: LabelSource = None
    place: str = ""
    """`file:line` in the config, for messages."""
    roles: Roles = field(default_factory=Roles)
    data: Any = field(default=None, compare=False, repr=False)
    """A `Dataset` or a DataFrame, from a config given in Python."""


@dataclass(frozen=True)
class Protocol:
    kind: Literal["cv", "ratios", "given"] = "cv"
    folds: int = 10
    assign: Literal["random", "stratified", "interleaved"] = "random"
    ratios: tuple[float, ...] = ()
    """Under `given`, that of the one stratified split of a dataset that has none of its own."""
    repeats: int = 1
    conditions: tuple[Condition, ...] = ()

    def as_data(self) -> str | dict[str, Any]:
        """As a config would write it."""
        damage: dict[str, Any] = {}
        for condition in self.conditions:
            alike = [other for other in self.conditions if other.kind == condition.kind]
            levels: Any = [other.level for other in alike]
            if names := dict.fromkeys(name for other in alike for name in other.datasets):
                levels = {
                    "by_dataset": {n: [c.level for c in alike if n in c.datasets] for n in names}
                }
            if condition.of == "entries":
                damage[condition.key] = {"rate": levels, "of": condition.of}
            elif condition.kind != condition.key:
                damage[condition.key] = {condition.kind.partition("_")[2]: levels}
            else:
                is_flag = condition.kind == "single_positive"
                damage[condition.key] = list(map(bool, levels)) if is_flag else levels
        if self.kind == "cv":
            return {"cv": self.folds, "repeats": self.repeats, "assign": self.assign, **damage}
        if self.kind == "ratios":
            assign = {} if self.assign == "random" else {"assign": self.assign}
            return {"ratios": list(self.ratios), "repeats": self.repeats, **assign, **damage}
        more = {"otherwise": self.ratios[0], **damage} if self.ratios else damage
        return {"given": True, **more} if more else "given"


@dataclass(frozen=True)
class Tune:
    metric: str = "average_precision"
    folds: int = 3
    holdout: float | Literal["valid"] | None = None
    """In place of the folds: a share of the training rows, or the dataset's validation part."""

    @property
    def how(self) -> str:
        if self.holdout == "valid":
            return "the validation part"
        return f"{self.holdout:.0%} held out" if self.holdout else f"{self.folds} folds"


@dataclass(frozen=True)
class Setting:
    """One point of a method's sweep."""

    chain: Chain
    values: Mapping[str, Any] = field(default_factory=dict)
    """The swept parameters only, as JSON data. A name is `k`, or `mlknn.k` if that is unclear."""

    @property
    def label(self) -> str:
        return label_of(self.values)


def label_of(values: Mapping[str, Any]) -> str:
    """`n_features=10, k=5`; empty if nothing is swept."""
    return ", ".join(f"{name}={value}" for name, value in values.items())


@dataclass(frozen=True)
class MethodEntry:
    """A method under its table heading."""

    heading: str
    settings: Mapping[str, tuple[Setting, ...]]
    """By dataset name, since a sweep can differ between datasets."""
    place: str = ""
    swept: Mapping[str, tuple[int, str]] = field(default_factory=dict)
    """For each name in `Setting.values`: the step's position, and its parameter (`base.k`)."""


@dataclass(frozen=True)
class Experiment:
    name: str
    datasets: tuple[DataSource, ...]
    methods: tuple[MethodEntry, ...]
    protocol: Protocol = Protocol()
    seed: int = 0
    rules: Mapping[str, Mapping[str, str]] = field(
        default_factory=lambda: {"each": {"default": "each"}}
    )
    """By the label of each pick: one of `PICKS` for each parameter that it names, and `default`."""
    tune: Tune = Tune()
    metrics: tuple[str, ...] = DEFAULT_METRICS
    definitions: Mapping[str, Metric] = field(default_factory=dict)
    """By name, each of `metrics`, and the one that `tune` names."""
    convention: str = "fair"
    predictions: bool = False
    score_budget: int = 10**9
    """How many bytes of test scores the store may hold."""
    top_k: int = TOP_K
    """How many scores a row keeps on a dataset whose labels are sparse."""
    time_limit: float | None = None
    """Seconds allowed to one fit."""
    claims: tuple[Mapping[str, Any], ...] = ()
    report: Mapping[str, Any] = field(default_factory=dict)
    """The keys of `report` that are given."""
    resolved: Mapping[str, Any] = field(default_factory=dict)
    """The config as JSON data, with `--set` applied and the defaults filled in."""
    places: Mapping[str, str] = field(default_factory=dict)
    """`file:line` of each top-level key, for messages."""

    @property
    def picks(self) -> tuple[str, ...]:
        return tuple(self.rules)

    def applies(self, rule: str) -> bool:
        """Whether some pick has this rule for some parameter."""
        return any(rule in rules.values() for rules in self.rules.values())
