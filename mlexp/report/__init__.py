"""Tables, statistics, figures and verdicts from results. Nothing here fits a model."""

from mlexp.core.results import Results
from mlexp.report.analysis.study import Study
from mlexp.report.analysis.verdicts import judge
from mlexp.report.contents import Contents
from mlexp.report.inputs.source import Run
from mlexp.report.output import write

__all__ = ["failed_claims", "text_report", "write_report"]


def write_report(results: Results, jobs: int | None = None) -> None:
    """Write tables/, figures/ and report.html in the results' folder."""
    write.write(Contents(Study([Run(results)])), results.folder)


def text_report(results: Results) -> str:
    """The main tables and the verdicts, as `mlexp run` prints them."""
    return write.printed(Contents(Study([Run(results)])).headline).rstrip("\n")


def failed_claims(results: Results) -> int:
    return len({verdict.number for verdict in judge(Run(results)) if not verdict.holds})
