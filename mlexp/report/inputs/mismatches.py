"""Finds what makes the figures of different runs unfit to compare."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mlexp.report.inputs.run import Run
from mlexp.report.wording import listed, protocol_phrase


def mismatches(runs: Sequence[Run]) -> list[str]:
    """A sentence for each difference. It names the run that differs, and what each side has."""
    if len(runs) < 2:
        return []
    # Groups and given folds belong to a dataset, and show as a difference in its splits.
    protocols = _differing("in protocol", {r: protocol_phrase(r.config["protocol"]) for r in runs})
    sweeping = [run for run in runs if run.swept]
    no_pick_in_common = sweeping and not set.intersection(*(set(run.picks) for run in sweeping))
    picks = {run: " and ".join(run.picks) for run in sweeping if no_pick_in_common}
    return [
        *protocols,
        *_differing("in convention", {run: run.config["convention"] for run in runs}),
        *_differing("in pick", picks),
        *_differing("in what is hidden", {run: run.hides for run in runs if run.hides}),
        *_of_datasets(runs, same_protocol=not protocols),
        *_of_methods(runs),
        *_of_metrics(runs),
    ]


def _differing(what: str, said: Mapping[Run, str]) -> list[str]:
    """One sentence, or none. The first run counts as usual, unless more agree on something else."""
    groups = defaultdict(list)
    for run, text in said.items():
        groups[text].append(run.name)
    if len(groups) < 2:
        return []
    usual = max(groups.values(), key=len)
    odd = [name for names in groups.values() if names is not usual for name in names]
    sides = "; ".join(
        f"{listed(names)} {'have' if names[1:] else 'has'} {text}" for text, names in groups.items()
    )
    return [f"{listed(odd)} differ{'' if odd[1:] else 's'} from {listed(usual)} {what}: {sides}."]


def _of_datasets(runs: Sequence[Run], *, same_protocol: bool) -> Iterator[str]:
    of_splits: dict[str, None] = {}
    for name in dict.fromkeys(name for run in runs for name in run.manifest["datasets"]):
        facts = {r: r.manifest["datasets"][name] for r in runs if name in r.manifest["datasets"]}
        data = {run: _data(fact) for run, fact in facts.items()}
        if found := _differing(f"by different data under the name {name!r}", data):
            yield from found
        elif same_protocol:
            splits = {run: "".join(s["digest"] for s in f["splits"]) for run, f in facts.items()}
            seeds = {run: f"seed {run.config['seed']}" for run in facts}
            kinds = list(dict.fromkeys(splits.values()))
            if len(kinds) > 1:
                numbered = {run: f"version {kinds.index(s) + 1}" for run, s in splits.items()}
                found = _differing("in splits", seeds)
                of_splits |= dict.fromkeys(found or _differing(f"in splits of {name}", numbered))
    yield from of_splits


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
            run: ", ".join(fact for fact in all_facts if fact not in common) or "no other parameter"
            for run, all_facts in facts.items()
        }
        yield from _differing(f"in the method {heading!r}", own)


def _of_metrics(runs: Sequence[Run]) -> Iterator[str]:
    for name in dict.fromkeys(name for run in runs for name in run.measures):
        said = {run: _definition(run, name) for run in runs if name in run.measures}
        yield from _differing(f"in the metric {name!r}", said)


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
