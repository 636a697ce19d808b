"""Growing the full tree.

The largest child that is worth splitting is the heir: it comes next, and takes over its parent's
sorted entries and counts, less those of its siblings. So a split costs little more than one pass.
"""

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import EPS
from mlplug_trees.choose import choose, midpoint
from mlplug_trees.node_view import CANDIDATE, new_tables, view_node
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
from mlplug_trees.prepare import FIELD, Table
from mlplug_trees.sample import Sample, Settings, sorted_columns
from mlplug_trees.search_nominal import add_rows, count_afresh, new_counts, search_nominal
from mlplug_trees.search_numeric import new_scratch, search_numeric

_STAYS, _LEAVES = 1, 2  # Where a row's entries go. A row with a missing value does both.


@kernel
def grow(table: Table, sample: Sample, router: Router, settings: Settings) -> Draft:
    n_rows, n_values = len(sample.classes), table.counted.n_values
    nodes, class_weights = np.empty(64, NODE), np.empty((64, sample.n_classes))
    members = np.empty(3 * n_rows, MEMBER)
    for number in range(n_rows):
        member = members[number]
        member.id, member.row, member.weight = number, sample.rows[number], sample.weights[number]
    _start_leaf(nodes, class_weights, 0, members, 0, n_rows, sample.classes)
    n_nodes, top = 1, n_rows
    least_error = _least_error_to_split(table, sample, settings)

    tables, scratch, counts = (
        new_tables(sample),
        new_scratch(sample),
        new_counts(table.counted, sample),
    )
    candidates = np.empty(len(sample.nominal) + len(sample.numeric), CANDIDATE)
    lists, entries = sorted_columns(table, sample)
    spare_lists, spare_entries = np.empty_like(lists), np.empty(len(entries) + 1, np.int64)
    fates = np.zeros(n_rows, np.uint8)
    counted_node, n_alive = -1, 0

    pending = [(0, lists, entries)]
    while pending:
        number, lists, entries = pending.pop()
        node = nodes[number]
        if not _is_worth_splitting(node.weight, node.error, least_error, settings):
            continue
        rows = members[node.start : node.stop]
        view = view_node(rows, node.weight, class_weights[number], table.phi, tables)
        if number != counted_node:
            n_alive = count_afresh(table.counted, sample, rows, view, counts)
        n_alive = search_nominal(
            table.counted, counts, n_alive, view, tables, settings.min_leaf, candidates
        )
        zero, free = table.sorted.zero, candidates[n_alive:]
        n_found = n_alive + search_numeric(
            lists, entries, zero, sample, view, tables, scratch, settings, free
        )
        best = choose(candidates[:n_found], n_alive, n_values, sample.many_values)
        if best < 0:
            continue

        node.feature, node.first_child = candidates[best].column, n_nodes
        node.n_children = n_values[node.feature] if best < n_alive else 2
        node.threshold = (
            np.nan if best < n_alive else midpoint(table.cells, sample, candidates[best])
        )
        first, n_nodes = n_nodes, n_nodes + node.n_children
        if n_nodes > len(nodes):
            nodes = enlarged(nodes, first, n_nodes)
            class_weights = enlarged(class_weights, first, n_nodes)
            node = nodes[number]
        needed = top + room_to_distribute(router, node, len(rows))
        if needed > len(members):
            members = enlarged(members, top, needed)
        old_top, top = top, distribute(router, node, members, node.start, node.stop, top)
        node.has_missing = top > old_top

        heir, heir_size = -1, 0
        for child in range(first, n_nodes):
            start, stop = router.bounds[child - first], router.bounds[child - first + 1]
            _start_leaf(nodes, class_weights, child, members, start, stop, sample.classes)
            if stop - start > heir_size and _is_worth_splitting(
                nodes[child].weight, nodes[child].error, least_error, settings
            ):
                heir, heir_size = child, stop - start
        if heir < 0:
            continue

        if not node.has_missing and 2 * heir_size > len(rows):
            add_rows(table.counted, sample, members[node.start : nodes[heir].start], -1.0, counts)
            add_rows(table.counted, sample, members[nodes[heir].stop : node.stop], -1.0, counts)
            counted_node = heir
        siblings = [
            child
            for child in range(first, n_nodes)
            if child != heir
            and _is_worth_splitting(nodes[child].weight, nodes[child].error, least_error, settings)
        ]
        for turn in range(max(len(siblings), 1)):
            leaving = siblings[turn] if siblings else -1
            if len(entries):
                _mark(fates, members[node.start : node.stop], 0, 0)
                for child in siblings[turn + 1 :]:
                    _mark(fates, members[nodes[child].start : nodes[child].stop], 0, _STAYS)
                _mark(fates, members[nodes[heir].start : nodes[heir].stop], 0, _STAYS)
                if leaving >= 0:
                    own = members[nodes[leaving].start : nodes[leaving].stop]
                    _mark(fates, own, _STAYS, _LEAVES)
            n_lists, end, n_left, end_left = _peel(
                lists, entries, fates, spare_lists, spare_entries
            )
            lists, entries = lists[:n_lists], entries[:end]
            if leaving >= 0:
                pending.append(
                    (leaving, spare_lists[:n_left].copy(), spare_entries[:end_left].copy())
                )
        pending.append((heir, lists, entries))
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
    weight: float, error: float, least_error: float, settings: Settings
) -> bool:
    return error >= least_error and 2 * settings.min_leaf - weight <= EPS


@inner_kernel
def _mark(fates: np.ndarray, rows: np.ndarray, keep: int, add: int) -> None:
    for i in range(len(rows)):
        fates[rows[i].id] = fates[rows[i].id] & keep | add


@inner_kernel
def _peel(
    lists: np.ndarray,
    entries: np.ndarray,
    fates: np.ndarray,
    other_lists: np.ndarray,
    other_entries: np.ndarray,
) -> tuple[int, int, int, int]:
    """Close up the entries that stay, and copy out those that leave, both in their order.

    Columns without entries are dropped. Returns how many columns and entries each side has.
    """
    start = n_lists = end = n_other = other_end = 0
    for place in range(len(lists)):
        column, own = lists[place, 0], entries[start : lists[place, 1]]
        start, old_end, old_other_end = lists[place, 1], end, other_end
        for i in range(len(own)):
            entry = own[i]
            fate = np.int64(fates[entry & FIELD])
            entries[np.uint64(end)] = other_entries[np.uint64(other_end)] = entry
            end += fate & _STAYS
            other_end += fate >> 1
        lists[n_lists, 0], lists[n_lists, 1] = column, end
        other_lists[n_other, 0], other_lists[n_other, 1] = column, other_end
        n_lists += end > old_end
        n_other += other_end > old_other_end
    return n_lists, end, n_other, other_end
