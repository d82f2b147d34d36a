"""What moved between two sets of results."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mlexp.errors import ConfigError, note
from mlexp.report.analysis.study import bare_name
from mlexp.report.inputs.mismatches import mismatches
from mlexp.report.inputs.source import NOISE, Run, Score, Source, merit
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.tables.scores import score_cell
from mlexp.report.wording import PICK_PHRASES, counted

MOST_ROWS = 200
MOST_DIGITS = 12
FAULTS = ("missing", "failed", "worse")
KINDS = (*FAULTS, "worse, within tolerance", "better", "new")


class Key(NamedTuple):
    dataset: str
    method: str
    setting: str
    pick: str
    metric: str


class Move(NamedTuple):
    key: Key
    old: Score
    new: Score
    kind: str


def moves(
    new: Sequence[Source],
    old: Source,
    tolerance: float,
    metrics: Sequence[str] = (),
    pick: str | None = None,
) -> list[Move]:
    """Every figure that differs, faults first."""
    for warning in mismatches([source for source in (old, *new) if isinstance(source, Run)]):
        note(warning)
    before, after = _figures([old], metrics, pick), _figures(new, metrics, pick)
    if not any(score.known for score in before.values()):
        raise ConfigError(f"--against: {old.name} has none of the figures that are asked for.")
    if not isinstance(old, Run):
        after = _keyed_like_quoted(after, old)
    found = []
    for key in {**before, **after}:
        was, now = before.get(key, Score()), after.get(key, Score())
        if was.known and now.known:
            gain = merit(now.mean - was.mean, old.measures[key.metric])
            if abs(gain) <= NOISE:
                continue
            is_fault = -gain > tolerance + NOISE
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
    sources: Sequence[Source], metrics: Sequence[str], pick: str | None
) -> dict[Key, Score]:
    figures: dict[Key, Score] = {}
    for source in sources:
        for row in source.rows:
            for metric, score in row.scores.items():
                if (metrics and metric not in metrics) or (pick and row.pick not in ("", pick)):
                    continue
                key = Key(row.dataset, row.method, row.setting, row.pick, metric)
                if abs(figures.setdefault(key, score).mean - score.mean) > NOISE:
                    raise ConfigError(
                        f"--against: several new inputs have figures for {row.method} on "
                        f"{row.dataset}. Check one at a time."
                    )
    return figures


def _keyed_like_quoted(figures: dict[Key, Score], old: Source) -> dict[Key, Score]:
    """A CSV file spells datasets its own way, and names no pick."""
    spellings = {bare_name(row.dataset): row.dataset for row in old.rows}
    keyed: dict[Key, Score] = {}
    for key, score in figures.items():
        dataset = spellings.get(bare_name(key.dataset), key.dataset)
        if keyed.setdefault(key._replace(dataset=dataset, pick=""), score) is not score:
            raise ConfigError(f"--against: say with --pick which pick {old.name} holds.")
    return keyed


def moves_table(found: Sequence[Move], old: Source, tolerance: float, digits: int) -> Table:
    body = []
    for key, was, now, kind in found[:MOST_ROWS]:
        change = now.mean - was.mean
        # Enough digits to show the smallest move.
        shown = (
            digits if math.isnan(change) else max(digits, 1 - math.floor(math.log10(abs(change))))
        )
        shown = min(shown, MOST_DIGITS)
        pair = (score_cell(Score(s.mean, failed=s.failed), shown) for s in (was, now))
        method = Cell(key.method, aside=key.setting or key.pick)
        figures = [*pair, number(change, shown, signed=True)]
        body.append([Cell(key.dataset), method, Cell(key.metric), *figures, Cell(kind)])
    faults = sum(move.kind in FAULTS for move in found)
    caption = (
        f"{counted(len(found), 'figure')} moved; {faults:,} went missing "
        f"or got worse by over {tolerance:g}."
    )
    if any(move.key.pick == "best-on-test" for move in found):
        caption += f" Some are {PICK_PHRASES['best-on-test']}."
    notes = [f"Only the first {MOST_ROWS} are listed."] if found[MOST_ROWS:] else []
    header = names("Dataset", "Method", "Metric", "Old", "New", "Change", "Verdict")
    return Table("moved", f"Against {old.name}", caption, header, body, notes=notes, stubs=3)
