"""Rank-SVM, BP-MLL and the forests on a large set: CPU time for fit plus predict, and peak memory.

Target: each finishes bibtex in 4 GB. Each runs in a process of its own, on one thread.

    python benchmarks/ranking.py [DATA...]
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import mlplug
from timing import print_table, seconds

SPECS = [
    "ranksvm",
    "ranksvm(kernel=rbf)",
    "bpmll",
    "random_forest(n_jobs=1)",
    "extra_trees(n_jobs=1)",
]


def measure(name: str, spec: str) -> list[object]:
    train, test = mlplug.load(name, split="train"), mlplug.load(name, split="test")
    model, few = mlplug.make(f"minmax | {spec}", train), train.take(np.arange(50))
    model.fit(few.X, few.Y).predict(few.X)  # Compiles.
    taken = seconds(lambda: model.fit(train.X, train.Y).predict(test.X), warm_up=False)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [name, spec, taken, peak / (1e9 if sys.platform == "darwin" else 1e6)]


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        cases = [(name, spec) for name in sys.argv[1:] or ["bibtex"] for spec in SPECS]
        rows = (pool.submit(measure, *case).result() for case in cases)
        print_table(["data", "method", "seconds", "peak GB"], rows)
