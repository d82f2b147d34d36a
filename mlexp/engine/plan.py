"""From an experiment to its trials, their keys and their jobs."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Experiment, MethodEntry, Setting
from mlexp.core.metrics import Metric
from mlexp.core.spec import Spec
from mlexp.core.trial import Job, Record, Trial
from mlexp.methods.external.imported import bind
from mlexp.splits import inner_splits, make_splits
from mlexp.steps.build import describe
from mlexp.steps.groups import job_group

SIZE = "n_features"
LONGEST_SHOWN_VALUE = 40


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

    @property
    def outer_trials(self) -> list[str]:
        return [key for row in (*self.keys, *self.baseline_keys) for key in row]

    @property
    def inner_trials(self) -> list[str]:
        return [key for folds in self.inner_keys for row in folds for key in row]


class Plan:
    """Every trial that an experiment needs, each once."""

    def __init__(self, experiment: Experiment, datasets: Mapping[str, Dataset]) -> None:
        self.experiment, self.datasets = experiment, datasets
        definitions = experiment.definitions
        self.columns = {name: m.column(experiment.convention) for name, m in definitions.items()}
        """Each metric's name in the store."""
        self._shown = tuple(definitions[name] for name in experiment.metrics)
        self._tuned_by = (definitions[experiment.tune.metric],)
        self._optional_parts = {name: _optional_parts(data) for name, data in datasets.items()}
        self.splits: dict[str, list[Split]] = {}
        self.grids: list[Grid] = []
        self.trials: dict[str, Trial] = {}
        self._place_of: dict[str, tuple[str, Split]] = {}
        for name, dataset in datasets.items():
            self.splits[name] = make_splits(dataset, experiment.protocol, experiment.seed)
            self.grids += self._grids(name)

    def jobs(self, trials: Iterable[Trial]) -> list[Job]:
        """The trials, grouped so that those that share work go together."""
        groups: dict[tuple[str, Split, str], list[Trial]] = {}
        for trial in trials:
            groups.setdefault((*self._place_of[trial.key], job_group(trial.chain)), []).append(
                trial
            )
        seed, limit = self.experiment.seed, self.experiment.time_limit
        return [
            Job(dataset, split, seed, tuple(members), group, limit, self.experiment.convention)
            for (dataset, split, group), members in groups.items()
        ]

    def split_of(self, key: str) -> Split:
        return self._place_of[key][1]

    def n_labels_of(self, key: str) -> int:
        return int(self.datasets[self._place_of[key][0]].Y.shape[1])

    def lacking(self, trial: Trial, record: Record) -> tuple[Metric, ...]:
        """The metrics that a trial needs, and that its record has no figure for."""
        return tuple(m for m in trial.metrics if self.columns[m.name] not in record.figures)

    def job_origin(self, job: Job) -> dict[str, Any]:
        """What to store beside a job's records, to say later why they are out of date."""
        parts = self._shared_parts(job.dataset, job.split)
        return {"dataset": job.dataset, "split": job.split.name, "parts": parts}

    def _shared_parts(self, dataset: str, split: Split) -> dict[str, Any]:
        return {
            "the data": self.datasets[dataset].digest,
            "the split": f"{split.name} {split.digest}",
            "the seed": self.experiment.seed,
            # Fixed, so that released keys hold. A metric's version is in its column's name.
            "the metrics' code": 1,
            **self._optional_parts[dataset],
        }

    def _grids(self, name: str) -> Iterator[Grid]:
        experiment, splits = self.experiment, self.splits[name]
        sweeps = {entry.heading: entry.settings[name] for entry in experiment.methods}
        tuned = {h for h in sweeps if len(sweeps[h]) > 1 and "inner-cv" in experiment.picks}
        folds = [
            inner_splits(self.datasets[name], split, experiment.tune.folds, experiment.seed)
            for split in (splits if tuned else ())
        ]
        # The listed methods come first, so that a baseline equal to one is that method's trial.
        # Short sweeps come before long ones, so that a trial in both is timed as in the short one.
        keys = {
            heading: [
                self._add(name, s, heading, sweep, self._shown, experiment.predictions)
                for s in splits
            ]
            for heading, sweep in sorted(sweeps.items(), key=lambda item: len(item[1]))
        }
        for entry in experiment.methods:
            heading, sweep = entry.heading, sweeps[entry.heading]
            inner_keys = [
                [self._add(name, fold, heading, sweep, self._tuned_by) for fold in folds[i]]
                if heading in tuned
                else []
                for i in range(len(splits))
            ]
            baselines = _baselines(entry, sweep)
            named = [with_all_features(baseline) for baseline in baselines]
            baseline_keys = [
                self._add(name, split, heading, named, self._shown) for split in splits
            ]
            yield Grid(
                name, heading, splits, sweep, keys[heading], inner_keys, baselines, baseline_keys
            )

    def _add(
        self,
        name: str,
        split: Split,
        heading: str,
        settings: Sequence[Setting],
        metrics: tuple[Metric, ...],
        needs_scores: bool = False,
    ) -> list[str]:
        shared = json.dumps(list(self._shared_parts(name, split).values()))
        keys, place = [], (name, split)
        for setting in settings:
            chain = bind(setting.chain, self.datasets[name], split)
            text = " ".join([shared, *(spec.digest for spec in chain)])
            key = hashlib.sha256(text.encode()).hexdigest()
            keys.append(key)
            if key not in self.trials:
                self.trials[key] = Trial(key, chain, heading, setting.label, metrics, needs_scores)
                self._place_of[key] = place
        return keys


def _optional_parts(dataset: Dataset) -> dict[str, str]:
    """What a fit may know beyond the values. Each enters a key only if the data has it."""
    arrays = {
        "the groups": dataset.groups,
        "the unknown labels": dataset.known,
        "the text columns": dataset.words,
    }
    return {
        name: f"{name} {hashlib.sha256(array.astype('<i8').tobytes()).hexdigest()}"
        for name, array in arrays.items()
        if array is not None
    }


def with_all_features(baseline: Setting) -> Setting:
    """A baseline as messages name it, apart from the settings of its method."""
    return Setting(baseline.chain, {SIZE: "all", **baseline.values})


def trial_origin(trial: Trial) -> dict[str, Any]:
    """The counterpart of `Plan.job_origin` for one trial."""
    parts: dict[str, Any] = {"the steps": ", ".join(spec.use for spec in trial.chain)}
    for spec in trial.chain:
        parts.update(_step_parts(spec))
    return {"method": trial.heading, "setting": trial.setting, "parts": parts}


@lru_cache(maxsize=4096)
def _step_parts(spec: Spec) -> dict[str, str]:
    parts = {f"the code of {spec.use}": spec.version, f"fit_on of {spec.use}": spec.fit_on}
    for name, value in spec.keyed_params.items():
        if isinstance(value, Spec):
            parts.update(_step_parts(value))
            value = value.use
        text = json.dumps(value, sort_keys=True)
        if len(text) > LONGEST_SHOWN_VALUE:
            text = hashlib.sha256(text.encode()).hexdigest()[:LONGEST_SHOWN_VALUE]
        parts[f"{name} of {spec.use}"] = text
    return parts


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
