"""What manifest.json says of a run."""

import dataclasses
import platform
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from itertools import zip_longest
from typing import Any

from mlexp.core.experiment import DataSource, MethodEntry
from mlexp.core.metrics import Metric
from mlexp.core.picks import spellings
from mlexp.core.results import FORMAT_VERSION, NUMERIC_PACKAGES
from mlexp.core.spec import Spec
from mlexp.datasets.describe import statistics
from mlexp.datasets.public import catalogue
from mlexp.engine.plan import Grid, Plan
from mlexp.steps.build import describe
from mlexp.version import __version__


def describe_plan(plan: Plan, partial_settings: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """The part of the manifest that does not depend on how the run went."""
    experiment = plan.experiment
    grids: dict[str, list[Grid]] = {}
    for grid in plan.grids:
        grids.setdefault(grid.heading, []).append(grid)
    return {
        "format": FORMAT_VERSION,
        "name": experiment.name,
        "finished": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "config": dict(experiment.resolved),
        "datasets": {source.name: _dataset(plan, source) for source in experiment.datasets},
        "methods": {
            e.heading: _method(e, grids[e.heading], partial_settings.get(e.heading, {}))
            for e in experiment.methods
        },
        "metrics": {
            name: _metric(m, plan.columns[name]) for name, m in experiment.definitions.items()
        },
        "conditions": [
            {"name": c.name, **dataclasses.asdict(c)} for c in experiment.protocol.conditions
        ],
        "picks": {
            label: dict(rules) for label, rules in experiment.rules.items() if len(rules) > 1
        },
        "packages": dict(_packages()),
    }


def _metric(metric: Metric, column: str) -> dict[str, Any]:
    better = "higher" if metric.higher_is_better else "lower"
    return {"title": metric.title, "better": better, "of": metric.of, "column": column}


def _dataset(plan: Plan, source: DataSource) -> dict[str, Any]:
    dataset = plan.datasets[source.name]
    entry = catalogue.find(source.catalogue) if source.catalogue else None
    return {
        "digest": dataset.digest,
        **statistics(dataset),
        "grouped": dataset.groups is not None,
        "credit": entry.credit if entry else "",
        "citation": dataclasses.asdict(entry.citation) if entry and entry.citation else None,
        "splits": [
            {"name": s.name, "train": len(s.train), "test": len(s.test), "digest": s.digest}
            for s in plan.splits[source.name]
        ],
    }


def _method(
    entry: MethodEntry, grids: Sequence[Grid], partial: Mapping[str, Any]
) -> dict[str, Any]:
    chains = [setting.chain for grid in grids for setting in grid.settings]
    return {
        "steps": [_step(specs) for specs in zip(*chains, strict=True)],
        "settings": {
            setting.label: dict(setting.values)
            for grid in grids
            for setting in (*grid.settings, *grid.baselines)
        }
        | dict(partial),
        "swept": {name: spellings(entry, name) for name in entry.swept},
    }


def _step(specs: Sequence[Spec]) -> dict[str, Any]:
    """One place in a method's chain. If it sweeps over names, the others are `alternatives`."""
    by_name: dict[str, list[Spec]] = {}
    for spec in specs:
        by_name.setdefault(spec.use, []).append(spec)
    first, *others = map(_unswept, by_name.values())
    return {**first, "alternatives": others} if others else first


def _unswept(specs: Sequence[Spec]) -> dict[str, Any]:
    """A step's description, with only the parameters on which all its settings agree."""
    step, first = describe(specs[0]), specs[0].params
    step["params"] = {
        name: value
        for name, value in step["params"].items()
        if all(_plain(spec.params.get(name)) == _plain(first.get(name)) for spec in specs)
    }
    if bases := [base for spec in specs if isinstance(base := spec.params.get("base"), Spec)]:
        step["base"] = _step(bases)
    if "members" in step:
        places = zip_longest(*(spec.members for spec in specs))
        step["members"] = [_step(list(filter(None, place))) for place in places]
    return step


def _plain(value: Any) -> Any:
    return value.digest if isinstance(value, Spec) else value


def _packages() -> Iterator[tuple[str, str]]:
    yield "mlexp", __version__
    yield "python", platform.python_version()
    for name in (*NUMERIC_PACKAGES, "pandas"):
        with suppress(metadata.PackageNotFoundError):
            yield name, metadata.version(name)
