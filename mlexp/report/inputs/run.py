"""The results of a run, as an input of a report."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mlexp.core.metrics import Metric
from mlexp.core.report_options import Options, rules_of
from mlexp.core.results import NAME_COLUMNS, TIME_COLUMNS, Columns, Results
from mlexp.metrics import find_metric
from mlexp.report.inputs.source import Row, Score, Source, Splits, distinct_rows, is_number
from mlexp.report.wording import listed, protocol_phrase

PERCENT = re.compile(r"\d*\.?\d+%")


class Run(Source):
    """A source that also knows how its figures were made.

    The methods that read trials do not tell conditions apart, so narrow it with `at` first.
    """

    def __init__(self, results: Results, name: str | None = None) -> None:
        self.results = results
        self.manifest = results.manifest
        self.config = results.manifest["config"]
        self.picks = tuple(self.config["pick"])
        self._cells: dict[str, dict[tuple[str, str], list[int]]] = {}
        settings = results.tables["folds"]["setting"]
        self.swept = {
            method
            for (_, method), rows in self._rows("folds").items()
            if len({*settings[rows]}) > 1
        }
        self._sweeps: dict[tuple[str, str], dict[tuple[str, str], Any]] = {}
        self._parts: dict[str, Run] = {}
        names = (m if isinstance(m, str) else m["name"] for m in self.config["metrics"])
        measures = {name: self.metric(name) for name in names}
        super().__init__(name or self.manifest["name"], measures, self._summary_rows(measures))

    @property
    def options(self) -> Options:
        """What its config's `report` asks for."""
        return Options.from_data(self.config.get("report", {}))

    @property
    def protocol(self) -> str:
        datasets = self.manifest["datasets"]
        phrase = protocol_phrase(
            self.config["protocol"], {len(f["splits"]) for f in datasets.values()}
        )
        grouped = [name for name, facts in datasets.items() if facts.get("grouped")]
        where = f" of {listed(grouped)}" if len(grouped) < len(datasets) else ""
        return f"{phrase} with each group{where} on one side" if grouped else phrase

    @property
    def hides(self) -> str:
        """`positives` or `entries`; empty if it hides no label."""
        conditions = self.manifest.get("conditions", ())
        return next((c["of"] for c in conditions if c["kind"] == "missing" and c["level"]), "")

    def metric(self, name: str) -> Metric:
        """As the manifest describes it. Format 1 had only built-in metrics, and describes none."""
        facts = self.manifest.get("metrics", {}).get(name)
        if (known := find_metric(name)) and not (facts and facts["column"].startswith("own ")):
            return known
        return Metric(name, facts["title"], facts["better"] == "higher", facts["of"])

    def steps(self, method: str) -> Iterator[Mapping[str, Any]]:
        """A method's steps, each followed by its bases, its members and the steps swept with it."""

        def walk(step: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
            yield step
            others = step.get("base"), *step.get("members", ()), *step.get("alternatives", ())
            for other in filter(None, others):
                yield from walk(other)

        return (found for step in self.manifest["methods"][method]["steps"] for found in walk(step))

    def values(self, method: str, setting: str) -> Mapping[str, Any]:
        """What a setting gives each swept parameter."""
        return self._settings[method].get(setting, {})

    def rules(self, method: str, pick: str) -> dict[str, str]:
        """The rule of a pick for each parameter that a method sweeps."""
        rules, swept = rules_of(pick), self.manifest["methods"][method].get("swept", {})
        return {
            name: next((rules[s] for s in swept.get(name, ()) if s in rules), rules["default"])
            for name in self._varied[method]
        }

    def cell(self, table: str, dataset: str, method: str) -> Columns:
        """One method's rows of a table of the results."""
        rows = self._rows(table).get((dataset, method))
        return _taken(self.results.tables[table], np.array(rows)) if rows else {}

    def choices(self, dataset: str, method: str, pick: str) -> list[tuple[str, str]]:
        """Each split with the setting that inner folds chose for it, once for each point."""
        if not (rows := self.cell("picks", dataset, method)):
            return []
        picks = rows.get("pick", ["inner-cv"] * len(rows["split"]))
        triples = zip(rows["split"], rows["setting"], picks, strict=True)
        return [(split, setting) for split, setting, own in triples if own == pick]

    def seconds_of_chosen(self, dataset: str, method: str, pick: str) -> float:
        """The mean time of one setting that inner folds chose; NaN if the folder does not say."""
        rows = self.cell("picks", dataset, method)
        if TIME_COLUMNS[0] not in rows:
            return math.nan
        seconds = np.sum([rows[name] for name in TIME_COLUMNS], axis=0)
        seconds = (
            seconds[rows["pick"] == pick] if "pick" in rows else seconds * (pick == "inner-cv")
        )
        return float(seconds.mean()) if seconds.any() else math.nan

    def sweep(self, dataset: str, method: str, table: str = "folds", pick: str = "") -> Any:
        """The mean of each metric by setting, with NaN where any split has no figure."""
        if (table, pick) not in self._sweeps:
            trials = getattr(self.results, table)
            trials = trials[trials["pick"] == pick] if pick and len(trials) else trials
            self._sweeps[table, pick] = self._means(trials) if len(trials) else {}
        return self._sweeps[table, pick].get((dataset, method))

    def by_split(self, row: Row, metric: str) -> Splits | None:
        protocol = self.config["protocol"]
        # The correction holds for splits of one size only.
        if not isinstance(protocol, str) and len(protocol.get("ratios", ())) > 1:
            return None
        is_mixed = len(rules_of(row.pick)) > 1
        trials = self.cell("tuned" if is_mixed else "folds", row.dataset, row.method)
        kept = np.full(len(trials["split"]), True)
        if is_mixed:
            kept = trials["pick"] == row.pick
        elif row.pick == "best-on-test" and row.scores[metric].setting:
            kept = trials["setting"] == row.scores[metric].setting
        elif row.pick == "inner-cv" and len(set(trials["setting"])) > 1:
            chosen = dict(self.choices(row.dataset, row.method, row.pick))
            kept = trials["setting"] == np.array([chosen.get(split) for split in trials["split"]])
        if row.setting:
            own = self.values(row.method, row.setting).items()
            kept &= [own <= self.values(row.method, s).items() for s in trials["setting"]]
        splits = self.manifest["datasets"][row.dataset]["splits"]
        parts = (trials[metric][kept & (trials["split"] == split["name"])] for split in splits)
        return Splits(
            tuple(split["digest"] for split in splits),
            np.array([part.mean() if len(part) else math.nan for part in parts]),
            sum(split["test"] for split in splits) / sum(split["train"] for split in splits),
        )

    def _narrowed(self, condition: str) -> "Run":
        if condition not in self._parts:
            tables = {
                name: _taken(table, table["condition"] == condition)
                if "condition" in table
                else table
                for name, table in self.results.tables.items()
            }
            self._parts[condition] = Run(replace(self.results, tables=tables))
        self._parts[condition].name = self.name
        return self._parts[condition]

    def _rows(self, table: str) -> dict[tuple[str, str], list[int]]:
        """The positions of a table's rows, by dataset and method."""
        if table not in self._cells:
            columns, self._cells[table] = self.results.tables[table], {}
            for row, cell in enumerate(zip(columns["dataset"], columns["method"], strict=True)):
                self._cells[table].setdefault(cell, []).append(row)
        return self._cells[table]

    @cached_property
    def _settings(self) -> dict[str, Mapping[str, Mapping[str, Any]]]:
        methods = self.manifest["methods"]
        return {method: _with_shares(facts["settings"]) for method, facts in methods.items()}

    @cached_property
    def _varied(self) -> dict[str, list[str]]:
        varied = {}
        for method, settings in self._settings.items():
            seen: dict[str, set[str]] = {}
            for name, value in (pair for values in settings.values() for pair in values.items()):
                seen.setdefault(name, set()).add(str(value))
            varied[method] = [name for name, values in seen.items() if len(values) > 1]
        return varied

    def _means(self, trials: Any) -> dict[tuple[str, str], Any]:
        groups = trials.groupby(["dataset", "method", "setting"], sort=False)[list(self.measures)]
        means = groups.mean().where(groups.count().eq(groups.size(), axis=0))
        by_method = means.groupby(level=["dataset", "method"], sort=False)
        return {key: frame.droplevel(["dataset", "method"]) for key, frame in by_method}

    def _failed(self, metric: str) -> Any:
        """Which rows of the summary lack this metric because a fit or the metric failed."""
        summary = self.results.tables["summary"]
        failed = summary["status"] != "ok"
        failures = self.manifest.get("failures", ())
        for dataset, method in {
            (f["dataset"], f["method"]) for f in failures if f.get("metric") == metric
        }:
            failed |= (
                (summary["dataset"] == dataset)
                & (summary["method"] == method)
                & np.isnan(summary[metric])
            )
        return failed

    def _summary_rows(self, measures: Mapping[str, Metric]) -> list[Row]:
        summary = self.results.tables["summary"]
        blank = [""] * len(summary["status"])
        columns = [
            map(
                Score,
                np.where(summary["status"] == "ok", summary[metric], np.nan).tolist(),
                summary[f"{metric}_std"].tolist(),
                self._failed(metric).tolist(),
                summary.get(f"{metric}_setting", blank),
            )
            for metric in measures
        ]
        times = np.array([summary[name] for name in TIME_COLUMNS])
        seconds = np.where(np.isnan(times).all(axis=0), np.nan, np.nansum(times, axis=0)).tolist()
        keys = zip(*(summary[name] for name in (*NAME_COLUMNS, "pick")), strict=True)
        conditions = summary.get("condition", blank)
        rows = [
            Row(dataset, method, dict(zip(measures, scores, strict=True)), setting, pick, time, at)
            for (dataset, method, setting, pick), time, at, *scores in zip(
                keys, seconds, conditions, *columns, strict=True
            )
        ]
        return distinct_rows(rows, self.swept)


def _taken(table: Columns, rows: Any) -> Columns:
    return {name: column[rows] for name, column in table.items()}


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
