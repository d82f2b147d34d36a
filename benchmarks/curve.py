"""One curve on one split, on one core and on two; and what keeping a curve's scores costs."""

import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.command import figures
from benchmarks.harness import MLEXP, Usage, command, require, show

SELECTORS = Path(__file__).resolve().parent.parent / "configs" / "arts-selectors.yaml"
CURVES = {"mlknn": {"from": 1, "to": 460}, "br": {"from": 10, "to": 460, "step": 10}}
ROUNDS = 2


def afresh(config: Path, out: Path, cores: int, *options: str) -> Usage:
    """A whole run that fits everything. The figures are as before, so they are not drawn again."""
    shutil.rmtree(out / ".store", ignore_errors=True)
    return command([*MLEXP, "run", config, "--out", out, "-j", str(cores), *options], cores)


def on_two_cores(scratch: Path) -> None:
    rows = []
    for classifier, sizes in CURVES.items():
        config, out = scratch / f"{classifier}.yaml", scratch / classifier
        steps = [{"use": "scls", "n_features": sizes}, classifier]
        study = {"datasets": "arts", "protocol": "given", "pick": "mean", "methods": {"M": steps}}
        config.write_text(json.dumps(study))
        afresh(config, out, 2)
        expected = figures(out)
        walls: dict[int, list[float]] = {1: [], 2: []}
        for cores in [1, 2] * ROUNDS:
            walls[cores].append(afresh(config, out, cores).wall)
            require(figures(out) == expected, "two cores gave other numbers than one")
        one, two = map(min, walls.values())
        rest = command([*MLEXP, "run", config, "--out", out]).wall
        ratios = one / two, (one - rest) / (two - rest)
        rows.append((f"`{classifier}`", len(expected), one, two, rest, *ratios))
    show(
        "`scls` on arts, in wall time. The fitting is the run less a rerun that fits nothing:",
        (
            *("Classifier", "Points", "One core, s", "Two cores, s", "Rerun, s"),
            *("Times faster", "The fitting alone"),
        ),
        rows,
    )


def cost_of_scores(out: Path) -> None:
    afresh(SELECTORS, out, 2)
    megabytes = json.loads((out / "manifest.json").read_bytes())["scores"]["bytes"] / 1e6
    pairs = [
        [afresh(SELECTORS, out, 1, *words).cpu for words in ([], ["--set", "score_budget=0"])]
        for _ in range(2 * ROUNDS)
    ]
    kept, dropped = map(min, zip(*pairs, strict=True))
    show(
        f"{SELECTORS.name}, in CPU time:",
        ("With scores, s", "Without, s", "Added", "Scores, MB"),
        [(kept, dropped, f"{kept / dropped - 1:.1%}", megabytes)],
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        on_two_cores(Path(scratch))
        cost_of_scores(Path(scratch, "selectors"))


if __name__ == "__main__":
    main()
