"""Rows of decimal numbers, from bytes straight into an array, rounded as `float` rounds them."""

from fractions import Fraction
from functools import cache

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import inlined, kernel

LARGEST_POWER = 270
"""Beyond this, the small terms of a product could underflow."""
MOST_DIGITS = 19

_END, _SPACE, _QUOTE, _PLUS, _MINUS, _POINT, _UNKNOWN = b'\n "+-.?'
_A, _E, _N = b"aen"
_LOWER = 32
# Unsigned positions spare every access the test for a negative index.
_ONE, _NINE, _TEN, _ZERO_DIGIT = map(np.uint64, (1, 9, 10, ord("0")))


@cache
def powers_of_ten() -> FloatArray:
    """Each power as a float, and what that float falls short by."""
    powers = [Fraction(10) ** power for power in range(-LARGEST_POWER, LARGEST_POWER + 1)]
    return np.array([(float(power), float(power - Fraction(float(power)))) for power in powers])


@kernel
def parse_rows(
    text: np.ndarray,
    separator: int,
    allows_empty: bool,
    tens: FloatArray,
    cells: FloatArray,
    starts: IndexArray,
    lines: IndexArray,
    unread: BoolArray,
) -> int:
    """Fill `cells` from lines that each end in LF, and return the number of rows.

    Empty rows are skipped. `lines` gets each row's line, from 0, and `starts` the offset of each
    cell and of one more. `?`, `NA` and `NaN` are missing. Any other cell that is not a plain number
    marks its column as `unread`. The result is -1 if a row has the wrong length, or a quoted cell
    spans lines.
    """
    width, row, line, at = cells.shape[1], 0, 0, np.uint64(0)
    while at < np.uint64(len(text)):
        ahead = at
        while text[ahead] == _SPACE or text[ahead] == separator:
            ahead += _ONE
        if text[ahead] == _END:
            at, line = ahead + _ONE, line + 1
            continue
        if row == len(cells):
            return -1
        for column in range(width):
            if column and text[at - _ONE] == _END:
                return -1
            while text[at] == _SPACE:
                at += _ONE
            start = at
            value, at = _number(text, at, tens)
            while text[at] == _SPACE and separator != _SPACE:
                at += _ONE
            if value != value or (text[at] != separator and text[at] != _END):
                value, at = np.nan, _end_of_cell(text, start, separator)
                if text[at] != separator and text[at] != _END:
                    return -1
                if not (_is_missing(text, start, at) or (at == start and allows_empty)):
                    unread[column] = True
            cells[row, column], starts[row, column] = value, start
            at += _ONE
        starts[row, width] = at
        while text[at - _ONE] != _END:
            if text[at] != separator and text[at] != _SPACE and text[at] != _END:
                return -1
            at += _ONE
        lines[row] = line
        row, line = row + 1, line + 1
    return row


@inlined
def _number(text: np.ndarray, at: np.uint64, tens: FloatArray) -> tuple[float, np.uint64]:
    """The number that starts here, or NaN, and the position after it."""
    sign = 1.0 - 2.0 * (text[at] == _MINUS)
    at += np.uint64((text[at] == _MINUS) | (text[at] == _PLUS))
    start, power = at, np.int64(0)
    whole, at = _digits(text, at, np.uint64(0))
    count = np.int64(at - start)
    if text[at] == _POINT:
        point = at + _ONE
        whole, at = _digits(text, point, whole)
        power = -np.int64(at - point)
        count -= power
    if count == 0:
        return np.nan, at
    while count > MOST_DIGITS:
        if text[start] != _ZERO_DIGIT and text[start] != _POINT:
            return np.nan, at
        count -= text[start] != _POINT
        start += _ONE
    if text[at] | _LOWER == _E:
        at += _ONE
        is_small = text[at] == _MINUS
        start = at + np.uint64(is_small | (text[at] == _PLUS))
        exponent, at = _digits(text, start, np.uint64(0))
        if not 0 < np.int64(at - start) < 5:
            return np.nan, at
        power += -np.int64(exponent) if is_small else np.int64(exponent)
    return sign * _scaled(whole, power, tens), at


@inlined
def _digits(text: np.ndarray, at: np.uint64, whole: np.uint64) -> tuple[np.uint64, np.uint64]:
    digit = np.uint64(text[at]) - _ZERO_DIGIT
    while digit <= _NINE:
        whole, at = whole * _TEN + digit, at + _ONE
        digit = np.uint64(text[at]) - _ZERO_DIGIT
    return whole, at


@inlined
def _scaled(whole: np.uint64, power: np.int64, tens: FloatArray) -> float:
    """The float nearest to whole × 10^power; NaN if it is too close to a tie to tell."""
    high = float(whole)
    if high < 2.0**53 and -22 <= power <= 0:  # both floats are exact
        return high / tens[LARGEST_POWER - power, 0] if power else high
    if abs(power) > LARGEST_POWER:
        return np.nan
    low = float(np.int64(whole - np.uint64(high)))
    ten, rest = tens[LARGEST_POWER + power, 0], tens[LARGEST_POWER + power, 1]
    # Dekker's product: `product + error` is exactly `high * ten`.
    product = high * ten
    (a, b), (c, d) = _halves(high), _halves(ten)
    error = ((a * c - product) + a * d + b * c) + b * d
    tail, doubt = error + (high * rest + low * ten), product * 2.0**-95
    above, below = product + (tail + doubt), product + (tail - doubt)
    return above if above == below else np.nan


@inlined
def _halves(value: float) -> tuple[float, float]:
    spread = value * (2.0**27 + 1)
    high = spread - (spread - value)
    return high, value - high


@inlined
def _end_of_cell(text: np.ndarray, at: np.uint64, separator: int) -> np.uint64:
    """Where a cell of text ends; or its opening quote, if the line does not close that."""
    start = at
    while text[at] == _QUOTE:  # again after a doubled quote
        at += _ONE
        while text[at] != _QUOTE:
            if text[at] == _END:
                return start
            at += _ONE
        at += _ONE
    while text[at] != separator and text[at] != _END:
        at += _ONE
    return at


@inlined
def _is_missing(text: np.ndarray, start: np.uint64, end: np.uint64) -> bool:
    length = np.int64(end - start)
    if length == 2 or (length == 3 and text[end - _ONE] | _LOWER == _N):
        return bool(text[start] | _LOWER == _N and text[start + _ONE] | _LOWER == _A)
    return bool(length == 1 and text[start] == _UNKNOWN)
