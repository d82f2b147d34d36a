"""Runs the benchmark, ships its figures in the package, and redraws docs/leaderboard.md.

The full results, with the store, stay in results/leaderboard; so an interrupted run resumes.
"""

import hashlib
import json
import re
import sys
import time
from pathlib import Path
from typing import Any

from mlexp.config import load_config, prepare
from mlexp.core.experiment import MethodEntry
from mlexp.core.results import TIME_COLUMNS, Results
from mlexp.engine.plan import Plan
from mlexp.report.inputs.benchmark import FOLDER
from mlexp.results import read_results
from mlexp.runner.run import Runner

CONFIG = Path(__file__).with_name("leaderboard.yaml")
RESULTS = Path("results", "leaderboard")
PAGE = Path("docs", "leaderboard.md")
KEPT = ("format", "name", "config", "datasets", "methods", "metrics", "packages", "cpu_seconds")
TABLE = re.compile(r"(?<=<!-- make benchmark -->\n).*(?=<!-- end -->)", re.DOTALL)


def digest_of(entry: MethodEntry) -> str:
    """Covers the version and the parameters of every step, in every setting."""
    settings = (setting for sweep in entry.settings.values() for setting in sweep)
    steps = sorted({" ".join(spec.digest for spec in setting.chain) for setting in settings})
    return hashlib.sha256("\n".join(steps).encode()).hexdigest()[:16]


def ship(results: Results) -> None:
    names, metrics = ["dataset", "method"], results.manifest["config"]["metrics"]
    chosen = results.picks.groupby(names)["setting"].first()
    figures = results.summary.drop(columns="setting").join(chosen, on=names)
    figures = figures[[*names, "setting", *metrics, *TIME_COLUMNS]]
    figures.round(dict.fromkeys(TIME_COLUMNS, 3)).to_csv(FOLDER / "figures.csv", index=False)
    manifest: dict[str, Any] = {key: results.manifest[key] for key in KEPT}
    for entry in load_config(CONFIG).methods:
        manifest["methods"][entry.heading] |= {"settings": {}, "digest": digest_of(entry)}
    text = json.dumps(manifest, indent=1, ensure_ascii=False)
    (FOLDER / "manifest.json").write_text(text + "\n", encoding="utf-8")


def write_page() -> None:
    from benchmarks import leaderboard_page

    PAGE.write_text(
        TABLE.sub(lambda _: leaderboard_page.tables(), PAGE.read_text("utf-8")), "utf-8"
    )
    leaderboard_page.draw(PAGE.with_suffix(".png"))


def main() -> None:
    started = time.perf_counter()
    # Not `mlexp run`, whose report of so many methods and metrics would take minutes to draw.
    runner = Runner(Plan(*prepare(load_config(CONFIG))), RESULTS)
    runner.complete()
    runner.write()
    results = read_results(RESULTS)
    if results.manifest["failures"]:
        sys.exit(f"Some fits failed, so nothing is shipped. See {RESULTS / 'logs'}.")
    ship(results)
    write_page()
    print(f"It took {(time.perf_counter() - started) / 60:.1f} minutes. See {PAGE}.")


if __name__ == "__main__":
    main()
