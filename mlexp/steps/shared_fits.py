"""Fits many chains on one split, doing the work that they have in common once.

Chains form a tree of equal first steps. Steps that differ only in their `path_parameter` share
one fit, and those of one `work_group` share what they wrap in `once`. Every outcome equals that of
fitting its chain alone.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.dataset import Dataset, Split
from mlexp.core.hierarchy import consistent
from mlexp.core.prediction import Prediction, thresholded
from mlexp.core.spec import Chain, Spec
from mlexp.core.trial import Outcome, Selection
from mlexp.errors import DataError
from mlexp.methods.base import TrainingData
from mlexp.methods.base.shared_work import Memory
from mlexp.methods.base.texts import Texts, reading
from mlexp.methods.families.chained import passed_on
from mlexp.methods.inputs import as_matrix, stored_values
from mlexp.methods.selector import Selector
from mlexp.steps.build import build_step
from mlexp.steps.groups import facts_read, is_cheap, pathless, work_group
from mlexp.steps.handover import can_hand_over, selectors_from
from mlexp.steps.isolation import isolated, may_share_work, start_afresh
from mlexp.steps.metering import Meter, metered
from mlexp.steps.pending import Pending, grouped, path_groups, path_value, widest
from mlexp.steps.stage import Stage

SUBSETS_AT_ONCE = 64
"""Bounds the memory that a classifier needs for a curve."""


class _Branch(NamedTuple):
    spec: Spec
    step: Any
    chains: list[Pending]
    """Those that go on from this fitted step."""


def fit_and_score(
    chains: Sequence[Chain],
    dataset: Dataset,
    split: Split,
    seed: int,
    owners: Sequence[str] = (),
    selections: Sequence[Selection | None] = (),
    *,
    only_selects: bool = False,
) -> Iterator[Outcome]:
    """An outcome for each chain, in any order. A step that raises fails only its own chains.

    `owners` names each chain's method, so that no method is timed on another's longer sweep.
    A call that `only_selects` gives the `selections` from which other calls can go on.
    """
    specs = {spec for chain in chains for spec in chain}
    data = TrainingData.of(dataset, {name for spec in specs for name in facts_read(spec)})
    test = data.take(split.test)
    n = len(chains)
    pending = map(Pending, range(n), chains, owners or [""] * n, selections or [None] * n)
    everything = data.with_labels(None) if any(spec.fit_on == "all" for spec in specs) else None
    start = Stage(data.take(split.train), test.X, everything, np.arange(data.X.shape[1]))
    fitter = _Fitter(split.name, seed, test.texts, dataset.links, only_selects)
    return fitter.descend(list(pending), start)


def fit_alone(
    chain: Chain, data: TrainingData, X: Matrix, texts: Texts | None, seed: int, split_name: str
) -> Outcome:
    """Fit one chain on all of `data` as a run would, and score the rows X."""
    start = Stage(data, X, data.with_labels(None), np.arange(X.shape[1]))
    fitter = _Fitter(split_name, seed, texts, data.parents)
    return next(fitter.descend([Pending(0, chain, "", None)], start))


def finished(
    prediction: Prediction, shape: tuple[int, int], parents: Matrix | None, top_k: int | None
) -> Prediction:
    """What any method's prediction goes through, in a run and in a model."""
    is_whole = prediction.scores.shape == prediction.decisions.shape == shape
    if not is_whole or np.isnan(stored_values(prediction.scores)).any():
        raise DataError(f"the method must give {shape[0]} by {shape[1]} scores, none of them NaN.")
    return consistent(prediction.cut_to(top_k), parents)


