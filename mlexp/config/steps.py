"""One step of a method, with its sweeps."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, NamedTuple

from mlexp.config.located_values import FLAGS, Node, key_form, locate, resolve, typing_advice
from mlexp.config.step_checks import vet
from mlexp.config.step_lookup import IMPORT_PATH, Position, Target, find_target, is_data
from mlexp.config.sweeps import Context, for_dataset, literal, sweep_of
from mlexp.core.spec import Spec
from mlexp.errors import ConfigError, note, suggest
from mlexp.methods.external.imported import IMPORTED, REQUIRED
from mlexp.methods.parameters import Learner, Number, Size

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
    params: dict[str, "list[Option] | Step"]

    @property
    def size(self) -> int:
        return math.prod(p.size if isinstance(p, Step) else len(p) for p in self.params.values())

    def expand(self, context: Context) -> list[Option]:
        """A spec for each setting. The parameter written last varies fastest."""
        axes = [
            _nested(name, p, context) if isinstance(p, Step) else p
            for name, p in self.params.items()
        ]
        options = []
        for choice in product(*axes):
            params = {name: option.value for name, option in zip(self.params, choice, strict=True)}
            if params.get("random_state") is None:
                params.pop("random_state", None)
            swept = {path: value for option in choice for path, value in option.swept.items()}
            options.append(
                Option(replace(self.target.spec, params=params, fit_on=self.fit_on), swept)
            )
        required = {name for name, value in self.target.defaults.items() if value is REQUIRED}
        # What is missing has been reported, and would only fail again here.
        if required <= {*self.params, "random_state"}:
            specs = [option.value for option in options]
            vet(specs, self.target, self.position, self.node, context.faults)
        return options


def read_step(node: Node, position: Position, context: Context) -> Step:
    """The step less its faulty parameters, which go to `context.faults`."""
    given = dict(node.value) if node.is_mapping else {"use": node}
    own = {key_form(key): given.pop(key) for key in list(given) if key_form(key) in STEP_KEYS}
    if "use" not in own:
        advice = next(filter(None, map(typing_advice, given)), "")
        raise node.error(f"a step needs `use`, as in {{use: mlknn, k: 10}}.{advice}")
    if not own["use"].text.strip():
        raise own["use"].must_be("a step", "one method's name, or a mapping with `use`")
    try:
        target = find_target(own["use"].text.strip(), position, context.folder)
    except ConfigError as error:
        raise own["use"].error(str(error)) from None
    fit_on: Literal["train", "all"] = "train"
    with context.faults.caught():
        if "fit_on" in own and own["fit_on"].choice("fit_on", ("train", "all")) == "all":
            fit_on = "all"
    return Step(node, target, position, fit_on, _read_params(node, given, target, context))


def _read_params(
    node: Node, given: dict[str, Node], target: Target, context: Context
) -> dict[str, list[Option] | Step]:
    use, faults = target.spec.use, context.faults
    if target.takes_any:
        # `**params` takes a misspelt name without complaint.
        for key in given.keys() - target.defaults.keys():
            if advice := suggest(key, target.defaults):
                note(f"{given[key].key_place}: {use} does not declare {key!r}.{advice}")
    else:
        see = "" if ":" in use else f" See `mlexp methods {use}`."
        known = [*target.defaults, "fit_on"]
        given = faults.fields(replace(node, value=given), f"{use} has no parameter", known, see)
    params: dict[str, list[Option] | Step] = {}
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
            params[name] = _read_param(name, _default(name, target, node), target, context)
    return params


def _default(name: str, target: Target, step: Node) -> Node:
    value = target.defaults[name]
    return Node({"literal": Node(value, step.place)}, step.place)


def _read_param(name: str, node: Node, target: Target, context: Context) -> list[Option] | Step:
    check = target.checks.get(name)
    if check and node.is_list:
        # A list that is one valid value, such as a chain's order, is no sweep.
        with suppress(ValueError):
            return [Option(check.parse(node.data), {})]
    values = sweep_of(node, context)
    if values is None:
        value = _read_value(name, literal(node), target, context)
        return value if isinstance(value, Step) else [Option(value, {})]
    _note_doubts(name, node, target)
    distinct: dict[str, Option] = {}
    labels: dict[str, str] = {}
    for item in values:
        value = _read_value(name, item, target, context)
        if not isinstance(value, Step):
            distinct.setdefault(repr(value), Option(value, {name: value}))
            continue
        context.check_size(item, len(distinct) + value.size)
        for spec, _ in value.expand(context):
            label = _label(spec, value)
            if labels.setdefault(label, spec.digest) != spec.digest:
                label += f"#{len(distinct) + 1}"
            distinct.setdefault(spec.digest, Option(spec, {name: label}))
    return list(distinct.values())


def _read_value(name: str, node: Node, target: Target, context: Context) -> Any:
    check = target.checks.get(name)
    if isinstance(check, Learner):
        if check.unset and (node.value is None or _has_only_parameters(node)):
            use = {"use": Node(check.unset, node.place, check.unset)}
            node = replace(node, value=use | (node.value or {}))
        return None if node.value is None else read_step(node, Position.BASE, context)
    if name == "folder" and target.spec.use in IMPORTED:
        return str(locate(node.text or str(node.value), context.folder).absolute())
    if check:
        return node.checked(f"{target.spec.use}: {name}", check)
    if _names_code(node):
        return read_step(node, Position.ARGUMENT, context)
    return _foreign_value(name, node, target.defaults.get(name))


def _has_only_parameters(node: Node) -> bool:
    """As in `base: {min_leaf: 5}`, which means the default learner."""
    return node.is_mapping and "use" not in map(key_form, node.value)


def _foreign_value(name: str, node: Node, default: Any) -> Any:
    """A value as Python code expects it, going by the parameter's default."""
    if isinstance(default, bool) and node.text.lower() in FLAGS:
        return FLAGS[node.text.lower()] == "true"
    number = resolve(node.text)
    if type(default) in (int, float) and type(number) in (int, float):
        is_count = type(default) is int and "e" in node.text.lower() and number.is_integer()
        return int(number) if is_count else number
    if node.text.endswith("%"):
        with suppress(ValueError):
            # scikit-learn's `percentile` counts to 100.
            return float(node.text[:-1]) if "percent" in name else Number().parse(node.text)
    try:
        json.dumps(node.data, sort_keys=True)
    except TypeError:
        raise node.must_be(name, "a mapping whose keys are all text or all numbers") from None
    return node.data


