"""The paragraph on the set-up, and BibTeX for the methods and datasets used."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from mlexp.core.citation import Citation
from mlexp.core.spec import CHAIN
from mlexp.errors import counted
from mlexp.report.analysis.study import Study
from mlexp.report.captions import caption
from mlexp.report.formats.latex_text import escaped
from mlexp.report.table import one_line
from mlexp.report.wording import abridged, as_value, in_sentence, listed


def setup_paragraph(studies: Sequence[Study]) -> str:
    study = studies[0]
    comparisons = [replace(comparison, condition="") for comparison in study.comparisons]
    credits = {
        name: facts.get("credit")
        for run in study.runs
        for name, facts in run.manifest["datasets"].items()
    }
    datasets = [
        f"{name} ({credits[name]})" if credits.get(name) else name for name in study.datasets
    ]
    sentences = [
        f"This study compares {counted(len(study.methods), 'method')} on "
        f"{counted(len(datasets), 'dataset')}, {listed(datasets)}, by "
        f"{listed(map(in_sentence, study.measures.values()))}.",
        caption(study, comparisons, "The results come from"),
    ]
    if conditions := listed(study.condition for study in studies if study.condition):
        sentences.append(f"Only training rows are damaged, under the conditions {conditions}.")
    for name, contender in study.methods.items():
        if contender.runs:
            facts = contender.runs[0].manifest["methods"][contender.heading]
            sentences.append(f"{name} is {_recipe(facts)}.")
        elif study.runs:
            sentences.append(f"{name} is quoted from {listed(s.name for s in contender.parts)}.")
    for run in study.runs:
        version = run.manifest.get("packages", {}).get("mlexp", "")
        sentences.append(
            f"{run.name if study.runs[1:] else 'It'} was run by {f'mlexp {version}'.strip()} with "
            f"seed {run.config['seed']}, on the same splits for every method, and measured "
            f"under the {run.config['convention']} convention."
        )
    return " ".join(sentences)


def _recipe(method: Mapping[str, Any]) -> str:
    swept: dict[str, dict[str, None]] = {}
    for setting in method["settings"].values():
        for name, value in setting.items():
            swept.setdefault(name, {})[as_value(value)] = None
    # The manifest describes only the first of several base learners.
    with_base = not any(name.rpartition(".")[2] == "base" for name in swept)
    steps = ", then ".join(_step(step, with_base) for step in method["steps"])
    ranges = listed(f"{name} in {{{abridged(list(values))}}}" for name, values in swept.items())
    return f"{steps}, with {ranges}" if ranges else steps


def _step(step: Mapping[str, Any], with_base: bool) -> str:
    params = (
        f"{key} {as_value(value)}" for key, value in step["params"].items() if value is not None
    )
    paper = _citation(step["citation"]).short if step.get("citation") else ""
    facts = "; ".join(filter(None, [paper, ", ".join(params)]))
    text = f"{step['use']} ({facts})" if facts else step["use"]
    if members := [_step(member, True) for member in step.get("members", ())]:
        is_chain = step["use"] == CHAIN
        text = f"[{', then '.join(members)}]" if is_chain else f"{text} of {listed(members)}"
    if with_base and step.get("base"):
        text += f" over {_step(step['base'], True)}"
    return " or ".join([text, *(_step(other, with_base) for other in step.get("alternatives", ()))])


def choices(study: Study) -> list[str]:
    """What had to be decided where a method's paper leaves it open."""
    said = {
        step["use"]: f"{step['use']}: {' '.join(step['choices'])}"
        for step in _steps(study)
        if step.get("choices")
    }
    return list(said.values())


def bibtex(study: Study) -> str:
    """An entry that lacks its title or its year is left out, and named in a comment."""
    datasets = (
        (name, facts)
        for run in study.runs
        for name, facts in run.manifest["datasets"].items()
        if name in study.datasets
    )
    users: dict[Citation, dict[str, None]] = {}
    for name, item in (*((step["use"], step) for step in _steps(study)), *datasets):
        if item.get("citation"):
            users.setdefault(_citation(item["citation"]), {})[name] = None
    entries: dict[str, str] = {}
    comments = []
    for citation, names in users.items():
        if lacking := [key for key in ("title", "year") if not getattr(citation, key)]:
            said = f"{citation.short}, for {listed(names)}: no confirmed {' or '.join(lacking)}"
            # BibTeX has no comments, and would take an @ for the start of an entry.
            comments.append(f"% Left out: {one_line(said).replace('@', ' at ')}.\n")
            continue
        surname = unicodedata.normalize("NFKD", citation.authors[0].split(",")[0]).lower()
        key = stem = f"{re.sub('[^a-z]', '', surname)}{citation.year}"
        for letter in "bcdefghijklmnopqrstuvwxyz":
            key = stem + letter if key in entries else key
        entries[key] = _entry(key, citation)
    return "\n".join(filter(None, ["".join(comments), *entries.values()]))


def _steps(study: Study) -> Iterator[Mapping[str, Any]]:
    for contender in study.methods.values():
        for run in contender.runs:
            yield from run.steps(contender.heading)


def _citation(data: Mapping[str, Any]) -> Citation:
    texts = {key: data.get(key) or "" for key in ("title", "journal", "booktitle")}
    return Citation(tuple(data["authors"]), data.get("year"), **texts)


@cache
def _details() -> dict[str, dict[str, str]]:
    """By title: the volume, number, pages and DOI, where a source confirmed them."""
    with Path(__file__).with_name("references.csv").open(encoding="utf-8") as file:
        return {row.pop("title").lower(): row for row in csv.DictReader(file)}


def _entry(key: str, citation: Citation) -> str:
    details = _details().get(citation.title.lower(), {})
    # Elsevier's styles warn of an `inproceedings` without pages.
    is_paged = citation.booktitle and details.get("pages")
    kind = "article" if citation.journal else "inproceedings" if is_paged else "misc"
    fields = {
        "author": escaped(" and ".join(citation.authors)),
        # The second pair of braces keeps the capitals of names such as ML-KNN.
        "title": f"{{{escaped(citation.title)}}}",
        "journal": escaped(citation.journal),
        "booktitle": escaped(citation.booktitle),
        "howpublished": citation.booktitle and not is_paged and f"In {escaped(citation.booktitle)}",
        "year": citation.year,
        **details,
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}\n"
