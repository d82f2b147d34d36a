"""Reads a collection as Python, NumPy, R or JSON prints it. Nothing is evaluated."""

import ast
import io
import json
import tokenize
import warnings
from contextlib import suppress
from typing import Any

COLLECTIONS = frozenset(
    {"array", "Counter", "dict", "dict_keys", "frozenset", "Index", "list", "OrderedDict"}
    | {"set", "tensor", "tuple"}
)
R_VECTORS = frozenset({"c", "character", "integer"})
_SCALARS = ("str_", "bytes_", "bool", "int", "uint", "float")
_WORDS = {"true": True, "false": False, "True_": True, "False_": False}
_WORDS |= {"TRUE": True, "FALSE": False}
_NOTHING = ("null", "nan", "NaN", "NA")


class Numeral(str):
    """A number as it was written, since the tag `401.10` is not `401.1`."""


def parse(cell: str) -> Any:
    """Lists, dicts, text, numerals, booleans and None. Raises ValueError at anything else."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell, parse_int=Numeral, parse_float=Numeral, parse_constant=_none)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about escapes that Python does not know
            return _value(ast.parse(_with_commas(cell), mode="eval").body)
    except (SyntaxError, tokenize.TokenError, RecursionError, MemoryError, TypeError) as error:
        raise ValueError(cell) from error


def _none(_: str) -> None:
    return None


def _with_commas(cell: str) -> str:
    """NumPy leaves out the commas, and Python would join `'a' 'b'` into one text."""
    pieces, follows_item, end = [], False, (1, 0)
    for token in tokenize.generate_tokens(io.StringIO(cell).readline):
        if not token.string.strip():
            continue
        is_atom = token.type in (tokenize.STRING, tokenize.NUMBER, tokenize.NAME)
        if token.type == tokenize.COMMENT:
            raise ValueError(cell)
        is_sign = token.string == "-" and token.line[token.end[1] : token.end[1] + 1].isdigit()
        if follows_item and (is_atom or is_sign or token.string in "[{("):
            if token.start != end:
                pieces.append(",")
            elif token.string != "(":
                raise ValueError(cell)
        is_number = token.type == tokenize.NUMBER
        pieces.append(f"_numeral({token.string!r})" if is_number else token.string)
        follows_item, end = is_atom or token.string in "]})", token.end
    return " ".join(pieces)


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=bytes() as text):
            return text.decode()
        case ast.Constant(value=str() | bool() | None as value):
            return value
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            names = [key.id if isinstance(key, ast.Name) else _value(key) for key in keys]
            return dict(zip(names, map(_value, values), strict=True))
        case ast.UnaryOp(op=ast.USub(), operand=inner) if isinstance(
            size := _value(inner), Numeral
        ):
            return Numeral(f"-{size}")
        case ast.Name(id=word) | ast.Attribute(value=ast.Name(id="np"), attr=word):
            if word in _WORDS or word in _NOTHING:
                return _WORDS.get(word)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=arguments):
            return _call(name, [_value(argument) for argument in arguments])
    raise ValueError(node)


def _call(name: str, arguments: list[Any]) -> Any:
    if name == "_numeral":
        return Numeral(arguments[0].removesuffix("."))
    if name in R_VECTORS and (name == "c" or arguments == ["0"]):
        return arguments if name == "c" else []
    if name in COLLECTIONS and len(arguments) <= 1:
        return arguments[0] if arguments else []
    if name.startswith(_SCALARS) and len(arguments) == 1:
        return arguments[0]
    raise ValueError(name)
