"""The `metrics` of a config, built in or the user's own, and the one that `tune` names."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlexp.config.located_values import Faults, Node
from mlexp.config.methods.step_lookup import resolve_code
from mlexp.config.methods.sweeps import literal
from mlexp.config.methods.watch import WATCH, with_watched
from mlexp.core.experiment import Tune
from mlexp.core.metrics import DEFAULT_METRICS, INPUTS, Metric
from mlexp.core.results import TEXT_COLUMNS, TIME_COLUMNS
from mlexp.errors import ConfigError, plain, suggest
from mlexp.methods.external.calling import named_parameters
from mlexp.methods.parameters import Either, Number, OneOf, Whole
from mlexp.metrics import METRICS, find_metric, names

OWN_KEYS = ("use", "name", "title", "of", "better")
RESERVED = frozenset({*TEXT_COLUMNS, *TIME_COLUMNS, "splits", "inner_score"})
EXAMPLE = '{use: "./mine.py:cost", better: lower}'


def read_metrics(node: Node | None, folder: Path, faults: Faults) -> dict[str, Metric]:
    """By name, in the order written."""
    if node is None:
        return {name: METRICS[name] for name in DEFAULT_METRICS}
    metrics: dict[str, Metric] = {}
    for item in node.listed or [node]:
        with faults.caught():
            metric = _metric(item, {}, folder)
            twin = next((m for m in metrics.values() if plain(m.name) == plain(metric.name)), None)
            if twin and twin.column("") != metric.column(""):
                raise item.error(f"two metrics are called {metric.name!r}. Give one a `name`.")
            metrics.setdefault((twin or metric).name, metric)
    return metrics


def read_tune(
    node: Node | None, listed: Mapping[str, Metric], folder: Path, faults: Faults
) -> tuple[Tune, Metric]:
    """With the metric that it names, which need not be listed."""

    def read(key: str, value: Node) -> Any:
        if key == "folds":
            return value.checked("tune's folds", Whole(2))
        if key == "holdout":
            return value.checked("tune's holdout", Either(Number(above=0, below=1), OneOf("valid")))
        metric = _metric(value, listed, folder)
        if listed.get(metric.name, metric).column("") != metric.column(""):
            raise value.error(f"`metrics` has another {metric.name!r}. Give this one a `name`.")
        return metric

    fields = {"metric": node} if node else {}
    if node and node.is_mapping and "use" not in node.value:
        fields = faults.fields(node, "tune has no key", ("metric", "folds", "holdout"))
        if {"folds", "holdout"} <= fields.keys():
            faults.add(fields["folds"].error("`folds` does not go with `holdout`. Remove one."))
    values = faults.each(fields, read)
    metric = values.pop("metric", None) or listed.get(Tune.metric, METRICS[Tune.metric])
    return Tune(metric.name, **values), metric


def _metric(node: Node, listed: Mapping[str, Metric], folder: Path) -> Metric:
    """One of the listed metrics by its name, a built-in one, or a user's function."""
    if node.is_mapping:
        return _own_metric(node, folder)
    for name, metric in listed.items():
        if plain(name) == plain(node.text):
            return metric
    if found := find_metric(node.text):
        return found
    if ":" in node.text:
        raise node.error(
            f'say which way is better: {{use: "{node.text}", better: higher}}, or `lower`.'
        )
    known = [*listed, *names()]
    advice = suggest(node.text, known) or f" Your own is written {EXAMPLE}."
    raise node.must_be("a metric", f"one of {', '.join(known)}", advice)


def metric_data(metric: Metric) -> str | dict[str, Any]:
    """As a config would write it."""
    if metric.code is None:
        return metric.name
    better = "higher" if metric.higher_is_better else "lower"
    own = {"use": metric.code.use, "name": metric.name, "title": metric.title}
    return {**own, "of": metric.of, "better": better, **metric.code.params}


def _own_metric(node: Node, folder: Path) -> Metric:
    own, given = node.split(OWN_KEYS)
    if "use" not in own:
        raise node.error(f"a metric of your own needs `use`, as in {EXAMPLE}.")
    use = own["use"].name("a metric's `use`")
    if builtin := find_metric(use):
        if len(node.value) > 1:
            raise node.error(
                f"{builtin.name} is built in, and takes no keys. Write its name alone."
            )
        return builtin
    if not re.search("[.:]", use):
        return _metric(own["use"], {}, folder)
    if "better" not in own:
        raise node.error(f"{use} needs `better: higher` or `better: lower`.")
    try:
        spec, function = resolve_code(use, folder)
    except ConfigError as error:
        raise own["use"].error(str(error)) from None
    if WATCH in given and WATCH not in named_parameters(function):
        spec = with_watched(spec, given.pop(WATCH), folder)
    arguments = {name: literal(value).data for name, value in given.items()}
    takes_known = _check_call(node, use, function, arguments)
    name = own["name"].name("name") if "name" in own else re.split("[:.]", spec.use)[-1]
    if name in RESERVED or name.endswith(("_std", "_setting")):
        raise node.error(f"{name!r} would clash with a column of the results. Give another `name`.")
    return Metric(
        name,
        own["title"].name("title") if "title" in own else name,
        own["better"].choice("better", ("higher", "lower")) == "higher",
        own["of"].choice("of", INPUTS) if "of" in own else "scores",
        code=replace(spec, params=arguments, role="metric"),
        takes_known=takes_known,
    )


def _check_call(node: Node, use: str, function: Any, arguments: Mapping[str, Any]) -> bool:
    """Refuse a function that cannot be called as a metric. Returns whether it takes `known`."""
    if not callable(function) or isinstance(function, type):
        raise node.error(f"{use} is not a function. A metric is called as cost(Y, scores).")
    try:
        mask = dict.fromkeys(named_parameters(function).keys() & {"known"})
        inspect.signature(function).bind("Y", "scores", **arguments, **mask)
    except TypeError as error:
        known = [*list(named_parameters(function))[2:], *OWN_KEYS]
        advice = "".join(suggest(name, known) for name in arguments if name not in known)
        raise node.error(
            f"{use} cannot be called with the labels, the scores and these keys: {error}.{advice}"
        ) from None
    except ValueError:  # compiled code may declare no signature
        return False
    return bool(mask)
