"""One step of a method, with its sweeps."""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, NamedTuple

from mlexp.config.located_values import Node, key_form, locate, typing_advice
from mlexp.config.methods.corrections import with_corrections
from mlexp.config.methods.step_checks import vet
from mlexp.config.methods.step_keys import outside_keys, with_outside_keys
from mlexp.config.methods.step_lookup import Position, Target, find_target, is_data
from mlexp.config.methods.step_values import foreign_value, names_code, note_doubts
from mlexp.config.methods.sweeps import Context, for_dataset, literal, sweep_of
from mlexp.core.spec import CHAIN, Spec, converted
from mlexp.errors import ConfigError, note, suggest
from mlexp.methods.external.imported import IMPORTED, REQUIRED
from mlexp.methods.parameters import Learner, Members, Whole

STEP_KEYS = ("use", "fit_on")


class Option(NamedTuple):
    """A value, and what was swept to reach it, by the parameter's path."""

    value: Any
    swept: dict[str, Any]


@dataclass(frozen=True)
class Step:
    """A step whose sweeps can be counted before they are expanded."""

    node: Node
    target: Target
    position: Position
    fit_on: Literal["train", "all"]
    params: dict[str, "list[Option] | AnyStep"]
    search: int | None = None
    """How many of its settings are drawn."""

    @property
    def size(self) -> int:
        whole = math.prod(len(p) if isinstance(p, list) else p.size for p in self.params.values())
        return min(whole, self.search or whole)

    def expand(self, context: Context) -> list[Option]:
        """A spec for each setting. The parameter written last varies fastest."""
        axes = [
            p if isinstance(p, list) else _nested(name, p, context)
            for name, p in self.params.items()
        ]
        options = []
        for values, swept in _combinations(axes, _drawn(axes, self.search, context.seed)):
            params = dict(zip(self.params, values, strict=True))
            if params.get("random_state") is None:
                params.pop("random_state", None)
            spec = replace(self.target.spec, params=params, fit_on=self.fit_on)
            options.append(Option(with_corrections(spec), swept))
        required = {name for name, value in self.target.defaults.items() if value is REQUIRED}
        # What is missing has been reported, and would only fail again here.
        if required <= {*self.params, "random_state"}:
            specs = [option.value for option in options]
            vet(specs, self.target, self.position, self.node, context.faults)
        return options


@dataclass(frozen=True)
class Alternatives:
    """A sweep over the names in `use`, all with the same keys."""

    steps: list[Step]

    @property
    def size(self) -> int:
        return sum(step.size for step in self.steps)

    def expand(self, context: Context) -> list[Option]:
        uses = [step.target.spec.use for step in self.steps]
        names = [use.rpartition(":")[2] for use in uses]
        return [
            Option(spec, {"use": name if names.count(name) == 1 else use, **swept})
            for step, use, name in zip(self.steps, uses, names, strict=True)
            for spec, swept in step.expand(context)
        ]


@dataclass(frozen=True)
class StepList:
    """Steps that make one value together: a method's members, or a chain within a method."""

    steps: list["AnyStep"]
    is_chain: bool

    @property
    def size(self) -> int:
        return math.prod(step.size for step in self.steps)

    def expand(self, context: Context) -> list[Option]:
        axes = [_nested(str(index), step, context) for index, step in enumerate(self.steps)]
        return [
            Option(Spec(CHAIN, {"steps": specs}) if self.is_chain else specs, swept)
            for specs, swept in _combinations(axes)
        ]


AnyStep = Step | Alternatives | StepList


