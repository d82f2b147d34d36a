"""From an experiment to its trials, their keys and their jobs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from mlexp.core.collector import no_collection
from mlexp.core.conditions import Condition
from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Experiment, MethodEntry, Setting
from mlexp.core.metrics import Figures, Metric
from mlexp.core.picks import is_tuned
from mlexp.core.spec import every_step
from mlexp.core.trial import Damage, Job, Record, Trial
from mlexp.engine.keys import data_parts, key_prefix, split_parts, trial_key
from mlexp.engine.store import Store
from mlexp.splits import inner_splits, make_splits
from mlexp.steps.binding import bind
from mlexp.steps.build import describe
from mlexp.steps.groups import job_group
from mlexp.user_code.inputs import Inputs

SIZE = "n_features"


class Place(NamedTuple):
    """The data that a trial is fitted on."""

    dataset: str
    split: Split
    damage: Damage | None


@dataclass(frozen=True)
class Grid:
    """One method on one dataset: its settings by splits, as the keys of trials."""

    dataset: str
    heading: str
    splits: Sequence[Split]
    settings: Sequence[Setting]
    keys: Sequence[Sequence[str]]
    """By split, then setting."""
    inner_keys: Sequence[Sequence[Sequence[str]]]
    """By split, inner fold, then setting. No folds if there is nothing to choose."""
    baselines: Sequence[Setting]
    baseline_keys: Sequence[Sequence[str]]
    """By split, then baseline."""
    condition: Condition | None = None

    @property
    def names(self) -> dict[str, str]:
        """The columns that start its rows in every table."""
        condition = {"condition": self.condition.name} if self.condition else {}
        return {"dataset": self.dataset, **condition, "method": self.heading}

    @property
    def outer_trials(self) -> list[str]:
        return [key for row in (*self.keys, *self.baseline_keys) for key in row]

    @property
    def inner_trials(self) -> list[str]:
        return [key for folds in self.inner_keys for row in folds for key in row]


class Plan:
    """Every trial that an experiment needs, each once."""

    @no_collection()
    def __init__(self, experiment: Experiment, datasets: Mapping[str, Dataset]) -> None:
        self.experiment, self.datasets = experiment, datasets
        definitions = experiment.definitions
        self.columns = {name: m.column(experiment.convention) for name, m in definitions.items()}
        """Each metric's name in the store."""
        self._shown = tuple(definitions[name] for name in experiment.metrics)
        self._tuned_by = (definitions[experiment.tune.metric],)
        self._data_parts = {name: data_parts(data) for name, data in datasets.items()}
        self.splits: dict[str, list[Split]] = {}
        self.grids: list[Grid] = []
        self.trials: dict[str, Trial] = {}
        self._place_of: dict[str, Place] = {}
        for name, dataset in datasets.items():
            self.splits[name] = make_splits(dataset, experiment.protocol, experiment.seed)
            self.grids += self._grids(name)

    def jobs(self, trials: Iterable[Trial]) -> list[Job]:
        """The trials, grouped so that those that share work go together."""
        groups: dict[tuple[Place, str], list[Trial]] = {}
        group_of = cache(job_group)
        for trial in trials:
            groups.setdefault((self._place_of[trial.key], group_of(trial.chain)), []).append(trial)
        seed, limit = self.experiment.seed, self.experiment.time_limit
        convention = self.experiment.convention
        return [
            Job(dataset, split, seed, tuple(members), group, limit, convention, damage)
            for ((dataset, split, damage), group), members in groups.items()
        ]

    def recall(self, store: Store) -> dict[str, Record]:
        """The stored trials, less the fits and figures of users' code whose inputs have changed."""
        inputs = Inputs()
        metrics = [m.code for m in self.experiment.definitions.values() if m.code]

        def current(record: Record) -> Record | None:
            if not inputs.are_current(record.notes, every_step(self.trials[record.key].chain)):
                return None
            stale = {
                c for c, text in record.metric_notes if not inputs.are_current([text], metrics)
            }
            if not stale:
                return record
            kept = {c: value for c, value in record.figures.items() if c not in stale}
            notes = tuple(note for note in record.metric_notes if note[0] not in stale)
            return replace(record, figures=Figures(kept, kept.values()), metric_notes=notes)

        return store.recall(self.trials, current)

    def split_of(self, key: str) -> Split:
        return self._place_of[key].split

    def n_labels_of(self, key: str) -> int:
        return int(self.datasets[self._place_of[key].dataset].Y.shape[1])

    def lacking(self, trial: Trial, record: Record) -> tuple[Metric, ...]:
        """The metrics that a trial needs, and that its record has no figure for."""
        stored = record.figures.keys()
        return tuple([m for m in trial.metrics if self.columns[m.name] not in stored])

    def job_origin(self, job: Job) -> dict[str, Any]:
        """What to store beside a job's records, to say later why they are out of date."""
        parts = self._shared_parts(Place(job.dataset, job.split, job.damage))
        return {"dataset": job.dataset, "split": job.split_name, "parts": parts}

    def _shared_parts(self, place: Place) -> dict[str, Any]:
        dataset, seed = self.datasets[place.dataset], self.experiment.seed
        return (
            split_parts(dataset, place.split, seed, place.damage) | self._data_parts[place.dataset]
        )

    def _grids(self, name: str) -> Iterator[Grid]:
        experiment, splits = self.experiment, self.splits[name]
        tuned = {entry.heading for entry in experiment.methods if is_tuned(experiment, entry, name)}
        folds = [
            inner_splits(self.datasets[name], split, experiment.tune, experiment.seed)
            if tuned
            else []
            for split in splits
        ]
        conditions = [c for c in experiment.protocol.conditions if c.applies_to(name)]
        for condition in conditions or (None,):
            # A level that changes nothing is the plain run, and has its trials.
            harm = None if condition is None or condition.is_plain else condition
            outer = [Place(name, split, Damage(harm, split) if harm else None) for split in splits]
            inner = [
                [place._replace(split=fold) for fold in its_folds]
                for place, its_folds in zip(outer, folds, strict=True)
            ]
            yield from self._grids_under(condition, outer, inner, tuned)

    def _grids_under(
        self,
        condition: Condition | None,
        outer: list[Place],
        inner: list[list[Place]],
        tuned: set[str],
    ) -> Iterator[Grid]:
        experiment, name = self.experiment, outer[0].dataset
        sweeps = {entry.heading: entry.settings[name] for entry in experiment.methods}
        # The listed methods come first, so that a baseline equal to one is that method's trial.
        # Short sweeps come before long ones, so that a trial in both is timed as in the short one.
        keys = {
            heading: [
                self._add(place, heading, sweep, needs_scores=experiment.predictions)
                for place in outer
            ]
            for heading, sweep in sorted(sweeps.items(), key=lambda item: len(item[1]))
        }
        for entry in experiment.methods:
            heading, sweep = entry.heading, sweeps[entry.heading]
            inner_keys = [
                [
                    self._add(fold, heading, sweep, is_inner=True)
                    for fold in folds
                    if heading in tuned
                ]
                for folds in inner
            ]
            baselines = _baselines(entry, sweep)
            named = [with_all_features(baseline) for baseline in baselines]
            yield Grid(
                name,
                heading,
                self.splits[name],
                sweep,
                keys[heading],
                inner_keys,
                baselines,
                [self._add(place, heading, named) for place in outer],
                condition,
            )

    def _add(
        self,
        place: Place,
        heading: str,
        settings: Sequence[Setting],
        *,
        needs_scores: bool = False,
        is_inner: bool = False,
    ) -> list[str]:
        prefix, keys = key_prefix(self._shared_parts(place)), []
        metrics = self._tuned_by if is_inner else self._shown
        for setting in settings:
            chain = bind(setting.chain, self.datasets[place.dataset], place.split)
            keys.append(key := trial_key(prefix, chain))
            if key not in self.trials:
                self.trials[key] = Trial(
                    key, chain, heading, setting.label, metrics, needs_scores, is_inner
                )
                self._place_of[key] = place
        return keys


def with_all_features(baseline: Setting) -> Setting:
    """A baseline as messages name it, apart from the settings of its method."""
    return Setting(baseline.chain, {SIZE: "all", **baseline.values})


def _baselines(entry: MethodEntry, settings: Sequence[Setting]) -> list[Setting]:
    """The settings without the selectors whose size is swept; none if there is no such step."""
    first = settings[0]
    sizes = {
        name: position
        for name, (position, parameter) in entry.swept.items()
        if parameter == SIZE
        and name in first.values
        and describe(first.chain[position])["role"] == "selector"
    }
    baselines: dict[str, Setting] = {}
    for setting in settings if sizes else ():
        baseline = Setting(
            tuple(spec for i, spec in enumerate(setting.chain) if i not in sizes.values()),
            {name: value for name, value in setting.values.items() if name not in sizes},
        )
        baselines.setdefault(baseline.label, baseline)
    return list(baselines.values())
