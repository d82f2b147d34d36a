"""A config goes one way: text, located values with `--set` applied, and a checked experiment."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

from mlexp.config.datasets import read_sources, source_data
from mlexp.config.located_values import FLAGS, Faults, Node, from_data
from mlexp.config.methods.entries import read_methods
from mlexp.config.methods.headings import read_headings
from mlexp.config.methods.sweeps import Context
from mlexp.config.metrics import metric_data, read_metrics, read_tune
from mlexp.config.overrides import overridden
from mlexp.config.picks import read_picks, unmatched_rules
from mlexp.config.protocols import count_splits, read_protocol
from mlexp.config.report import read_report
from mlexp.config.yaml_parser import read_file, read_override
from mlexp.core.claims import claim_errors
from mlexp.core.experiment import Experiment, Tune
from mlexp.core.metrics import CONVENTIONS
from mlexp.core.spec import Chain
from mlexp.datasets.public import catalogue
from mlexp.errors import ConfigError, encodable, note
from mlexp.methods.parameters import Check, Number, Whole


class DiskSize(Check):
    def parse(self, value: Any) -> int:
        found = re.fullmatch(r"(\d{1,15}\.?\d{0,9}) ?([kmgt]?)(i?)(b?)", str(value).lower().strip())
        # A bare 500 is more likely meant as megabytes than as bytes.
        if not found or (float(found[1]) and not found[2] + found[4]):
            raise ValueError(value)
        return int(float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index(found[2] or " "))

    def __str__(self) -> str:
        return "a size with its unit, such as 500 MB or 2 GB, or 0"


READERS: dict[str, Callable[[Node, Faults], Any]] = {
    "name": lambda node, _: node.name("name"),
    "protocol": read_protocol,
    "seed": lambda node, _: node.checked("seed", Whole(0)),
    "pick": read_picks,
    "convention": lambda node, _: node.choice("convention", CONVENTIONS),
    "predictions": lambda node, _: node.choice("predictions", FLAGS) == "true",
    "score_budget": lambda node, _: node.checked("score_budget", DiskSize()),
    "top_k": lambda node, _: node.checked("top_k", Whole(1)),
    "time_limit": lambda node, _: node.checked("time_limit, in seconds,", Number(above=0)),
}
"""For the keys that depend on no other."""
KEYS = ("datasets", "methods", "metrics", "tune", *READERS, "claims", "report")
EXAMPLES = {"datasets": "datasets: [yeast]", "methods": "methods: {ML-kNN: mlknn}"}


def load_config(
    config: str | PathLike[str] | Mapping[str, Any], overrides: Sequence[str] = ()
) -> Experiment:
    """Read and check a config, with `KEY=VALUE` overrides. One error lists all its faults."""
    faults = Faults()
    if isinstance(config, Mapping):
        root, folder, name = from_data(config, "config"), Path(), "experiment"
    else:
        path = Path(config)
        root, folder, name = read_file(path, faults), path.parent, encodable(path.stem)
    if not root.is_mapping:
        raise root.must_be("a config", "a mapping with `datasets` and `methods`")
    for override in overrides:
        with faults.caught():
            root = overridden(root, *read_override(override))
    fields = faults.fields(root, "a config has no key", KEYS)
    fields = {key: node for key, node in fields.items() if node.value is not None}
    for key, example in EXAMPLES.items():
        if key not in fields or fields[key].value in ([], {}):
            faults.add(fields.pop(key, root).error(f"the config needs {key}, as in `{example}`."))
    return _experiment(fields, name, folder, faults)


def parse_method(value: Any) -> Chain:
    """One method, written as in a config but without sweeps."""
    faults = Faults()
    (entry,) = read_methods({"": from_data(value, "method")}, [""], Context(faults))
    faults.raise_any()
    if len(settings := entry.settings[""]) > 1:
        raise ConfigError(
            f"One estimator cannot sweep {', '.join(entry.swept)}. "
            "Give one value, and search with GridSearchCV."
        )
    return settings[0].chain


def _experiment(fields: dict[str, Node], name: str, folder: Path, faults: Faults) -> Experiment:
    """Reads each key after those that it depends on."""
    places = {key: node.key_place for key, node in fields.items()}
    narrowed = [key for key, node in fields.items() if node.place.startswith("--set")]
    independent = {key: node for key, node in fields.items() if key in READERS}
    values = faults.each(independent, lambda key, node: READERS[key](node, faults))
    values.setdefault("name", name)
    if "pick" in values:
        values["rules"] = values.pop("pick")
    metrics = read_metrics(fields.get("metrics"), folder, faults)
    tune, tuned_by = read_tune(fields.get("tune"), metrics, folder, faults)
    values |= {"metrics": tuple(metrics), "definitions": {tuned_by.name: tuned_by, **metrics}}
    experiment = Experiment(**values, tune=tune, datasets=(), methods=(), places=places)
    if tune != Tune() and not experiment.applies("inner-cv") and not faults.count:
        note(f"{places['tune']}: `tune` has no effect without `pick: inner-cv`.")

    items = fields["datasets"].listed_files(folder) if "datasets" in fields else []
    sources = read_sources(items, folder, faults)
    names = [source.name for source in sources]
    conditions = experiment.protocol.conditions
    for lacking in (
        n for n in names if conditions and not any(c.applies_to(n) for c in conditions)
    ):
        faults.add(f"{places['protocol']}: by_dataset has no levels for {lacking!r}. Add them.")
    context = Context(faults, folder, count_splits(experiment.protocol))
    context.inner_folds = (1 if tune.holdout else tune.folds) * experiment.applies("inner-cv")
    context.seed = experiment.seed
    # A run narrowed to some datasets may keep the values for the rest.
    if items and len(sources) == len(items) and "datasets" not in narrowed:
        context.dataset_names = [*names, *catalogue.names()]
    with faults.caught():
        headings = read_headings(fields["methods"], faults) if "methods" in fields else {}
        entries = read_methods(headings, names or [""], context)
        experiment = replace(experiment, datasets=sources, methods=entries)

    for message in () if faults.count else unmatched_rules(experiment):
        faults.add(f"{places['pick']}: {message}")
    if "report" in fields and not faults.count:
        report = read_report(fields["report"], experiment, faults, narrowed)
        experiment = replace(experiment, report=report)
    claims = fields["claims"].items if "claims" in fields else []
    _check_claims(claims, experiment, faults)
    faults.raise_any()
    experiment = replace(experiment, claims=tuple(claim.data for claim in claims))
    return replace(experiment, resolved=_resolved(experiment, headings))


def _check_claims(claims: list[Node], experiment: Experiment, faults: Faults) -> None:
    if not (experiment.datasets and experiment.methods):
        return
    for claim in claims:
        for key, message in claim_errors(claim.data, experiment):
            at = claim.value.get(key, claim) if claim.is_mapping else claim
            faults.add(f"{at.key_place}: {message}")


def _resolved(experiment: Experiment, headings: dict[str, Node]) -> dict[str, Any]:
    return {
        "name": experiment.name,
        "datasets": [source_data(source) for source in experiment.datasets],
        "protocol": experiment.protocol.as_data(),
        "seed": experiment.seed,
        "methods": {name: node.data for name, node in headings.items()},
        "pick": list(experiment.picks),
        "tune": {key: value for key, value in asdict(experiment.tune).items() if value},
        "metrics": [metric_data(experiment.definitions[name]) for name in experiment.metrics],
        "convention": experiment.convention,
        "predictions": experiment.predictions,
        "score_budget": f"{experiment.score_budget} B",
        "time_limit": experiment.time_limit,
        "claims": list(experiment.claims),
        **({"report": dict(experiment.report)} if experiment.report else {}),
    }
