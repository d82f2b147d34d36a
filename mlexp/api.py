"""Running an experiment, and building its methods, from Python."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from mlexp.config import load_config, parse_method, prepare
from mlexp.core.experiment import Experiment
from mlexp.core.results import Results
from mlexp.engine.plan import Plan
from mlexp.errors import ConfigError
from mlexp.io.atomic import writing
from mlexp.io.filenames import slug
from mlexp.report import write_report
from mlexp.results import read_results
from mlexp.results.folder import check_destination
from mlexp.runner.run import Runner, gathered_notes

Config: TypeAlias = str | PathLike[str] | Mapping[str, Any]

_FOLDER_NAME = re.compile(r"\w([\w +.,=-]{0,58}[\w+])?")


def run(
    config: Config,
    *,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    overrides: Sequence[str] = (),
    scheduler: str | None = None,
) -> Results:
    """Fit what is not yet stored, write the results folder, and return its tables.

    `config` is a YAML file or a mapping. The other arguments are the command's `--out`, `-j`,
    `--set` and `--scheduler`. A fit that fails raises nothing: its rows have the status `failed`,
    and `manifest["failures"]` lists it.
    """
    check_jobs(jobs)
    with gathered_notes() as notes:
        experiment, folder = _located(config, overrides, out)
        plan = Plan(*prepare(experiment))
    runner = Runner(plan, folder)
    runner.complete(jobs, scheduler)
    with runner.store.turn_to_write():
        runner.write(notes)
        results = read_results(folder)
        with writing(folder):
            write_report(results, jobs)
    return results


def dry_run(
    config: Config,
    *,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    overrides: Sequence[str] = (),
) -> str:
    """What `run` would fit, and why. Nothing is written."""
    from mlexp.runner.dry_run import describe_run

    experiment, folder = _located(config, overrides, out)
    # Keys hash the data, so even a dry run needs it.
    with tempfile.TemporaryDirectory() as scratch:
        plan = Plan(*prepare(experiment, fetch_into=Path(scratch)))
    return describe_run(Runner(plan, folder), jobs)


def build(method: Any, seed: int = 0, split: str = "given") -> Any:
    """A config's method as one scikit-learn estimator.

    Fitted on the training rows of the split of that name, it scores as a run with that seed does.
    """
    from mlexp.steps.pipeline import assemble

    return assemble(parse_method(method), seed, split)


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise ConfigError(f"jobs must be at least 1, or None for all the cores; not {jobs!r}.")


def experiment_of(config: Config, overrides: Sequence[str]) -> Experiment:
    return load_config(
        Path(config) if isinstance(config, str | PathLike) else config,
        [overrides] if isinstance(overrides, str) else overrides,
    )


def results_folder(experiment: Experiment) -> Path:
    """Where a run writes by default."""
    name = experiment.name if _FOLDER_NAME.fullmatch(experiment.name) else slug(experiment.name)
    return Path("results", name)


def _located(
    config: Config, overrides: Sequence[str], out: str | PathLike[str] | None
) -> tuple[Experiment, Path]:
    """The experiment and its folder, which is checked before any data is fetched or read."""
    experiment = experiment_of(config, overrides)
    folder = results_folder(experiment) if out is None else Path(out)
    check_destination(folder)
    return experiment, folder
