"""Tables, statistics, figures and verdicts from results. Nothing here fits a model."""

import json

from mlexp.core.results import Results
from mlexp.report.analysis.verdicts import count_failed, judge
from mlexp.report.contents import Contents
from mlexp.report.inputs.run import Run
from mlexp.report.output import write
from mlexp.report.output.screen import screen
from mlexp.report.tables.claims import claims_data

__all__ = ["failed_claims", "json_report", "text_report", "write_report"]


def write_report(results: Results, jobs: int | None = None) -> None:
    """Write tables/, figures/ and report.html in the results' folder, drawing on `jobs` cores."""
    write.write(_contents(results), results.folder, jobs=jobs, quick=True)


def text_report(results: Results) -> str:
    """The main tables, the answer and the verdicts, as `mlexp run` prints them."""
    return screen(_contents(results), results.folder)


def json_report(results: Results) -> str:
    """What `mlexp run --json` prints. A figure that is missing or infinite is null."""
    run = Run(results)
    summary = results.summary.replace([float("inf"), -float("inf")], float("nan"))
    data = {
        "summary": summary.astype(object).where(summary.notna(), None).to_dict("records"),
        "claims": claims_data(run, judge(run)),
        "failures": results.manifest["failures"],
        "folder": str(results.folder),
    }
    return json.dumps(data, indent=2, allow_nan=False)


def failed_claims(results: Results) -> int:
    return count_failed(judge(Run(results)))


def _contents(results: Results) -> Contents:
    run = Run(results)
    return Contents([run], run.options)
