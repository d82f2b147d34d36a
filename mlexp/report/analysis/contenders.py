"""Decides which inputs' figures belong to one method, and which stand apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from mlexp.core.report_options import Options
from mlexp.errors import note
from mlexp.report.inputs.benchmark import Benchmark
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import NOISE, Row, Score, Source, bare_name, rows_by_cell


@dataclass(eq=False)
class Contender:
    """A method as tables show it. Several inputs can each supply some of its figures."""

    name: str
    heading: str
    """Its name in the inputs, which differs only if two of them disagree on a figure."""
    parts: dict[Source, list[Row]] = field(default_factory=dict)

    @property
    def runs(self) -> list[Run]:
        return [source for source in self.parts if isinstance(source, Run)]

    @property
    def reconstructed(self) -> bool:
        return self._has_step("grade", "reconstructed")

    @property
    def sees_test_rows(self) -> bool:
        return self._has_step("fit_on", "all")

    @property
    def is_shipped(self) -> bool:
        """Whether all its figures are the benchmark's."""
        return all(isinstance(source, Benchmark) for source in self.parts)

    def run_on(self, dataset: str) -> Run | None:
        return next((run for run in self.runs if dataset in run.manifest["datasets"]), None)

    def _has_step(self, key: str, value: str) -> bool:
        return any(step.get(key) == value for run in self.runs for step in run.steps(self.heading))

    def takes(self, source: Source, rows: list[Row]) -> bool:
        """Whether rows can join it without hiding a figure, or mixing quoted ones with ours."""
        is_borrowed = bool(self.runs) and not isinstance(source, Run)
        if is_borrowed and not self._only_adds_metrics(source, rows):
            return False
        theirs = rows_by_cell(rows)
        for other, own in self.parts.items():
            if is_borrowed and isinstance(other, Run):
                continue
            shared = source.measures.keys() & other.measures.keys()
            for cell, ours in rows_by_cell(own).items():
                if cell in theirs and not _agree(ours, theirs[cell], shared):
                    return False
        return True

    def add(self, source: Source, rows: list[Row]) -> None:
        if self.runs and not isinstance(source, Run):
            ours = self._run_metrics
            rows = [
                row._replace(
                    scores={
                        metric: score._replace(borrowed=True)
                        for metric, score in row.scores.items()
                        if metric not in ours
                    }
                )
                for row in rows
            ]
        self.parts[source] = rows

    @property
    def _run_metrics(self) -> set[str]:
        return {metric for run in self.runs for metric in run.measures}

    def _only_adds_metrics(self, source: Source, rows: list[Row]) -> bool:
        """Whether quoted rows bring a new metric, and otherwise only repeat the runs' figures."""
        metrics = self._run_metrics
        ours = rows_by_cell([row for run in self.runs for row in self.parts[run]])
        return bool(source.measures.keys() - metrics) and all(
            any(_rounds_to(own.scores.get(metric, Score()), score) for own in ours.get(row[:2], ()))
            for row in rows
            for metric, score in row.scores.items()
            if metric in metrics and score.known
        )


def line_up(sources: Sequence[Source], options: Options) -> dict[str, Contender]:
    """The methods by name, in the order of the options or else of the inputs."""
    runs = [source for source in sources if isinstance(source, Run)]
    contenders: list[Contender] = []
    spellings = dataset_spellings(sources)
    # Runs come first, so that a quoted file can add to their methods.
    for source in (*runs, *(source for source in sources if source not in runs)):
        by_heading = defaultdict(list)
        for row in source.rows:
            row = row._replace(dataset=spellings[row.dataset])
            if row.dataset in (options.datasets or [row.dataset]):
                by_heading[row.method].append(row)
        for heading, rows in by_heading.items():
            namesakes = (c for c in contenders if c.heading == heading)
            home = next((c for c in namesakes if c.takes(source, rows)), None)
            if home is None:
                contenders.append(home := Contender(heading, heading))
            home.add(source, rows)
    contenders.sort(key=lambda contender: min(map(sources.index, contender.parts)))
    _tell_apart(contenders)
    if options.methods:
        contenders = [
            c for name in options.methods for c in contenders if name in (c.name, c.heading)
        ]
    variants = {name for some in options.ablations.values() for name in some}
    return {c.name: c for c in contenders if c.heading not in variants}


def dataset_spellings(sources: Sequence[Source]) -> dict[str, str]:
    """Each dataset's name in the report: a run's own, or else the first spelling in a file."""
    own = {name: name for s in sources if isinstance(s, Run) for name in s.manifest["datasets"]}
    first = {bare_name(name): name for name in own}
    names = dict.fromkeys(row.dataset for source in sources for row in source.rows)
    return {name: own.get(name) or first.setdefault(bare_name(name), name) for name in names}


def _agree(first: list[Row], second: list[Row], metrics: Iterable[str]) -> bool:
    if [(row.setting, row.pick) for row in first] != [(row.setting, row.pick) for row in second]:
        return False
    gaps = (
        abs(a.scores.get(metric, Score()).mean - b.scores.get(metric, Score()).mean)
        for metric in metrics
        for a, b in zip(first, second, strict=True)
    )
    return not any(gap > NOISE for gap in gaps)


def _rounds_to(exact: Score, quoted: Score) -> bool:
    rounding = 0 if quoted.digits is None else 0.5 * 10.0**-quoted.digits
    return abs(exact.mean - quoted.mean) <= rounding + NOISE


def _tell_apart(contenders: list[Contender]) -> None:
    by_heading = defaultdict(list)
    for contender in contenders:
        by_heading[contender.heading].append(contender)
    for heading, namesakes in by_heading.items():
        if len(namesakes) == 1:
            continue
        only_run = sum(bool(contender.runs) for contender in namesakes) == 1
        for contender in namesakes:
            if not (only_run and contender.runs):
                contender.name = f"{heading} [{next(iter(contender.parts)).name}]"
        names = ", ".join(repr(contender.name) for contender in namesakes)
        note(f"Several inputs have figures for {heading!r}. They are shown apart, as {names}.")
