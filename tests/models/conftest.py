import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from mlexp.cli import main
from tests.fixtures.lab import allow_forks
from tests.models.visits import study, visits


@pytest.fixture
def clinic(tmp_path, monkeypatch):
    """The current folder, with visits.csv to train on and new.csv to predict."""
    monkeypatch.chdir(tmp_path)
    allow_forks(monkeypatch)
    visits(0).to_csv("visits.csv", index=False)
    visits(1, 20).to_csv("new.csv", index=False)


@pytest.fixture
def command(clinic):
    def command(line, status=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return command


@pytest.fixture
def config(clinic):
    def config(methods, **keys):
        Path("study.yaml").write_text(json.dumps(study(methods, **keys)))
        return "study.yaml"

    return config
