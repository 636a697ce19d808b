"""LIFT, the SVM and k-means beside scikit-learn: CPU time to fit and predict, on one thread.

    python benchmarks/lift.py [DATASET ...]

Targets, on average over scene, yeast and enron:
- lift is at least 3× KMeans with SVC(probability=True), at the same accuracy; lift(fast=true) 10×.
- svm is at least 2× SVC(kernel="linear"), fitted for each label.
"""

import statistics
import sys
import warnings

import numpy as np
from sklearn import cluster
from sklearn.metrics import label_ranking_average_precision_score
from sklearn.svm import SVC

import mlplug
from mlplug.estimators import predict_with_scores
from plain import Lift
from timing import print_table, seconds

CENTRES = 50


def plain_lift(train, test):
    return Lift().fit(train.X, train.Y).predict(test.X)


def plain_svm(train, test):
    def margins(y):
        if not np.ptp(y):
            return np.full(len(test), 2.0 * y[0] - 1)
        return SVC(kernel="linear").fit(train.X, y).decision_function(test.X)

    return np.column_stack([margins(y) for y in train.Y.T])


def ours(spec):
    def scores(train, test):
        return predict_with_scores(mlplug.make(spec).fit(train.X, train.Y), test.X).scores

    return scores


def distances_by(model):
    return lambda train, test: model.fit(train.X).transform(test.X)


def precision(test, scores):
    return label_ranking_average_precision_score(test.Y, scores)


def inertia(test, distances):
    return np.square(distances.min(axis=1)).mean()


def measure(method, quality, train, test):
    """The run that gives the quality is also the warm-up."""
    found = float(quality(test, method(train, test)))
    return seconds(lambda: method(train, test), warm_up=False), found


def compare(peer, methods, quality, splits):
    ratios = {name: [] for name in methods}
    for data_name, split in splits.items():
        peer_time, peer_quality = measure(peer, quality, *split)
        for name, method in methods.items():
            time, found = measure(method, quality, *split)
            ratios[name].append(peer_time / time)
            yield name, data_name, time, peer_time, peer_time / time, found, peer_quality
    for name, each in ratios.items():
        yield name, "mean", "", "", statistics.mean(each), "", ""


def main(names):
    warnings.filterwarnings("ignore", module="sklearn")  # Duplicate rows; `probability`.
    splits = {name: [mlplug.load(name, split=part) for part in ("train", "test")] for name in names}
    lifts = {
        "lift": ours("lift(random_state=0, n_jobs=1)"),
        "lift(fast=true)": ours("lift(fast=true, random_state=0, n_jobs=1)"),
    }
    kmeans = distances_by(mlplug.make(f"kmeans(k={CENTRES}, random_state=0)"))
    plain_kmeans = distances_by(cluster.KMeans(CENTRES, n_init=1, max_iter=100, random_state=0))
    for peer, methods, quality in [
        (plain_lift, lifts, precision),
        (plain_kmeans, {f"kmeans(k={CENTRES})": kmeans}, inertia),
        (plain_svm, {"br(base=svm)": ours("br(base=svm, n_jobs=1)")}, precision),
    ]:
        header = ["method", "data", "seconds", "scikit-learn's", "speed-up"]
        header += [quality.__name__, "scikit-learn's"]
        print_table(header, compare(peer, methods, quality, splits))


if __name__ == "__main__":
    main(sys.argv[1:] or ["scene", "yeast", "enron"])
