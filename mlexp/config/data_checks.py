"""Holds a checked config against its data, so that what cannot work is refused before any fit."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mlexp.config.located_values import Faults
from mlexp.config.many_labels import with_room
from mlexp.config.methods.sweep_limits import trim, width_after
from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Experiment, MethodEntry
from mlexp.core.picks import is_tuned
from mlexp.core.spec import CHAIN, Spec
from mlexp.datasets import load_source
from mlexp.datasets.describe import concerns
from mlexp.errors import ConfigError, DataError, MlexpWarning, note
from mlexp.methods.base import DataShape, Method
from mlexp.methods.external.imported import IMPORTED, check
from mlexp.splits import inner_splits, make_splits
from mlexp.steps.build import method_of

CONCERNS_OF_EVERY_METHOD = frozenset({"labels", "leak"})


def prepare(
    experiment: Experiment, fetch_into: Path | None = None
) -> tuple[Experiment, dict[str, Dataset]]:
    """The experiment with its sweeps trimmed to the data, and the datasets by name."""
    faults = Faults()
    datasets = load_datasets(experiment, faults, fetch_into)
    if len(datasets) == len(experiment.datasets):
        entries = tuple(trim(entry, datasets) for entry in experiment.methods)
        experiment, datasets = with_room(replace(experiment, methods=entries), datasets, faults)
        faults.raise_any()
    for dataset in datasets.values():
        swept = {e.heading for e in experiment.methods if is_tuned(experiment, e, dataset.name)}
        outer, inner = splits_of(experiment, dataset, faults, with_inner=bool(swept))
        for entry in experiment.methods:
            with faults.caught(entry.place):
                _check_steps(entry, dataset, max((len(s.train) for s in outer), default=0))
                _check_conditions(entry, experiment)
                _check_imports(entry, dataset, outer + inner if entry.heading in swept else outer)
    faults.raise_any()
    for dataset in datasets.values():
        _repeat_concerns(experiment, dataset)
    return experiment, datasets


def load_datasets(
    experiment: Experiment, faults: Faults, fetch_into: Path | None = None
) -> dict[str, Dataset]:
    datasets = {}
    for source in experiment.datasets:
        with faults.caught(source.place), warnings.catch_warnings():
            if source.catalogue:  # how its files are laid out is nothing that a user can change
                warnings.filterwarnings("ignore", "(?!.*published file)", MlexpWarning)
            datasets[source.name] = load_source(source, fetch_into)
    return datasets


def splits_of(
    experiment: Experiment, dataset: Dataset, faults: Faults, *, with_inner: bool = True
) -> tuple[list[Split], list[Split]]:
    """A dataset's splits, and under `inner-cv` their inner folds."""
    places, seed = experiment.places, experiment.seed
    outer: list[Split] = []
    inner: list[Split] = []
    with faults.caught(places.get("protocol") or places.get("datasets", "")):
        outer = make_splits(dataset, experiment.protocol, seed)
    if with_inner and experiment.applies("inner-cv"):
        with faults.caught(places.get("tune") or places.get("pick", "")):
            for split in outer:
                inner += inner_splits(dataset, split, experiment.tune, seed)
    return outer, inner


class _Fit(NamedTuple):
    """A step with mlexp's own conventions, and what the steps before it have made of the data."""

    spec: Spec
    method: type[Method]
    width: int | None
    is_rescaled: bool


def _fits(chain: Iterable[Spec], width: int | None, is_rescaled: bool = False) -> Iterator[_Fit]:
    """A chain's steps, and those within them that see the same data."""
    for spec in chain:
        if spec.use == CHAIN:
            yield from _fits(spec.members, width, is_rescaled)
            continue
        if method := method_of(spec):
            yield _Fit(spec, method, width, is_rescaled)
            base = spec.params.get("base") if method.family == "thresholds" else None
            for inner in [base] if isinstance(base, Spec) else spec.members:
                yield from _fits([inner], width, is_rescaled)
        role = method.role if method else spec.role
        is_rescaled |= role in ("preprocessing", "transformer")
        # Only a fit can tell how many features a projection passes on.
        width = None if width is None or role == "projection" else width_after((spec,), width)


def _check_steps(entry: MethodEntry, dataset: Dataset, n_rows: int) -> None:
    for setting in entry.settings[dataset.name]:
        for spec, method, width, _ in _fits(setting.chain, dataset.X.shape[1]):
            try:
                method.check_data(spec.params, DataShape(n_rows, width, dataset.Y.shape[1]))
            except (ConfigError, DataError) as error:
                raise ConfigError(f"on {dataset.name}, {error}") from None


def _check_conditions(entry: MethodEntry, experiment: Experiment) -> None:
    uses = {setting.chain[0].use for settings in entry.settings.values() for setting in settings}
    damaged = [c for c in experiment.protocol.conditions if not c.is_plain]
    if damaged and (imported := uses & IMPORTED.keys()):
        raise ConfigError(
            f"imported {imported.pop()} were made from the whole labels, so they cannot stand for "
            f"{damaged[0].name}. Run this method in a config without `{damaged[0].key}`."
        )


def _check_imports(entry: MethodEntry, dataset: Dataset, splits: list[Split]) -> None:
    firsts = dict.fromkeys(setting.chain[0] for setting in entry.settings[dataset.name])
    for spec in firsts:
        for split in splits if spec.use in IMPORTED else ():
            check(spec, dataset, split)


def _repeat_concerns(experiment: Experiment, dataset: Dataset) -> None:
    kinds = set(CONCERNS_OF_EVERY_METHOD)
    for entry in experiment.methods:
        for fit in _fits(entry.settings[dataset.name][0].chain, None):
            kinds |= fit.method.data_concerns - ({"scale"} if fit.is_rescaled else set())
    if experiment.protocol.kind == "given":
        kinds.add("unseen")
    elif dataset.origin.fold:
        note(
            f"{dataset.name}: the folds are drawn afresh. To split by "
            f"{dataset.origin.fold!r}, write `protocol: given`."
        )
    if any(source.catalogue and source.name == dataset.name for source in experiment.datasets):
        kinds &= {"scale"}  # the only one that the config can mend; `mlexp info` lists the rest
    for concern in concerns(dataset):
        if concern.kind in kinds:
            note(concern.message)
