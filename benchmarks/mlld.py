"""MLLD against MEKA's BR on J48: CPU time for fit plus predict on each set's own split.

Target: at least 10× on yeast and on scene. The sparse sets are there for information.

    python benchmarks/mlld.py [DATA...]
"""

import sys
import time

import mlplug
from meka_peer import commands, meka_seconds
from timing import print_table, seconds


def measure(name: str) -> list[object]:
    train, test = mlplug.load(name, split="train"), mlplug.load(name, split="test")
    model = mlplug.make("mlld", train)
    ours = seconds(lambda: model.fit(train.X, train.Y).predict(test.X), time.thread_time)
    theirs = meka_seconds(commands(train.Y.shape[1])["br"], train, test)
    return [name, ours, theirs, theirs / ours]


if __name__ == "__main__":
    names = sys.argv[1:] or ["yeast", "scene", "medical"]
    print_table(["data", "mlld, s", "MEKA's BR on J48, s", "speed-up"], map(measure, names))
