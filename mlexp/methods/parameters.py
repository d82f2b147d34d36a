"""A method's parameters. One declaration gives the default, the check and the help."""

import dataclasses
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module
from numbers import Integral, Real
from typing import Any, cast

SHARE_SLACK = 1e-9
"""Keeps 0.07 x 100, which is 7.000000000000001, from rounding up to 8."""


class Check(ABC):
    """The values that a parameter takes. `str()` completes "must be ..."."""

    @abstractmethod
    def parse(self, value: Any) -> Any:
        """The value in canonical form, so that two spellings share a result; or ValueError."""


@dataclass(frozen=True)
class Whole(Check):
    least: int = 1

    def parse(self, value: Any) -> int:
        number = _number(value)
        if number != int(number) or number < self.least or isinstance(value, str):
            raise ValueError(value)
        return int(value)

    def __str__(self) -> str:
        return f"a whole number, at least {self.least}"


@dataclass(frozen=True)
class Number(Check):
    """A real number, also written as a percentage. `above` and `below` exclude their bounds."""

    least: float | None = None
    most: float | None = None
    above: float | None = None
    below: float | None = None

    def parse(self, value: Any) -> float:
        number = _number(value)
        if (
            (self.least is not None and number < self.least)
            or (self.most is not None and number > self.most)
            or (self.above is not None and number <= self.above)
            or (self.below is not None and number >= self.below)
        ):
            raise ValueError(value)
        return number

    def __str__(self) -> str:
        bounds = {
            "at least": self.least,
            "above": self.above,
            "at most": self.most,
            "below": self.below,
        }
        words = [f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None]
        return f"a number {' and '.join(words)}".rstrip()


class Size(Check):
    """A count, or a share. A share's canonical form is text, to keep 100% apart from 1."""

    def parse(self, value: Any) -> int | str:
        number = _number(value)
        if isinstance(value, str) or (not isinstance(value, Integral) and number <= 1):
            return f"{100 * SHARE.parse(number):.12g}%"
        return Whole().parse(value)

    def __str__(self) -> str:
        return "a count such as 30, or a share such as 0.2 or 20%"


class Flag(Check):
    def parse(self, value: Any) -> bool:
        # NumPy's booleans print as Python's do.
        word = str(value).lower()
        if word not in ("true", "yes", "on", "false", "no", "off"):
            raise ValueError(value)
        return word in ("true", "yes", "on")

    def __str__(self) -> str:
        return "true or false"


class OneOf(Check):
    def __init__(self, *words: str) -> None:
        self.words = words

    def parse(self, value: Any) -> str:
        if not isinstance(value, str) or value.lower() not in self.words:
            raise ValueError(value)
        return value.lower()

    def __str__(self) -> str:
        return " or ".join(self.words)


class Text(Check):
    def parse(self, value: Any) -> str:
        if not isinstance(value, str) or not value.strip():
            raise ValueError(value)
        return value.strip()

    def __str__(self) -> str:
        return "a name"


class Either(Check):
    def __init__(self, *checks: Check) -> None:
        self.checks = checks

    def parse(self, value: Any) -> Any:
        for check in self.checks:
            try:
                return check.parse(value)
            except ValueError:
                continue
        raise ValueError(value)

    def __str__(self) -> str:
        return ", or ".join(map(str, self.checks))


class Nothing(Check):
    def parse(self, value: Any) -> None:
        if value is not None:
            raise ValueError(value)

    def __str__(self) -> str:
        return "null"


class Widths(Check):
    def parse(self, value: Any) -> list[int]:
        return [Whole().parse(n) for n in (value if isinstance(value, list | tuple) else [value])]

    def __str__(self) -> str:
        return "a whole number, or a list with one for each layer"


class Interval(Check):
    def parse(self, value: Any) -> list[float]:
        ends = list(map(_number, value)) if isinstance(value, list | tuple) else []
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise ValueError(value)
        return ends

    def __str__(self) -> str:
        return "two numbers, the lower first"


class Permutation(Check):
    def parse(self, value: Any) -> list[int]:
        if isinstance(value, str | dict) or not hasattr(value, "__len__"):
            raise ValueError(value)
        order = [Whole(0).parse(item) for item in value]
        if sorted(order) != list(range(len(order))):
            raise ValueError(value)
        return order

    def __str__(self) -> str:
        return "a list that holds each label's index once, counted from 0"


@dataclass(frozen=True)
class Learner(Check):
    """A classifier. In a config it is a step of its own."""

    unset: str | None = "c45"
    """The built-in that None stands for. Without one, None is the method's to interpret."""

    def parse(self, value: Any) -> Any:
        if value is not None and (isinstance(value, type) or not hasattr(value, "fit")):
            raise ValueError(value)
        return value

    def default(self) -> Any:
        """A new instance of the learner that None stands for.

        It is found by its file's name, since it is itself built on the code that asks for it.
        """
        members = vars(import_module(f"mlexp.methods.classifiers.{self.unset}"))
        return members[str(self.unset).upper()]()

    def __str__(self) -> str:
        return "a classifier"


class Members(Check):
    """Multi-label classifiers, or None. In a config, a list of steps or chains, and no sweep."""

    def parse(self, value: Any) -> list[Any] | None:
        if value is None:
            return None
        if not isinstance(value, list | tuple) or not value or any(v is None for v in value):
            raise ValueError(value)
        return [Learner().parse(member) for member in value]

    def __str__(self) -> str:
        return "a list of classifiers, or of chains that end in one"


SHARE = Number(above=0, most=1)


@dataclass(frozen=True)
class Parameter:
    default: Any
    check: Check
    help: str
    omit_default: bool = False
    extra: str = ""


def param(
    default: Any, check: Check, help: str, *, omit_default: bool = False, extra: str = ""
) -> Any:
    """Declare a field of a method.

    A parameter added to a released method needs `omit_default`, and a default that keeps the old
    results. It then stays out of the key at that default, so stored trials remain valid.
    `extra` is needed only by values other than the default.
    """
    parameter = Parameter(default, check, help, omit_default, extra)
    return dataclasses.field(default=default, metadata={"parameter": parameter})


def seed_param() -> Any:
    """Declare `random_state`."""
    return param(0, Either(Whole(0), Nothing()), "seed; a run derives it from the config's seed")


def share_of(share: float | str, total: int) -> int:
    """A share of `total` as a count, rounded up."""
    return min(total, max(1, math.ceil(_number(share) * total - SHARE_SLACK)))


def count_of(size: float | str, total: int) -> int:
    """A `Size` as a count. A given count is not capped at `total`."""
    parsed = Size().parse(size)
    return share_of(parsed, total) if isinstance(parsed, str) else parsed


def _number(value: Any) -> float:
    if isinstance(value, str) and value.strip().endswith("%"):
        number = float(f"{float(value.strip()[:-1]) / 100:.14g}")
    elif (
        isinstance(value, Real)
        and not isinstance(value, bool)
        and -1e300 < cast(float, value) < 1e300
    ):
        number = float(value)
    else:
        raise ValueError(value)
    if not math.isfinite(number):
        raise ValueError(value)
    return number