def read_chain(node: Node, context: Context, *, is_inner: bool = False) -> list[AnyStep]:
    """The steps of a method, or of a chain within one, less those that are faulty."""
    if not node.items:
        context.faults.add(node.error("a method needs at least one step, such as mlknn."))
    steps: list[AnyStep] = []
    for index, item in enumerate(node.items, start=1):
        position = Position.CLASSIFIER if index == len(node.items) else Position.TRANSFORMER
        with context.faults.caught():
            steps.append(step := _read_step(item, position, context))
            for one in step.steps if isinstance(step, Alternatives) else [step]:
                if (use := one.target.spec.use) in IMPORTED and (index > 1 or is_inner):
                    raise item.error(
                        f"{use} must be the first step: it refers to the exported data."
                    )
                if one.fit_on == "all" and is_inner:
                    raise item.error(
                        f"{use} is within another step, and sees only that step's training rows. "
                        "Remove `fit_on: all`, or put it before that step."
                    )
    return steps


def _inner_chain(node: Node, context: Context) -> AnyStep:
    steps = read_chain(node, context, is_inner=True)
    return steps[0] if len(steps) == 1 else StepList(steps, is_chain=True)


def _read_step(node: Node, position: Position, context: Context) -> Step | Alternatives:
    """The step less its faulty parameters, which go to `context.faults`."""
    key = next((key for key in node.value if key_form(key) == "use"), "") if node.is_mapping else ""
    if not key or not node.value[key].is_list:
        return _read_one(node, position, context)
    if not node.value[key].value:
        raise node.value[key].error("this sweep is empty. Name a method, as in [pmu, scls].")
    steps = {}
    for name in node.value[key].value:
        step = _read_one(replace(node, value={**node.value, key: name}), position, context)
        steps[step.target.spec.use] = step
    return Alternatives(list(steps.values()))


def _read_one(node: Node, position: Position, context: Context) -> Step:
    own, given = node.split(STEP_KEYS) if node.is_mapping else ({"use": node}, {})
    if "use" not in own:
        advice = next(filter(None, map(typing_advice, given)), "")
        raise node.error(f"a step needs `use`, as in {{use: mlknn, k: 10}}.{advice}")
    if not own["use"].text.strip():
        raise own["use"].must_be("a step", "one method's name, or a mapping with `use`")
    try:
        target = find_target(own["use"].text.strip(), position, context.folder)
    except ConfigError as error:
        raise own["use"].error(str(error)) from None
    target = with_outside_keys(target, given, context.folder)
    search = None
    for key in [key for key in given if key_form(key) == "search" and key not in target.defaults]:
        search = given.pop(key).checked("search", Whole())
    fit_on: Literal["train", "all"] = "train"
    with context.faults.caught():
        if "fit_on" in own and own["fit_on"].choice("fit_on", ("train", "all")) == "all":
            fit_on = "all"
    return Step(node, target, position, fit_on, _read_params(node, given, target, context), search)


def _read_params(
    node: Node, given: dict[str, Node], target: Target, context: Context
) -> dict[str, list[Option] | AnyStep]:
    use, faults = target.spec.use, context.faults
    if target.takes_any:
        # `**params` takes a misspelt name without complaint.
        for key in given.keys() - target.defaults.keys():
            if advice := suggest(key, [*target.defaults, *outside_keys(target)]):
                note(f"{given[key].key_place}: {use} does not declare {key!r}.{advice}")
    else:
        see = "" if ":" in use else f" See `mlexp methods {use}`."
        known = dict.fromkeys([*target.defaults, "fit_on", *outside_keys(target)])
        given = faults.fields(replace(node, value=given), f"{use} has no parameter", known, see)
    params: dict[str, list[Option] | AnyStep] = {}
    for name, value in given.items():
        with faults.caught():
            params[name] = _read_param(name, for_dataset(value, context), target, context)
    for name, default in target.defaults.items():
        if name in given or name == "random_state":
            continue
        if default is REQUIRED:
            kind = f": {target.checks[name]}" if name in target.checks else ""
            faults.add(node.error(f"{use} needs `{name}`{kind}."))
        elif name in target.checks or is_data(default):
            no_sweep = Node({"literal": Node(default, node.place)}, node.place)
            params[name] = _read_param(name, no_sweep, target, context)
    return params


