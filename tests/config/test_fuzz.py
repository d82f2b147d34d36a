"""A config with any part changed gives a plan or our own error.

MLEXP_FUZZ_CASES=100000 makes it a long search.
"""

import copy
import json
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest

from mlexp.config import load_config, prepare
from mlexp.engine.plan import Plan
from mlexp.errors import MlexpError
from mlexp.results.manifest import describe_plan

CASES = int(os.environ.get("MLEXP_FUZZ_CASES", 120))
MOST_PLANNED = 200
MINE = "def rank(X, Y, power=1, known=None): pass\ndef cost(Y, scores, weight=1): pass"
SOUND = {
    "name": "study",
    "datasets": [{"path": "tiny.csv", "labels": -3, "ignore": ["f"], "min_positives": 1}],
    "protocol": {"cv": 2, "missing": {"rate": [0, 0.2], "of": "entries"}, "noise": [0.1]},
    "seed": 1,
    "methods": {
        "{use}+NB": [{"use": ["pmu", "scls"], "n_features": [1, "50%"]}, "mlnb"],
        "Either": [{"use": ["pmu", "./mine.py:rank"], "n_features": 2}, {"use": "mlknn", "k": 3}],
        "Mine": [
            {
                "use": "./mine.py:rank",
                "power": {"from": 1, "to": 10, "times": 10},
                "watch": "mine.py",
            },
            {"use": "cc", "base": {"use": "sklearn.svm:LinearSVC", "fill_missing": False}},
        ],
        "kNN": {"use": "mlknn", "k": {"by_dataset": {"tiny": {"from": 2, "to": 3}, "default": 1}}},
    },
    "pick": [{"n_features": "each", "default": "inner-cv"}, "mean"],
    "tune": {"metric": "cost", "folds": 2},
    "metrics": ["precision_at_2", {"use": "./mine.py:cost", "better": "lower", "weight": 2}],
    "score_budget": "1 MB",
    "time_limit": 5,
    "claims": [{"method": "Mine", "beats": "kNN", "pick": "mean"}],
    "report": {"control": "Mine", "digits": 3, "latex_names": {"Mine": "$M$"}},
}
ODD = [
    *(None, True, 0, -1, 1, 0.5, 1e-320, 1e308, 10**30, 10**400, float("inf"), float("nan")),
    *("", " ", ",", ".", "..", "%", "1e400%", "2^9999", "0^-1", "0^0", "1:0", "nan:1", "²", "٣"),
    *("\0", "a\nb", "x" * 5000, "{use}", ":", "a:", ":a", ".py:", "./mine.py:", "sklearn.:a"),
    *("literal", "step", "repeats", "ratios", "given", "assign", "fit_on", "all", "random_state"),
    *("group", "fold", "text", "order", "title", "rankings", "scores", "precision_at_0", "tiny"),
    *([], {}, [[]], [None], [{}], {"literal": None}, {"use": None}),
]


def places(value):
    """Each container within a value, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


PARTS = [part for owner, key in places(SOUND) for part in (owner[key], key)]


def mutated(rng):
    config = copy.deepcopy(SOUND)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        owner, key = rng.choice(list(places(config)))
        new, word = (copy.deepcopy(rng.choice(rng.choice([ODD, PARTS]))) for _ in range(2))
        match rng.randrange(7):
            case 0:
                del owner[key]
            case 1:
                owner[key] = rng.choice([[owner[key], new], {str(word)[:50]: owner[key]}])
            case 2 if isinstance(owner, dict):
                owner[str(word)[:50]] = rng.choice([new, copy.deepcopy(owner[key])])
            case _:
                owner[key] = new
    return config


def in_some_form(config, rng):
    """The arguments of `load_config`: a mapping, a file, a damaged file, or an override."""
    form, text = rng.randrange(8), json.dumps(config, indent=1)
    if form == 0:
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice("\t\n:,-[]{}&*!|>'\"%#?\\") + text[at + rng.randrange(3) :]
    if form < 2:
        Path("study.yaml").write_text(text)
        return "study.yaml", []
    if form == 2:
        path = [rng.choice(list(SOUND)), *rng.choices([*PARTS, *ODD], k=rng.randrange(4))]
        key = ".".join(str(part) for part in path if not isinstance(part, dict | list))
        return SOUND, [f"{key}={json.dumps(rng.choice([*PARTS, *ODD]))}"]
    return config, []


def planned(config, overrides):
    experiment = load_config(config, overrides)
    json.dumps(experiment.resolved, ensure_ascii=False).encode()
    if sum(len(s) for entry in experiment.methods for s in entry.settings.values()) < MOST_PLANNED:
        return describe_plan(Plan(*prepare(experiment)), {})
    return None


@pytest.fixture(autouse=True)
def _mine(folder):
    Path("mine.py").write_text(MINE)


def test_the_unchanged_config_is_sound():
    assert list(planned(SOUND, [])["methods"]) == ["pmu+NB", "scls+NB", "Either", "Mine", "kNN"]


def test_a_changed_config_gives_a_plan_or_our_own_error():
    for seed in range(CASES):
        rng = random.Random(seed)
        with suppress(MlexpError):
            planned(*in_some_form(mutated(rng), rng))


@pytest.mark.parametrize("key", ["methods", "datasets", "metrics", "pick"])
@pytest.mark.parametrize("value", [" ", ","])
def test_a_list_of_no_names_is_refused(key, value):
    with pytest.raises(MlexpError, match=f"config.{key}"):
        load_config({"datasets": "yeast", "methods": "br", key: value})
