"""Fits many chains on one split, doing the work that they have in common once.

Chains form a tree of equal first steps. Steps that differ only in their `path_parameter` share
one fit. Every outcome equals that of fitting its chain alone.
"""

import time
import traceback
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.core.dataset import Dataset, Split
from mlexp.core.prediction import Prediction, thresholded
from mlexp.core.spec import Chain, Spec
from mlexp.core.trial import Outcome
from mlexp.errors import MlexpError, MlexpWarning
from mlexp.methods.inputs import as_matrix
from mlexp.methods.outputs import array_output
from mlexp.methods.selector import Selector
from mlexp.steps.build import build_step, method_of, path_parameter

SUBSETS_AT_ONCE = 64
"""Bounds the memory that a classifier needs for a curve."""


class _Pending(NamedTuple):
    position: int
    steps: Chain
    """Those still to fit."""

    def advanced(self) -> "_Pending":
        return _Pending(self.position, self.steps[1:])


@dataclass(frozen=True)
class _Stage:
    """The transformed data, and each chain's CPU time so far."""

    train: Matrix
    test: Matrix
    everything: Matrix | None
    """All the dataset's rows, if a step has `fit_on: all`."""
    levels: IndexArray
    origin: IndexArray | None
    """The dataset's feature behind each column; None after a projection."""
    selected: tuple[int, ...] | None = None
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    notes: tuple[str, ...] = ()

    def add_time(self, meter: "_Meter", sharers: int, *, to_fit: bool) -> "_Stage":
        share = meter.seconds / sharers
        return replace(
            self,
            fit_seconds=self.fit_seconds + share * to_fit,
            predict_seconds=self.predict_seconds + share * (not to_fit),
            notes=tuple(dict.fromkeys(self.notes + meter.notes)),
        )

    def narrowed(self, step: Any) -> "_Stage":
        """With `origin` and `selected` as they are after a fitted step."""
        if self.origin is not None and isinstance(step, Selector):
            selected = self.origin[step.selected_]
            return replace(self, origin=np.sort(selected), selected=tuple(selected.tolist()))
        keeps_columns = step.role == "preprocessing" and len(step.levels_out_) == len(self.levels)
        return self if keeps_columns else replace(self, origin=None)


@dataclass
class _Meter:
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    error: str | None = None
    traceback: str | None = None


def shared_steps(chain: Chain) -> int:
    """How many leading steps decide a chain's job: the cheap ones, and the first costly one."""
    is_cheap = (getattr(method_of(spec), "cheap", False) for spec in chain[:-1])
    return 1 + sum(1 for _ in takewhile(bool, is_cheap))


def job_group(chain: Chain) -> str:
    """Equal for chains that share costly work."""
    *cheap, costly = chain[: shared_steps(chain)]
    return " ".join([*(spec.digest for spec in cheap), _pathless(costly)])


def fit_and_score(
    chains: Sequence[Chain], dataset: Dataset, split: Split, seed: int
) -> Iterator[Outcome]:
    """An outcome for each chain, in any order. A step that raises fails only its own chains."""
    X = as_matrix(dataset.X)
    needs_all = any(spec.fit_on == "all" for chain in chains for spec in chain)
    start = _Stage(
        X[split.train],
        X[split.test],
        X if needs_all else None,
        dataset.levels,
        np.arange(X.shape[1]),
    )
    pending = [_Pending(position, chain) for position, chain in enumerate(chains)]
    return _Fitter(dataset, split, seed).descend(pending, start)


