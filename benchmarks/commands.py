"""The wall time of whole commands, beside that of importing scikit-learn and numba.

Targets: a warm `mlplug predict` takes at most 1.5× that import. Compiling happens once.

    python benchmarks/commands.py
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from timing import print_table, seconds

COMMANDS = [
    "--help",
    "list",
    "describe yeast",
    "convert emotions emotions.csv",
    "fit emotions -o emotions.mlplug",
    "predict emotions.mlplug emotions.csv -o predicted.csv",
    "compare -m eme -m ecc -m br -d emotions -d digits --cv holdout",
    "report results",
]


def rows(folder: str) -> Iterator[tuple[object, ...]]:
    def wall(*arguments: str, warm_up: bool = True, **environment: str) -> float:
        def run() -> None:
            command, env = [sys.executable, *arguments], os.environ | environment
            subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)

        return seconds(run, time.perf_counter, budget=4 * warm_up, warm_up=warm_up)

    baseline = wall("-c", "import sklearn, numba")
    yield '`python -c "import sklearn, numba"`', baseline, 1.0
    study = (
        "compare -m br -m cc -m lp -d emotions -d flags -d birds -d chd49 -d digits --out results"
    )
    subprocess.run(
        [sys.executable, "-m", "mlplug", *study.split()], cwd=folder, capture_output=True
    )
    for command in COMMANDS:
        took = wall("-m", "mlplug", *command.split())
        yield f"`mlplug {command}`", took, took / baseline
    for command in COMMANDS[4:6]:
        with tempfile.TemporaryDirectory() as empty:
            took = wall("-m", "mlplug", *command.split(), warm_up=False, NUMBA_CACHE_DIR=empty)
        yield f"the first `mlplug {command.split()[0]}` after installing", took, took / baseline


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["command", "seconds", "× the import"], rows(scratch))
