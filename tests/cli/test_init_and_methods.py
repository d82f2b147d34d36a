"""`mlexp init` and `mlexp methods`."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import mlexp
from mlexp import manual
from mlexp.cli import main
from mlexp.config import load_config
from mlexp.methods import registry

pytestmark = pytest.mark.usefixtures("folder")

ROOT = Path(__file__).resolve().parents[2]


def command(*words):
    return CliRunner().invoke(main, words)


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("configs/*.yaml")))
def test_every_template_is_offered_and_loads_where_it_is_written(name):
    assert f"{name} " in command("init", "--list").stdout
    assert command("init", name).exit_code == 0
    assert load_config(f"{name}.yaml").methods


def test_the_default_template_is_quickstart():
    command("init")
    assert Path("quickstart.yaml").read_bytes() == (ROOT / "configs/quickstart.yaml").read_bytes()


def test_init_writes_nothing_if_one_of_its_files_exists():
    Path("own-method.py").write_text("mine")
    result = command("init", "own-method")
    assert (result.exit_code, Path("own-method.py").read_text()) == (2, "mine")
    assert not Path("own-method.yaml").exists()


def test_the_example_selector_finds_the_planted_features(data):
    command("init", "own-method")
    model = mlexp.build([{"use": "./own-method.py:rank", "n_features": 3}, "mlnb"])
    assert sorted(model.fit(data.X, data.Y)["rank"].selected_) == [0, 1, 2]


@pytest.mark.parametrize(
    ("words", "meant"), [("init quikstart", "quickstart"), ("methods flrb", "flbr")]
)
def test_a_misspelt_name_gets_a_suggestion(words, meant):
    result = command(*words.split())
    assert result.exit_code == 2
    assert f"Did you mean {meant!r}?" in result.stderr


def test_the_list_names_every_method_and_the_absent_rivals():
    words = command("methods").stdout.replace(",", " ").split()
    assert {*registry.builtins(), "WFSNR", "MFSR", "MFS-RMI-IL"} <= set(words)


def test_one_method_shows_its_defaults_grade_citation_and_choices():
    text = command("methods", "FLBR").stdout
    for words in ("keep (default 0.2)", "base (default c45)", "reconstructed", "2021", "Choices"):
        assert words in text


def test_the_list_is_grouped_by_family():
    parts = {part.split("\n")[0]: part.split() for part in command("methods").stdout.split("\n\n")}
    assert {"lp", "rakel", "homer"} <= set(parts["Label sets"])
    assert {"mlknn", "brknn", "iblr"} <= set(parts["Neighbours"])
    assert "pmu" in parts["Filters"]


def test_the_methods_pages_are_current(tmp_path):
    def texts(docs):
        paths = [docs / "methods.md", *docs.glob("methods/*")]
        return {path.relative_to(docs): path.read_text(encoding="utf-8") for path in paths}

    manual.write_pages(tmp_path)
    assert texts(ROOT / "docs") == texts(tmp_path), "run: python -m mlexp.manual"
