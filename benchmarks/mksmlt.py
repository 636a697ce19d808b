"""MKSMLT against a plain Tri-training of every pair on scikit-learn's logistic regression.

Targets: on enron at least 3× less CPU time for fit plus predict, at the same ranking loss; and
less wall time on all cores than on one. Figures are means over three splits of `semi_holdout`.

    python benchmarks/mksmlt.py [DATA...]
"""

import sys
import time

import numpy as np
from sklearn.metrics import label_ranking_loss

import mlplug
from mlplug.parallel import thread_count
from mlplug_mksmlt import MKSMLT
from plain import PairVotes
from timing import print_table, seconds


def measure_split(data, split):
    seen = np.r_[split.train, split.unlabelled]
    X, Y, scores = mlplug.make("minmax").fit(data.X[seen]).transform(data.X), data.Y[seen], {}
    Y[len(split.train) :] = -1

    def ours(n_jobs=1):
        model = MKSMLT(random_state=0, n_jobs=n_jobs).fit(X[seen], Y)
        scores["ours"] = model.decision_function(X[split.test])

    def plain():
        scores["plain"] = PairVotes().fit(X[seen], Y).predict(X[split.test])

    times = seconds(ours), seconds(plain, warm_up=False)
    walls = seconds(ours, time.perf_counter), seconds(lambda: ours(-1), time.perf_counter)
    return *times, *walls, *(label_ranking_loss(data.Y[split.test], s) for s in scores.values())


def measure(name):
    data = mlplug.load(name)
    splits = mlplug.make("semi_holdout(repeats=3)").splits(data)
    ours, plain, one, many, *losses = np.mean([measure_split(data, s) for s in splits], axis=0)
    return name, ours, plain, plain / ours, one / many, *losses


if __name__ == "__main__":
    header = [
        "data",
        "mksmlt, s",
        "plain, s",
        "times faster",
        f"gain from {thread_count(-1)} threads",
    ]
    print_table([*header, "ranking loss", "plain's"], map(measure, sys.argv[1:] or ["enron"]))
