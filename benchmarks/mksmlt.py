"""MKSMLT against a plain Tri-training of every pair on scikit-learn's logistic regression.

Targets: on enron at least 3× less CPU time for fit plus predict, at the same ranking loss; and
less wall time on all cores than on one. Figures are means over three splits of `semi_holdout`.

    python benchmarks/mksmlt.py [DATA...]
"""

import itertools
import math
import sys
import time

import numpy as np
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import label_ranking_loss

import mlplug
from mlplug.parallel import thread_count
from mlplug_mksmlt import MKSMLT
from timing import print_table, seconds


def plain_tri_training(X, y, pool, rng):
    def fit(X, y):
        return (LogisticRegression() if len(set(y)) > 1 else DummyClassifier()).fit(X, y)

    stack = sparse.vstack if sparse.issparse(X) else np.vstack
    models = [fit(X[sample], y[sample]) for sample in rng.integers(len(y), size=(3, len(y)))]
    errors, sizes, changed = [0.5] * 3, [0] * 3, True
    while changed:
        known, guessed = ([model.predict(rows) for model in models] for rows in (X, pool))
        changed = False
        for i in range(3):
            agreed = known[i - 1] == known[i - 2]
            error = (known[i - 1] != y)[agreed].mean() if agreed.any() else 1
            if error >= errors[i]:
                continue
            offered = np.flatnonzero(guessed[i - 1] == guessed[i - 2])
            sizes[i] = sizes[i] or math.floor(error / (errors[i] - error) + 1)
            if len(offered) <= sizes[i]:
                continue
            if error * len(offered) >= errors[i] * sizes[i]:
                if sizes[i] <= error / (errors[i] - error):
                    continue
                offered = rng.permutation(offered)[: math.ceil(errors[i] * sizes[i] / error - 1)]
            models[i] = fit(stack([X, pool[offered]]), np.append(y, guessed[i - 1][offered]))
            errors[i], sizes[i], changed = error, len(offered), True
    return models


def plain_scores(X, Y, pool, test):
    """Votes against a virtual label, with probabilities to break ties."""
    rng, q = np.random.default_rng(0), Y.shape[1]
    ranks, scores = np.c_[Y, np.full(len(Y), 0.5)], np.zeros((test.shape[0], q + 1))
    for a, b in itertools.combinations(range(q + 1), 2):
        rows = ranks[:, a] != ranks[:, b]
        y = (ranks[:, b] > ranks[:, a])[rows]
        if 0 < y.sum() < len(y):
            models = plain_tri_training(X[rows], y, pool, rng)
            chances = np.array([model.predict_proba(test) @ model.classes_ for model in models])
            vote, chance = (chances > 0.5).sum(axis=0) >= 2, chances.mean(axis=0)
        else:
            vote, chance = y.mean() if len(y) else 0.5, (y.sum() + 1) / (len(y) + 2)
        scores[:, b] += vote + chance / (2 * q + 2)
        scores[:, a] += 1 - vote + (1 - chance) / (2 * q + 2)
    return scores[:, :q]


def measure_split(data, split):
    seen = np.r_[split.train, split.unlabelled]
    X, Y, scores = mlplug.make("minmax").fit(data.X[seen]).transform(data.X), data.Y[seen], {}
    Y[len(split.train) :] = -1

    def ours(n_jobs=1):
        model = MKSMLT(random_state=0, n_jobs=n_jobs).fit(X[seen], Y)
        scores["ours"] = model.decision_function(X[split.test])

    def plain():
        labelled = X[split.train], data.Y[split.train]
        scores["plain"] = plain_scores(*labelled, X[split.unlabelled], X[split.test])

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
