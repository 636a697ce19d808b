"""DMMS on large data, and the error of its Nyström solver.

Targets: 100,000 rows of 100 features in 1.5 GB, in about the same time a row as 10,000 rows;
within 3% of the exact solution on scene and yeast. Large sets are noisy copies of yeast's rows,
a tenth of them labelled.

    python benchmarks/dmms.py [ROWS...]
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import mlplug
from mlplug_dmms import DMMS
from timing import print_table, seconds


def cost(n_rows):
    """The CPU time of a fit, and the peak memory of the whole process in GB."""
    yeast, rng = mlplug.load("yeast"), np.random.default_rng(0)
    rows = rng.integers(len(yeast), size=n_rows)
    X, Y = yeast.X[rows, :100] + rng.normal(scale=0.03, size=(n_rows, 100)), yeast.Y[rows]
    Y[n_rows // 10 :] = -1
    time = seconds(lambda: DMMS(random_state=0, n_jobs=1).fit(X, Y))
    unit = 1 if sys.platform == "darwin" else 1024
    return time, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def growth(sizes):
    first = None
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for n_rows, (time, memory) in zip(sizes, fresh.map(cost, sizes), strict=True):
            first = first or time / n_rows
            yield f"{n_rows:,}", time, time / n_rows / first, memory


def error(name):
    data = mlplug.load(name)
    rows = np.random.default_rng(1).permutation(len(data))  # Not the seed of the landmarks.
    X, Y = data.X[rows], data.Y[rows]
    Y[len(Y) // 5 :] = -1
    exact, rough = (DMMS(solver=way, random_state=0).fit(X, Y) for way in ("dense", "nystrom"))
    signal = np.linalg.norm(exact.harmonic_ - exact.harmonic_.mean(axis=0))
    equal = (exact.transduction_.labels == rough.transduction_.labels).mean()
    return name, f"{np.linalg.norm(rough.harmonic_ - exact.harmonic_) / signal:.1%}", f"{equal:.1%}"


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [10_000, 30_000, 100_000]
    print_table(["rows", "fit, s", "time a row, against the first", "peak GB"], growth(sizes))
    print_table(["data", "Nyström's error", "equal decisions"], map(error, ["scene", "yeast"]))
