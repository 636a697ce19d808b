"""Metrics beside scikit-learn's, and iterative stratification beside scikit-multilearn-ng's.

    python benchmarks/evaluation.py [DATA...]

Target: many times faster in each table. A fold's spread is the deviation of a label's count
between folds, averaged over labels: lower is better.
"""

import sys
from functools import partial

import numpy as np
from sklearn import metrics as sk
from skmultilearn.model_selection import IterativeStratification

import mlplug
from mlplug.evaluation import Evaluation, get_metric
from timing import print_table, seconds


def by_scikit_learn(Y, predicted, scores):
    """The 17 of our 22 metrics that it has, in as few calls as it allows."""
    for average in ("samples", "micro", "macro"):
        sk.precision_recall_fscore_support(Y, predicted, average=average, zero_division=0)
    sk.hamming_loss(Y, predicted)
    sk.accuracy_score(Y, predicted)
    sk.jaccard_score(Y, predicted, average="samples", zero_division=0)
    sk.roc_auc_score(Y, scores, average="micro")
    sk.roc_auc_score(Y, scores, average="macro")
    sk.coverage_error(Y, scores)
    sk.label_ranking_loss(Y, scores)
    sk.label_ranking_average_precision_score(Y, scores)


def metric_row(data):
    scores = 0.3 * data.Y + 0.7 * np.random.default_rng(0).random(data.Y.shape)
    case, f1 = (data.Y, (scores > 0.6).astype(np.int32), scores), get_metric("micro_f1")
    ours, one = (
        seconds(partial(mlplug.evaluate, *case)),
        seconds(lambda: f1.compute(Evaluation(*case))),
    )
    theirs = seconds(partial(by_scikit_learn, *case))
    their_one = seconds(partial(sk.f1_score, *case[:2], average="micro"))
    return data.name, 1e3 * ours, theirs / ours, 1e3 * one, their_one / one


def stratification_row(data):
    folds = {}

    def ours():
        folds["ours"] = [split.test for split in mlplug.make("kfold").splits(data)]

    def theirs():
        splitter = IterativeStratification(n_splits=5, order=1)
        folds["theirs"] = [test for _, test in splitter.split(np.zeros((len(data), 1)), data.Y)]

    own_time, their_time = seconds(ours), seconds(theirs, warm_up=False)
    spreads = (
        float(np.std([data.Y[rows].sum(axis=0) for rows in parts], axis=0).mean())
        for parts in folds.values()
    )
    return data.name, 1e3 * own_time, their_time / own_time, *spreads


if __name__ == "__main__":
    sets = [mlplug.load(name) for name in sys.argv[1:] or ["emotions", "yeast", "enron", "bibtex"]]
    header = "Data", "All metrics (ms)", "× scikit-learn", "Micro-F1 alone (ms)", "× scikit-learn"
    print_table(header, map(metric_row, sets))
    header = "Data", "5 folds (ms)", "× scikit-multilearn-ng", "Our spread", "Their spread"
    print_table(header, map(stratification_row, sets))
