"""What moved between two sets of results."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mlexp.core.report_options import Options, rules_of
from mlexp.errors import ConfigError, counted, note
from mlexp.report.analysis.contenders import dataset_spellings
from mlexp.report.inputs.mismatches import mismatches
from mlexp.report.inputs.quoted.summary import Summary
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import NOISE, Score, Source, is_undamaged, merit
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.tables.scores import score_cell
from mlexp.report.wording import listed

MOST_ROWS = 200
MOST_DIGITS = 12
FAULTS = ("missing", "failed", "worse")
KINDS = (*FAULTS, "worse, within tolerance", "better", "new")


class Tolerance(NamedTuple):
    amount: float = 0.0
    is_relative: bool = False
    """Whether the amount is a percentage of the old figure."""

    def around(self, old: float) -> float:
        return self.amount / 100 * abs(old) if self.is_relative else self.amount

    def __str__(self) -> str:
        return f"{self.amount:g}{'%' * self.is_relative}"


Tolerances = Mapping[str, Tolerance]
"""By metric, and under the empty name for the rest."""


class Key(NamedTuple):
    dataset: str
    condition: str
    method: str
    setting: str
    pick: str
    metric: str


class Move(NamedTuple):
    key: Key
    old: Score
    new: Score
    kind: str

    def as_data(self) -> dict[str, Any]:
        figures = {"old": self.old.mean, "new": self.new.mean}
        figures["change"] = self.new.mean - self.old.mean
        numbers = {name: value if math.isfinite(value) else None for name, value in figures.items()}
        return {
            **self.key._asdict(),
            **numbers,
            "verdict": self.kind,
            "ok": self.kind not in FAULTS,
        }


def moves(new: Sequence[Source], old: Source, tolerances: Tolerances, only: Options) -> list[Move]:
    """Every figure that differs, faults first."""
    for warning in mismatches([source for source in (old, *new) if isinstance(source, Run)]):
        note(warning)
    spellings = dataset_spellings([*new, old])
    before, after = _figures([old], spellings, only), _figures(new, spellings, only)
    if not any(score.known for score in before.values()):
        raise ConfigError(f"--against: {old.name} has none of the figures that are asked for.")
    if not all(any(key.condition for key in figures) for figures in (before, after)):
        before, after = _level_0_as_plain(before), _level_0_as_plain(after)
    if not isinstance(old, Run | Summary):
        after = _without_picks(after, old)
    measures = {name: m for source in (*new, old) for name, m in source.measures.items()}
    found = []
    for key in {**before, **after}:
        was, now = before.get(key, Score()), after.get(key, Score())
        if was.known and now.known:
            if abs(now.mean - was.mean) <= NOISE or now.mean == was.mean:
                continue
            if key.metric not in measures:
                raise ConfigError(
                    f"--against: {key.metric} has changed, but no input says which way is better. "
                    f"Say so with --metric, as in '{key.metric}↑'."
                )
            gain = merit(now.mean - was.mean, measures[key.metric])
            tolerance = tolerances.get(key.metric) or tolerances.get("", Tolerance())
            is_fault = -gain > tolerance.around(was.mean) + NOISE
            kind = "worse" if is_fault else "better" if gain > 0 else "worse, within tolerance"
        elif was.known:
            kind = "failed" if now.failed else "missing"
        elif now.known:
            kind = "new"
        else:
            continue
        found.append(Move(key, was, now, kind))
    return sorted(found, key=lambda move: KINDS.index(move.kind))


def _figures(
    sources: Sequence[Source], spellings: Mapping[str, str], only: Options
) -> dict[Key, Score]:
    figures: dict[Key, Score] = {}
    with_level_0 = any(map(is_undamaged, only.conditions))
    for row in (row for source in sources for row in source.rows):
        dataset = spellings[row.dataset]
        if (
            (only.pick and row.pick not in ("", only.pick))
            or (only.methods and row.method not in only.methods)
            or (only.datasets and dataset not in only.datasets)
            or (only.conditions and row.condition not in (*only.conditions, *[""] * with_level_0))
        ):
            continue
        for metric, score in row.scores.items():
            key = Key(dataset, row.condition, row.method, row.setting, row.pick, metric)
            if only.metrics and metric not in only.metrics:
                continue
            if abs(figures.setdefault(key, score).mean - score.mean) > NOISE:
                raise ConfigError(
                    f"--against: several new inputs have figures for {row.method} on "
                    f"{row.dataset}. Check one at a time."
                )
    return figures


def _level_0_as_plain(figures: dict[Key, Score]) -> dict[Key, Score]:
    return {
        key._replace(condition="") if is_undamaged(key.condition) else key: score
        for key, score in figures.items()
    }


def _without_picks(figures: dict[Key, Score], old: Source) -> dict[Key, Score]:
    """A file of quoted figures names no pick."""
    keyed: dict[Key, Score] = {}
    for key, score in figures.items():
        if keyed.setdefault(key._replace(pick=""), score) is not score:
            raise ConfigError(f"--against: say with --pick which pick {old.name} holds.")
    return keyed


def moves_table(found: Sequence[Move], old: Source, tolerances: Tolerances, digits: int) -> Table:
    body = []
    for key, was, now, kind in found[:MOST_ROWS]:
        change = now.mean - was.mean
        # Enough digits to show the smallest move.
        needed = 1 - math.floor(math.log10(abs(change))) if math.isfinite(change) else digits
        shown = min(max(digits, needed), MOST_DIGITS)
        pair = (score_cell(Score(s.mean, failed=s.failed), shown) for s in (was, now))
        place = [
            Cell(key.dataset, aside=key.condition),
            Cell(key.method, aside=key.setting or key.pick),
        ]
        figures = [*pair, number(change, shown, signed=True)]
        body.append([*place, Cell(key.metric), *figures, Cell(kind)])
    faults = sum(move.kind in FAULTS for move in found)
    own = listed(f"{tolerance} for {name}" for name, tolerance in tolerances.items() if name)
    caption = (
        f"{counted(len(found), 'figure')} moved; {faults:,} went missing or got worse by over "
        f"{tolerances.get('', Tolerance())}{own and f' ({own})'}."
    )
    notes = [f"Only the first {MOST_ROWS} are listed."] if found[MOST_ROWS:] else []
    if any("best-on-test" in rules_of(move.key.pick).values() for move in found):
        notes.append("Some were chosen on the test rows (best-on-test).")
    header = names("Dataset", "Method", "Metric", "Old", "New", "Change", "Verdict")
    return Table("moved", f"Against {old.name}", caption, header, body, notes=notes, stubs=3)
