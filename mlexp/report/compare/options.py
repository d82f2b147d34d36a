"""Resolves the flags of `mlexp compare` against the inputs, over a run's own `report`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from mlexp.core.experiment import PICKS
from mlexp.core.report_options import Options, condition_name, matching
from mlexp.errors import ConfigError, note, suggest
from mlexp.report.analysis.contenders import dataset_spellings
from mlexp.report.analysis.study import conditions_of
from mlexp.report.compare.arguments import metric_names
from mlexp.report.contents import Contents
from mlexp.report.inputs.benchmark import Benchmark
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import Source, is_undamaged


def make_contents(sources: Sequence[Source], flags: Mapping[str, Any]) -> Contents:
    stored, given = _stored(sources), from_flags(flags, sources)
    options = replace(stored, **{key: getattr(given, key) for key in flags})
    options = replace(options, latex_names={**stored.latex_names, **given.latex_names})
    if "control" not in flags and options.methods and options.control not in options.methods:
        options = replace(options, control=None)
    asked = {*given.methods, given.control}
    ablations = {k: [v for v in some if v not in asked] for k, some in options.ablations.items()}
    options = replace(options, ablations=ablations)
    _check_metrics(given.metrics, sources)
    if isinstance(sources[-1], Benchmark):
        options = _on_its_datasets(options, sources[-1])
    contents = Contents(sources, options)
    if not contents.studies:
        raise ConfigError(
            "The inputs have no figure for these methods, datasets and metrics together."
        )
    comparisons = [comparison for study in contents.studies for comparison in study.comparisons]
    if (control := given.control) and not any(control in c.methods for c in comparisons):
        shown = ", ".join(comparisons[0].methods)
        raise ConfigError(f"--control: {control!r} is not among the methods shown: {shown}.")
    if control and not any(control in comparison.ranked for comparison in comparisons):
        raise ConfigError(
            f"--control: {control!r} has a figure for each setting. Run it with a `pick` that "
            "gives one: mean, inner-cv or best-on-test."
        )
    damaged = [study.condition for study in contents.studies if not is_undamaged(study.condition)]
    for source in sources:
        if damaged and source.conditions == [""]:
            note(f"{source.name} names no condition, so it is left out under {', '.join(damaged)}.")
    return contents


def _on_its_datasets(options: Options, benchmark: Benchmark) -> Options:
    shared = list(benchmark.manifest["datasets"])
    if datasets := [name for name in options.datasets or shared if name in shared]:
        return replace(options, datasets=datasets)
    raise ConfigError(f"--benchmark: only these datasets can be compared: {', '.join(shared)}.")


def from_flags(flags: Mapping[str, Any], sources: Sequence[Source]) -> Options:
    """The flags alone, which may name things in any spelling."""
    methods, datasets = _methods(sources), _datasets(sources)
    values: dict[str, Any] = dict(flags, metrics=metric_names(flags.get("metrics", ()), sources))
    values["methods"] = _names("method", flags.get("methods", ()), methods, sources)
    values["datasets"] = _names("dataset", flags.get("datasets", ()), datasets)
    conditions = list(filter(None, conditions_of(sources)))
    values["conditions"] = _names("condition", flags.get("conditions", ()), conditions)
    if "control" in flags:
        values["control"] = _name("--control", "method", flags["control"], methods, sources)
    if "pick" in flags:
        values["pick"] = _pick(flags["pick"], sources)
    values["latex_names"] = {}
    for text in flags.get("latex_names", ()):
        # The name may hold an = too.
        known = (name for name in (*methods, *datasets) if text.startswith(f"{name}="))
        word = max(known, key=len, default=text.partition("=")[0])
        name = _name("--latex-name", "method or dataset", word, [*methods, *datasets], sources)
        values["latex_names"][name] = text[len(word) + 1 :]
    return Options(**values)


def _stored(sources: Sequence[Source]) -> Options:
    """The `report` of the first run that has one. It hides nothing that other inputs bring."""
    run = next((s for s in sources if isinstance(s, Run) and s.config.get("report")), None)
    if run is None:
        return Options()
    others, values = [source for source in sources if source is not run], asdict(run.options)
    listers: dict[str, Callable[[Sequence[Source]], Iterable[str]]] = {
        "methods": _methods,
        "datasets": lambda some: _datasets([run, *some]),
        "metrics": lambda some: [name for source in some for name in source.measures],
        "conditions": conditions_of,
    }
    for key, listing in listers.items():
        if values[key]:
            own = set(listing([run]))
            values[key] = [*values[key], *dict.fromkeys(n for n in listing(others) if n not in own)]
    return Options(**values)


def _methods(sources: Sequence[Source]) -> list[str]:
    return list(dict.fromkeys(row.method for source in sources for row in source.rows))


def _datasets(sources: Sequence[Source]) -> list[str]:
    return list(dict.fromkeys(dataset_spellings(sources).values()))


def _names(
    kind: str, words: Iterable[str], known: Collection[str], sources: Sequence[Source] = ()
) -> list[str]:
    """A value that is no name may list several, with commas."""
    parts = (part for word in words for part in ([word] if word in known else word.split(",")))
    spelt = (condition_name(part) if kind == "condition" else part.strip() for part in parts)
    return list(dict.fromkeys(_name(f"--{kind}", kind, word, known, sources) for word in spelt))


def _name(
    flag: str, kind: str, word: str, known: Collection[str], sources: Sequence[Source]
) -> str:
    apart = [f"{row.method} [{source.name}]" for source in sources for row in source.rows]
    if name := matching(word, known) or matching(word, set(apart)):
        return name
    listing = f" They have: {', '.join(known) or 'none'}."
    hint = listing if kind == "condition" else suggest(word, known) or listing
    raise ConfigError(f"{flag}: the inputs have no {kind} {word!r}.{hint}")


def _pick(word: str, sources: Sequence[Source]) -> str:
    sweeping = [source for source in sources if any(row.pick for row in source.rows)]
    picks = list(dict.fromkeys(pick for source in sweeping for pick in source.picks))
    usable = picks or [*PICKS, *(pick for source in sources for pick in source.picks)]
    if pick := matching(word, set(usable)):
        return pick
    raise ConfigError(
        f"--pick: the results have no {word}, only {', '.join(map(repr, dict.fromkeys(usable)))}. "
        "List it under `pick` and run again."
    )


def _check_metrics(names: Iterable[str], sources: Sequence[Source]) -> None:
    present = dict.fromkeys(name for source in sources for name in source.measures)
    for name in names:
        if name not in present:
            raise ConfigError(
                f"--metric: the inputs have no figures for {name}, only for "
                f"{', '.join(present)}. To add it to a run, list it under `metrics` and run "
                "again; nothing is refitted."
            )
