"""python -m benchmarks [NAME ...]: run the named benchmarks, or all, each in a new process."""

import compileall
import os
import subprocess
import sys
from pathlib import Path

import mlexp
from mlexp.executors.worker_main import ONE_THREAD

NAMES = (
    "trees",
    "label_sets",
    "flbr_partners",
    "neighbours",
    "counting",
    "dec",
    "dec_subspace",
    "linear",
    "strength",
    "label_trees",
    "review",
    "command",
    "curve",
    "first_run",
    "rerun",
    "scale",
    "squares",
    "reading",
    "trials",
)


def main() -> None:
    chosen = sys.argv[1:] or NAMES
    if unknown := [name for name in chosen if name not in NAMES]:
        sys.exit(f"There is no benchmark {unknown[0]!r}. Choose from: {', '.join(NAMES)}.")
    # As an installed wheel has it. An editable install may not be allowed to write its bytecode.
    compileall.compile_dir(Path(mlexp.__file__).parent, quiet=1)
    failed = []
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        if subprocess.run(command, env=os.environ | ONE_THREAD).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


main()
