"""How each multi-label method grows: with ten times the rows, and on bibtex's 159 labels.

Targets: no faster growth than its algorithm needs; bibtex in 4 GB.

    python benchmarks/scale.py [METHOD...]

The rows are 1,000 and 10,000 noisy copies of those of emotions. Times are CPU seconds on one thread
for fit plus predict, with default settings. Each method has a process of its own.
"""

import json
import os
import resource
import subprocess
import sys
import time

import numpy as np

import mlplug
from mlplug.harness.preparation import prepared
from mlplug.registry import installed
from timing import noisy_copies, print_table, seconds

# Their cost follows the number of label subsets or pairs: minutes to hours on bibtex.
NOT_ON_BIBTEX = {"eme", "smlt", "mksmlt"}


def growth(name: str) -> tuple[float, float]:
    data, rng = mlplug.load("emotions"), np.random.default_rng(0)

    def cost(n_rows: int) -> float:
        copies, model = noisy_copies(data, n_rows, rng), prepared(mlplug.make(name), data)
        X, Y = copies.X, copies.Y
        return seconds(lambda: model.fit(X, Y).predict(X), budget=0.2, warm_up=n_rows < 5000)

    small, large = cost(1000), cost(10_000)
    return large, large / small


def on_bibtex(name: str) -> tuple[float, float]:
    train, test = mlplug.load("bibtex", split="train"), mlplug.load("bibtex", split="test")
    model, start = prepared(mlplug.make(name), train), time.process_time()
    model.fit(train.X, train.Y).predict(test.X)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(name: str) -> list[object]:
    command, environment = [sys.executable, __file__, "--alone", name], {"OMP_NUM_THREADS": "1"}
    return [
        f"`{name}`",
        *json.loads(subprocess.check_output(command, env=os.environ | environment)),
    ]


if __name__ == "__main__":
    if sys.argv[1:2] == ["--alone"]:
        name = sys.argv[2]
        print(
            json.dumps([*growth(name), *(["", ""] if name in NOT_ON_BIBTEX else on_bibtex(name))])
        )
    else:
        ours = [e.name for e in installed().entries("multi-label") if not e.component.requires]
        names = sys.argv[1:] or sorted([*ours, "random_forest", "extra_trees"])
        header = ["method", "10,000 rows, s", "× 1,000 rows", "bibtex, s", "peak, MB"]
        print_table(header, map(measure, names))
