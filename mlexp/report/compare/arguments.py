"""Turns the arguments of `mlexp compare` into inputs and metrics."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from mlexp.core.metrics import Metric
from mlexp.errors import ConfigError, DataError, note, plain, suggest
from mlexp.metrics import METRICS, find_metric
from mlexp.report.inputs.quoted.fields import measure_of, own_metric
from mlexp.report.inputs.quoted.reader import UnnamedMetricError, read_quoted
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import Source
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


def read_sources(
    paths: Sequence[Path], metrics: Sequence[str] = (), beside: Sequence[Source] = ()
) -> list[Source]:
    """Results folders and CSV files, each under a name that no other has.

    A CSV file may use the metrics of the runs here, and of those `beside` them.
    """
    distinct = {path.resolve(): path for path in map(_folder_or_file, paths)}.values()
    runs = {path: Run(read_results(path)) for path in distinct if path.is_dir()}
    known = [*runs.values(), *(source for source in beside if isinstance(source, Run))]
    own, swept = _own_metrics(known), {method for run in known for method in run.swept}
    asked = [measure for word in metrics if (measure := _measure(word, own))]
    try:
        sources = [runs.get(path) or read_quoted(path, asked, own, swept) for path in distinct]
    except UnnamedMetricError:
        if unknown := [word for word in metrics if not _measure(word, own)]:
            raise _unknown_metric(unknown[0]) from None
        raise
    uses = Counter(source.name for source in sources)
    for source, path in zip(sources, distinct, strict=True):
        if uses[source.name] > 1:
            source.name = path.as_posix()
    return sources


def metric_names(
    words: Iterable[str], sources: Sequence[Source], flag: str = "--metric"
) -> list[str]:
    present = {plain(name): name for source in sources for name in source.measures}
    names = []
    for word in words:
        measure = _measure(word, _own_metrics(sources))
        if measure is None and plain(word) not in present:
            raise _unknown_metric(word, present.values(), flag)
        names.append(measure.name if measure else present[plain(word)])
    return names


def _own_metrics(sources: Iterable[Source]) -> list[Metric]:
    metrics = (m for source in sources if isinstance(source, Run) for m in source.measures.values())
    return [metric for metric in metrics if metric != find_metric(metric.name)]


def _measure(word: str, own: Sequence[Metric]) -> Metric | None:
    try:
        return own_metric(word, own) or measure_of(word)
    except ValueError as error:
        raise ConfigError(f"--metric: {error}") from None


def _unknown_metric(word: str, present: Iterable[str] = (), flag: str = "--metric") -> ConfigError:
    known = dict.fromkeys([*present, *METRICS])
    hint = suggest(word, known) or f" The metrics are {', '.join(known)}."
    return ConfigError(
        f"{flag}: there is no metric {word!r}.{hint} For one of your own, say which way is "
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
