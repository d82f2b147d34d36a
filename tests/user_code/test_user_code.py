"""Whatever can change the result of a user's code is in its key, and nothing else changes it."""

import linecache
import pickle
import shutil
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest

from mlexp.config import parse_method
from mlexp.core.spec import Spec
from mlexp.errors import ConfigError
from mlexp.steps.build import build_step
from mlexp.user_code.dependencies import source_files
from mlexp.user_code.loader import prefix_of
from mlexp.user_code.watched_files import data_files_read

RANK = "def rank(X, Y): return ORDER\n"
BY_NAME = "import importlib\nORDER = importlib.import_module('lab.order').ORDER\n"
ADD_COMMON = "import sys; sys.path.insert(0, __file__[:-7] + '../common')\n"


@pytest.fixture(autouse=True)
def _own_imports(folder, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (folder / "packages").mkdir()
    monkeypatch.syspath_prepend(folder / "packages")
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "lab"]:
        del sys.modules[name]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(textwrap.dedent(text))


def spec_of(use="./code/mine.py:rank", **keys):
    return parse_method([{"use": use, "n_features": 2, **keys}, "mlnb"])[0]


def kept(spec, data, split="given"):
    return list(build_step(spec, 0, split).fit(data.X, data.Y).selected_)


CARRIED = {
    "beside": ("code/order.py", {"code/mine.py": "from . import order\nORDER = order.ORDER\n"}),
    "subfolder": ("code/tools/order.py", {"code/mine.py": "from tools.order import ORDER\n"}),
    "dotted": (
        "code/tools/deep/order.py",
        {"code/mine.py": "import tools.deep.order\nORDER = tools.deep.order.ORDER\n"},
    ),
    "relative": (
        "code/tools/order.py",
        {
            "code/mine.py": "from tools import *\n",
            "code/tools/__init__.py": "from .deep import ORDER",
            "code/tools/deep/__init__.py": "from .. import order\nORDER = order.ORDER",
        },
    ),
    "added folder": ("common/order.py", {"code/mine.py": ADD_COMMON + "from order import ORDER\n"}),
}
IMPORTED = {
    "on the path": ("packages/lab/order.py", {"code/mine.py": "from lab.order import ORDER\n"}),
    "by its name, from an added folder": (
        "common/lab/order.py",
        {"code/mine.py": ADD_COMMON + BY_NAME},
    ),
    "by its name": (
        "packages/lab/order.py",
        {"code/mine.py": BY_NAME},
    ),
}


@pytest.mark.parametrize("case", CARRIED | IMPORTED)
def test_an_edit_to_an_imported_module_changes_the_key_and_the_result(case, data):
    helper, files = (CARRIED | IMPORTED)[case]
    write({**files, "code/mine.py": files["code/mine.py"] + RANK, helper: "ORDER = [0, 1]"})
    first = spec_of()
    assert kept(first, data) == [0, 1]
    assert Path(helper).absolute() in source_files(first)
    write({"code/unused.py": "ORDER = []"})
    assert spec_of().digest == first.digest
    for order in ([5, 4], [3, 2]):
        write({helper: f"ORDER = {order}"})
        assert spec_of().digest != first.digest
        assert kept(spec_of(), data) == order


@pytest.mark.parametrize("case", CARRIED)
def test_a_spec_carries_its_projects_modules(case, data):
    helper, files = CARRIED[case]
    write({**files, "code/mine.py": files["code/mine.py"] + RANK, helper: "ORDER = [3, 1]"})
    spec = pickle.loads(pickle.dumps(spec_of()))
    for file in source_files(spec):
        file.unlink()
    assert kept(replace(spec, version="elsewhere"), data) == [3, 1]


def test_a_pickle_needs_neither_the_files_nor_variables_that_can_be_pickled(data):
    source = """
        import functools, threading
        lock = threading.Lock()

        @functools.cache
        def table():
            from tools.order import ORDER
            return ORDER

        def rank(X, Y):
            with lock: return table()
    """
    write({"code/mine.py": source, "code/tools/order.py": "ORDER = [3, 1]"})
    spec = spec_of()
    content = pickle.dumps(build_step(spec, 0, "given"))
    shutil.rmtree("code")
    del sys.modules[prefix_of(spec)]
    assert list(pickle.loads(content).fit(data.X, data.Y).selected_) == [3, 1]


def test_a_carried_package_finds_its_resources(data):
    package = """
        from importlib.resources import files
        ORDER = eval((files(__package__) / "order.txt").read_text())
    """
    write({"code/tools/__init__.py": package, "code/tools/order.txt": "3, 1"})
    write({"code/mine.py": "from tools import ORDER\n" + RANK})
    assert kept(spec_of(), data) == [3, 1]


def test_a_step_named_by_its_import_path_follows_its_package(data):
    write({"packages/lab/__init__.py": "", "packages/lab/order.py": "ORDER = [0, 1]"})
    write({"packages/lab/pick.py": "def rank(X, Y):\n from .order import ORDER\n return ORDER"})
    first = spec_of("lab.pick:rank")
    assert kept(first, data) == [0, 1]
    write({"packages/lab/order.py": "ORDER = [5, 4]"})
    assert spec_of("lab.pick:rank").digest != first.digest
    assert kept(spec_of("lab.pick:rank"), data) == [5, 4]


