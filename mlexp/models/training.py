"""From a config to a model."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

from mlexp.api import Config, check_jobs, experiment_of, results_folder
from mlexp.config import parse_method, prepare
from mlexp.core.dataset import Dataset
from mlexp.core.experiment import DataSource, Experiment, MethodEntry, Setting
from mlexp.core.labels import label_counts
from mlexp.core.metrics import Metric
from mlexp.core.spec import CHAIN, Chain, Spec, every_step
from mlexp.datasets.labels.naming import parse_labels
from mlexp.datasets.locate import data_files
from mlexp.datasets.public import catalogue
from mlexp.datasets.public.fetch import fetch
from mlexp.datasets.read import with_label_files
from mlexp.engine.plan import Plan
from mlexp.engine.store import Store
from mlexp.errors import ConfigError, note, plain, suggest
from mlexp.methods.external.imported import IMPORTED
from mlexp.models.card import Card, code_data, is_outside, step_data
from mlexp.models.choosing import Stored, completed, tune
from mlexp.models.fitted import facts_of, fit_on_all
from mlexp.models.model import Model, method_versions, package_versions
from mlexp.models.privacy import keeps_rows, without_rare_words
from mlexp.terminal import say

TUNED = {"inner-cv": {"default": "inner-cv"}}


def read_config(config: Config, overrides: Sequence[str]) -> Experiment:
    with warnings.catch_warnings():
        # Here it always has an effect.
        warnings.filterwarnings("ignore", ".*`tune` has no effect")
        return experiment_of(config, overrides)


def train(
    experiment: Experiment,
    heading: str | None,
    dataset_name: str | None,
    results: str | PathLike[str] | None,
    jobs: int | None,
    precision: float | None = None,
) -> Model:
    check_jobs(jobs)
    wrapper = (
        None if precision is None else parse_method({"use": "calibrate", "precision": precision})[0]
    )
    folder = results_folder(experiment) if results is None else Path(results)
    if results is not None and not folder.is_dir():
        raise ConfigError(f"There is no results folder {folder}.")
    experiment, datasets = prepare(_narrowed(experiment, heading, dataset_name))
    (dataset,) = datasets.values()
    entries = {entry.heading: entry for entry in experiment.methods}
    plan = Plan(replace(experiment, rules=TUNED), datasets)
    stored = Stored(plan, plan.recall(Store(folder)))
    heading = next(iter(entries))
    if len(entries) > 1:
        private = [h for h in entries if not keeps_rows(entries[h].settings[dataset.name])]
        if others := [h for h in entries if h not in private]:
            say(f"Left out of the choice, as their models hold training rows: {', '.join(others)}.")
        if not private:
            raise ConfigError(f"To train one all the same, give --method: {', '.join(others)}.")
        if sweeps := tuple(entries[h] for h in stored.lacking_inner_folds() if h in private):
            say("Tuning the sweeps on inner folds, so that no test row chooses a setting.")
            completed(Plan(replace(plan.experiment, methods=sweeps), datasets), folder, jobs)
            stored = Stored(plan, plan.recall(Store(folder)))
        remedy = (
            f"{folder} has no results for this config and data, so the best method is not known. "
            f"Run `mlexp run` on it first, or give --method: {', '.join(entries)}."
        )
        heading = stored.best_method(private, remedy)
    experiment = replace(experiment, methods=(entries[heading],))
    position, tuning = tune(experiment, dataset, folder, jobs)
    setting = entries[heading].settings[dataset.name][position]
    estimate = stored.estimate(heading, is_chosen=len(entries) > 1)
    if wrapper:
        setting = replace(setting, chain=_with_precision(setting.chain, wrapper))
        estimate = {}  # the study measured other decisions
    return model_of(experiment, dataset, setting, tuning, estimate)


def _with_precision(chain: Chain, calibrate: Spec) -> Chain:
    if "precision" in (last := chain[-1]).params and not last.role:
        params = {**last.params, "precision": calibrate.params["precision"]}
        return (*chain[:-1], replace(last, params=params))
    base = Spec(CHAIN, {"steps": list(chain)}) if chain[1:] else last
    return (replace(calibrate, params={**calibrate.params, "base": base}),)


def _narrowed(experiment: Experiment, heading: str | None, name: str | None) -> Experiment:
    """With one dataset, its labels undamaged, and the methods to choose from."""
    sources = {source.name: source for source in experiment.datasets}
    if name is None and len(sources) > 1:
        raise ConfigError(f"The config has several datasets. Give --dataset: {', '.join(sources)}.")
    name = next(iter(sources)) if name is None else _named(name, list(sources), "dataset")
    entries = [replace(e, settings={name: e.settings[name]}) for e in experiment.methods]
    if heading is not None:
        heading = _named(heading, [entry.heading for entry in entries], "method")
        entries = [entry for entry in entries if entry.heading == heading]
    if not (trainable := tuple(entry for entry in entries if not _is_imported(entry, name))):
        raise ConfigError(
            f"{entries[0].heading} reads files that another program made for each fold, so it "
            "cannot be fitted on all the rows. Train another method."
        )
    protocol = replace(experiment.protocol, conditions=())
    return replace(experiment, datasets=(sources[name],), methods=trainable, protocol=protocol)


def _named(word: str, names: list[str], kind: str) -> str:
    matches = [word] if word in names else [n for n in names if plain(n) == plain(str(word))]
    if len(matches) != 1:
        raise ConfigError(
            f"The config has no {kind} {word!r}.{suggest(str(word), names)} "
            f"It has: {', '.join(names)}."
        )
    return matches[0]


def _is_imported(entry: MethodEntry, dataset: str) -> bool:
    return any(setting.chain[0].use in IMPORTED for setting in entry.settings[dataset])


def model_of(
    experiment: Experiment,
    dataset: Dataset,
    setting: Setting,
    tuning: dict[str, Any],
    estimate: dict[str, Any],
) -> Model:
    if keeps_rows([setting]):
        note(
            f"A model of {experiment.methods[0].heading} holds training rows. Give it only to "
            "those who may see the data."
        )
    say(f"Fitting {experiment.methods[0].heading} on all {dataset.Y.shape[0]:,} rows.")
    dataset = without_rare_words(dataset.as_seen(), setting.chain)
    fitted = fit_on_all(setting.chain, dataset, experiment.seed)
    paths, given = _files(experiment.datasets[0]), dataset.origin.labels_given
    outside = {spec.use: code_data(spec) for spec in every_step(setting.chain) if is_outside(spec)}
    weighs = any(name.startswith(("psp_", "psndcg_")) for name in experiment.metrics)
    card = Card(
        method=experiment.methods[0].heading,
        setting=dict(setting.values),
        steps=list(map(step_data, setting.chain)),
        seed=experiment.seed,
        dataset=dataset.name,
        rows=dataset.Y.shape[0],
        files={path.name: path.stat().st_size for path in paths},
        schema=dataset.schema,
        reading={"label_count": given if isinstance(given, int) else 0, **dataset.origin.habits},
        metrics=[_metric_data(experiment.definitions[name]) for name in experiment.metrics],
        convention=experiment.convention,
        tuning=tuning,
        estimate=estimate,
        fit=facts_of(fitted) | ({"positives": label_counts(dataset.Y).tolist()} if weighs else {}),
        outside=list(outside.values()),
        method_versions=method_versions(fitted),
        packages=package_versions(),
        trained=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    return Model(card, fitted)


def _files(source: DataSource) -> list[Path]:
    if source.catalogue is not None:
        return [
            path for path in fetch(catalogue.require(source.catalogue)) if path.suffix != ".xml"
        ]
    pair = [path for path in (source.train, source.test) if path is not None]
    if not (paths := pair if source.path is None else data_files(source.path)):
        return []
    features, labels, _ = with_label_files(paths, parse_labels(source.labels))
    return features + labels


def _metric_data(metric: Metric) -> dict[str, Any]:
    better = "higher" if metric.higher_is_better else "lower"
    data = {"name": metric.name, "title": metric.title, "better": better, "of": metric.of}
    if metric.code is None:
        return data
    code = code_data(metric.code) | {"params": dict(metric.code.params)}
    return {**data, "code": code, "takes_known": metric.takes_known}
