"""The paragraph on the set-up, and BibTeX for the methods and datasets used."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from mlexp.core.citation import Citation
from mlexp.report.analysis.study import Study
from mlexp.report.captions import caption
from mlexp.report.formats.latex import escaped
from mlexp.report.wording import counted, in_sentence, listed


def setup_paragraph(study: Study) -> str:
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
        caption(study, study.comparisons, "The results come from"),
    ]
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
            f"seed {run.config['seed']}, on the same splits for every method."
        )
    return " ".join(sentences)


def _recipe(method: Mapping[str, Any]) -> str:
    swept: dict[str, dict[str, None]] = {}
    for setting in method["settings"].values():
        for name, value in setting.items():
            swept.setdefault(name, {})[_shown(value)] = None
    # The manifest describes only the first of several base learners.
    with_base = not any(name.rpartition(".")[2] == "base" for name in swept)
    steps = ", then ".join(_step(step, with_base) for step in method["steps"])
    ranges = listed(f"{name} in {{{_abridged(list(values))}}}" for name, values in swept.items())
    return f"{steps}, with {ranges}" if ranges else steps


def _step(step: Mapping[str, Any], with_base: bool) -> str:
    params = (
        f"{key} {_shown(value)}" for key, value in step["params"].items() if value is not None
    )
    paper = _citation(step["citation"]).short if step.get("citation") else ""
    facts = "; ".join(filter(None, [paper, ", ".join(params)]))
    text = f"{step['use']} ({facts})" if facts else step["use"]
    return f"{text} over {_step(step['base'], True)}" if with_base and step.get("base") else text


def _shown(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _abridged(values: list[str]) -> str:
    return ", ".join(values if len(values) < 7 else [*values[:3], "…", values[-1]])


def choices(study: Study) -> list[str]:
    """What had to be decided where a method's paper leaves it open."""
    said = {
        step["use"]: f"{step['use']}: {' '.join(step['choices'])}"
        for step in _steps(study)
        if step.get("choices")
    }
    return list(said.values())


def bibtex(study: Study) -> str:
    datasets = (facts for run in study.runs for facts in run.manifest["datasets"].values())
    cited = (item["citation"] for item in (*_steps(study), *datasets) if item.get("citation"))
    entries: dict[str, str] = {}
    for citation in dict.fromkeys(map(_citation, cited)):
        surname = unicodedata.normalize("NFKD", citation.authors[0].split(",")[0]).lower()
        key = stem = f"{re.sub('[^a-z]', '', surname)}{citation.year or ''}"
        for letter in "bcdefghijklmnopqrstuvwxyz":
            key = stem + letter if key in entries else key
        entries[key] = _entry(key, citation)
    return "\n".join(entries.values())


def _steps(study: Study) -> Iterator[Mapping[str, Any]]:
    for run in study.runs:
        for heading in run.manifest["methods"]:
            yield from run.steps(heading)


def _citation(data: Mapping[str, Any]) -> Citation:
    texts = {key: data.get(key) or "" for key in ("title", "journal", "booktitle")}
    return Citation(tuple(data["authors"]), data.get("year"), **texts)


def _entry(key: str, citation: Citation) -> str:
    kind = "article" if citation.journal else "inproceedings" if citation.booktitle else "misc"
    fields = {
        "author": escaped(" and ".join(citation.authors)),
        # The second pair of braces keeps the capitals of names such as ML-KNN.
        "title": citation.title and f"{{{escaped(citation.title)}}}",
        "journal": escaped(citation.journal),
        "booktitle": escaped(citation.booktitle),
        "year": citation.year,
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}\n"
