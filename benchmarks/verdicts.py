"""Judges the papers' claims under five seeds, and writes results/papers/verdicts.csv.

Each seed has one store for all the configs, in results/seeds; so an interrupted run resumes.
"""

import sys
import time
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.reproduce import SERIES, inherit_trials
from mlexp.config import load_config, prepare
from mlexp.engine.plan import Plan
from mlexp.engine.store import STORE_NAME
from mlexp.errors import MlexpWarning
from mlexp.report.analysis.verdicts import judge
from mlexp.report.inputs.run import Run
from mlexp.report.tables.claims import claims_data
from mlexp.results import read_results
from mlexp.runner.run import Runner

SEEDS = range(5)
VERDICTS = Path("results", "papers", "verdicts.csv")
NOT_THE_PAPERS_CLAIMS = ("arts-selectors", "dec-auto", "mfslm-ablation")
NAMES = [name for names in SERIES for name in names if name not in NOT_THE_PAPERS_CLAIMS]
ABOUT_ARTS_ALONE = ("dec-classifiers", "dec-classifiers-clean")


def judged(name: str, seed: int) -> list[dict[str, Any]]:
    folder, reproduced = Path("results", "seeds", str(seed)), Path("results", name)
    changes = [f"seed={seed}", "score_budget=0", *["datasets=arts"] * (name in ABOUT_ARTS_ALONE)]
    if seed == 0 and (reproduced / STORE_NAME).is_dir():
        inherit_trials(folder, reproduced)
    # Not `mlexp run`, which would draw each config's figures again for each seed.
    runner = Runner(Plan(*prepare(load_config(f"configs/{name}.yaml", changes))), folder)
    runner.complete(workers=1)
    runner.write()
    run = Run(read_results(folder))
    if run.manifest["failures"]:
        sys.exit(f"Some fits of {name} failed. See {folder / 'logs'}.")
    return [
        {
            "config": name,
            "claim": verdict["claim"],
            "seed": seed,
            "holds": verdict["holds"],
            "true_on": "; ".join(on for on, found in verdict["evidence"].items() if found["met"]),
            "statement": verdict["statement"],
        }
        for verdict in claims_data(run, judge(run))
    ]


def with_seed(seed: int) -> pd.DataFrame:
    # `make reproduce` puts the same warnings in its reports.
    warnings.simplefilter("ignore", MlexpWarning)
    return pd.DataFrame(row for name in NAMES for row in judged(name, seed))


def main() -> None:
    started = time.perf_counter()
    # All at once: five seeds in turn would leave one of two cores idle during the last.
    tables = Parallel(n_jobs=len(SEEDS))(delayed(with_seed)(seed) for seed in SEEDS)
    pd.concat(tables).sort_values(["config", "claim", "seed"]).to_csv(VERDICTS, index=False)
    print(f"It took {(time.perf_counter() - started) / 60:.1f} minutes. See {VERDICTS}.")


if __name__ == "__main__":
    main()
