"""`scan` by table look-up, for a column that lists every row, with a value and a weight of 1."""

import numpy as np

from mlplug.jit import inner_kernel
from mlplug_trees.arithmetic import EPS, FIXED_ONE
from mlplug_trees.node_view import NodeView, Tables
from mlplug_trees.prepare import FIELD, can_cut_between
from mlplug_trees.scan import NO_CUT, Cut, Scratch, mdl_charge

UNDECIDED = Cut(np.nan, 0, 0, 0, 0.0)


@inner_kernel
def scan_complete(
    entries: np.ndarray,
    classes: np.ndarray,
    node: NodeView,
    tables: Tables,
    scratch: Scratch,
    margin: int,
    mdl: bool,
) -> Cut:
    """The best cut with `margin` rows or more on each side.

    UNDECIDED if an earlier cut nearly ties with the best, so that the order of the scan matters.
    """
    n_rows = len(entries)
    n_low = _first_of_two_values(entries)
    if n_low:
        return _only_cut(entries, n_low, classes, node, tables, scratch, margin)
    for label in node.present:
        scratch.cursor[2 * label] = scratch.cursor[2 * label + 1] = tables.offset[label]
    _fill_class_terms(entries, classes, scratch.cursor, tables.step, tables.sides[0], scratch.gains)
    below, above = entries[margin - 1 : n_rows - margin], entries[margin:]
    gains, sides = scratch.gains[margin:], tables.sides[margin:]
    best = n_cuts = 0
    for i in range(len(below)):
        admissible = can_cut_between(below[i], above[i])
        gains[i] = (gains[i] - sides[i]) & -np.int64(admissible)
        best = max(best, gains[i])
        n_cuts += admissible

    tolerance = int(EPS * n_rows * FIXED_ONE)
    if best <= tolerance or (mdl and best / FIXED_ONE <= mdl_charge(tables, n_cuts)):
        return NO_CUT
    first = n_rows
    for i in range(len(below)):
        first = min(first, i if gains[i] >= best - tolerance else n_rows)
    if gains[first] != best:
        return UNDECIDED
    split_information = (tables.sides[0] - sides[first]) / FIXED_ONE
    return Cut(best / FIXED_ONE / n_rows, n_cuts, below[first], above[first], split_information)


@inner_kernel
def _first_of_two_values(entries: np.ndarray) -> int:
    """How many entries have the first value, if at most one other follows. Otherwise 0."""
    low, high = 0, len(entries) - 1
    if not can_cut_between(entries[low], entries[high]):
        return len(entries)
    while high - low > 1:
        middle = (low + high) >> 1
        if not can_cut_between(entries[0], entries[middle]):
            low = middle
        elif not can_cut_between(entries[middle], entries[-1]):
            high = middle
        else:
            return 0
    return high if can_cut_between(entries[low], entries[high]) else 0


@inner_kernel
def _only_cut(
    entries: np.ndarray,
    n_low: int,
    classes: np.ndarray,
    node: NodeView,
    tables: Tables,
    scratch: Scratch,
    margin: int,
) -> Cut:
    """The cut after `n_low` entries. Its gain follows from the classes of its smaller side."""
    n_rows = len(entries)
    if min(n_low, n_rows - n_low) < margin:
        return NO_CUT
    for label in node.present:
        scratch.cursor[label] = tables.offset[label]
    for entry in entries[:n_low] if 2 * n_low < n_rows else entries[n_low:]:
        scratch.cursor[classes[entry & FIELD]] += 1
    gain = node.information - tables.sides[n_low]
    for label in node.present:
        gain += tables.pair[scratch.cursor[label]]
    if gain <= int(EPS * n_rows * FIXED_ONE):
        return NO_CUT
    split_information = (tables.sides[0] - tables.sides[n_low]) / FIXED_ONE
    return Cut(gain / FIXED_ONE / n_rows, 1, entries[n_low - 1], entries[n_low], split_information)


@inner_kernel(forceinline=False)  # By itself, the hottest loop keeps all its values in registers.
def _fill_class_terms(
    entries: np.ndarray,
    classes: np.ndarray,
    cursor: np.ndarray,
    step: np.ndarray,
    start: int,
    gains: np.ndarray,
) -> None:
    """Set gains[a] to the raw gain of the cut after a rows, plus sides[a].

    A row that crosses the cut changes that by a step that depends only on its class and on how many
    of that class went before. Two cuts move in from the ends, each with its own cursors, so that
    one works while the other waits for a cursor.
    """
    from_left = from_right = start
    for low in range(len(entries) // 2):
        high = np.uint64(len(entries) - 1 - low)
        rising, falling = 2 * classes[entries[low] & FIELD], 2 * classes[entries[high] & FIELD] + 1
        seen, other_seen = cursor[rising], cursor[falling]
        cursor[rising], cursor[falling] = seen + 1, other_seen + 1
        from_left += step[seen]
        from_right += step[other_seen]
        gains[low + 1], gains[high] = from_left, from_right
