"""The quicker start changes nothing for code that comes after it."""

import subprocess
import sys

SCRIPT = """
import sys
from mlexp.cli.start_up import quick_imports
with quick_imports():
    import mlexp.api
print(sys.modules.get("scipy.stats"))
import sklearn.utils.fixes
print(sklearn.utils.fixes.scipy.stats.rankdata([5, 3]))
import scipy.stats
print(scipy.stats is sys.modules["scipy.stats"], type(scipy.stats).__name__)
"""


def test_scipy_stats_loads_only_when_something_needs_it():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["None", "[2. 1.]", "True module"], done.stderr