class _Fitter:
    def __init__(self, dataset: Dataset, split: Split, seed: int) -> None:
        self.Y, self.split, self.seed = dataset.Y[split.train], split, seed

    def descend(self, pending: Sequence[_Pending], stage: _Stage) -> Iterator[Outcome]:
        for group in _grouped(pending, lambda p: (_pathless(p.steps[0]), len(p.steps) == 1)):
            settings = _grouped(group, lambda p: p.steps[0].digest)
            if len(group[0].steps) == 1:
                yield from self._classify(settings, stage)
            else:
                yield from self._transform(settings, stage)

    def _transform(self, settings: list[list[_Pending]], stage: _Stage) -> Iterator[Outcome]:
        specs = [chains[0].steps[0] for chains in settings]
        with _metered(specs[0]) as meter:
            step = self._build(specs[0])
            X, Y = (stage.everything, None) if specs[0].fit_on == "all" else (stage.train, self.Y)
            if len(specs) == 1:
                fitted = [step.fit(X, Y, stage.levels)]
            else:
                fitted = list(step._fit_path(X, Y, stage.levels, list(map(_path_value, specs))))
        if meter.error:
            yield from _one_by_one(settings, meter, lambda alone: self._transform(alone, stage))
            return
        stage = stage.add_time(meter, sum(map(len, settings)), to_fit=True)
        branches = [
            (step, [p.advanced() for p in chains])
            for step, chains in zip(fitted, settings, strict=True)
        ]
        done: set[int] = set()
        if len(branches) > 1 and isinstance(fitted[0], Selector):
            for outcome in self._curves(branches, stage):
                done.add(outcome.position)
                yield outcome
        for spec, (step, chains) in zip(specs, branches, strict=True):
            if rest := [p for p in chains if p.position not in done]:
                yield from self._pass_on(spec, step, rest, stage)

    def _pass_on(
        self, spec: Spec, step: Any, rest: list[_Pending], stage: _Stage
    ) -> Iterator[Outcome]:
        needs_all = any(later.fit_on == "all" for p in rest for later in p.steps)
        with _metered(spec) as fitting:
            train = as_matrix(step.transform(stage.train))
            everything = as_matrix(step.transform(stage.everything)) if needs_all else None
        with _metered(spec) as predicting:
            test = as_matrix(step.transform(stage.test))
        if fitting.error or predicting.error:
            yield from _failures(rest, fitting if fitting.error else predicting)
            return
        stage = replace(
            stage.narrowed(step),
            train=train,
            test=test,
            everything=everything,
            levels=step.levels_out_,
        )
        stage = stage.add_time(fitting, len(rest), to_fit=True)
        yield from self.descend(rest, stage.add_time(predicting, len(rest), to_fit=False))

    def _classify(self, settings: list[list[_Pending]], stage: _Stage) -> Iterator[Outcome]:
        specs = [chains[0].steps[0] for chains in settings]
        sharers = sum(map(len, settings))
        with _metered(specs[0]) as meter:
            step = self._build(_widest(specs)).fit(stage.train, self.Y, stage.levels)
        if not meter.error:
            fitted = stage.add_time(meter, sharers, to_fit=True)
            with _metered(specs[0]) as meter:
                if len(specs) == 1:
                    path = iter([step._prediction(stage.test)])
                else:
                    path = step.path(stage.test, list(map(_path_value, specs)))
        if meter.error:
            yield from _one_by_one(settings, meter, lambda alone: self._classify(alone, stage))
            return
        fitted = fitted.add_time(meter, sharers, to_fit=False)
        for chains in settings:
            yield from self._finish(chains, step, lambda _: next(path), fitted)

    def _curves(
        self, branches: list[tuple[Selector, list[_Pending]]], stage: _Stage
    ) -> Iterator[Outcome]:
        """Outcomes for the chains whose classifier shares work between a selector's subsets."""
        selector_of = {p.position: step for step, chains in branches for p in chains}
        last = [p for _, chains in branches for p in chains if len(p.steps) == 1]
        for group in _grouped(last, lambda p: _pathless(p.steps[0])):
            points = _grouped(group, lambda p: id(selector_of[p.position]))
            points.sort(key=lambda chains: len(selector_of[chains[0].position].selected_))
            for first in range(0, len(points), SUBSETS_AT_ONCE):
                batch = points[first : first + SUBSETS_AT_ONCE]
                selectors = [selector_of[chains[0].position] for chains in batch]
                specs = [p.steps[0] for chains in batch for p in chains]
                subsets = [selector.selected_ for selector in selectors]
                with _metered(specs[0]) as meter:
                    step = self._build(_widest(specs))
                    scorers = step._along_subsets(
                        stage.train, self.Y, stage.levels, stage.test, subsets
                    )
                if meter.error or scorers is None:
                    continue
                shared = stage.add_time(meter, len(specs), to_fit=True)
                for selector, scorer, chains in zip(selectors, scorers, batch, strict=True):
                    for equal in _grouped(chains, lambda p: p.steps[0].digest):
                        yield from self._finish(equal, step, scorer, shared.narrowed(selector))

    def _finish(
        self,
        equal: list[_Pending],
        step: Any,
        scorer: Callable[[Any], FloatArray | Prediction],
        stage: _Stage,
    ) -> Iterator[Outcome]:
        spec, shape = equal[0].steps[0], (len(self.split.test), self.Y.shape[1])
        with _metered(spec) as meter:
            prediction = scorer(_path_value(spec))
            if not isinstance(prediction, Prediction):
                prediction = thresholded(prediction, step._midpoint())
            scores = prediction.scores
            if scores.shape != shape or np.isnan(scores).any():
                raise MlexpError(f"must give {shape[0]} by {shape[1]} scores, none of them NaN")
        if meter.error:
            yield from _failures(equal, meter)
            return
        stage = stage.add_time(meter, len(equal), to_fit=False)
        for p in equal:
            yield Outcome(
                p.position,
                prediction,
                stage.selected,
                stage.fit_seconds,
                stage.predict_seconds,
                stage.notes,
            )

    def _build(self, spec: Spec) -> Any:
        return build_step(spec, self.seed, self.split.name)


