"""The `report` of a config: what the tables and figures show. It changes no trial."""

from collections.abc import Collection
from typing import Any

from mlexp.config.located_values import Faults, Node
from mlexp.config.picks import read_picks
from mlexp.core import report_options
from mlexp.core.experiment import Experiment
from mlexp.core.picks import rule_by_parameter
from mlexp.core.report_options import ALPHAS, DIGITS, KEYS, LATEX_FORMS, condition_name, matching
from mlexp.errors import suggest
from mlexp.methods.parameters import Number, Whole


def read_report(
    node: Node, experiment: Experiment, faults: Faults, narrowed: Collection[str] = ()
) -> dict[str, Any]:
    """The keys that are given, as JSON data, with each name as the rest of the config spells it.

    `narrowed` are the config's keys that `--set` has replaced. The report may name what they lack.
    """
    if not node.is_mapping:
        faults.add(node.must_be("report", "a mapping, such as {control: Mine, digits: 3}"))
        return {}
    fields = faults.fields(node, "report has no key", KEYS)
    given = {key: value for key, value in fields.items() if value.value is not None}
    options = faults.each(given, _Reader(experiment, faults, narrowed).read)
    options = {key: option for key, option in options.items() if option}
    control = options.get("control")
    if control and control not in options.get("methods", [control]):
        faults.add(f"{node.key_place}: the control {control!r} is not among the report's methods.")
    elif any(control in some for some in options.get("ablations", {}).values()):
        faults.add(f"{node.key_place}: the control {control!r} is an ablation, and is not ranked.")
    elif control and _never_has_one_figure(experiment, control, options.get("pick")):
        faults.add(
            f"{node.key_place}: the control {control!r} has a figure for each setting. Add a "
            "`pick` that gives it one: mean, inner-cv or best-on-test."
        )
    return options


def _never_has_one_figure(experiment: Experiment, heading: str, pick: str | None) -> bool:
    entry = next(entry for entry in experiment.methods if entry.heading == heading)
    picks = [experiment.rules[pick]] if pick else experiment.rules.values()
    return any(len(settings) > 1 for settings in entry.settings.values()) and all(
        "each" in rule_by_parameter(rules, entry).values() for rules in picks
    )


class _Reader:
    def __init__(self, experiment: Experiment, faults: Faults, narrowed: Collection[str]) -> None:
        self._faults, self._narrowed = faults, narrowed
        self._known = {
            "methods": [entry.heading for entry in experiment.methods],
            "datasets": [source.name for source in experiment.datasets],
            "metrics": list(experiment.metrics),
            "conditions": [condition.name for condition in experiment.protocol.conditions],
            "picks": list(experiment.picks),
        }

    def read(self, key: str, node: Node) -> Any:
        match key:
            case "alpha":
                return node.checked("alpha", Number(least=ALPHAS[0], below=ALPHAS[1]))
            case "digits":
                if (digits := node.checked("digits", Whole(DIGITS[0]))) > DIGITS[1]:
                    raise node.must_be("digits", f"at most {DIGITS[1]}")
                return digits
            case "control":
                return self._name("methods", node, node.name("control"))
            case "pick":
                labels = [node.text] if "=" in node.text else list(read_picks(node, self._faults))
                if len(labels) > 1:
                    raise node.must_be("the report's pick", "one of the config's picks")
                return labels and self._name("picks", node, labels[0])
            case "latex":
                if node.text not in LATEX_FORMS:
                    raise node.must_be("latex", f"one of {', '.join(LATEX_FORMS)}")
                return node.text
            case "latex_width":
                try:
                    report_options.points(node.text)
                except ValueError:
                    raise node.must_be("latex_width", report_options.WIDTH_HINT) from None
                return node.text
            case "latex_names":
                return self._latex_names(node)
            case "rope":
                try:
                    report_options.rope_of(node.text)
                except ValueError:
                    raise node.must_be("rope", report_options.ROPE_HINT) from None
                return node.text
            case "ablations":
                return self._ablations(node)
            case "tables" | "figures":
                try:
                    kinds = [report_options.file_choice(key, item.text) for item in node.listed]
                except ValueError as error:
                    raise node.error(str(error)) from None
                return kinds or ["none"]
        items = [node] if node.text in self._known[key] else node.listed
        names = (self._name(key, item, item.name(f"each of the report's {key}")) for item in items)
        return list(dict.fromkeys(filter(None, names)))

    def _name(self, kind: str, node: Node, word: str) -> str | None:
        known = self._known[kind]
        name = matching(condition_name(word) if kind == "conditions" else word, known)
        if name is None and {"conditions": "protocol", "picks": "pick"}.get(kind, kind) not in (
            self._narrowed
        ):
            hint = suggest(word, known) or f" It has: {', '.join(known) or 'none'}."
            raise node.error(f"the config has no {kind[:-1]} {word!r} to report.{hint}")
        return name

    def _ablations(self, node: Node) -> dict[str, list[str]]:
        if not node.is_mapping:
            raise node.must_be("ablations", "a mapping, such as {Mine: [Mine-a, Mine-b]}")
        found = {self._name("methods", at, word): at for word, at in node.value.items()}
        variants = {name: self.read("methods", at) for name, at in found.items() if name}
        if both := [name for some in variants.values() for name in some if name in variants]:
            raise node.error(f"{both[0]!r} has ablations, so it cannot be one.")
        return variants

    def _latex_names(self, node: Node) -> dict[str, str]:
        if not node.is_mapping:
            raise node.must_be("latex_names", r"a mapping, such as {Mine: '$\alpha$-MFS'}")
        known, names = [*self._known["methods"], *self._known["datasets"]], {}
        for word, value in node.value.items():
            text = value.name(f"the LaTeX name of {word}")
            if not text.isprintable():
                raise value.error(
                    f"the LaTeX name of {word} holds a control character. Put it in single quotes: "
                    "in double quotes, YAML reads a backslash as an escape."
                )
            if name := matching(word, known):
                names[name] = text
            elif not {"methods", "datasets"}.intersection(self._narrowed):
                raise value.error(
                    f"the config has no method or dataset {word!r}.{suggest(word, known)}"
                )
        return names
