"""The methods as `mlexp methods` shows them. Run as a module, it prints docs/methods.md."""

import inspect
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from mlexp.config.step_lookup import ABSENT, no_such_method
from mlexp.errors import ConfigError, plain
from mlexp.methods import registry
from mlexp.methods.base import Grade, Method
from mlexp.methods.external.imported import IMPORTED, REQUIRED
from mlexp.methods.parameters import Learner, Parameter

WIDTH = 100
GRADES = {
    Grade.VERIFIED: "matches numbers from the original code or a published table",
    Grade.DEFINED: "follows a published definition, and is tested against a slow, literal version",
    Grade.RECONSTRUCTED: "was rebuilt from prose, so its results rest on the choices listed",
}
FAMILIES = {
    "classifier": "Classifiers",
    "selector": "Feature selectors",
    "projection": "Projections",
    "preprocessing": "Preprocessing",
    "imported": "Results from other programs",
}
ABSENCE = (
    f"{', '.join(ABSENT[:-1])} and {ABSENT[-1]}, three rivals in the MFSLM paper, are absent: "
    "their definitions could not be recovered. Import their rankings, or give their published "
    "figures to `mlexp compare`."
)
OWN = (
    "A step may also be your own function (`./mine.py:rank`) or any scikit-learn estimator "
    "(`sklearn.svm:LinearSVC`). `mlexp init own-method` writes an example."
)
PARAMETER_COLUMNS = ("Parameter", "Default", "Meaning", "Values")


def overview() -> str:
    parts = []
    for family, methods in _families():
        lines = [family]
        for method in methods:
            head = f"  {method.name:12} {getattr(method, 'grade', ''):14} "
            defaults = ", ".join(f"{n}={_default(p)}" for n, p in method.parameters().items())
            lines.append(_wrap(_paragraphs(method)[0], head))
            lines += [_wrap(defaults, " " * len(head))] if defaults else []
        parts.append("\n".join(lines))
    grades = "\n".join(_wrap(meaning, f"  {grade:15}") for grade, meaning in GRADES.items())
    more = "`mlexp methods NAME` shows a method's parameters, citation and choices."
    return "\n\n".join([*parts, f"Grades\n{grades}", _wrap(ABSENCE), _wrap(OWN), more])


def details(name: str) -> str:
    method = IMPORTED.get(plain(name)) or registry.find(name)
    if method is None:
        raise ConfigError(f"mlexp methods: {no_such_method(name)}")
    parts = [f"{method.name} ({method.role})", *map(_wrap, _paragraphs(method))]
    parts.append("\n".join(_wrap(text, f"{label + ':':10}") for label, text in _facts(method)))
    if rows := _parameters(method):
        lines = [
            f"  {name} (default {default})\n{_wrap(f'{meaning}. Takes {values}.', ' ' * 6)}"
            for name, default, meaning, values in rows
        ]
        parts.append("\n".join(["Parameters", *lines]).replace("default required", "required"))
    if method.choices:
        parts.append("\n".join(["Choices", *(_wrap(text, "  - ") for text in method.choices)]))
    return "\n\n".join(filter(None, parts))


def markdown() -> str:
    families = list(_families())
    index = [
        (family, ", ".join(f"[`{method.name}`](#{method.name})" for method in methods))
        for family, methods in families
    ]
    parts = [
        "# Methods",
        "<!-- Generated: python -m mlexp.config.manual > docs/methods.md -->",
        _table(index, ("Family", "Methods")),
        _table(list(GRADES.items()), ("Grade", "The method")),
        _wrap(ABSENCE),
        _wrap(f"{OWN} See [A first study](first-study.md)."),
    ]
    for family, methods in families:
        parts.append(f"## {family}")
        for method in methods:
            parts += [f"### {method.name}", *map(_wrap, _paragraphs(method))]
            parts.append(
                "\n".join(_wrap(f"{label}: {text}", "- ") for label, text in _facts(method))
            )
            if rows := _parameters(method):
                coded = [(f"`{name}`", f"`{default}`", *rest) for name, default, *rest in rows]
                parts.append(_table(coded, PARAMETER_COLUMNS))
            if method.choices:
                parts += ["Choices:", "\n".join(_wrap(text, "- ") for text in method.choices)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _families() -> Iterator[tuple[str, list[type[Method]]]]:
    for role, methods in groupby(registry.builtins().values(), lambda method: method.role):
        yield FAMILIES[role], list(methods)
    yield FAMILIES["imported"], list(IMPORTED.values())


def _paragraphs(method: type[Method]) -> list[str]:
    return [" ".join(text.split()) for text in inspect.cleandoc(method.__doc__ or "").split("\n\n")]


def _facts(method: type[Method]) -> Iterator[tuple[str, str]]:
    if grade := getattr(method, "grade", None):
        yield "Grade", f"{grade}: it {GRADES[grade]}"
    if source := method.citation:
        authors = [name.partition(",")[0] for name in source.authors]
        names = " and ".join(filter(None, [", ".join(authors[:-1]), authors[-1]]))
        names = names.replace(" and others", " et al.")
        parts = f"{names} {source.year or ''}", source.title, source.journal or source.booktitle
        yield "Citation", ". ".join(part.strip().rstrip(".") for part in parts if part) + "."
    if method.aliases:
        yield "Alias", ", ".join(method.aliases)
    if not method.uses_labels:
        yield "Labels", "not used, so it accepts `fit_on: all`"


def _parameters(method: type[Method]) -> list[tuple[str, ...]]:
    return [
        (name, _default(parameter), parameter.help.rstrip("."), str(parameter.check))
        for name, parameter in method.parameters().items()
    ]


def _default(parameter: Parameter) -> str:
    value = parameter.default
    if value is None:
        return (isinstance(parameter.check, Learner) and parameter.check.unset) or "null"
    if value is REQUIRED:
        return "required"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _wrap(text: str, head: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=head, subsequent_indent=" " * len(head), break_on_hyphens=False
    )


def _table(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines
    )


if __name__ == "__main__":
    print(markdown(), end="")