def test_two_projects_each_keep_their_module_of_one_name(data):
    for name, order in {"a": [0, 1], "b": [2, 3]}.items():
        write({f"{name}/code/mine.py": ADD_COMMON + "from order import ORDER\n" + RANK})
        write({f"{name}/common/order.py": f"ORDER = {order}"})
    found = [kept(spec_of(f"./{name}/code/mine.py:rank"), data) for name in "abab"]
    assert found == [[0, 1], [2, 3]] * 2


def test_a_metric_follows_its_modules(load):
    write(
        {"mine.py": "from tools.w import W\ndef cost(Y, scores): return W", "tools/w.py": "W = 1"}
    )

    def column():
        experiment = load('methods: [mlnb]\nmetrics: [{use: "./mine.py:cost", better: lower}]')
        return experiment.definitions["cost"].column("mulan")

    first = column()
    write({"tools/w.py": "W = 2"})
    assert column() != first


@pytest.mark.parametrize("watch", ["tables/order.txt", "tables", ["tiny.csv", "tables/"]])
def test_a_watched_file_is_in_the_key_and_is_read_again(watch, data):
    write({"code/mine.py": "ORDER = eval(open('tables/order.txt').read())\n" + RANK})
    write({"tables/order.txt": "0, 1"})
    first = spec_of(watch=watch)
    assert kept(first, data) == [0, 1]
    write({"tables/.DS_Store": ""})
    assert spec_of(watch=watch).digest == first.digest
    write({"tables/order.txt": "5, 4"})
    assert spec_of(watch=watch).digest != first.digest
    assert kept(spec_of(watch=watch), data) == [5, 4]


def test_watching_covers_what_an_imported_package_reads_as_it_loads(data, fit):
    write({"packages/lab/pick.py": "ORDER = eval(open('order.txt').read())\n" + RANK})
    write({"order.txt": "0, 1"})
    step = {"use": "lab.pick:rank", "n_features": 2}
    outcome = fit(data, [step, "mlnb"], with_inputs=True)[0]
    assert any(line.endswith("file order.txt") for line in outcome.notes)


def test_a_watched_file_must_exist_unless_watch_is_the_codes_own_parameter(data):
    write({"code/mine.py": RANK + "def own(X, Y, watch): return watch"})
    with pytest.raises(ConfigError, match=r"Did you mean 'tiny\.csv'"):
        spec_of(watch="tiny.cvs")
    assert kept(spec_of("./code/mine.py:own", watch={"literal": [4, 2]}), data) == [4, 2]


DRAWING = {
    "Generator": "rng = np.random.default_rng(0)\ndraw = lambda: rng.permutation(6)",
    "unseeded": "rng = np.random.default_rng()\ndraw = lambda: rng.permutation(6)",
    "RandomState": "d = {'a': np.random.RandomState(0)}\ndraw = lambda: d['a'].permutation(6)",
    "Random": "class C: r = random.Random(0)\ndraw = lambda: C.r.sample(range(6), 6)",
    "default": "def draw(rng=np.random.default_rng(0)): return rng.permutation(6)",
}


@pytest.mark.parametrize("home", ["code/lazy.py", "packages/lab/lazy.py"])
@pytest.mark.parametrize("case", DRAWING)
def test_a_modules_generator_follows_the_split_and_not_the_earlier_fits(case, home, data):
    module = "lazy" if home.startswith("code") else "lab.lazy"
    write({home: "import random\nimport numpy as np\n" + DRAWING[case]})
    write({"code/mine.py": f"def rank(X, Y):\n from {module} import draw\n return draw()"})
    spec = spec_of(n_features=6)
    first, second, again = (kept(spec, data, f"fold {n}") for n in (1, 2, 1))
    assert first == again != second
    assert kept(replace(spec, version="as in another process"), data, "fold 2") == second
    assert spec.version.endswith("generators")


def test_the_seed_of_a_modules_generator_counts(data):
    source = "import numpy as np\nrng = np.random.default_rng(%d)\n"
    found = []
    for seed in (0, 1):
        write({"code/mine.py": source % seed + "def rank(X, Y): return rng.permutation(6)"})
        found.append(kept(spec_of(n_features=6), data))
    assert found[0] != found[1]


def test_the_version_and_the_draws_are_those_of_the_last_release(data):
    source = """
        import random, blank, numpy as np
        from lab.noise import unseeded
        from tools.noise import seeded

        def rank(X, Y):
            draws = sum(rng.random(6) for rng in [*seeded, *unseeded, np.random])
            return np.argsort(draws + [own.random() + random.random() for _ in range(6)])

        own = random.Random(5)
    """
    start = "from numpy.random import *\n"
    write({"code/mine.py": source, "code/blank.py": ""})
    write({"code/tools/noise.py": start + "seeded = default_rng(4), RandomState(PCG64(2))"})
    write({"packages/lab/noise.py": start + "unseeded = default_rng(), default_rng()"})
    spec = spec_of(n_features=6)
    assert (spec.version, kept(spec, data)) == ("3fc60e16e5bde21e generators", [3, 4, 5, 2, 0, 1])


def test_a_script_that_shows_in_a_stack_is_not_taken_for_a_data_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("script.py", "weights.csv"):
        Path(name).write_text("1\n")
    with data_files_read([Spec("./mine.py:f", source="", path="mine.py")]) as files:
        assert linecache.getline(str(tmp_path / "script.py"), 1) == Path("weights.csv").read_text()
    assert [file.name for file in files] == ["weights.csv"]
