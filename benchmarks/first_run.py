"""The first quickstart after an install, which compiles the kernels, and the runs after it.

`python -m benchmarks.first_run PYTHON` also times the mlexp that another interpreter has.
"""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.command import figures
from benchmarks.harness import MLEXP, Usage, command, require, show

QUICKSTART = Path(__file__).resolve().parent.parent / "configs" / "quickstart.yaml"


def quickstart(mlexp: Sequence[str], cores: int, cache: Path, out: Path) -> Usage:
    os.environ["NUMBA_CACHE_DIR"] = str(cache)
    return command([*mlexp, "run", QUICKSTART, "--out", out, "-j", str(cores)], cores)


def main() -> None:
    runs = [("One core", MLEXP, 1), ("Two cores", MLEXP, 2)]
    # -P keeps the working folder's mlexp off the other interpreter's path.
    runs += [(f"{other}, two cores", (other, "-P", "-m", "mlexp"), 2) for other in sys.argv[1:]]
    rows, results = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for number, (title, mlexp, cores) in enumerate(runs):
            cache, first, later = (Path(scratch, f"{part}-{number}") for part in "abc")
            cold, warm = (quickstart(mlexp, cores, cache, out) for out in (first, later))
            results += [figures(first), figures(later)] if mlexp == MLEXP else []
            rows.append((title, cold.wall, cold.cpu, warm.wall, len(list(cache.rglob("*.nbc")))))
    require(all(r == results[0] for r in results), "the way of compiling changed a number")
    show(
        "The quickstart into a new folder, with numba's cache empty and then full:",
        ("Run", "First, wall s", "First, CPU s", "Later, wall s", "Kernels", "First, to two cores"),
        [(*row, row[1] / rows[1][1]) for row in rows],
    )


if __name__ == "__main__":
    main()
