"""Turns the arguments of `mlexp compare` into a study."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mlexp.core.metrics import Metric
from mlexp.core.report_options import Options
from mlexp.errors import ConfigError, DataError, note, plain, suggest
from mlexp.metrics import METRICS, find_metric
from mlexp.report.analysis.study import Study
from mlexp.report.inputs.quoted.fields import measure_of, own_metric
from mlexp.report.inputs.quoted.reader import UnnamedMetricError, read_quoted
from mlexp.report.inputs.source import Run, Source
from mlexp.results import read_results
from mlexp.results.folder import MANIFEST

RESULTS = Path("results")


def latest_run() -> Path:
    """The run under results/ that finished last. A copy or a checkout changes files' dates."""
    finished = {}
    for pattern in ("*", "*/*"):
        for path in RESULTS.glob(f"{pattern}/{MANIFEST}"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                if (path.parent / "folds.csv").is_file():
                    finished[path.parent] = str(json.loads(path.read_bytes())["finished"])
    if not finished:
        raise DataError(
            f"There is no finished run under {RESULTS}/. Start one with `mlexp run CONFIG`, or "
            "name a results folder or a CSV file."
        )
    return max(finished, key=finished.__getitem__)


def read_sources(paths: Sequence[Path], metrics: Sequence[str] = ()) -> list[Source]:
    """Results folders and CSV files, each under a name that no other has."""
    distinct = {path.resolve(): path for path in map(_folder_or_file, paths)}.values()
    runs = {path: Run(read_results(path)) for path in distinct if path.is_dir()}
    own = _own_metrics(runs.values())
    asked = [measure for word in metrics if (measure := _measure(word, own))]
    try:
        sources = [runs.get(path) or read_quoted(path, asked, own) for path in distinct]
    except UnnamedMetricError:
        if unknown := [word for word in metrics if not _measure(word, own)]:
            raise _unknown_metric(unknown[0]) from None
        raise
    uses = Counter(source.name for source in sources)
    for source, path in zip(sources, distinct, strict=True):
        if uses[source.name] > 1:
            source.name = path.as_posix()
    return sources


def metric_names(words: Sequence[str], sources: Sequence[Source]) -> list[str]:
    present = {plain(name): name for source in sources for name in source.measures}
    names = []
    for word in words:
        measure = _measure(word, _own_metrics(sources))
        if measure is None and plain(word) not in present:
            raise _unknown_metric(word, present.values())
        names.append(measure.name if measure else present[plain(word)])
    return names


def make_study(sources: Sequence[Source], options: Options) -> Study:
    """A study whose options may name metrics and the control in any spelling."""
    study = Study(sources, replace(options, metrics=metric_names(options.metrics, sources)))
    control = options.control
    if control is None:
        return study
    alike = [name for name in study.methods if plain(name) == plain(control)]
    if control not in study.methods and len(alike) != 1:
        hint = suggest(control, study.methods) or f" They have: {', '.join(study.methods)}."
        raise ConfigError(f"--control: the inputs have no method {control!r}.{hint}")
    control = control if control in study.methods else alike[0]
    if all(control in comparison.spread for comparison in study.comparisons):
        raise ConfigError(
            f"--control: {control!r} has a figure for each setting. Run it with a `pick` that "
            "gives one: mean, inner-cv or best-on-test."
        )
    study.options = replace(study.options, control=control)
    return study


def _own_metrics(sources: Iterable[Source]) -> list[Metric]:
    metrics = (m for source in sources if isinstance(source, Run) for m in source.measures.values())
    return [metric for metric in metrics if metric != find_metric(metric.name)]


def _measure(word: str, own: Sequence[Metric]) -> Metric | None:
    try:
        return own_metric(word, own) or measure_of(word)
    except ValueError as error:
        raise ConfigError(f"--metric: {error}") from None


def _unknown_metric(word: str, present: Iterable[str] = ()) -> ConfigError:
    known = dict.fromkeys([*present, *METRICS])
    hint = suggest(word, known) or f" The metrics are {', '.join(known)}."
    return ConfigError(
        f"--metric: there is no metric {word!r}.{hint} For one of your own, say which way is "
        f"better: '{word}↑' or '{word}↓'."
    )


def _folder_or_file(path: Path) -> Path:
    if not path.exists():
        hint = f" Did you mean {RESULTS / path}?" if (RESULTS / path).is_dir() else ""
        raise DataError(f"{path}: there is no such results folder or CSV file.{hint}")
    if path.suffix in (".yaml", ".yml") and path.is_file():
        raise DataError(
            f"{path} is a config. Name the results folder that `mlexp run` wrote for it."
        )
    if path.name in ("summary.csv", MANIFEST) and path.with_name("folds.csv").is_file():
        note(f"{path} belongs to a results folder, which is read as a whole.")
        return path.parent
    return path
