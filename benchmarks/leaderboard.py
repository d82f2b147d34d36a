"""Runs the benchmark, ships its figures in the package, and redraws docs/leaderboard.md.

Only the methods whose shipped figures are out of date are fitted. The full results, with the store,
stay in results/leaderboard; so an interrupted run resumes.
"""

import hashlib
import json
import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks import leaderboard_page
from mlexp.config import load_config, prepare
from mlexp.core.experiment import Experiment, MethodEntry
from mlexp.core.results import TIME_COLUMNS, Results
from mlexp.core.spec import Spec, converted
from mlexp.engine.plan import Plan
from mlexp.errors import MlexpWarning
from mlexp.report.inputs.benchmark import FOLDER, shipped
from mlexp.results import read_results
from mlexp.runner.run import Runner

CONFIG = Path(__file__).with_name("leaderboard.yaml")
RESULTS = Path("results", "leaderboard")
KEPT = ("format", "name", "datasets", "metrics", "packages")
PROTOCOL = ("datasets", "protocol", "seed", "tune", "pick", "convention", "metrics")


def digest_of(entry: MethodEntry) -> str:
    """Covers the version and the parameters of every step, in every setting."""
    settings = (setting for sweep in entry.settings.values() for setting in sweep)
    chains = sorted({" ".join(_ours(spec).digest for spec in s.chain) for s in settings})
    return hashlib.sha256("\n".join(chains).encode()).hexdigest()[:16]


def _ours(spec: Spec) -> Spec:
    """Without other packages' versions, which differ between installations."""
    params = converted(spec.params, _ours)
    return replace(spec, params=params, version="" if ":" in spec.use else spec.version)


def out_of_date(experiment: Experiment) -> tuple[MethodEntry, ...]:
    _, manifest = shipped()
    columns = {name: m.column(experiment.convention) for name, m in experiment.definitions.items()}
    if columns != {name: facts["column"] for name, facts in manifest["metrics"].items()} or any(
        manifest["config"][key] != experiment.resolved[key] for key in PROTOCOL
    ):
        return experiment.methods
    digests = {heading: facts["digest"] for heading, facts in manifest["methods"].items()}
    return tuple(e for e in experiment.methods if digests.get(e.heading) != digest_of(e))


def ship(experiment: Experiment, results: Results) -> None:
    """The results' methods take the place of their shipped figures."""
    names, metrics = ["dataset", "method"], results.manifest["config"]["metrics"]
    chosen = results.picks.groupby(names)["setting"].first()
    fresh = results.summary.drop(columns="setting").join(chosen, on=names)
    figures, before = shipped()
    rows = [(d.name, entry.heading) for d in experiment.datasets for entry in experiment.methods]
    figures = pd.concat([figures, fresh]).drop_duplicates(names, keep="last").set_index(names)
    figures = figures.loc[rows, ["setting", *metrics, *TIME_COLUMNS]]
    figures.round(dict.fromkeys(TIME_COLUMNS, 3)).to_csv(FOLDER / "figures.csv")
    described = before["methods"] | results.manifest["methods"]
    manifest: dict[str, Any] = {key: results.manifest[key] for key in KEPT} | {
        "config": experiment.resolved,
        "methods": {
            e.heading: described[e.heading] | {"digest": digest_of(e)} for e in experiment.methods
        },
        "cpu_seconds": round(figures[list(TIME_COLUMNS)].to_numpy().sum()),
    }
    text = json.dumps(manifest, indent=1, ensure_ascii=False)
    (FOLDER / "manifest.json").write_text(text + "\n", encoding="utf-8")


def main() -> None:
    started = time.perf_counter()
    # There are hundreds, and results/leaderboard/manifest.json lists those of the fits.
    warnings.simplefilter("ignore", MlexpWarning)
    experiment = load_config(CONFIG)
    if methods := out_of_date(experiment):
        # Not `mlexp run`, whose report of so many methods and metrics would take minutes to draw.
        runner = Runner(Plan(*prepare(replace(experiment, methods=methods))), RESULTS)
        runner.complete()
        runner.write()
        results = read_results(RESULTS)
        if results.manifest["failures"]:
            sys.exit(f"Some fits failed, so nothing is shipped. See {RESULTS / 'logs'}.")
        ship(experiment, results)
    leaderboard_page.write()
    print(f"It took {(time.perf_counter() - started) / 60:.1f} minutes. See docs/leaderboard.md.")


if __name__ == "__main__":
    main()
