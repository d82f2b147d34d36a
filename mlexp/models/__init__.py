"""A method fitted on all of a dataset's rows: training it, saving it, and applying it to others."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlexp.models.model import Model


def train(
    config: str | PathLike[str] | Mapping[str, Any],
    method: str | None = None,
    dataset: str | None = None,
    *,
    results: str | PathLike[str] | None = None,
    jobs: int | None = None,
    overrides: Sequence[str] = (),
) -> "Model":
    """Fit a config's method on all the rows, choosing a sweep's setting by inner folds.

    `method` is a heading. Without it, the method is the only one, or the best in the stored
    results. The other arguments are the command's `--dataset`, `--results`, `-j` and `--set`.
    """
    from mlexp.models import training

    experiment = training.read_config(config, overrides)
    return training.train(experiment, method, dataset, results, jobs)


def load_model(path: str | PathLike[str], trust: bool = False) -> "Model":
    """Open a saved model. Without `trust`, no code in the file is run.

    A model with a step from outside mlexp and scikit-learn needs `trust=True`.
    """
    from mlexp.models.model import load

    return load(Path(path).expanduser(), trust=trust)
