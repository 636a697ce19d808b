"""Growing the full tree.

The largest child that is worth splitting is the heir: it comes next, and takes over its parent's
sorted entries and counts, less those of its siblings. So a split costs little more than one pass.
"""

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import EPS
from mlplug_trees.nodes import (
    MEMBER,
    NODE,
    Draft,
    Router,
    distribute,
    enlarged,
    error_of,
    room_to_distribute,
    tally,
)
from mlplug_trees.partition import peel, set_fates
from mlplug_trees.prepare import Table
from mlplug_trees.sample import Sample, Settings, sorted_columns
from mlplug_trees.search import UNCOUNTED, find_test, new_search
from mlplug_trees.search_nominal import add_rows


@kernel
def grow(table: Table, sample: Sample, router: Router, settings: Settings) -> Draft:
    n_rows = len(sample.classes)
    nodes, class_weights = np.empty(64, NODE), np.empty((64, sample.n_classes))
    members = np.empty(3 * n_rows, MEMBER)
    for number in range(n_rows):
        member = members[number]
        member.id, member.row, member.weight = number, sample.rows[number], sample.weights[number]
    _start_leaf(nodes, class_weights, 0, members, 0, n_rows, sample.classes)
    n_nodes, top = 1, n_rows

    search, least_error = new_search(table, sample), _least_error_to_split(table, sample, settings)
    lists, entries = sorted_columns(table, sample)
    spare_lists, spare_entries = np.empty_like(lists), np.empty(len(entries) + 1, np.int64)
    fates, growing = np.zeros(n_rows, np.uint8), np.empty(sample.most_branches, np.int64)

    pending = [(0, lists, entries, UNCOUNTED)]
    while pending and _is_worth_splitting(nodes, 0, least_error, settings):
        number, lists, entries, n_alive = pending.pop()
        node = nodes[number]
        weights = class_weights[number]
        n_alive = find_test(
            node, weights, members, lists, entries, n_alive, table, sample, search, settings
        )
        if node.n_children == 0:
            continue

        needed = top + room_to_distribute(router, node, node.stop - node.start)
        if needed > len(members):
            members = enlarged(members, top, needed)
        old_top, top = top, distribute(router, node, members, node.start, node.stop, top)
        node.has_missing, node.first_child = top > old_top, n_nodes
        n_nodes += node.n_children
        if n_nodes > len(nodes):
            class_weights = enlarged(class_weights, node.first_child, n_nodes)
            nodes = enlarged(nodes, node.first_child, n_nodes)
            node = nodes[number]

        n_growing = 0
        for branch in range(node.n_children):
            child = node.first_child + branch
            start, stop = router.bounds[branch], router.bounds[branch + 1]
            _start_leaf(nodes, class_weights, child, members, start, stop, sample.classes)
            if _is_worth_splitting(nodes, child, least_error, settings):
                growing[n_growing] = child
                if _size(nodes, child) > _size(nodes, growing[0]):
                    growing[0], growing[n_growing] = child, growing[0]
                n_growing += 1
        if n_growing == 0:
            continue

        # Each pass peels off one of the heir's siblings. Without any, one pass drops the leaves.
        for n_staying in range(max(n_growing - 1, 1), 0, -1):
            leaving = growing[n_staying] if n_growing > 1 else -1
            if len(entries):
                set_fates(fates, nodes, members, number, leaving, growing[:n_staying])
            n_lists, end, n_left, end_left = peel(lists, entries, fates, spare_lists, spare_entries)
            lists, entries = lists[:n_lists], entries[:end]
            if leaving >= 0:
                own_lists, own_entries = (
                    spare_lists[:n_left].copy(),
                    spare_entries[:end_left].copy(),
                )
                pending.append((leaving, own_lists, own_entries, UNCOUNTED))

        heir = nodes[growing[0]]
        if node.has_missing or 2 * _size(nodes, growing[0]) <= _size(nodes, number):
            n_alive = UNCOUNTED
        else:
            add_rows(table.counted, sample, members[node.start : heir.start], -1.0, search.counts)
            add_rows(table.counted, sample, members[heir.stop : node.stop], -1.0, search.counts)
        pending.append((growing[0], lists, entries, n_alive))
    return Draft(nodes, class_weights, members, n_nodes, top)


@inner_kernel
def _start_leaf(
    nodes: np.ndarray,
    class_weights: np.ndarray,
    number: int,
    members: np.ndarray,
    start: int,
    stop: int,
    classes: np.ndarray,
) -> None:
    node = nodes[number]
    node.start, node.stop, node.n_children, node.has_missing = start, stop, 0, False
    node.weight = tally(members[start:stop], classes, class_weights[number])
    node.error = error_of(node.weight, class_weights[number])


@inner_kernel
def _least_error_to_split(table: Table, sample: Sample, settings: Settings) -> float:
    """Where one wrong row can never get a leaf of its own, its subtree would only collapse."""
    if settings.collapse and settings.min_leaf >= 2 and sample.most_branches == 2:
        is_unit = not table.has_missing
        for weight in sample.weights:
            is_unit &= weight == 1
        if is_unit:
            return 2.0
    return EPS


@inner_kernel
def _is_worth_splitting(
    nodes: np.ndarray, number: int, least_error: float, settings: Settings
) -> bool:
    node = nodes[number]
    return node.error >= least_error and 2 * settings.min_leaf - node.weight <= EPS


@inner_kernel
def _size(nodes: np.ndarray, number: int) -> int:
    return nodes[number].stop - nodes[number].start
