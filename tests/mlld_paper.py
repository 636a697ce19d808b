"""The tables of Qiao, Ma, Zhang and Yang (2017), and their nine metrics."""

import csv

import numpy as np

import mlplug
from support import benchmark, reference

# Our name of each metric, and the table's.
METRICS = {
    "hamming_loss": "hamming_loss",
    "ranking_loss": "ranking_loss",
    "one_error": "one_error",
    "coverage": "coverage",
    "average_precision": "average_precision",
    "jaccard": "accuracy",
    "example_recall": "recall",
    "micro_f1": "micro_f1",
    "macro_f1": "macro_f1",
}


def published(method, name):
    with reference("mlld-tables.csv").open() as table:
        cells = {tuple(row[:3]): row[3] for row in csv.reader(table)}
    return {ours: float(cells[name, theirs, method]) for ours, theirs in METRICS.items()}


def with_paper_ties(name, predicted, scores):
    """A tie at the top is right if any of its labels is; otherwise the higher label wins."""
    Y = benchmark(name, "test").Y
    ranks = scores.argsort(axis=1, kind="stable").argsort(axis=1).astype(float)
    untied = mlplug.evaluate(Y, predicted, ranks)
    at_top = scores == scores.max(axis=1, keepdims=True)
    return mlplug.evaluate(Y, predicted, scores) | {
        "one_error": 1 - np.mean((at_top & (Y == 1)).any(axis=1)),
        "coverage": untied["coverage"],
        "average_precision": untied["average_precision"],
    }


def misses(measured, expected, tolerance, for_coverage=None):
    """The metrics that are further from what is expected than allowed, with both values."""
    return {
        metric: (measured[metric], value)
        for metric, value in expected.items()
        if not abs(measured[metric] - value)
        <= (for_coverage if metric == "coverage" else tolerance)
    }