def _read_param(name: str, node: Node, target: Target, context: Context) -> list[Option] | AnyStep:
    check = target.checks.get(name)
    if isinstance(check, Members) and (members := literal(node)).value is not None:
        if not members.items:
            raise members.must_be(f"{target.spec.use}: {name}", check)
        return StepList([_inner_chain(item, context) for item in members.listed], is_chain=False)
    if check and node.is_list:
        # A list that is one valid value, such as a chain's order, is no sweep.
        with suppress(ValueError):
            return [Option(check.parse(node.data), {})]
    values = sweep_of(node, context)
    if values is None:
        value = _read_value(name, literal(node), target, context)
        return value if isinstance(value, AnyStep) else [Option(value, {})]
    note_doubts(name, node, target)
    distinct: dict[str, Option] = {}
    labels: dict[str, str] = {}
    for item in values:
        value = _read_value(name, item, target, context)
        if not isinstance(value, AnyStep):
            distinct.setdefault(repr(value), Option(value, {name: value}))
            continue
        context.check_size(item, len(distinct) + value.size)
        for spec, _ in value.expand(context):
            label = _label(spec, item)
            if labels.setdefault(label, spec.digest) != spec.digest:
                label += f"#{len(distinct) + 1}"
            distinct.setdefault(spec.digest, Option(spec, {name: label}))
    return list(distinct.values())


def _read_value(name: str, node: Node, target: Target, context: Context) -> Any:
    check = target.checks.get(name)
    if isinstance(check, Learner):
        if node.is_list:
            return _inner_chain(node, context)
        if check.unset and (node.value is None or _has_only_parameters(node)):
            use = {"use": Node(check.unset, node.place, check.unset)}
            node = replace(node, value=use | (node.value or {}))
        return None if node.value is None else _read_step(node, Position.BASE, context)
    if name == "folder" and target.spec.use in IMPORTED:
        return str(locate(node.text or str(node.value), context.folder).absolute())
    if check:
        return node.checked(f"{target.spec.use}: {name}", check)
    if names_code(node):
        return _read_step(node, Position.ARGUMENT, context)
    return foreign_value(name, node, target.defaults.get(name))


def _has_only_parameters(node: Node) -> bool:
    """As in `base: {min_leaf: 5}`, which means the default learner."""
    return node.is_mapping and "use" not in map(key_form, node.value)


def _nested(name: str, step: AnyStep, context: Context) -> list[Option]:
    return [
        Option(spec, {f"{name}.{path}": value for path, value in swept.items()})
        for spec, swept in step.expand(context)
    ]


def _drawn(axes: list[list[Option]], count: int | None, seed: int) -> list[list[Option]] | None:
    """That many choices, in the sweep's order. A larger count keeps those of a smaller one."""
    if count is None or count >= math.prod(map(len, axes)):
        return None
    rng, places = random.Random(seed), set[tuple[int, ...]]()
    while len(places) < count:
        places.add(tuple(int(rng.random() * len(axis)) if axis[1:] else 0 for axis in axes))
    return [[axis[at] for axis, at in zip(axes, place, strict=True)] for place in sorted(places)]


def _combinations(
    axes: list[list[Option]], only: list[list[Option]] | None = None
) -> Iterator[Option]:
    """Each choice of one option from every axis, with the chosen values as a list."""
    for choice in only or product(*axes):
        swept = {path: value for option in choice for path, value in option.swept.items()}
        yield Option([option.value for option in choice], swept)


def _label(spec: Spec, node: Node | None = None) -> str:
    """A learner among others in a sweep: `c45`, `c45(confidence=0.1)` or `minmax+kelm`."""
    if spec.use == CHAIN:
        nodes = node.items if node else [None] * len(spec.members)
        return "+".join(map(_label, spec.members, nodes))
    written = set(map(key_form, node.value)) if node and node.is_mapping else set()
    params = converted(spec.params, _label)
    shown = [f"{name}={value}" for name, value in params.items() if key_form(name) in written]
    name = spec.use.rpartition(":")[2]
    return f"{name}({' '.join(shown)})" if shown else name
