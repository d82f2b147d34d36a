"""The manual's configs, commands and code work as they stand, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mlexp.config import load_config
from mlexp.datasets import catalogue

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
CONFIGS = sorted(ROOT.glob("configs/*.yaml"))
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
SAVE_AS = re.compile(r"Save (?:this|it) as `([\w.]+)`[^\n]*\n\n\Z")


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{arguments}\n{done.stderr}"
    return done.stdout


def command(line):
    return python("-m", *shlex.split(line))


def with_more_rows(sample):
    """The manual shows two rows of a user's file. A study needs more."""
    rng, rows = np.random.default_rng(0), sample.splitlines()[1:]
    cells = np.array([row.split(",") for row in rows])
    drawn = np.take_along_axis(cells, rng.integers(len(rows), size=(60, cells.shape[1])), axis=0)
    return sample + "".join(",".join(row) + "\n" for row in drawn)


def follow(kind, text, saved_as):
    if saved_as:
        Path(saved_as).write_text(with_more_rows(text) if kind == "text" else text, "utf-8")
    elif kind == "yaml":
        Path("block.yaml").write_text(text, "utf-8")
        assert "↓" in command("mlexp run block.yaml")
    elif kind == "python":
        python("-c", text)
    elif kind == "sh":
        for line in re.findall(r"^mlexp .*", text, re.MULTILINE):
            command(line)
    elif kind == "console" and "--scheduler" not in text:  # test_cluster.py starts a real one
        for line, shown in re.findall(r"^\$ (.*)\n([^$]*)", text, re.MULTILINE):
            line = line.replace("make run", f"mlexp run '{ROOT}/configs/quickstart.yaml'")
            assert shown.strip() in command(line)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_a_reader_can_follow_the_page(page, tmp_path, monkeypatch, request):
    text = page.read_text("utf-8")
    configs = " ".join(body for kind, body in BLOCK.findall(text) if kind == "yaml")
    if set(re.findall(r"\w+", configs)) & set(catalogue.names()) - {"yeast"}:
        request.getfixturevalue("mirror")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    if page.name == "reports.md":
        shutil.copy(ROOT / "configs" / "quickstart.yaml", tmp_path)
        command("mlexp run quickstart.yaml --set protocol.cv=2")
    for block in BLOCK.finditer(text):
        saved_as = SAVE_AS.search(text[: block.start()])
        follow(block[1], block[2], saved_as and saved_as[1])
    if page.name == "first-study.md":
        assert "\\toprule" in Path("results/study/tables/metric-coverage.tex").read_text("utf-8")
        assert Path("results/study/figures/cd-coverage.pdf").stat().st_size


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_a_shipped_config_is_sound_and_says_what_it_is(config):
    assert load_config(config).name == config.stem
    assert config.read_text("utf-8").startswith("# ")


def test_the_shipped_config_reproduces_the_published_arts_figures(mirror, tmp_path):
    config = ROOT / "configs" / "arts-selectors.yaml"
    assert len(load_config(config).claims) == 15
    python("-m", "mlexp", "run", config, "--check", "--out", tmp_path)
