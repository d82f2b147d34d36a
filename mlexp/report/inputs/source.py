"""One input of a report: the results of a run, or a file of quoted figures."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mlexp.core.metrics import Metric
from mlexp.core.results import TIME_COLUMNS, Results
from mlexp.metrics import find_metric

PERCENT = re.compile(r"\d*\.?\d+%")
NOISE_DIGITS = 12
NOISE = 10.0**-NOISE_DIGITS
"""Figures this close differ only by the order in which they were summed."""


class Score(NamedTuple):
    """One cell of a table of results. Its mean is NaN if there is no figure."""

    mean: float = math.nan
    std: float = math.nan
    failed: bool = False
    setting: str = ""
    """What `best-on-test` chose."""
    digits: int | None = None
    """How many decimals a quoted figure came with."""

    @property
    def known(self) -> bool:
        return not math.isnan(self.mean)


class Row(NamedTuple):
    dataset: str
    method: str
    scores: Mapping[str, Score]
    setting: str = ""
    """Empty unless the row is one of several, under `each`."""
    pick: str = ""
    """Empty if the method sweeps nothing."""
    seconds: float = math.nan


def merit(value: Any, measure: Metric) -> Any:
    """A figure, or an array of them, signed so that more is better."""
    return value if measure.higher_is_better else -value


@dataclass(eq=False)
class Source:
    name: str
    measures: Mapping[str, Metric]
    rows: list[Row]


class Run(Source):
    """A source that also knows how its figures were made."""

    def __init__(self, results: Results, name: str | None = None) -> None:
        self.results = results
        self.manifest = results.manifest
        self.config = results.manifest["config"]
        self.picks = tuple(self.config["pick"])
        counts = results.folds.groupby(["method", "dataset"], sort=False)["setting"].nunique()
        self.swept = {method for method, _ in counts[counts > 1].index}
        self._sweeps: dict[bool, dict[tuple[str, str], Any]] = {}
        names = (m if isinstance(m, str) else m["name"] for m in self.config["metrics"])
        measures = {name: self.metric(name) for name in names}
        super().__init__(name or self.manifest["name"], measures, self._summary_rows(measures))

    def metric(self, name: str) -> Metric:
        """As the manifest describes it. Format 1 had only built-in metrics, and describes none."""
        facts = self.manifest.get("metrics", {}).get(name)
        if (known := find_metric(name)) and not (facts and facts["column"].startswith("own ")):
            return known
        return Metric(name, facts["title"], facts["better"] == "higher", facts["of"])

    def steps(self, method: str) -> Iterator[Mapping[str, Any]]:
        """A method's steps, each followed by its base learners."""
        for step in self.manifest["methods"][method]["steps"]:
            while step:
                yield step
                step = step.get("base")

    def values(self, method: str, setting: str) -> Mapping[str, Any]:
        """What a setting gives each swept parameter."""
        return self._settings[method].get(setting, {})

    def sweep(self, dataset: str, method: str, *, baseline: bool = False) -> Any:
        """The mean of each metric by setting, with NaN where any split has no figure."""
        if baseline not in self._sweeps:
            trials = self.results.baselines if baseline else self.results.folds
            self._sweeps[baseline] = self._means(trials) if len(trials) else {}
        return self._sweeps[baseline].get((dataset, method))

    def by_split(self, row: Row, metric: str) -> dict[str, float]:
        """The figures whose mean a summary row gives, by the digest of their split."""
        trials = self.results.folds.iloc[self._positions[row.dataset, row.method]]
        if row.pick == "best-on-test" and row.scores[metric].setting:
            trials = trials[trials["setting"] == row.scores[metric].setting]
        elif row.pick == "inner-cv" and trials["setting"].nunique() > 1:
            keys = ["dataset", "method", "split", "setting"]
            trials = trials.merge(self.results.picks[keys], on=keys)
        means = trials.groupby("split", sort=False)[metric].mean()
        splits = self.manifest["datasets"][row.dataset]["splits"]
        return {split["digest"]: float(means.get(split["name"], math.nan)) for split in splits}

    @cached_property
    def _settings(self) -> dict[str, Mapping[str, Mapping[str, Any]]]:
        methods = self.manifest["methods"]
        return {method: _with_shares(facts["settings"]) for method, facts in methods.items()}

    @cached_property
    def _positions(self) -> Mapping[tuple[str, str], Any]:
        positions: Mapping[tuple[str, str], Any]
        positions = self.results.folds.groupby(["dataset", "method"]).indices
        return positions

    def _means(self, trials: Any) -> dict[tuple[str, str], Any]:
        groups = trials.groupby(["dataset", "method", "setting"], sort=False)[list(self.measures)]
        means = groups.mean().where(groups.count().eq(groups.size(), axis=0))
        by_method = means.groupby(level=["dataset", "method"], sort=False)
        return {key: frame.droplevel(["dataset", "method"]) for key, frame in by_method}

    def _failed(self, metric: str) -> Any:
        """Which rows of the summary lack this metric because a fit or the metric failed."""
        summary = self.results.summary
        failed = summary["status"] != "ok"
        failures = self.manifest.get("failures", ())
        for dataset, method in {
            (f["dataset"], f["method"]) for f in failures if f.get("metric") == metric
        }:
            failed |= (
                (summary["dataset"] == dataset)
                & (summary["method"] == method)
                & summary[metric].isna()
            )
        return failed

    def _summary_rows(self, measures: Mapping[str, Metric]) -> list[Row]:
        summary = self.results.summary
        columns = [
            map(
                Score,
                summary[metric].mask(summary["status"] != "ok").astype(float).tolist(),
                summary[f"{metric}_std"].astype(float).tolist(),
                self._failed(metric).tolist(),
                list(summary.get(f"{metric}_setting", [""] * len(summary))),
            )
            for metric in measures
        ]
        seconds = summary[list(TIME_COLUMNS)].astype(float).sum(axis=1, min_count=1).tolist()
        keys = summary[["dataset", "method", "setting", "pick"]].to_numpy().tolist()
        rows: dict[tuple[str, ...], Row] = {}
        for (dataset, method, setting, pick), time, *scores in zip(
            keys, seconds, *columns, strict=True
        ):
            if method not in self.swept:
                pick, scores = "", [score._replace(setting="") for score in scores]
            setting = setting if pick == "each" else ""
            row = Row(
                dataset, method, dict(zip(measures, scores, strict=True)), setting, pick, time
            )
            rows.setdefault((dataset, method, setting, pick), row)
        return list(rows.values())


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _with_shares(settings: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Read `20%` as 0.2, unless the sweep also has counts, which are on another scale."""
    pairs = [pair for values in settings.values() for pair in values.items()]
    counted = {name for name, value in pairs if is_number(value) and value > 1}

    def read(name: str, value: Any) -> Any:
        is_share = isinstance(value, str) and name not in counted and PERCENT.fullmatch(value)
        return float(f"{value[:-1]}e-2") if is_share else value

    return {
        label: {name: read(name, value) for name, value in values.items()}
        for label, values in settings.items()
    }


def best_of(rows: list[Row], measures: Mapping[str, Metric]) -> Row:
    """What `best-on-test` makes of the rows of one sweep."""
    scores = {}
    for name, measure in measures.items():
        known = [row for row in rows if name in row.scores and row.scores[name].known]
        if any(row.scores.get(name, Score()).failed for row in rows):
            scores[name] = Score(failed=True)
        elif known:
            best = max(known, key=lambda row: merit(row.scores[name].mean, measure))
            scores[name] = best.scores[name]._replace(setting=best.setting)
    return Row(rows[0].dataset, rows[0].method, scores, pick="best-on-test")


def rows_by_cell(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    cells = defaultdict(list)
    for row in rows:
        cells[row.dataset, row.method].append(row)
    return dict(cells)
