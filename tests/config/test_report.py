import re

import pytest

from mlexp.config import load_config
from mlexp.errors import ConfigError

STUDY = """datasets: [yeast, emotions]
protocol: {cv: 2, missing: [0, 0.2]}
methods: {BR: br, BR+: dbr, Swept: {use: mlknn, k: [1, 2]}}
report: %s
"""


def load(folder, report, *overrides):
    (folder / "c.yaml").write_text(STUDY % report)
    return load_config(folder / "c.yaml", overrides)


def test_names_are_stored_as_the_config_spells_them(tmp_path):
    report = (
        "{control: br+, methods: [br+, BR], datasets: Yeast, conditions: [missing=20%], digits: 3,"
        r" metrics: [Hamming loss], latex: table*, latex_width: 12cm, latex-names: {br: '$\beta$'}}"
    )
    resolved = load(tmp_path, report).resolved
    assert resolved["report"] == {
        "control": "BR+",
        "methods": ["BR+", "BR"],
        "datasets": ["yeast"],
        "conditions": ["missing=0.2"],
        "digits": 3,
        "metrics": ["hamming_loss"],
        "latex": "table*",
        "latex_width": "12cm",
        "latex_names": {"BR": r"$\beta$"},
    }
    assert load_config(resolved).report == resolved["report"]


def test_a_run_narrowed_on_the_command_line_keeps_its_report(tmp_path):
    found = load(tmp_path, "{datasets: [emotions, yeast]}", "datasets=[yeast]")
    assert found.report == {"datasets": ["yeast"]}


@pytest.mark.parametrize(
    ("report", "words"),
    [
        ("BR", "must be a mapping"),
        ("{contrl: BR}", "Did you mean 'control'"),
        ("{control: Swep}", "Did you mean 'Swept'"),
        ("{control: Swept}", "a figure for each setting"),
        ("{control: BR, methods: [BR+]}", "not among the report's methods"),
        ("{datasets: [arts]}", "no dataset 'arts'"),
        ("{pick: mean}", "no pick 'mean'"),
        ("{alpha: 5}", "alpha must be"),
        ("{digits: 0}", "digits must be"),
        ("{latex: wide}", "table*"),
        ("{latex_width: 12}", "345pt"),
        ("{latex_names: {Mine: x}}", "no method or dataset 'Mine'"),
        (r'{latex_names: {BR: "$\alpha$"}}', "single quotes"),
    ],
)
def test_a_wrong_report_is_refused_with_its_line(tmp_path, report, words):
    with pytest.raises(ConfigError, match=rf"c\.yaml:4: .*{re.escape(words)}"):
        load(tmp_path, report)
