"""The units of work, and what they leave behind."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlexp.core.arrays import FloatArray
from mlexp.core.dataset import Split
from mlexp.core.metrics import CONVENTIONS, METRICS
from mlexp.core.prediction import Prediction
from mlexp.core.spec import Chain

METRIC_COLUMNS = tuple((convention, metric) for convention in CONVENTIONS for metric in METRICS)


@dataclass(frozen=True, eq=False, slots=True)
class Trial:
    """One chain on one split of one dataset."""

    key: str
    """A hash of everything that can change its result."""
    chain: Chain
    heading: str
    setting: str
    """With `heading`, the first row that asked for it. Neither is a part of the key."""
    keeps_scores: bool = False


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
    notes: tuple[str, ...] = ()
    error: str | None = None
    """One line that names the step."""
    traceback: str | None = None

    @property
    def scores(self) -> FloatArray | None:
        return None if self.prediction is None else self.prediction.scores


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    """A finished trial. One that failed has an `error` and no figures, and is never stored."""

    key: str
    figures: Sequence[float] = ()
    """In the order of `METRIC_COLUMNS`."""
    selected: str | None = None
    """Feature indices, best first, separated by spaces."""
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    notes: tuple[str, ...] = ()
    only_decisions: bool = False
    """Whether every score was 0 or 1."""
    scores: bytes | None = None
    """Test rows by labels as little-endian float64, on their way to the store."""
    scores_file: str | None = None
    """Their name in the store, once there."""
    error: str | None = None
    traceback: str | None = None