@dataclass
class _Fitter:
    split_name: str
    seed: int
    test_texts: Texts | None
    parents: Matrix | None
    only_selects: bool = False
    _memory: Memory = field(default_factory=lambda: Memory(()))

    def descend(self, pending: Sequence[Pending], stage: Stage) -> Iterator[Outcome]:
        for workmates in grouped(pending, lambda p: work_group(p.steps[0])):
            everything = stage.everything and stage.everything.X
            memory = Memory([stage.train.X, stage.test, stage.train.Y, everything])
            for group in path_groups(workmates):
                self._memory = memory
                settings = grouped(group, lambda p: p.steps[0].digest)
                if len(group[0].steps) == 1:
                    yield from self._classify(settings, stage)
                else:
                    yield from self._transform(settings, stage)

    def _transform(self, settings: list[list[Pending]], stage: Stage) -> Iterator[Outcome]:
        specs = [chains[0].steps[0] for chains in settings]
        selections = [given for chains in settings if (given := chains[0].selection)]
        is_costly = not is_cheap(specs[0])
        with self._metered(specs[0]) as meter:
            if selections and is_costly:
                fitted = selectors_from(selections, stage)
            else:
                fitted = self._fit_transformers(specs, stage)
        if meter.error:
            yield from _one_by_one(settings, meter, lambda alone: self._transform(alone, stage))
            return
        # One ranking serves any sizes, but other steps may do more work for each value.
        work = pathless(specs[0]) if isinstance(fitted[0], Selector) else specs[-1].digest
        stage = stage.add_time(meter, work, sum(map(len, settings)), to_fit=True)
        branches = [
            _Branch(spec, step, [p.advanced() for p in chains])
            for spec, step, chains in zip(specs, fitted, settings, strict=True)
        ]
        if self.only_selects and is_costly and can_hand_over(fitted[0]):
            for spec, step, chains in branches:
                selection = stage.add_objective(step, spec.use).with_choice(step.selected_)
                yield from (Outcome(p.position, selection=selection) for p in chains)
            return
        # A later selector's choice could not stand for the steps before it.
        self.only_selects &= not is_costly
        done: set[int] = set()
        is_whole = stage.train.unknown is None and stage.train.unlabelled is None
        if len(branches) > 1 and isinstance(fitted[0], Selector) and is_whole:
            for outcome in self._curves(branches, stage):
                done.add(outcome.position)
                yield outcome
        for spec, step, chains in branches:
            if rest := [p for p in chains if p.position not in done]:
                yield from self._pass_on(spec, step, rest, stage)

    def _fit_transformers(self, specs: list[Spec], stage: Stage) -> list[Any]:
        step, data = self._build(specs[0]), stage.data_for(specs[0])
        if len(specs) == 1:
            return [step._fit_on(data)]
        return list(step._fit_path(data, list(map(path_value, specs))))

    def _pass_on(
        self, spec: Spec, step: Any, rest: list[Pending], stage: Stage
    ) -> Iterator[Outcome]:
        needs_all = any(later.fit_on == "all" for p in rest for later in p.steps)
        with self._metered(spec) as fitting:
            train = _passed_on(step, stage.train)
            everything = _passed_on(step, stage.everything) if needs_all else None
        with self._metered(spec) as predicting:
            test = as_matrix(step.transform(stage.test))
        if fitting.error or predicting.error:
            yield from _failures(rest, fitting if fitting.error else predicting)
            return
        stage = replace(stage.after(step, spec), train=train, test=test, everything=everything)
        stage = stage.add_time(fitting, "train", len(rest), to_fit=True)
        yield from self.descend(rest, stage.add_time(predicting, "test", len(rest), to_fit=False))

    def _classify(self, settings: list[list[Pending]], stage: Stage) -> Iterator[Outcome]:
        specs = [chains[0].steps[0] for chains in settings]
        sharers, work = sum(map(len, settings)), pathless(specs[0])
        with self._metered(specs[0]) as meter:
            step = self._build(widest(specs))
            step._fit_on(stage.data_for(specs[0]))
        if not meter.error:
            fitted = stage.add_time(meter, work, sharers, to_fit=True)
            with self._metered(specs[0]) as meter:
                if len(specs) == 1:
                    path = iter([step._prediction(stage.test)])
                else:
                    path = step.path(stage.test, list(map(path_value, specs)))
        if meter.error:
            yield from _one_by_one(settings, meter, lambda alone: self._classify(alone, stage))
            return
        fitted = fitted.add_time(meter, (work, "test"), sharers, to_fit=False)
        fitted = fitted.add_objective(step, specs[0].use)
        for chains in settings:
            yield from self._finish(chains, step, lambda _: next(path), fitted)

    def _curves(self, branches: list[_Branch], stage: Stage) -> Iterator[Outcome]:
        """Outcomes for the chains whose classifier shares work between a selector's subsets."""
        branch_of = {p.position: branch for branch in branches for p in branch.chains}
        last = [p for branch in branches for p in branch.chains if len(p.steps) == 1]
        # `_along_subsets` takes only arrays.
        for group in path_groups(p for p in last if not facts_read(p.steps[0])):
            points = grouped(group, lambda p: branch_of[p.position].spec)
            points.sort(key=lambda chains: len(branch_of[chains[0].position].step.selected_))
            for first in range(0, len(points), SUBSETS_AT_ONCE):
                batch = points[first : first + SUBSETS_AT_ONCE]
                selectors = [branch_of[chains[0].position] for chains in batch]
                specs = [p.steps[0] for chains in batch for p in chains]
                subsets = [selector.step.selected_ for selector in selectors]
                with self._metered(specs[0]) as meter:
                    step = self._build(widest(specs))
                    scorers = step._along_subsets(
                        stage.train.X, stage.train.Y, stage.train.levels, stage.test, subsets
                    )
                if meter.error or scorers is None:
                    continue
                work = selectors[-1].spec.digest, pathless(specs[0])
                shared = stage.add_time(meter, work, len(specs), to_fit=True)
                for selector, scorer, chains in zip(selectors, scorers, batch, strict=True):
                    selected = shared.after(selector.step, selector.spec)
                    for equal in grouped(chains, lambda p: p.steps[0].digest):
                        yield from self._finish(equal, step, scorer, selected)

    def _finish(
        self,
        equal: list[Pending],
        step: Any,
        scorer: Callable[[Any], FloatArray | Prediction],
        stage: Stage,
    ) -> Iterator[Outcome]:
        spec, shape = equal[0].steps[0], (stage.test.shape[0], stage.train.Y.shape[1])
        with self._metered(spec) as meter:
            prediction = scorer(path_value(spec))
            if not isinstance(prediction, Prediction):
                prediction = thresholded(prediction, step._midpoint())
            prediction = finished(prediction, shape, self.parents, stage.train.top_k)
        if meter.error:
            yield from _failures(equal, meter)
            return
        stage = stage.add_time(meter, (spec.digest, "scores"), len(equal), to_fit=False)
        for p in equal:
            yield Outcome(
                p.position,
                prediction,
                stage.selected,
                stage.fit_seconds,
                stage.predict_seconds,
                stage.costs,
                stage.objectives,
                stage.notes,
                steps=(*stage.steps, step),
            )

    def _build(self, spec: Spec) -> Any:
        start_afresh(spec)
        return build_step(spec, self.seed, self.split_name)

    @contextmanager
    def _metered(self, spec: Spec) -> Iterator[Meter]:
        memory = self._memory if may_share_work(spec) else Memory([])
        texts = self.test_texts if "texts" in facts_read(spec) else None
        with (
            metered(spec, memory) as meter,
            isolated(spec, self.seed, self.split_name),
            reading(texts),
        ):
            yield meter


def _passed_on(step: Any, data: Any) -> TrainingData:
    passed = passed_on(step, data)
    return replace(passed, X=as_matrix(passed.X))


def _one_by_one(
    settings: list[list[Pending]],
    failed: Meter,
    attempt: Callable[[list[list[Pending]]], Iterator[Outcome]],
) -> Iterator[Outcome]:
    """After a shared fit has failed, find out which of its settings are at fault."""
    if len(settings) == 1:
        yield from _failures(settings[0], failed)
    else:
        for chains in settings:
            yield from attempt([chains])


def _failures(chains: Iterable[Pending], meter: Meter) -> Iterator[Outcome]:
    return (Outcome(p.position, error=meter.error, traceback=meter.traceback) for p in chains)
