"""A model straight from a table: guessed roles, `auto`, and an estimate beside a baseline's."""

import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mlexp.api import check_jobs
from mlexp.config import load_config, prepare
from mlexp.core.arrays import from_polars, is_frame
from mlexp.core.dataset import Dataset
from mlexp.datasets import guess_roles, load, source_of
from mlexp.datasets.labels.naming import parse_labels
from mlexp.datasets.public import catalogue
from mlexp.engine.plan import Plan
from mlexp.errors import DataError, MlexpWarning, RunError, listed
from mlexp.io.compression import bare
from mlexp.models.choosing import Stored, completed
from mlexp.models.first_study import BASELINE, has_many_labels, metrics_for, n_units, protocol_for
from mlexp.models.model import Model
from mlexp.models.training import model_of
from mlexp.terminal import say

DATA_SUFFIXES = (
    *(".arff", ".csv", ".jsonl", ".libsvm", ".mat", ".ndjson", ".npy", ".npz", ".parquet", ".svm"),
    *(".tsv", ".txt", ".xls", ".xlsx", ".zip"),
)


def is_data(source: Any) -> bool:
    """Whether it is plainly no config."""
    if is_frame(from_polars(source)) or isinstance(source, Dataset):
        return True
    if not isinstance(source, str | Path):
        return False
    path = Path(source)
    is_public = not path.exists() and catalogue.find(str(source)) is not None
    return is_public or path.is_dir() or bare(path).suffix.lower() in DATA_SUFFIXES


def loaded(source: Any, labels: Any, given: dict[str, Any]) -> Dataset:
    """With the roles that are not `given` guessed, and said."""
    if isinstance(source, Dataset):
        return source
    with warnings.catch_warnings(action="ignore", category=MlexpWarning):
        roles = guess_roles(source, labels, **given)
    dataset = load(source, labels, **roles)
    nominal = [
        n for n, values in zip(dataset.feature_names, dataset.categories, strict=True) if values
    ]
    say(f"{dataset.name}: {dataset.Y.shape[0]:,} rows, and {dataset.Y.shape[1]:,} labels.")
    for role, value in (roles | {"nominal": nominal}).items():
        if value:
            say(f"  {role}: {listed(value, 8) if isinstance(value, list) else repr(value)}")
    return dataset


def train_on(
    source: Any, labels: Any, roles: dict[str, Any], options: dict[str, Any], jobs: int | None
) -> Model:
    """`options` are `auto`'s parameters. No row that the estimate tests has a say in its fit."""
    check_jobs(jobs)
    dataset = loaded(source, labels, roles)
    if n_units(dataset) < 2:
        raise DataError(f"{dataset.name}: has one row or group, so none is left to test on.")
    decisions = {key: options[key] for key in ("measure", "precision") if key in options}
    baseline = "prior" if has_many_labels(dataset) else BASELINE | decisions
    config = {
        "datasets": [dataset],
        "protocol": protocol_for(dataset),
        "metrics": metrics_for(dataset),
        "score_budget": 0,
        "methods": {"auto": {"use": "auto", **options}, "Baseline": baseline},
    }
    experiment, datasets = prepare(load_config(config))
    plan = Plan(experiment, datasets)
    say("Estimating on held-out rows.")
    with TemporaryDirectory() as scratch:
        records = completed(plan, Path(scratch), jobs)
    if error := next((record.error for record in records.values() if record.error), None):
        raise RunError(f"The fit on {dataset.name} failed: {error}")
    stored, entry = Stored(plan, records), experiment.methods[0]
    estimate = stored.estimate("auto", is_chosen=False)
    if estimate:
        estimate["baseline"] = stored.estimate("Baseline", is_chosen=False).get("figures", {})
    experiment = replace(experiment, methods=(entry,))
    if not isinstance(source, Dataset):
        files = replace(source_of(source), labels=parse_labels(labels))
        experiment = replace(experiment, datasets=(files,))
    return model_of(
        experiment, datasets[dataset.name], entry.settings[dataset.name][0], {}, estimate
    )
