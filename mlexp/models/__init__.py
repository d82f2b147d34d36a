"""A method fitted on all of a dataset's rows: training it, saving it, and applying it to others."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlexp.models.model import Model


def train(
    config: Any,
    method: str | None = None,
    dataset: str | None = None,
    *,
    results: str | PathLike[str] | None = None,
    jobs: int | None = None,
    overrides: Sequence[str] = (),
    **options: Any,
) -> "Model":
    """Fit a model on all the rows of a DataFrame or a data file, or a config's method.

    With data, give `labels`. It takes the roles of `mlexp.load`, and `effort`, `measure` and
    `embed`. With a config, `method` is a heading; without it, the method is the only one, or the
    best in the stored results. Both take `precision`. All are as the command's options.
    """
    given = {"method": method, "dataset": dataset, "results": results, "overrides": overrides}
    options |= {key: value for key, value in given.items() if value}
    return _prepared(config, jobs=jobs, **options)[1]()


def planned(source: str, out: Path | None, **options: Any) -> tuple[Path, Callable[[], "Model"]]:
    """The file to write, which is checked first, and the fit."""
    from mlexp.models import archive

    name, fit = _prepared(source, **options)
    archive.check_destination(out := out or Path(name + archive.SUFFIX))
    return out, fit


def _prepared(
    source: Any, jobs: int | None = None, **given: Any
) -> tuple[str, Callable[[], "Model"]]:
    from mlexp.api import results_folder
    from mlexp.core.roles import ROLE_KEYS
    from mlexp.datasets.locate import dataset_name
    from mlexp.errors import ConfigError
    from mlexp.models import from_data, training

    of_auto, of_config = ("effort", "measure", "embed"), ("method", "dataset", "results")
    is_config = isinstance(source, dict) or str(source).lower().endswith((".yaml", ".yml"))
    is_data = not is_config and ("labels" in given or from_data.is_data(source))
    allowed = ("labels", *ROLE_KEYS, *of_auto) if is_data else (*of_config, "overrides")
    if others := [key for key in given if key not in (*allowed, "precision")]:
        kind = (
            "data; write a config with `mlexp init --data`" if is_data else "a config; set it there"
        )
        raise ConfigError(f"`{others[0].replace('overrides', 'set')}` does not go with {kind}.")
    if is_data:
        options = {
            key: given.pop(key) for key in (*of_auto, "precision") if given.get(key) is not None
        }
        name = dataset_name(Path(source)) if isinstance(source, str) else ""
        return name, partial(
            from_data.train_on, source, given.pop("labels", None), given, options, jobs
        )
    experiment = training.read_config(source, given.get("overrides", ()))
    method, dataset, results, precision = map(given.get, (*of_config, "precision"))
    fit = partial(training.train, experiment, method, dataset, results, jobs, precision)
    return results_folder(experiment).name, fit


def load_model(path: str | PathLike[str], trust: bool = False) -> "Model":
    """Open a saved model. Without `trust`, no code in the file is run.

    A model with a step from outside mlexp and scikit-learn needs `trust=True`.
    """
    from mlexp.models.model import load

    return load(Path(path).expanduser(), trust=trust)