def _names_code(node: Node) -> bool:
    if node.is_mapping:
        return "use" in node.value
    home, colon, _ = node.text.rpartition(":")
    return bool(colon) and (
        home.endswith(".py") or ("." in home and bool(IMPORT_PATH.fullmatch(node.text)))
    )


def _note_doubts(name: str, node: Node, target: Target) -> None:
    values = [item.value for item in node.items]
    if not node.is_list or not all(isinstance(value, int | float) for value in values):
        return
    if target.is_foreign and isinstance(target.defaults.get(name), tuple | list):
        note(
            f"{node.place}: {name}: {values} is a sweep, with one number in each setting. "
            f"For one list, write {{literal: {values}}}."
        )
    has_one = any(type(value) is int and value == 1 for value in values)
    if isinstance(target.checks.get(name), Size) and has_one and min(values) < 1:
        note(f"{node.place}: in {name}, 1 means one feature. For all of them, write 100%.")


def _nested(name: str, step: Step, context: Context) -> list[Option]:
    return [
        Option(spec, {f"{name}.{path}": value for path, value in swept.items()})
        for spec, swept in step.expand(context)
    ]


def _label(spec: Spec, step: Step | None = None) -> str:
    """A learner among others in a sweep: `c45`, or `c45(confidence=0.1)`."""
    written = set(map(key_form, step.node.value)) if step and step.node.is_mapping else set()
    shown = [
        f"{name}={_label(value) if isinstance(value, Spec) else value}"
        for name, value in spec.params.items()
        if key_form(name) in written
    ]
    name = spec.use.rpartition(":")[2]
    return f"{name}({' '.join(shown)})" if shown else name
