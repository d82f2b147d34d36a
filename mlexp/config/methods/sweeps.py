"""The values that a parameter takes: one, a list, a range, or some for each dataset."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from mlexp.config.located_values import Faults, Node, key_form
from mlexp.errors import plain, suggest

MOST_TRIALS = 1_000_000
RANGE_KEYS = ("from", "to", "step", "times")


@dataclass
class Context:
    """What reading a method needs to know of the rest of the config."""

    faults: Faults
    folder: Path = Path()
    splits: int = 1
    dataset_names: Collection[str] | None = None
    """What `by_dataset` may name; None for anything."""
    dataset: str = ""
    depends_on_dataset: bool = False
    range_values: int = 0
    inner_folds: int = 0
    seed: int = 0

    def check_size(self, node: Node, settings: int) -> None:
        if (trials := settings * self.splits) > MOST_TRIALS:
            count = f"{trials:,}" if trials < 10**15 else "too many"
            raise node.error(
                f"this sweep takes the run to {count} trials (settings x datasets x splits"
                f"{', with their inner folds' * bool(self.inner_folds)}), over the limit of "
                f"{MOST_TRIALS:,} (1 million). Use fewer values or folds, or a larger step."
            )


def for_dataset(node: Node, context: Context) -> Node:
    """The node itself, or its `by_dataset` entry for the dataset in hand."""
    if (table := _wrapped(node, "by_dataset")) is None:
        return node
    if not table.is_mapping:
        raise table.must_be("by_dataset", "a mapping such as {yeast: 10, default: 50}")
    context.depends_on_dataset = True
    if context.dataset_names is not None:
        known = {"default", *map(plain, context.dataset_names)}
        for name, value in table.value.items():
            if plain(name) not in known:
                advice = suggest(name, ["default", *context.dataset_names])
                context.faults.add(f"{value.key_place}: there is no dataset {name!r}.{advice}")
    by_name = {plain(name): value for name, value in table.value.items()}
    chosen: Node | None = table.value.get(context.dataset) or by_name.get(plain(context.dataset))
    if chosen := chosen or by_name.get("default"):
        return chosen
    raise table.error(f"by_dataset has no value for {context.dataset!r}. Add it, or a `default`.")


def literal(node: Node) -> Node:
    return _wrapped(node, "literal") or node


def sweep_of(node: Node, context: Context) -> list[Node] | None:
    """The values of a list or a range; None for a single value. A list may hold ranges."""
    if not node.is_list and not _is_range(node):
        return None
    if not node.value:
        raise node.error("this sweep is empty. For an empty list, write {literal: []}.")
    return [
        value
        for item in node.items
        for value in (_range(item, context) if _is_range(item) else [literal(item)])
    ]


def _wrapped(node: Node, word: str) -> Node | None:
    if not node.is_mapping or word not in map(key_form, node.value):
        return None
    if len(node.value) > 1:
        raise node.error(f"`{word}` must be the only key here. Move the others inside it.")
    (inner,) = node.value.values()
    return inner


def _is_range(node: Node) -> bool:
    keys = set(map(key_form, node.value)) if node.is_mapping else set()
    return "use" not in keys and not keys.isdisjoint(RANGE_KEYS)


def _range(node: Node, context: Context) -> list[Node]:
    fields = context.faults.fields(node, "a range has no key", RANGE_KEYS)
    if "from" not in fields or "to" not in fields:
        raise node.error("a range needs both ends, as in {from: 10, to: 100, step: 10}.")
    # Decimals, so that 0.1 + 0.2 is 0.3 and the far end is reached exactly.
    numbers = {key: _decimal(key, value) for key, value in fields.items()}
    percent = {value.text.strip().endswith("%") for key, value in fields.items() if key != "times"}
    if len(percent) > 1:
        raise node.error("write all of a range's numbers as percentages, or none.")
    points = (_geometric if "times" in numbers else _arithmetic)(node, numbers, context)
    if percent.pop():
        return [Node(f"{point}%", node.place, f"{point}%") for point in points]
    is_whole = all(number == int(number) for number in numbers.values()) and not any(
        "." in value.text for value in fields.values()
    )
    return [Node((int if is_whole else float)(point), node.place) for point in points]


def _arithmetic(node: Node, numbers: dict[str, Decimal], context: Context) -> Iterator[Decimal]:
    start, stop, step = numbers["from"], numbers["to"], numbers.get("step", Decimal(1))
    if not step or (stop - start) * step < 0:
        raise node.error(f"this range never gets from {start} to {stop} in steps of {step}.")
    if 0 < stop - start < 1 and "step" not in numbers:
        raise node.error("this range is shorter than its default step of 1. Give it a `step`.")
    return (start + index * step for index in _indices((stop - start) / step, node, context))


def _geometric(node: Node, numbers: dict[str, Decimal], context: Context) -> Iterator[Decimal]:
    start, stop, factor = numbers["from"], numbers["to"], numbers["times"]
    if "step" in numbers:
        raise node.error("a range takes `step` or `times`, not both.")
    if start * stop <= 0 or factor <= 0 or not factor.ln() or (stop / start).ln() * factor.ln() < 0:
        raise node.error(f"multiplying by {factor} never gets from {start} to {stop}.")
    steps = (stop / start).ln() / factor.ln()
    return (start * factor**index for index in _indices(steps, node, context))


def _indices(steps: Decimal, node: Node, context: Context) -> range:
    count = int(steps + Decimal("1e-9")) + 1
    context.check_size(node, context.range_values + count)
    context.range_values += count - 1
    return range(count)


def _decimal(name: str, node: Node) -> Decimal:
    """Also a power such as 2^-10, as papers write their grids."""
    base, is_power, exponent = node.text.strip().removesuffix("%").partition("^")
    try:
        number = Decimal(base) ** Decimal(exponent) if is_power else Decimal(base)
    except ArithmeticError:
        raise node.must_be(f"`{name}`", "a number") from None
    if not number.is_finite() or abs(number.adjusted()) > 300:
        raise node.must_be(f"`{name}`", "a finite number")
    return number
