"""A trained model: what it predicts, and how it is saved and opened."""

import platform
import warnings
from collections.abc import Iterator
from copy import deepcopy
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mlexp.core.arrays import Matrix, from_polars, stack
from mlexp.core.hierarchy import with_ancestors
from mlexp.core.labels import as_sparse, is_sparse, label_counts
from mlexp.core.prediction import Prediction, best_of
from mlexp.core.results import NUMERIC_PACKAGES
from mlexp.errors import ConfigError, DataError, MlexpError, RunError, listed, note
from mlexp.extras import MissingExtra, MissingWeights
from mlexp.methods import registry
from mlexp.methods.base import Method
from mlexp.models import archive, explaining, state
from mlexp.models.batches import Batch, batches
from mlexp.models.card import Card, code_spec
from mlexp.models.fitted import Fitted
from mlexp.models.state_checks import parts_of
from mlexp.version import __version__

if TYPE_CHECKING:
    from pandas import DataFrame

PROBE_TOLERANCE = 1e-5
"""Above the rounding of another machine, even in a model that works in 32 bits."""
TRUST = "If you trust whoever made it, add --trust, or in Python `trust=True`."


class Model:
    """A fitted method, with the columns that it reads.

    Its methods take a DataFrame or a file's path. They match columns by name, and categories by
    value, and give a DataFrame with a column for each label. With very many labels it is sparse,
    and only each row's best have a score.
    """

    def __init__(self, card: Card, fitted: Fitted) -> None:
        self._card, self._fitted = card, fitted

    def __repr__(self) -> str:
        return f"<Model {self.method} on {self._card.dataset}: {len(self.labels)} labels>"

    @property
    def method(self) -> str:
        """Its heading in the config."""
        return self._card.method

    @property
    def setting(self) -> dict[str, Any]:
        """The values chosen for the swept parameters."""
        return dict(self._card.setting)

    @property
    def labels(self) -> list[str]:
        return self._card.labels

    def predict(self, data: Any, *, at_least: int = 0) -> "DataFrame":
        """0/1 decisions. A row with fewer labels than `at_least` gets its best ones."""
        return self.predict_both(data, at_least=at_least)[0]

    def predict_proba(self, data: Any) -> "DataFrame":
        """Scores within 0 to 1."""
        return self.predict_both(data)[1]

    def explain(self, data: Any, row: str | int | None = None) -> dict[str, list[dict[str, Any]]]:
        """As `mlexp explain --json`."""
        return explaining.explain(
            self._card, self._fitted, from_polars(data), None if row is None else str(row)
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, once it is seen to open again. Only a model is ever overwritten."""
        path = Path(path).expanduser()
        archive.check_destination(path)
        try:
            fitted = self._fitted
            if self._card.outside:
                # A user's step may change as it predicts, by drawing from a generator of its own.
                fitted = fitted._replace(probe_scores=deepcopy(fitted).scored_again())
            content = state.to_bytes(fitted._asdict())
            try:
                copy = Fitted(**state.from_bytes(content))
            except state.Untrusted as error:
                code = list(map(code_spec, self._card.outside))
                copy = Fitted(**state.from_bytes(content, trust=True, code=code))
                needs = [entry["use"] for entry in self._card.outside] or error.args
                note(f"{path} will need --trust to open, as it holds {listed(needs)}.")
            if not _scores_as_before(copy, self._card):
                raise ValueError("a saved copy gives other scores")
        except Exception as error:
            raise RunError(
                f"{self.method} cannot be saved ({archive.reason(error)}). A step's state may hold "
                "arrays, numbers, text, lists, dicts and objects of module-level classes, but no "
                "lambda, inner function or open file."
            ) from error
        archive.write(path, self._card, content)

    def _predictions(
        self, data: Any, at_least: int = 0, *, with_labels: bool = False
    ) -> Iterator[tuple[Batch, Prediction]]:
        for batch in batches(self._card, data, with_labels, self._fitted.top_k):
            try:
                prediction = self._fitted.predict(batch.X, batch.texts)
            except MlexpError:
                raise
            except Exception as error:
                raise RunError(f"{self.method} failed: {archive.reason(error)}.") from error
            if at_least:
                prediction = _topped_up(prediction, at_least, self._fitted.parents)
            yield batch, prediction

    def predict_both(self, data: Any, *, at_least: int = 0) -> tuple["DataFrame", "DataFrame"]:
        """The decisions and the scores, from one pass."""
        import pandas as pd

        data = from_polars(data)
        if isinstance(data, pd.DataFrame) and not len(data):
            empty = pd.DataFrame(np.empty((0, len(self.labels))), data.index, self.labels)
            return empty.astype(np.int64), empty
        parts, ids, steps = [], [], []
        for batch, prediction in self._predictions(data, at_least):
            parts.append((prediction.decisions.astype(np.int64), prediction.probabilities))
            ids += batch.ids or []
            steps += (1 + batch.gaps[:, 1]).tolist()
        # Without ids, a row's number is as pandas would read the file, with its empty rows.
        index = pd.Index(ids, name=self._card.schema["id"]) if ids else np.cumsum(steps) - 1
        index = data.index if isinstance(data, pd.DataFrame) else index
        decisions, scores = (
            _frame(stack(blocks), index, self.labels) for blocks in zip(*parts, strict=True)
        )
        return decisions, scores


def _frame(cells: Matrix, index: Any, labels: list[str]) -> "DataFrame":
    import pandas as pd

    if not is_sparse(cells):
        return pd.DataFrame(cells, index, labels)
    frame = pd.DataFrame.sparse.from_spmatrix(cells, index, labels)
    return frame if cells.dtype.kind == "i" else frame.fillna(0)


def _topped_up(prediction: Prediction, at_least: int, parents: Matrix | None) -> Prediction:
    is_short = label_counts(prediction.decisions.T) < at_least
    best = best_of(prediction.scores, at_least)
    best.data = np.repeat(is_short, np.diff(best.indptr))
    # A child can tie with its parent, and so come first.
    added = as_sparse(best) if parents is None else with_ancestors(best, parents)
    decisions = (added + as_sparse(prediction.decisions)) > 0
    return prediction._replace(
        decisions=decisions if is_sparse(prediction.scores) else decisions.toarray()
    )


def load(path: Path, *, trust: bool) -> Model:
    card, content = archive.read(path)
    with archive.refusing_damage(path):
        code = list(map(code_spec, card.outside))
        others = _other_versions(card)
    if code and not trust:
        raise DataError(
            f"{path}: has a step from outside mlexp and scikit-learn, so opening it would run "
            f"its code: {listed([spec.use for spec in code])}. {TRUST}"
        )
    try:
        fitted = Fitted(**state.from_bytes(content, trust=trust, code=code))
        is_same = _scores_as_before(fitted, card)
    except state.Untrusted as error:
        raise DataError(
            f"{path}: holds types that could run code as it opens: {listed(error.args)}. {TRUST}"
        ) from None
    except (MissingExtra, MissingWeights) as error:
        raise type(error)(f"{path}: {error}") from None
    except Exception as error:
        if isinstance(error, ImportError | ConfigError) and code:
            raise DataError(
                f"{path}: its code cannot be loaded here ({archive.reason(error)}). "
                "Install what it imports, or add that to PYTHONPATH."
            ) from None
        if others:
            raise _mismatch(path, f"does not open here ({archive.reason(error)})", others) from None
        raise archive.damaged(path, error) from None
    if changed := _changed_methods(card):
        effect = "it scores as it did" if is_same else "its scores are not what they were"
        note(
            f"{path}: the results of {listed(changed)} have changed since it was trained, and "
            f"{effect}. Train it again to get the present method."
        )
    elif not is_same:
        raise _mismatch(path, "no longer gives the scores that it gave when it was saved", others)
    if "scikit-learn" in others and any(map(_is_from_scikit_learn, parts_of(fitted.steps))):
        note(
            f"{path}: holds estimators of {others['scikit-learn']}. They score its check rows as "
            "before, but scikit-learn does not promise that for all rows. To be sure, train again."
        )
    return Model(card, fitted)


def package_versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in (*NUMERIC_PACKAGES, "skops")}
    return {"mlexp": __version__, "python": platform.python_version(), **libraries}


def method_versions(fitted: Fitted) -> dict[str, int]:
    """Of the built-in methods in it, default base learners included."""
    kinds = {type(part) for part in parts_of(fitted.steps) if isinstance(part, Method)}
    builtin = (kind for kind in kinds if registry.find(getattr(kind, "name", "")) is kind)
    return dict(sorted((kind.name, kind.version) for kind in builtin))


def _changed_methods(card: Card) -> list[str]:
    versions = card.method_versions
    return [n for n in versions if getattr(registry.find(n), "version", None) != versions[n]]


def _scores_as_before(fitted: Fitted, card: Card) -> bool:
    if (fitted.probe.shape[1], fitted.probe_scores.shape[1]) != (card.width, len(card.labels)):
        raise ValueError("its steps do not fit its columns")
    with warnings.catch_warnings(action="ignore"):
        scores = fitted.scored_again()
    return bool(np.allclose(scores, fitted.probe_scores, rtol=0, atol=PROBE_TOLERANCE))


def _other_versions(card: Card) -> dict[str, str]:
    here = package_versions()
    return {
        name: f"{name} {version} (here {here[name]})"
        for name, version in card.packages.items()
        if name != "python" and here.get(name, version) != version
    }


def _mismatch(path: Path, fault: str, others: dict[str, str]) -> DataError:
    if not others:
        cause = "It is damaged, or code or data that it uses has changed. Train it again."
    else:
        cause = f"It was saved with {', '.join(others.values())}. Install those, or train it again."
    return DataError(f"{path}: the model {fault}. {cause}")


def _is_from_scikit_learn(part: Any) -> bool:
    return type(part).__module__.startswith("sklearn.")
