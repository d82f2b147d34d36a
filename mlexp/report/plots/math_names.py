"""LaTeX names in the PDF of a figure, as far as matplotlib can set them."""

import re
from collections.abc import Mapping
from typing import Any

from mlexp.report.wording import name_pattern

MARK = "\ue000"
"""Starts a text whose dollar signs enclose formulas. In any other they are plain text."""
SETTABLE = re.compile(r"(\$[^$]+\$|[^$\\{}~^_&#%])+")
DATA_FIELDS = ("xs", "ys", "grid")


def spelt(data: Any, names: Mapping[str, str]) -> Any:
    """A plot's data with the names replaced. `names` has them all, each with its spelling or ""."""
    pattern = name_pattern(names)

    def text(value: str) -> str:
        parts = pattern.split(value)
        if not any(names[name] for name in parts[1::2]):
            return value
        plain = [part.replace("$", r"\$") for part in parts]
        return MARK + "".join((n % 2 and names[parts[n]]) or part for n, part in enumerate(plain))

    def walk(value: Any) -> Any:
        if isinstance(value, str):
            return text(value)
        if hasattr(value, "_fields"):
            fields = (name for name in value._fields if name not in DATA_FIELDS)
            return value._replace(**{name: walk(getattr(value, name)) for name in fields})
        return type(value)(map(walk, value)) if isinstance(value, list | tuple) else value

    return walk(data)


def set_formulas(figure: Any) -> None:
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        if MARK in text.get_text():
            text.set(text=text.get_text().replace(MARK, ""), parse_math=True)
