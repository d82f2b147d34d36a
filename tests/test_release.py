from pathlib import Path

from ruamel.yaml import YAML

import mlexp

ROOT = Path(__file__).parent.parent


def test_the_citation_and_the_changelog_name_this_version():
    assert YAML().load(ROOT / "CITATION.cff")["version"] == mlexp.__version__
    newest = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8").split("\n## ")[1]
    assert newest.startswith(f"{mlexp.__version__}\n")
