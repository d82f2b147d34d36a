"""What a reader must know about the figures in a table or a plot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.inputs.source import Run
from mlexp.report.table import Cell
from mlexp.report.wording import PICK_PHRASES, in_sentence, listed, protocol_phrase

RECONSTRUCTED, SEES_TEST_ROWS, QUOTED = "†", "‡", "§"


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


def key_to_signs(study: Study, methods: Iterable[str]) -> str:
    """For a plot, which may be shown without its caption."""
    used = "".join(method_cell(study, name).flags for name in methods)
    meanings = {RECONSTRUCTED: "reconstructed", SEES_TEST_ROWS: "fit_on: all", QUOTED: "quoted"}
    key = ", ".join(f"{sign} {meaning}" for sign, meaning in meanings.items() if sign in used)
    return key and f" ({key})"


def caption(study: Study, comparisons: Sequence[Comparison], lead: str = "From") -> str:
    """The protocol, the convention, how settings were picked, and what flatters a method."""
    if not study.runs:
        return f"Figures quoted from {listed(source.name for source in study.sources)}."
    opening = f"{lead} {setup_phrase(study.runs)}"
    picked = _picked(study, comparisons)
    sentences = [f"{opening}.", *picked] if picked else [f"{opening}; fixed settings."]
    return " ".join([*sentences, *leaks(study, study.methods)])


def setup_phrase(runs: Sequence[Run]) -> str:
    protocols = dict.fromkeys(protocol_phrase(run.config["protocol"]) for run in runs)
    conventions = dict.fromkeys(run.config["convention"] for run in runs)
    return f"{' or '.join(protocols)}; {' or '.join(conventions)} convention"


def leaks(study: Study, methods: Iterable[str]) -> list[str]:
    names = listed(name for name in methods if study.methods[name].sees_test_rows)
    sentence = f"{SEES_TEST_ROWS} A step saw the test rows (fit_on: all), which flatters: {names}."
    return [sentence] if names else []


def footnotes(study: Study, methods: Iterable[str]) -> list[str]:
    contenders = [study.methods[name] for name in methods]
    notes = []
    if names := listed(c.name for c in contenders if c.reconstructed):
        notes.append(f"{RECONSTRUCTED} Reconstructed from its paper's prose: {names}.")
    quoted = defaultdict(list)
    for contender in contenders:
        if study.runs and not contender.runs:
            quoted[listed(source.name for source in contender.parts)].append(contender.name)
    for files, members in quoted.items():
        notes.append(
            f"{QUOTED} Quoted from {files}, perhaps under another protocol: {listed(members)}."
        )
    return [*notes, *(f"Warning: {warning}" for warning in study.warnings)]


def _picked(study: Study, comparisons: Sequence[Comparison]) -> list[str]:
    methods: dict[str, dict[str, None]] = defaultdict(dict)
    for comparison in comparisons:
        for (_, name), rows in comparison.cells.items():
            if not rows[0].pick:
                continue
            contender = study.methods[name]
            run = next(run for run in contender.runs if contender.heading in run.swept)
            tune = run.config["tune"]
            metric = in_sentence(run.metric(tune["metric"]))
            phrase = PICK_PHRASES[rows[0].pick].format(metric=metric, folds=tune["folds"])
            methods[phrase][name] = None
    everyone = len(study.methods)
    return [
        f"For {'every method' if len(names) == everyone > 2 else listed(names)}: {phrase}."
        for phrase, names in methods.items()
    ]
