"""What `mlexp run` prints: the fullest view of the results that fits two screens."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mlexp.report.contents import Contents, Rankings
from mlexp.report.formats.text import as_text, wrapped
from mlexp.report.table import Table
from mlexp.report.tables.overview import rank_tables, summary_tables
from mlexp.report.tables.scores import dataset_table, method_table

MOST_LINES = 70


def screen(contents: Contents, folder: Path) -> str:
    rest = f"The rest is in {folder / 'report.html'}. `mlexp compare` prints every table."
    for number, view in enumerate(_views(contents)):
        said: set[str] = set()
        parts = [_once(p, said) if isinstance(p, Table) else wrapped(p) + "\n" for p in view]
        lines = "\n".join(parts).splitlines()
        if len(lines) <= MOST_LINES:
            return "\n".join([*lines, "", rest] if number else lines)
    return "\n".join([*lines[:MOST_LINES], "…", rest])


def _views(contents: Contents) -> Iterator[list[Table | str]]:
    """From every figure and verdict down to the answer alone."""
    answers = [*contents.answers, *contents.edge_cautions]
    leading, one = contents.leading, contents.has_one_dataset
    scores = contents.by_dataset if one else contents.by_metric
    yield [*scores, *contents.ablations, *contents.side_by_side, *answers, *contents.claims()]
    claims = [table if table.body else f"{table.title}." for table in contents.claims(brief=True)]
    yield [*scores, *answers, *claims]
    for count in range(len(contents.by_level), 0, -1):
        yield [*contents.by_level[:count], *claims]
    summaries = [table for rankings in leading for table in summary_tables(rankings)]
    if one:
        tables = [dataset_table(rankings, rankings[0].study.datasets[0]) for rankings in leading]
    else:
        tables = [table for rankings in leading for table in _across_datasets(rankings)]
    for some in ([*tables, *summaries], tables, contents.by_condition, summaries):
        if some:
            yield [*some, *answers, *claims]
    yield [*claims, *contents.answers, *contents.cautions]


def _across_datasets(rankings: Rankings) -> list[Table]:
    """A method alone has no ranks to show."""
    first, *others = rankings[0].comparison.methods
    return rank_tables(rankings) if others else [method_table(rankings, first)]


def _once(table: Table, said: set[str]) -> str:
    """A table without the caption and the notes that an earlier one has shown."""
    caption = "" if table.caption in said else table.caption
    notes = [note for note in table.notes if note not in said]
    said.update([table.caption, *notes])
    return as_text(replace(table, caption=caption, notes=notes))
