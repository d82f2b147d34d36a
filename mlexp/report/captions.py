"""What a reader must know about a table or a plot.

A caption holds what an author would keep. Warnings go in the notes below it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from mlexp.core.conditions import KINDS
from mlexp.core.report_options import rules_of
from mlexp.io.filenames import slug
from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.inputs.benchmark import Benchmark
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import level_of
from mlexp.report.table import Cell
from mlexp.report.wording import SIZE_PARAMETERS, in_sentence, listed

LONGEST_NAME = 120
RECONSTRUCTED, SEES_TEST_ROWS, QUOTED = "†", "‡", "§"
SIGNS = {
    RECONSTRUCTED: "Reconstructed from its paper's prose",
    SEES_TEST_ROWS: "A step saw the test rows (fit_on: all)",
    QUOTED: "Quoted",
}
OPENING = "Methods are evaluated with"
BIASED = "so the estimate is optimistically biased"


def stem(comparison: Comparison, *parts: str) -> str:
    """What a table's or a plot's files are named after. `Contents` makes it safe."""
    given = filter(None, [*parts, comparison.label, comparison.condition])
    return "\t".join(part if re.search("[a-zA-Z0-9]", part) else slug(part) for part in given)


def titled(title: str, comparison: Comparison) -> str:
    return f"{title} ({scope})" if (scope := scope_of(comparison)) else title


def scope_of(comparison: Comparison) -> str:
    label = "best over the sweep" if comparison.label == "best" else comparison.label
    return "; ".join(filter(None, [label, comparison.condition]))


def method_cell(study: Study, name: str) -> Cell:
    contender = study.methods[name]
    signs = {
        RECONSTRUCTED: contender.reconstructed,
        SEES_TEST_ROWS: contender.sees_test_rows,
        QUOTED: bool(study.runs) and not contender.runs,
    }
    return Cell(name, flags="".join(sign for sign, applies in signs.items() if applies))


def method_label(study: Study, name: str) -> str:
    return name + method_cell(study, name).flags


def key_to_signs(study: Study, methods: Iterable[str], comparison: Comparison | None = None) -> str:
    """For the foot of a plot, which may be shown without its notes."""
    methods = list(methods)
    used = "".join(method_cell(study, name).flags for name in methods)
    said = [f"{sign} {meaning}." for sign, meaning in SIGNS.items() if sign in used]
    if comparison and _chosen_on_test(study, [comparison], methods):
        said.append("Parameters were chosen on the test rows (best-on-test).")
    return " ".join(said)


def caption(study: Study, comparisons: Sequence[Comparison], lead: str = OPENING) -> str:
    """The protocol, the condition, and how settings were picked."""
    if not study.runs:
        return f"The figures are quoted from {listed(source.name for source in study.sources)}."
    damage = [damage_sentence(study, c.condition) for c in comparisons[:1] if c.condition]
    picked = pick_sentences(study, _picks(comparisons))
    return " ".join([f"{lead} {setup_phrase(study.runs)}.", *damage, *picked])


def setup_phrase(runs: Sequence[Run]) -> str:
    return " or ".join(dict.fromkeys(run.protocol for run in runs))


def damage_words(study: Study, kind: str, amount: str = "") -> str:
    """A sentence on what a kind of condition does, at that amount or else at x."""
    sentence = KINDS[kind].sentence.format(amount or ("a share x" if KINDS[kind].is_share else "x"))
    hides_entries = kind == "missing" and any(run.hides == "entries" for run in study.runs)
    return sentence.replace("positive ", "") if hides_entries else sentence


def damage_sentence(study: Study, condition: str) -> str:
    if not (found := level_of(condition)):
        return f"The condition is {condition}."
    kind, level = found
    share = f"{100 * level:.4g}%" if level else "none"
    return damage_words(study, kind, share if KINDS[kind].is_share else f"{level:g}")


def pick_sentences(
    study: Study, picks: Iterable[tuple[str, str]], *, only_chosen: bool = False
) -> list[str]:
    """How each method's settings were reduced, given pairs of a method and its pick.

    `only_chosen` leaves out the rules that a curve does not apply: `each` and `mean`.
    """
    methods: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for name, pick in picks:
        contender = study.methods[name]
        for run in [run for run in contender.runs if contender.heading in run.swept][:1]:
            for halves in _pick_phrases(run, contender.heading, pick):
                if not (only_chosen and halves[0] == "Results"):
                    methods[halves][name] = None
    return [f"{start}{_of(study, names)} {end}." for (start, end), names in methods.items()]


def notes_on(
    study: Study,
    comparisons: Sequence[Comparison],
    methods: Iterable[str],
    metrics: Iterable[str] | None = None,
) -> list[str]:
    """The warnings, and the config's words for how the figures were made."""
    notes = warnings_on(study, comparisons, methods, metrics)
    if study.runs:
        conventions = " or ".join(dict.fromkeys(run.config["convention"] for run in study.runs))
        picks = "; ".join(dict.fromkeys(pick for _, pick in _picks(comparisons)))
        notes.append(
            f"Metrics follow the {conventions} convention." + (picks and f" Pick: {picks}.")
        )
    if any(isinstance(run, Benchmark) for run in study.runs):
        notes.append(
            "The benchmark's methods were tuned on training rows alone, over at most four "
            "settings. Their times are from the machine that built the benchmark."
        )
    return notes


