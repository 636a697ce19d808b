"""The passes of a fit, in order: grow, collapse, prune, and keep what is left."""

import numpy as np

from mlplug.jit import kernel
from mlplug_trees.arithmetic import EPS
from mlplug_trees.choose import actual_threshold
from mlplug_trees.grow import grow
from mlplug_trees.nodes import FINISHED_NODE, Draft, new_router
from mlplug_trees.prepare import Table
from mlplug_trees.prune import collapse, prune
from mlplug_trees.sample import Settings, draw_sample


@kernel
def build(
    table: Table,
    rows: np.ndarray,
    classes: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
    columns: np.ndarray,
    settings: Settings,
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes of a tree, and the class probabilities at each."""
    sample = draw_sample(table, rows, classes, n_classes, weights, columns)
    router = new_router(table.cells, table.has_missing, sample.most_branches, len(classes))
    draft = grow(table, sample, router, settings)
    if settings.collapse:
        collapse(draft.nodes[: draft.n_nodes])
    if settings.prune:
        prune(draft, sample, router, settings)
    nodes, probabilities = _finish(draft)
    if settings.actual_thresholds:
        for node in nodes:
            if node.n_children and not np.isnan(node.threshold):
                node.threshold = actual_threshold(table, sample, node.feature, node.threshold)
    return nodes, probabilities


@kernel
def _finish(draft: Draft) -> tuple[np.ndarray, np.ndarray]:
    """Copy the nodes that can still be reached. An empty leaf answers as its parent does."""
    order, count, place = np.zeros(draft.n_nodes, np.int64), 1, 0
    answers_as = np.zeros(draft.n_nodes, np.int64)
    while place < count:
        old = draft.nodes[order[place]]
        for child in range(old.first_child, old.first_child + old.n_children):
            order[count] = child
            answers_as[count] = child if draft.nodes[child].weight >= EPS else order[place]
            count += 1
        place += 1

    nodes = np.zeros(count, FINISHED_NODE)
    probabilities = np.zeros((count, draft.class_weights.shape[1]))
    next_child = 1
    for place in range(count):
        node, old, source = nodes[place], draft.nodes[order[place]], answers_as[place]
        node.weight = old.weight
        if old.n_children:
            node.feature, node.threshold = old.feature, old.threshold
            node.first_child, node.n_children = next_child, old.n_children
            next_child += old.n_children
        for label in range(probabilities.shape[1] if draft.nodes[source].weight > 0 else 0):
            probabilities[place, label] = (
                draft.class_weights[source, label] / draft.nodes[source].weight
            )
    return nodes, probabilities
