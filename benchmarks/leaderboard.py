"""Runs the benchmark, ships its figures in the package, and redraws docs/leaderboard.md.

Only the methods whose shipped figures are out of date are fitted. The store stays in
results/leaderboard, so an interrupted run resumes.
"""

import hashlib
import json
import sys
import time
import warnings
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from benchmarks import leaderboard_page
from mlexp.config import load_config, prepare
from mlexp.core.experiment import Experiment, MethodEntry
from mlexp.core.results import TIME_COLUMNS
from mlexp.core.spec import Spec, converted
from mlexp.engine.plan import Plan
from mlexp.errors import MlexpWarning
from mlexp.report.inputs.benchmark import FOLDER, shipped
from mlexp.results.manifest import describe_plan
from mlexp.results.tables import derive_tables
from mlexp.runner.run import Runner

CONFIG = Path(__file__).with_name("leaderboard.yaml")
RESULTS = Path("results", "leaderboard")
KEPT = ("format", "name", "metrics", "packages")
PROTOCOL = ("datasets", "protocol", "seed", "tune", "pick", "convention", "metrics")
NEEDS = {"BOOMER": "mlrl", "CLIF": "torch", "DELA": "torch", "C-GMVAE": "torch"}

SIZES = (slice(0, 11), slice(11, 21), slice(21, None))
"""The small, the medium and the large ones among the config's datasets."""
ON_SMALL_ONLY = "PCC EPCC ELIFT PML-FSSO PML-LENFN PAR-VLS PAR-MAP Clus-HMC MLNB-GA GLOCAL BR-RF"
ON_LARGE_TOO = (
    "prior random auto Ensemble KernelRidge ExtraTrees MLP LabelTree RF-PCT Ridge LSML BR-LR BR "
    "FLBR ECC COCOA ML-kNN MFSLM"
)


def reach(heading: str) -> int:
    """How many of the sizes a method runs on."""
    return 1 if heading in ON_SMALL_ONLY.split() else 3 if heading in ON_LARGE_TOO.split() else 2


def installed() -> Experiment:
    """Without the methods whose package is absent. Their shipped figures stay."""
    config = YAML(typ="safe").load(CONFIG)
    for heading, package in NEEDS.items():
        if not find_spec(package):
            del config["methods"][heading]
    return load_config(config)


def digest_of(entry: MethodEntry) -> str:
    """Covers the version and the parameters of every step, in every setting."""
    settings = (setting for sweep in entry.settings.values() for setting in sweep)
    chains = sorted({" ".join(_ours(spec).digest for spec in s.chain) for s in settings})
    return hashlib.sha256("\n".join([*chains, str(reach(entry.heading))]).encode()).hexdigest()[:16]


def _ours(spec: Spec) -> Spec:
    """Without other packages' versions and defaults, which differ between installations."""
    if ":" in spec.use:
        return Spec(spec.use)
    return replace(spec, params=converted(spec.params, _ours))


def out_of_date(experiment: Experiment) -> tuple[MethodEntry, ...]:
    _, manifest = shipped()
    columns = {name: m.column(experiment.convention) for name, m in experiment.definitions.items()}
    if columns != {name: facts["column"] for name, facts in manifest["metrics"].items()} or any(
        manifest["config"][key] != experiment.resolved[key] for key in PROTOCOL
    ):
        return experiment.methods
    digests = {heading: facts["digest"] for heading, facts in manifest["methods"].items()}
    return tuple(e for e in experiment.methods if digests.get(e.heading) != digest_of(e))


def measured(experiment: Experiment) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A row for each dataset and method, and their manifest."""
    sources = {source.name for source in experiment.datasets}
    methods = tuple(
        replace(e, settings={n: s for n, s in e.settings.items() if n in sources})
        for e in experiment.methods
    )
    runner = Runner(plan := Plan(*prepare(replace(experiment, methods=methods))), RESULTS)
    runner.complete()
    if any(record.error for record in runner.records.values()):
        sys.exit(f"Some fits failed, so nothing is shipped. See {RESULTS / 'logs'}.")
    tables, finalists, _ = derive_tables(plan, runner.records)
    names = ["dataset", "method"]
    summary, picks = (
        pd.DataFrame(tables[name].rows, columns=tables[name].columns).set_index(names)
        for name in ("summary.csv", "picks.csv")
    )
    figures = summary[[*experiment.metrics, *TIME_COLUMNS]].assign(setting=picks["setting"])
    # Every trial stores these too, and with them the runs under `mulan` can join.
    for metric in experiment.definitions.values():
        if (column := metric.column("mulan")) != metric.column(experiment.convention):
            for grid, _, (key,) in finalists:
                if column in (stored := runner.records[key].figures):
                    figures.loc[(grid.dataset, grid.heading), column] = stored[column]
    return figures.reset_index(), describe_plan(plan, {})


def ship(experiment: Experiment, parts: list[tuple[pd.DataFrame, dict[str, Any]]]) -> None:
    """The new figures take the place of their methods' shipped ones."""
    figures, before = shipped()
    headings, names = list(YAML(typ="safe").load(CONFIG)["methods"]), ["dataset", "method"]
    figures = pd.concat([figures, *(rows for rows, _ in parts)]).drop_duplicates(names, keep="last")
    cells = [
        (source.name, heading)
        for size, sources in enumerate(SIZES)
        for source in experiment.datasets[sources]
        for heading in headings
        if size < reach(heading)
    ]
    figures = figures.set_index(names).loc[cells].round(dict.fromkeys(TIME_COLUMNS, 3))
    figures.to_csv(FOLDER / "figures.csv", float_format="%.14g")
    methods, datasets = before["methods"], before["datasets"]
    for _, manifest in parts:
        datasets |= manifest["datasets"]
    for entry in (e for e in experiment.methods if e.heading in parts[0][1]["methods"]):
        methods[entry.heading] = parts[0][1]["methods"][entry.heading] | {
            "digest": digest_of(entry)
        }
    manifest = {key: parts[0][1][key] for key in KEPT} | {
        "datasets": {source.name: datasets[source.name] for source in experiment.datasets},
        "config": experiment.resolved,
        "methods": {heading: methods[heading] for heading in headings},
        "cpu_seconds": round(figures[list(TIME_COLUMNS)].to_numpy().sum()),
    }
    text = json.dumps(manifest, indent=1, ensure_ascii=False)
    (FOLDER / "manifest.json").write_text(text + "\n", encoding="utf-8")


def main() -> None:
    started = time.perf_counter()
    # There are hundreds, on caps and on convergence.
    warnings.simplefilter("ignore", MlexpWarning)
    experiment, parts = installed(), []
    stale = out_of_date(experiment)
    for size, sources in enumerate(SIZES):
        if methods := tuple(entry for entry in stale if size < reach(entry.heading)):
            some = replace(experiment, datasets=experiment.datasets[sources], methods=methods)
            parts.append(measured(some))
    if parts:
        ship(experiment, parts)
    leaderboard_page.write()
    print(f"It took {(time.perf_counter() - started) / 60:.1f} minutes. See docs/leaderboard.md.")


if __name__ == "__main__":
    main()
