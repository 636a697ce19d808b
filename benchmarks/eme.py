"""A whole EME fit with the paper's settings, beside the time that J48 needs for its trees alone.

Targets: 25× on yeast, 20× on birds, 2× on emotions and 5× on scene. Two threads cut the wall time
1.6×. On real J48, EME adds at most 15% on yeast and uses both cores. Medical and enron fit in
600 MB, and bibtex would in 4 GB.

    python benchmarks/eme.py [DATA...]

On these four sets the search visits every subset of three labels.
"""

import itertools
import subprocess
import sys
import time
from collections.abc import Iterator

import mlplug
from j48_peer import features_of, j48_seconds, powerset_tasks
from timing import print_table, seconds

PEAK = """
import mlplug, resource, sys
data = mlplug.load(sys.argv[1], split="train")
model = mlplug.make("eme(random_state=1)", data).fit(data.X, data.Y)
usage = resource.getrusage(resource.RUSAGE_SELF)
print(model.n_trained_, usage.ru_utime, usage.ru_maxrss / 1024)
"""


def speed(names: list[str]) -> Iterator[tuple[object, ...]]:
    for name in names:
        data = mlplug.load(name, split="train")
        subsets = itertools.combinations(range(data.Y.shape[1]), 3)
        tasks = powerset_tasks(data.Y, subsets)
        j48 = j48_seconds(features_of(data), tasks)
        for base in ["c45", "weka.j48"] if name == "yeast" else ["c45"]:
            one, two = (
                mlplug.make(f"eme(base={base}, random_state=1, n_jobs={n})", data) for n in (1, 2)
            )
            # With one job, everything runs on this thread; like J48, it is not charged the JVM's.
            cpu = seconds(lambda: one.fit(data.X, data.Y), time.thread_time, warm_up=base == "c45")  # noqa: B023
            wall = seconds(lambda: two.fit(data.X, data.Y), time.perf_counter, warm_up=False)  # noqa: B023
            assert one.n_trained_ == len(tasks)
            yield name, base, len(tasks), j48, cpu, j48 / cpu, cpu / wall


def memory(name: str) -> tuple[object, ...]:
    command = [sys.executable, "-c", PEAK, name]
    trees, cpu, peak = subprocess.check_output(command, text=True).split()
    return name, int(trees), float(cpu), float(peak)


if __name__ == "__main__":
    asked = sys.argv[1:] or ["emotions", "scene", "birds", "yeast", "medical", "enron"]
    large = [name for name in asked if name in ("medical", "enron", "genbase", "bibtex")]
    # First, while this process is small: a child inherits its parent's peak.
    if large:
        print_table(["data", "trees", "CPU s", "peak, MB"], map(memory, large))
    header = ["data", "base", "trees", "J48, s", "EME, s", "× J48", "gain from 2 threads"]
    print_table(header, speed([name for name in asked if name not in large]))
