"""A small run imports little, and the quicker start changes nothing for code that comes after."""

import re
import subprocess
import sys

UNNEEDED = re.compile(
    r"(pandas|matplotlib|narwhals|asyncio|yaml|dask|torch|numpy\.(f2py|testing)"
    r"|scipy\.(stats|special|linalg|io|optimize|spatial|sparse\.(linalg|csgraph))"
    r"|sklearn\.(metrics|linear_model|model_selection|preprocessing)"
    r"|numba\.np\.(arrayobj|linalg)|mlexp\.models)\b"
)
SCRIPT = """
import sys
from mlexp.cli.start_up import quick_imports
with quick_imports():
    import mlexp.api
import numpy as np, sklearn.utils.fixes as kept
print(kept.scipy.stats.rankdata([5, 3]), kept.laplacian(np.array([[0, 2], [2, 0]]))[0])
import pandas, scipy.special, scipy.stats
print(scipy.stats is sys.modules["scipy.stats"], type(scipy.stats).__name__, scipy.special.expit(0))
from sklearn.linear_model import Ridge
ridge = Ridge(1, solver="sparse_cg").fit(pandas.DataFrame({"x": [-1, 1]}), [-3, 3])
print(ridge.coef_.round(6), ridge.feature_names_in_)
"""


def test_a_small_run_imports_only_what_it_needs(lab):
    lab.run({"FLBR": "flbr"}, out=lab.folder / "first")  # compiling needs much more
    config = lab.config({"FLBR": "flbr"})
    # -v names the imports of the workers too.
    process = lab.start("-v", "-m", "mlexp", "run", config, "--out", lab.out, "-j", "1")
    log = process.communicate()[1]
    assert process.returncode == 0, log
    names = re.findall(r"^import '([\w.]+)'", log, re.MULTILINE)
    assert [name for name in names if UNNEEDED.match(name)] == []
    methods = re.findall(r"methods\.(?:classifiers|selectors)\.(\w+)", " ".join(names))
    assert set(methods) == {"flbr", "fbr", "c45"}


def test_deferred_libraries_load_when_something_needs_them():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    expected = ["[2. 1.] [ 2 -2]", "True module 0.5", "[2.] ['x']"]
    assert done.stdout.splitlines() == expected, done.stderr
