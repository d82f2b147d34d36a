"""The figures of the built-in methods that ship with mlexp, as one more input of a report."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlexp.core.results import Results
from mlexp.errors import ConfigError, note
from mlexp.metrics import find_metric
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import Source
from mlexp.report.wording import listed

if TYPE_CHECKING:
    from pandas import DataFrame

FOLDER = Path(__file__).with_name("shipped")
START = "`mlexp init benchmark` writes a config with the benchmark's datasets and protocol."


class Benchmark(Run):
    """A run in which each method has one figure on each dataset, whether it was tuned or not."""

    def __init__(self, figures: "DataFrame", manifest: dict[str, Any]) -> None:
        spreads = dict.fromkeys((f"{name}_std" for name in manifest["config"]["metrics"]), math.nan)
        rows = figures.assign(setting="", pick="inner-cv", split="given", status="ok", **spreads)
        table = {name: rows[name].to_numpy() for name in rows}
        none = {name: column[:0] for name, column in table.items()}
        tables = defaultdict(lambda: none, summary=table, folds=table)
        results = Results(tables, manifest, FOLDER)
        super().__init__(results, "shipped benchmark")


def shipped() -> tuple["DataFrame", dict[str, Any]]:
    """A row for each dataset and method, and the manifest of the run that made them."""
    import pandas as pd

    # As text first: pandas 2 would lose a number's last digit, and with it a tie.
    figures = pd.read_csv(FOLDER / "figures.csv", dtype=str).fillna({"setting": ""})
    numbers = figures.columns.drop(["dataset", "method", "setting"])
    manifest = json.loads((FOLDER / "manifest.json").read_bytes())
    return figures.astype(dict.fromkeys(numbers, float)), manifest


def benchmark_for(sources: Sequence[Source]) -> Benchmark:
    """The figures that these inputs can be compared with; all of them if there is no input."""
    import pandas as pd

    figures, manifest = shipped()
    # Raw scores have no log loss, though on a few datasets they happen to lie within 0 to 1.
    # Those figures would keep the method in the ranks, and push the other datasets out.
    has_gap = figures["log_loss"].isna().groupby(figures["method"]).transform("any")
    figures["log_loss"] = figures["log_loss"].mask(has_gap)
    if not sources:
        return Benchmark(figures, manifest)
    runs = [source for source in sources if isinstance(source, Run)]
    if not runs:
        raise ConfigError(
            f"--benchmark needs a results folder, to check its data and splits. {START}"
        )
    if all(run.config["convention"] == "mulan" for run in runs):
        for name, facts in manifest["metrics"].items():
            if (metric := find_metric(name)) and (column := metric.column("mulan")) in figures:
                figures[name], facts["column"] = figures[column], column
    names, metrics = _same_datasets(runs, manifest["datasets"]), _same_metrics(runs, manifest)
    figures = pd.concat(
        figures[figures["dataset"] == ours].assign(dataset=theirs) for theirs, ours in names.items()
    )
    manifest["datasets"] = {theirs: manifest["datasets"][ours] for theirs, ours in names.items()}
    # On the datasets and metrics that are left, the two protocols and conventions are one.
    shared = {key: runs[0].config[key] for key in ("protocol", "convention")}
    manifest["config"] |= {"metrics": metrics, **shared}
    return Benchmark(figures.reset_index(drop=True), manifest)


def _same_datasets(runs: Sequence[Run], ours: Mapping[str, Any]) -> dict[str, str]:
    """The benchmark's name for each dataset of the runs. Contents decide, not names."""
    by_digest = {facts["digest"]: name for name, facts in ours.items()}
    same: dict[str, str] = {}
    different: dict[str, str] = {}
    for name, facts in (item for run in runs for item in run.manifest["datasets"].items()):
        twin = by_digest.get(facts["digest"])
        if twin is None:
            different[name] = "its data differs" if name in ours else "it is not in the benchmark"
        elif _splits(facts) != _splits(ours[twin]):
            different[name] = "its split differs"
        elif same.setdefault(name, twin) != twin:
            different[name] = "its data differs"
    same = {name: twin for name, twin in same.items() if name not in different}
    reasons = listed(f"{name} ({reason})" for name, reason in different.items())
    if not same:
        raise ConfigError(f"--benchmark: no dataset can be compared: {reasons}. {START}")
    if different:
        note(f"Left out of the comparison with the benchmark: {reasons}.")
    return same


def _splits(facts: Mapping[str, Any]) -> list[str]:
    return [split["digest"] for split in facts["splits"]]


def _same_metrics(runs: Sequence[Run], manifest: Mapping[str, Any]) -> list[str]:
    """Those that the runs computed by the same rule."""
    agrees: dict[str, bool] = {}
    for run in runs:
        for name, metric in run.measures.items():
            theirs = run.manifest.get("metrics", {}).get(name, {}).get("column")
            ours = manifest["metrics"].get(name, {}).get("column")
            is_same = ours == (theirs or metric.column(run.config["convention"]))
            agrees[name] = agrees.get(name, True) and is_same
    remedy = (
        f"It has the usual metrics under `convention: {manifest['config']['convention']}`. "
        "Changing either key refits nothing."
    )
    lacking = listed(name for name, is_same in agrees.items() if not is_same)
    if not any(agrees.values()):
        raise ConfigError(f"--benchmark: it has no figures for {lacking}. {remedy}")
    if lacking:
        note(f"The benchmark has no figures for {lacking}. {remedy}")
    return [name for name, is_same in agrees.items() if is_same]
