"""Works out what each column of a quoted table holds."""

import re
from collections.abc import Sequence
from pathlib import Path

from mlexp.core.metrics import Metric
from mlexp.errors import DataError, note, plain, suggest
from mlexp.metrics import METRICS
from mlexp.report.inputs.quoted.blocks import LAYOUTS, Block, Line, roles_of
from mlexp.report.inputs.quoted.fields import has_figure, measure_of, own_metric, score_of
from mlexp.report.wording import listed

VALUE = re.compile(r"value|score|mean|result")
BOOKKEEPING = re.compile(r"setting|pick|splits|status|.+seconds|.+(setting|detail)|no|index")
SUMMARY = re.compile(
    r"(average|ave|avg|mean|total|overall|平均值?)(rank(ing)?|order)?|rank|wtl"
    r"|wins?ties?loss(es)?(of.*)?|byttesttie"
)
SPREAD = re.compile(r"(?:(.+?)[\s_.(-]+)?(std|sd|stdev|std\.? ?dev|±)\)?", re.IGNORECASE)


class Layout:
    """Each of dataset, method and metric has a column, runs across the header, or is constant."""

    def __init__(
        self, path: Path, block: Block, asked: Sequence[Metric], own: Sequence[Metric]
    ) -> None:
        self.path, self.asked, self.own = path, asked, own
        self._header, self._headings = block.header, block.header.fields
        self._body = [line for line in block.body if not line.is_lone]
        self.stubs = self._stubs()
        """The columns of names, by what they name."""
        self.across = next((r for r in ("dataset", "method", "metric") if r not in self.stubs), "")
        self.spreads = self._spreads()
        """By the column of a mean, the column of its standard deviation."""
        self.means = self._means()
        """By column, its heading; empty if that names nothing, as `value` does."""

    def error(self, line: Line, message: str) -> DataError:
        return DataError(f"{self.path}:{line.number}: {message}")

    def measure(self, line: Line, text: str) -> Metric | None:
        if own := own_metric(text, self.own):
            return own
        try:
            measure = measure_of(text)
        except ValueError as error:
            raise self.error(line, str(error)) from None
        return measure or next((m for m in self.asked if plain(m.name) == plain(text)), None)

    def fields(self, line: Line) -> list[str]:
        """A row's fields, one for each heading. Any shift would put figures in wrong columns."""
        headed = max(column for column, heading in enumerate(self._headings) if heading) + 1
        if has_figure(line.fields[headed:]):
            raise self.error(
                line,
                "this row has more fields than the header. If its figures have decimal commas, "
                "separate the fields with semicolons.",
            )
        if len(line.fields) <= max(self.means) and has_figure(line.fields[1:]):
            raise self.error(
                line, "this row has fewer fields than the header. Write - for a missing figure."
            )
        return line.fields + [""] * (len(self._headings) - len(line.fields))

    def _column(self, column: int) -> list[str]:
        return [line.fields[column] for line in self._body if column < len(line.fields)]

    def _stubs(self) -> dict[str, int]:
        stubs = roles_of(self._header)
        if "dataset" in stubs:
            return stubs
        for column, heading in enumerate(self._headings):
            if column in stubs.values():
                continue
            if any(score_of(field) is None for field in self._column(column)[:1]):
                return {**stubs, "dataset": column}
            if heading:
                break
        if "method" not in stubs or any(self.measure(self._header, h) for h in self._headings):
            raise self.error(self._header, f"no column names the datasets. {LAYOUTS}")
        note(f"{self.path}: its rows are headed as methods, so its columns are read as datasets.")
        return stubs

    def _spreads(self) -> dict[int, int]:
        words = [plain(heading) for heading in self._headings]
        spreads = {}
        for column, heading in enumerate(self._headings):
            if not (match := SPREAD.fullmatch(heading)):
                continue
            if match[1]:
                alike = (plain(match[1]), f"{plain(match[1])}mean")
                owners = [other for other in range(column) if words[other] in alike]
                spreads.update(dict.fromkeys(owners[-1:], column))
            # `SD` may be a method.
            elif heading != "SD" or self.across in ("metric", ""):
                spreads[column - 1] = column
        return spreads

    def _means(self) -> dict[int, str]:
        means: dict[int, str] = {}
        unread = []
        of_metrics = self.across in ("metric", "")
        for column, heading in enumerate(self._headings):
            if column in self.stubs.values() or column in self.spreads.values():
                continue
            word, fields = plain(heading), self._column(column)
            if not heading:
                if has_figure(fields) and means and any(self._headings[column:]):
                    raise self.error(self._header, f"column {column + 1} needs a heading.")
            elif of_metrics and VALUE.fullmatch(word):
                means[column] = ""
            elif BOOKKEEPING.fullmatch(word):
                continue
            elif self._holds_means(heading, fields):
                means[column] = heading
            else:
                unread.append(heading)
        fix = ""
        if self.across == "metric":
            fix = "".join(suggest(heading, METRICS) for heading in unread[:1])
            fix += " An arrow after its name (↑ or ↓) makes any column a metric."
        if not means:
            raise self.error(self._header, f"no column holds a known metric.{fix} {LAYOUTS}")
        if unread:
            note(f"{self.path}: set aside the columns headed {listed(map(repr, unread))}.{fix}")
        return means

    def _holds_means(self, heading: str, fields: Sequence[str]) -> bool:
        if self.across in ("metric", ""):
            return bool(self.across and self.measure(self._header, heading))
        is_prose = any(fields) and not any(
            re.search(r"\d\.\d", f) or score_of(f) for f in fields if f
        )
        return not (is_prose or SUMMARY.fullmatch(plain(heading)))
