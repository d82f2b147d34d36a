"""The units of work, and what they leave behind."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mlexp.core.conditions import Condition
from mlexp.core.dataset import Split
from mlexp.core.metrics import Figures, Metric
from mlexp.core.prediction import Prediction
from mlexp.core.spec import Chain


@dataclass(frozen=True, eq=False, slots=True)
class Trial:
    """One chain on one split of one dataset."""

    key: str
    """A hash of everything that can change its result."""
    chain: Chain
    heading: str
    setting: str
    """With `heading`, the first row that asked for it. Neither is a part of the key."""
    metrics: tuple[Metric, ...] = ()
    """Those that the tables need of it."""
    needs_scores: bool = False
    """Whether its predictions are to be written out."""
    is_inner: bool = False
    keeps_scores: bool = False
    stored_scores: bytes | None = None
    """A packed prediction to measure, in place of a fit."""
    selection: "Selection | None" = None
    """What its first costly step, a selector, has already chosen in another job."""

    @property
    def code(self) -> Chain:
        """The steps and users' metrics that doing it will call."""
        steps = self.chain if self.stored_scores is None else ()
        return (*steps, *(metric.code for metric in self.metrics if metric.code))


class Damage(NamedTuple):
    condition: Condition
    split: Split
    """The split whose training labels are damaged. Its inner folds share that damage."""


@dataclass(frozen=True, eq=False)
class Job:
    """Trials on one split that are fitted together."""

    dataset: str
    split: Split
    seed: int
    trials: tuple[Trial, ...]
    group: str = ""
    """Equal for jobs that do the same work on other splits."""
    time_limit: float | None = None
    convention: str = "fair"
    damage: Damage | None = None
    only_selects: bool = False
    """Whether to stop after the selector, so that several jobs can share what comes after it."""
    threads: int = 1
    """More than one if there are too few jobs for the cores."""

    @property
    def split_name(self) -> str:
        """As messages give it: `fold 2`, or `fold 2, missing=0.4`."""
        return self.split.name + (f", {self.damage.condition.name}" if self.damage else "")


class Cost(NamedTuple):
    """The whole CPU time of one piece of the work behind a trial, however many shared it."""

    work: str
    seconds: float
    is_fit: bool


class Objective(NamedTuple):
    """What a step that iterates was minimising, at some of its iterations, counted from 1."""

    step: str
    iterations: tuple[int, ...]
    values: tuple[float, ...]


class Selection(NamedTuple):
    """A selector's choice among its input columns, and the accounts of the steps up to it."""

    columns: tuple[int, ...]
    fit_seconds: float
    costs: tuple[Cost, ...]
    objectives: tuple[Objective, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    position: int
    """Which of the chains that were asked for."""
    prediction: Prediction | None = None
    """For the test rows; None if the fit failed."""
    selected: tuple[int, ...] | None = None
    """The dataset's features that the chain's selectors kept, best first."""
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    """Both are CPU time. Shared work is divided evenly, so that a sum counts it once."""
    costs: tuple[Cost, ...] = ()
    objectives: tuple[Objective, ...] = ()
    notes: tuple[str, ...] = ()
    error: str | None = None
    """One line that names the step."""
    traceback: str | None = None
    selection: Selection | None = None
    """In place of all else, if the fit stopped after its selector."""
    steps: tuple[object, ...] = ()
    """The fitted steps. They stand for this chain alone only if it shared no fit."""


class MetricFailure(NamedTuple):
    column: str
    error: str
    traceback: str


class ScoresPlace(NamedTuple):
    """Where in the store a trial's prediction is."""

    file: str
    start: int = 0
    size: int | None = None
    """None for a whole file of bare float64 scores, as format 1 has them."""


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    """A finished trial. One that failed has an `error` and no figures, and is never stored."""

    key: str
    figures: Figures = field(default_factory=Figures)
    selected: str | None = None
    """Feature indices, best first, separated by spaces."""
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    costs: tuple[Cost, ...] = ()
    """Empty for a trial of format 1."""
    notes: tuple[str, ...] = ()
    metric_notes: tuple[tuple[str, str], ...] = ()
    """Each with its metric's column, so that it goes when that metric is edited or removed."""
    only_decisions: bool = False
    """Whether every score was 0 or 1."""
    mostly_tied: bool = False
    """Whether most rows had one score for all their labels."""
    objectives: tuple[Objective, ...] = ()
    scores: bytes | None = None
    """The packed prediction, on its way to the store."""
    scores_at: ScoresPlace | None = None
    metric_failures: tuple[MetricFailure, ...] = ()
    """Never stored, so that the next run tries those metrics again."""
    error: str | None = None
    traceback: str | None = None
    selection: Selection | None = None
    """In place of all else, from a job that only selects."""

    def merged(self, later: "Record") -> "Record":
        """With what another record of the same trial adds: figures, and scores."""
        figures = {**later.figures, **self.figures}
        return replace(
            self,
            figures=Figures(figures, figures.values()),
            notes=tuple(dict.fromkeys(self.notes + later.notes)),
            metric_notes=tuple(dict.fromkeys(self.metric_notes + later.metric_notes)),
            scores=later.scores,
            scores_at=later.scores_at or self.scores_at,
            metric_failures=later.metric_failures,
        )