def warnings_on(
    study: Study,
    comparisons: Sequence[Comparison],
    methods: Iterable[str],
    metrics: Iterable[str] | None = None,
) -> list[str]:
    """What the signs beside these methods and their figures mean, and what biases them."""
    contenders, notes = [study.methods[name] for name in methods], []
    shown = set(study.measures if metrics is None else metrics)
    if names := listed(c.name for c in contenders if c.reconstructed):
        notes.append(f"{RECONSTRUCTED} {SIGNS[RECONSTRUCTED]}: {names}.")
    if names := listed(c.name for c in contenders if c.sees_test_rows):
        notes.append(f"{SEES_TEST_ROWS} {SIGNS[SEES_TEST_ROWS]}, {BIASED}: {names}.")
    quoted: dict[str, dict[str, None]] = defaultdict(dict)
    for contender in contenders:
        if study.runs and not contender.runs:
            quoted[listed(source.name for source in contender.parts)][contender.name] = None
        for source, rows in contender.parts.items():
            for name, score in rows[0].scores.items():
                if score.borrowed and name in shown:
                    quoted[source.name][in_sentence(study.measures[name])] = None
    for files, members in quoted.items():
        notes.append(
            f"{QUOTED} Quoted from {files}, perhaps under another protocol: {listed(members)}."
        )
    if names := listed(_chosen_on_test(study, comparisons, [c.name for c in contenders])):
        notes.append(f"Parameters were chosen on the test rows (best-on-test), {BIASED}: {names}.")
    return [*notes, *(f"Warning: {warning}" for warning in study.warnings)]


def _picks(comparisons: Sequence[Comparison]) -> list[tuple[str, str]]:
    pairs = ((name, rows[0].pick) for c in comparisons for (_, name), rows in c.cells.items())
    return [pair for pair in dict.fromkeys(pairs) if pair[1]]


def _chosen_on_test(
    study: Study, comparisons: Sequence[Comparison], methods: Sequence[str]
) -> list[str]:
    def is_biased(name: str, pick: str) -> bool:
        heading, runs = study.methods[name].heading, study.methods[name].runs
        rules = runs[0].rules(heading, pick) if runs else {}
        return "best-on-test" in (rules or rules_of(pick)).values()

    biased = {name for name, pick in _picks(comparisons) if is_biased(name, pick)}
    return [name for name in methods if name in biased]


def _pick_phrases(run: Run, heading: str, pick: str) -> Iterator[tuple[str, str]]:
    """Sentences in two halves, between which the methods' names go."""
    rules, default, tune = run.rules(heading, pick), rules_of(pick)["default"], run.config["tune"]
    for rule in sorted(set(rules.values()), key=lambda rule: (rule == default, rule)):
        names = [_parameter(name) for name in rules if rules[name] == rule]
        if rule == default:
            names = ["the other parameters" if len(names) < len(rules) else "the parameters"]
        what = listed(names)
        verb = "were" if rule == default or names[1:] else "was"
        subject = what[0].upper() + what[1:] if what.startswith("the ") else f"The value of {what}"
        if rule == "each":
            yield "Results", f"are given for each setting of {what}"
        elif rule == "mean":
            yield "Results", f"are averaged over {'all settings of ' * (rule == default)}{what}"
        elif rule == "best-on-test":
            yield subject, f"{verb} chosen on the test data, for each metric"
        else:
            metric, folds = in_sentence(run.metric(tune["metric"])), tune["folds"]
            how = f"in {folds}-fold cross-validation on the training data"
            if share := tune.get("holdout"):
                part = "validation part" if share == "valid" else f"held-out {share:.0%}"
                how = f"on the {part} of the training data"
            yield subject, f"{verb} chosen by {metric} {how}"


def _parameter(name: str) -> str:
    last = name.rpartition(".")[2]
    return f"the number of {last.removeprefix('n_')}" if last in SIZE_PARAMETERS else name


def _of(study: Study, names: Iterable[str]) -> str:
    names = list(names)
    others = [name for name in study.methods if name not in names]
    if not others:
        return ""
    few = len(names) <= len(others) + 2
    return f" of {listed(names)}" if few else f" of all methods but {listed(others)}"
