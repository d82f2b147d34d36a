"""python -m benchmarks [NAME ...]: run the named benchmarks, or all, each in a new process."""

import os
import subprocess
import sys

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
    "command",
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
    failed = []
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        if subprocess.run(command, env=os.environ | ONE_THREAD).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


main()