@contextmanager
def _metered(spec: Spec) -> Iterator[_Meter]:
    """Record the CPU time, the warnings and the exception of a step's work."""
    meter, started = _Meter(), time.process_time()
    with warnings.catch_warnings(record=True) as caught, array_output():
        warnings.simplefilter("always", MlexpWarning)
        try:
            yield meter
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, MlexpError) else f"{type(error).__name__}: "
            meter.error = _named(spec, kind + str(error))
            meter.traceback = traceback.format_exc()
    meter.seconds = time.process_time() - started
    meter.notes = tuple(
        str(w.message) if w.category is MlexpWarning else _named(spec, str(w.message))
        for w in caught
    )


def _named(spec: Spec, message: str) -> str:
    line = message.strip().partition("\n")[0]
    return line if line.startswith(spec.use) else f"{spec.use}: {line}"


def _one_by_one(
    settings: list[list[_Pending]],
    failed: _Meter,
    attempt: Callable[[list[list[_Pending]]], Iterator[Outcome]],
) -> Iterator[Outcome]:
    """After a shared fit has failed, find out which of its settings are at fault."""
    if len(settings) == 1:
        yield from _failures(settings[0], failed)
    else:
        for chains in settings:
            yield from attempt([chains])


def _failures(chains: Iterable[_Pending], meter: _Meter) -> Iterator[Outcome]:
    return (Outcome(p.position, error=meter.error, traceback=meter.traceback) for p in chains)


def _grouped(
    pending: Iterable[_Pending], key: Callable[[_Pending], Hashable]
) -> list[list[_Pending]]:
    groups: dict[Hashable, list[_Pending]] = {}
    for p in pending:
        groups.setdefault(key(p), []).append(p)
    return list(groups.values())


def _path_value(spec: Spec) -> Any:
    return spec.params.get(path_parameter(spec) or "")


def _widest(specs: Sequence[Spec]) -> Spec:
    """Of a classifier's settings, the one whose fit serves them all."""
    return max(specs, key=lambda spec: _path_value(spec) or 0)


@lru_cache(maxsize=4096)
def _pathless(spec: Spec) -> str:
    shared = path_parameter(spec)
    if shared not in spec.params:
        return spec.digest
    return replace(spec, params={k: v for k, v in spec.params.items() if k != shared}).digest
