"""The table of verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mlexp.core.claims import Claim
from mlexp.errors import counted
from mlexp.report.analysis.study import Study
from mlexp.report.analysis.verdicts import Verdict, count_failed
from mlexp.report.captions import caption, notes_on
from mlexp.report.inputs.run import Run
from mlexp.report.table import Table, names
from mlexp.report.wording import in_sentence, listed


def claims_table(name: str, run: Run, verdicts: Sequence[Verdict], *, brief: bool = False) -> Table:
    """A brief table has only the verdicts that fail, without their figures."""
    study, body = Study([run], condition=run.conditions[0]), []
    for verdict in verdicts:
        if not (brief and verdict.holds):
            tally = f": {verdict.tally}" if len(verdict.evidence) > 1 else ""
            word = "holds" if verdict.holds else "FAILS"
            body.append(names(str(verdict.number), word, statement(verdict, study) + tally))
        for place, finding in () if brief else verdict.evidence.items():
            answer = {True: "yes", False: "no", None: "unknown"}[finding.met]
            body.append(names("", "", f"{place}, {answer}: {finding.figures}"))
    total, failed = verdicts[-1].number, count_failed(verdicts)
    # A claim about a sweep has no pick, and looks at every setting.
    picks = dict.fromkeys(
        "each" if verdict.claim.parameter and "each" in run.picks else verdict.pick
        for verdict in verdicts
    )
    comparisons = [study.under(pick) for pick in picks if pick] or study.comparisons[:1]
    # Each verdict names its own condition.
    comparisons = [replace(comparison, condition="") for comparison in comparisons]
    methods = dict.fromkeys(m for v in verdicts for m in (v.claim.method, *v.claim.rivals))
    return Table(
        name,
        f"Claims of {run.name}: {total - failed} of {total} hold",
        "" if brief else caption(study, comparisons),
        names("Claim", "Verdict", "Statement" if brief else "Statement and figures"),
        body,
        notes=() if brief else notes_on(study, comparisons, methods),
        stubs=2,
        prose=True,
    )


def claims_data(run: Run, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
    """The verdicts as JSON data."""
    study = Study([run], condition=run.conditions[0])
    return [
        {
            "claim": verdict.number,
            "statement": statement(verdict, study),
            "pick": verdict.pick,
            "condition": verdict.condition,
            "holds": verdict.holds,
            "evidence": {place: finding._asdict() for place, finding in verdict.evidence.items()},
        }
        for verdict in verdicts
    ]


def statement(verdict: Verdict, study: Study) -> str:
    claim, scope = verdict.claim, listed(filter(None, [verdict.pick, verdict.condition]))
    low, high = claim.bounds
    subject = {
        "beats": f"{claim.method} beats {listed(claim.rivals)}",
        "outranks": f"{claim.method} has a better average rank than {listed(claim.rivals)}",
        "equals": f"{claim.method} scores {(low + high) / 2:.6g} ± {(high - low) / 2:.6g}",
        "best": f"{claim.method} is best with {claim.parameter} from {low:g} to {high:g}",
        "worsens_with": f"{claim.method} gets worse as {claim.parameter} grows",
    }[claim.verb]
    under = f", under {scope}" if scope else ""
    return f"{subject} on {_metrics(claim, study)}, on {_datasets(claim, study)}{under}"


def _metrics(claim: Claim, study: Study) -> str:
    titles = listed(in_sentence(study.measures[metric]) for metric in claim.metrics)
    if len(claim.metrics) == 1:
        return titles
    if len(claim.metrics) == len(study.measures):
        return "every metric" if claim.every_metric else "most metrics"
    return f"{'each' if claim.every_metric else 'most'} of {titles}"


def _datasets(claim: Claim, study: Study) -> str:
    total = len(claim.datasets)
    everywhere = total == len(study.datasets) > 1
    phrase = f"the {counted(total, 'dataset')}" if everywhere else listed(claim.datasets)
    limits = [f"at least {claim.at_least}"] if 0 < claim.at_least < total else []
    limits += [f"at most {claim.at_most}"] if claim.at_most < total or not claim.at_least else []
    if limits:
        phrase = f"{listed(limits)} of {phrase}"
    elif everywhere:
        phrase = "both datasets" if total == 2 else f"all {total} datasets"
    return f"{phrase} and no other" if claim.nowhere else phrase
