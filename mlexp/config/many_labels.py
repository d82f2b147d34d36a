"""Settles, before any fit, what a study can do on a dataset whose labels are sparse."""

from dataclasses import replace
from typing import Any

from mlexp.config.located_values import Faults
from mlexp.core.dataset import Dataset
from mlexp.core.experiment import Experiment, MethodEntry, Tune
from mlexp.core.labels import as_dense, is_sparse
from mlexp.core.metrics import MANY_LABEL_METRICS, Metric
from mlexp.core.spec import CHAIN, Spec, every_step
from mlexp.errors import ConfigError, listed
from mlexp.io import limits
from mlexp.metrics import builtin
from mlexp.steps.build import method_of

TUNED_BY = "ndcg_at_5"
BYTES_PER_SCORE = 32
"""The score, and the copies that sorting and pooling make."""


def with_room(
    experiment: Experiment, datasets: dict[str, Dataset], faults: Faults
) -> tuple[Experiment, dict[str, Dataset]]:
    """Labels stay sparse, and a row keeps `top_k` scores, unless the config needs them all."""
    large = [dataset for dataset in datasets.values() if is_sparse(dataset.Y)]
    if not large:
        return experiment, datasets
    experiment = _with_defaults(experiment)
    needs = _needs(experiment)
    for dataset in large:
        for entry in experiment.methods:
            with faults.caught(entry.place):
                _check_method(entry, dataset)
        datasets[dataset.name] = replace(dataset, top_k=experiment.top_k)
        with faults.caught(experiment.places.get("metrics") or experiment.places["datasets"]):
            if needs:
                datasets[dataset.name] = _whole(dataset, needs, experiment.top_k)
    return experiment, datasets


def _with_defaults(experiment: Experiment) -> Experiment:
    """Most of the usual ones need every score."""
    metrics, tune = experiment.metrics, experiment.tune
    if not ("metrics" in experiment.places or experiment.claims or "metrics" in experiment.report):
        metrics = MANY_LABEL_METRICS
    definitions = {name: experiment.definitions.get(name) or builtin(name) for name in metrics}
    if tune.metric == Tune.metric and not any(m.needs_all(2**31) for m in definitions.values()):
        tune = replace(tune, metric=TUNED_BY)
    tuned_by = experiment.definitions.get(tune.metric) or builtin(tune.metric)
    resolved: dict[str, Any] = dict(experiment.resolved, top_k=experiment.top_k)
    resolved["tune"] = resolved["tune"] | {"metric": tune.metric}
    if metrics is MANY_LABEL_METRICS:
        resolved["metrics"] = list(metrics)
    definitions = {tune.metric: tuned_by, **definitions}
    return replace(
        experiment, metrics=metrics, tune=tune, definitions=definitions, resolved=resolved
    )


def _needs(experiment: Experiment) -> list[str]:
    """What in the config takes every cell."""
    metrics: list[Metric] = [experiment.definitions[name] for name in experiment.metrics]
    if experiment.applies("inner-cv") or any(entry.swept for entry in experiment.methods):
        metrics.append(experiment.definitions[experiment.tune.metric])
    names = [metric.name for metric in metrics if metric.needs_all(experiment.top_k)]
    return list(dict.fromkeys(names + [c.key for c in experiment.protocol.conditions]))


def _whole(dataset: Dataset, needs: list[str], top_k: int) -> Dataset:
    n_rows, n_labels = dataset.Y.shape
    if (size := BYTES_PER_SCORE * n_rows * n_labels) > limits.memory():
        raise ConfigError(
            f"on {dataset.name}, {listed(needs)} would need all {n_labels:,} labels of each of "
            f"{n_rows:,} rows: {_memory(size)}. A row keeps its best {top_k:,} scores (`top_k`), "
            "which serve one_error, the metrics of decisions such as micro_f1, and those at K up "
            "to that, such as precision_at_5 and psp_at_5."
        )
    return replace(dataset, Y=as_dense(dataset.Y))


def _check_method(entry: MethodEntry, dataset: Dataset) -> None:
    (n_rows, n_features), n_labels = dataset.X.shape, dataset.Y.shape[1]
    # Targets, scores and a weight for each feature, with one working copy of each.
    size = 16 * n_labels * (2 * n_rows + n_features)
    steps = (s for setting in entry.settings[dataset.name] for s in every_step(setting.chain))
    if size > limits.memory() and (step := next(filter(_fills_labels, steps), None)):
        raise ConfigError(
            f"on {dataset.name}, {step.use} works on all {n_labels:,} labels at once: "
            f"{_memory(size)}. Use label_tree or auto, or drop the rare labels with "
            "`min_positives`."
        )


def _fills_labels(spec: Spec) -> bool:
    if spec.use == CHAIN or spec.fit_on == "all":
        return False
    method = method_of(spec)
    return method is None or (method.uses_labels and not method.takes_sparse_labels)


def _memory(size: int) -> str:
    return f"about {limits.in_units(size)} of memory, of {limits.in_units(limits.memory())} here"
