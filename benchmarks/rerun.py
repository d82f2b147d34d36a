"""A rerun with nothing new to fit, against a plain import of numba and scikit-learn."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import MLEXP, command, require, show

IMPORTS = (sys.executable, "-c", "import numba, sklearn.base")
REPEATS = 5
CONFIG = """
datasets: [birds, cal500, emotions, enron, medical, yeast]
protocol: {cv: 5}
pick: mean
methods:
  "{use}": [{use: [fimf, scls, mfslm, random], n_features: {from: 5, to: 40, step: 5}}, mlnb]
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        config, out = Path(scratch, "study.yaml"), Path(scratch, "out")
        config.write_text(CONFIG)
        run = (*MLEXP, "run", config, "--out", out)
        first = command(run, cores=2)
        figures = {path: path.stat().st_mtime_ns for path in out.glob("figures/*")}
        pairs = [(command(IMPORTS).cpu, command(run)) for _ in range(REPEATS)]
        require(all(again.result == first.result for _, again in pairs), "the same tables")
        require(all(p.stat().st_mtime_ns == t for p, t in figures.items()), "the same figures")
        drawing = []
        for cores in (1, 2):
            for path in figures:
                path.unlink()
            drawing.append(command(run, cores).wall)
    imports, rerun = min(cpu for cpu, _ in pairs), min(again.cpu for _, again in pairs)
    count = sum(path.suffix == ".pdf" for path in figures)
    show(
        "990 trials: four selectors at eight sizes, and all features, on six datasets",
        ["Measure", "Figure"],
        [
            ["First run (CPU s)", first.cpu],
            ["Rerun (CPU s)", rerun],
            ["The imports (CPU s)", imports],
            ["Rerun over the imports", rerun / imports],
            [f"Rerun that draws its {count} figures, one core (s)", drawing[0]],
            ["The same on two cores (s)", drawing[1]],
        ],
    )


if __name__ == "__main__":
    main()
