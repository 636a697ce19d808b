"""Sending rows down a finished tree."""

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import EPS, majority
from mlplug_trees.cells import Cells, value_at
from mlplug_trees.nodes import branch_of


@kernel
def predict(
    nodes: np.ndarray, probabilities: np.ndarray, cells: Cells, n_rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class and class probabilities."""
    classes, scores = np.empty(n_rows, np.int64), np.zeros((n_rows, probabilities.shape[1]))
    waiting, shares = np.empty(len(nodes), np.int64), np.empty(len(nodes))
    _predict_rows(nodes, probabilities, cells, waiting, shares, classes, scores)
    return classes, scores


@inner_kernel
def _predict_rows(
    nodes: np.ndarray,
    probabilities: np.ndarray,
    cells: Cells,
    waiting: np.ndarray,
    shares: np.ndarray,
    classes: np.ndarray,
    scores: np.ndarray,
) -> None:
    for row in range(len(classes)):
        waiting[0], shares[0], n_waiting = 0, 1.0, 1
        while n_waiting:
            n_waiting -= 1
            number, share = _descend(nodes, waiting[n_waiting], cells, row), shares[n_waiting]
            node = nodes[number]
            if node.n_children == 0:
                for label in range(scores.shape[1]):
                    scores[row, label] += share * probabilities[number, label]
            # The value is missing: every branch counts, by its training weight.
            for child in range(node.first_child, node.first_child + node.n_children):
                if nodes[child].weight >= EPS:
                    waiting[n_waiting] = child
                    shares[n_waiting] = share * nodes[child].weight / node.weight
                    n_waiting += 1
        classes[row] = majority(scores[row])
        for label in range(scores.shape[1]):
            scores[row, label] = min(scores[row, label], 1.0)  # Shares can add up to 1 + 2e-16.


@inner_kernel
def _descend(nodes: np.ndarray, number: int, cells: Cells, row: int) -> int:
    """Follow the tests to a leaf, or to one whose value the row lacks."""
    while True:
        node = nodes[np.uint64(number)]
        if node.n_children == 0:
            return number
        value = value_at(cells, row, node.feature)
        if np.isnan(value):
            return number
        number = node.first_child + branch_of(node.threshold, value)
