"""Runs the papers' experiments, and copies their tables and verdicts to results/papers.

The full results, with the store, stay in results/NAME; so an interrupted run resumes.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from benchmarks.harness import MLEXP
from mlexp.engine.store import STORE_NAME

SERIES = (
    ("dec-rivals-clean",),
    ("flbr-share", "flbr-readings", "flbr", "flbr-tuned"),
    ("dec-classifiers-clean", "dec-classifiers"),
    (
        *("mfslm-ablation", "mfslm-1-tuned", "mfslm-2-tuned", "mfslm-3-tuned"),
        *("mfslm-1", "mfslm-2", "mfslm-3", "mfslm-3-common", "arts-selectors"),
    ),
    ("dec-rivals",),
    ("dec-auto",),
)
"""The longest first. The configs of one series have trials in common."""
SHOWN = {"arts-selectors": ["curve-arts-by-number-of-features.png"]}
"""The figures that the docs show."""
AT_ONCE = 2
"""While one run reads its data or writes its tables, the other keeps the cores busy."""


def alpha_of(name: str) -> float:
    """The level at which the config's paper tests."""
    return 0.1 if name.startswith("mfslm") else 0.05


def inherit_trials(folder: Path, earlier: Path) -> None:
    """A store's files are named by their content, so two stores merge by copying."""
    source, target = earlier / STORE_NAME, folder / STORE_NAME
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*", "lock"), dirs_exist_ok=True)


def mlexp(*arguments: str | Path) -> bytes:
    """Its output. What it says on the way is shown only if it fails, as two run at once."""
    done = subprocess.run([*MLEXP, *arguments], capture_output=True)
    if done.returncode:
        sys.exit(f"mlexp {arguments[0]} {arguments[1]} failed:\n{done.stderr.decode()}")
    return done.stdout


def reproduce(name: str) -> None:
    results, kept = Path("results", name), Path("results", "papers", name)
    mlexp("run", f"configs/{name}.yaml", "--set", f"report.alpha={alpha_of(name)}")
    tables = mlexp("compare", results, "--alpha", str(alpha_of(name)), "--format", "markdown")
    kept.mkdir(parents=True, exist_ok=True)
    (kept / "tables.md").write_bytes(tables)
    for path in [results / "summary.csv", *(results / "figures" / f for f in SHOWN.get(name, ()))]:
        shutil.copy(path, kept)


def run_series(names: Sequence[str], stopped: Event) -> None:
    try:
        for position, name in enumerate(names):
            if stopped.is_set():
                return
            print(f"{name}: started", flush=True)
            if position:
                inherit_trials(Path("results", name), Path("results", names[position - 1]))
            reproduce(name)
            print(f"{name}: done, results/papers/{name}", flush=True)
    except BaseException:
        stopped.set()
        raise


def main() -> None:
    started, known = time.perf_counter(), [name for names in SERIES for name in names]
    chosen, stopped = sys.argv[1:] or known, Event()
    if unknown := [name for name in chosen if name not in known]:
        sys.exit(f"There is no config {unknown[0]!r}. Choose from: {', '.join(known)}.")
    with ThreadPoolExecutor(AT_ONCE) as pool:
        wanted = ([name for name in names if name in chosen] for names in SERIES)
        for series in [pool.submit(run_series, names, stopped) for names in wanted]:
            series.result()
    print(f"All took {(time.perf_counter() - started) / 60:.1f} minutes.")


if __name__ == "__main__":
    main()
