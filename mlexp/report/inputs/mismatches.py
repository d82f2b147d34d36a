"""Finds what makes the figures of different runs unfit to compare."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mlexp.report.inputs.source import Run
from mlexp.report.wording import protocol_phrase


def mismatches(runs: Sequence[Run]) -> list[str]:
    """A sentence for each difference, which names both sides."""
    if len(runs) < 2:
        return []
    protocols = _differing(runs, lambda run: protocol_phrase(run.config["protocol"]))
    sweeping = [run for run in runs if run.swept]
    no_pick_in_common = sweeping and not set.intersection(*(set(run.picks) for run in sweeping))
    differences = {
        "protocol": protocols,
        "convention": _differing(runs, lambda run: run.config["convention"]),
        "pick": no_pick_in_common and _differing(sweeping, lambda run: " and ".join(run.picks)),
    }
    found = [f"The inputs differ in {what}: {how}." for what, how in differences.items() if how]
    return [
        *found,
        *_of_datasets(runs, same_protocol=not protocols),
        *_of_methods(runs),
        *_of_metrics(runs),
    ]


def _differing(runs: Sequence[Run], describe: Callable[[Run], str]) -> str:
    said = {run.name: describe(run) for run in runs}
    if len(set(said.values())) < 2:
        return ""
    return "; ".join(f"{name} has {text}" for name, text in said.items())


def _of_datasets(runs: Sequence[Run], *, same_protocol: bool) -> Iterator[str]:
    other_splits = False
    for name in dict.fromkeys(name for run in runs for name in run.manifest["datasets"]):
        holders = [run for run in runs if name in run.manifest["datasets"]]
        facts = {run: run.manifest["datasets"][name] for run in holders}
        splits = {tuple(split["digest"] for split in fact["splits"]) for fact in facts.values()}
        if how := _differing(
            holders, {run: _data(fact) for run, fact in facts.items()}.__getitem__
        ):
            yield f"The inputs hold different data under the name {name!r}: {how}."
        elif len(splits) > 1:
            other_splits = True
    if other_splits and same_protocol:
        seeds = _differing(runs, lambda run: f"seed {run.config['seed']}")
        yield f"The inputs differ in their splits: {seeds or 'other rows are tested'}."


def _data(facts: dict[str, Any]) -> str:
    return (
        f"{facts['instances']} rows, {facts['features']} features and {facts['labels']} labels "
        f"(digest {facts['digest'][:8]})"
    )


def _of_methods(runs: Sequence[Run]) -> Iterator[str]:
    for heading in dict.fromkeys(name for run in runs for name in run.manifest["methods"]):
        facts = {run: _facts(run, heading) for run in runs if heading in run.manifest["methods"]}
        common = set.intersection(*map(set, facts.values()))
        own = {
            run: ", ".join(fact for fact in all_facts if fact not in common) or "nothing more"
            for run, all_facts in facts.items()
        }
        if how := _differing(list(own), own.__getitem__):
            yield f"The inputs define the method {heading!r} differently: {how}."


def _of_metrics(runs: Sequence[Run]) -> Iterator[str]:
    for name in dict.fromkeys(name for run in runs for name in run.measures):
        said = {run: _definition(run, name) for run in runs if name in run.measures}
        if how := _differing(list(said), said.__getitem__):
            yield f"The inputs define the metric {name!r} differently: {how}."


def _definition(run: Run, name: str) -> str:
    facts = run.manifest.get("metrics", {}).get(name, {})
    column = facts.get("column", "")
    if column.startswith("own "):
        return f"its own code {column[-8:]} (of {facts['of']}, {facts['better']} is better)"
    return f"the built-in, version {column.partition('@')[2] or 1}"


def _facts(run: Run, heading: str) -> list[str]:
    facts = []
    for step in run.steps(heading):
        fields = {"version": str(step["version"])[:8], "fit_on": step["fit_on"], **step["params"]}
        facts += [f"{step['use']} {key}={value}" for key, value in fields.items() if key != "base"]
    return facts
