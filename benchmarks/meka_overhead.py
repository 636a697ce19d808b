"""What mlplug adds to MEKA's own time for fit plus predict, on a set's own split.

Target: at most 10% on yeast and medical.

    python benchmarks/meka_overhead.py [DATA...]

Ours runs from numpy to numpy; MEKA's starts with the data in Java. Both are timed on one thread,
in turns, and the least of the turns counts, since noise only ever adds time.
"""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import mlplug
from meka_peer import commands, meka_run
from timing import print_table, seconds

TURNS = 3  # The first also warms Java up.


def measure(name: str, method: str) -> tuple[object, ...]:
    train, test = mlplug.load(name, split="train"), mlplug.load(name, split="test")
    model = mlplug.make(f"meka.{method}(random_state=1)", train)
    runs = (
        meka_run(commands(train.Y.shape[1])[method], train, test),
        lambda: model.fit(train.X, train.Y).predict_proba(test.X),
    )
    turns = [[seconds(run, time.thread_time, warm_up=False) for run in runs] for _ in range(TURNS)]
    theirs, ours = map(min, zip(*turns, strict=True))
    return name, f"meka.{method}", theirs, ours, f"{ours / theirs - 1:+.1%}"


def rows(names: list[str]) -> Iterator[tuple[object, ...]]:
    # Off the main thread, a fit stays on the thread that called it, whose clock then sees it all.
    with ThreadPoolExecutor(1) as pool:
        for name in names:
            for method in ("ecc", "rakel", "homer"):
                yield pool.submit(measure, name, method).result()


if __name__ == "__main__":
    header = ["data", "method", "MEKA, CPU s", "mlplug, CPU s", "overhead"]
    print_table(header, rows(sys.argv[1:] or ["yeast", "medical"]))
