"""Handing a child its part of the sorted columns, which keep their order."""

import numpy as np

from mlplug.jit import inner_kernel
from mlplug_trees.prepare import FIELD

_STAYS, _LEAVES = 1, 2  # Where a row's entries go. A row with a missing value does both.


@inner_kernel
def set_fates(
    fates: np.ndarray,
    nodes: np.ndarray,
    members: np.ndarray,
    parent: int,
    leaving: int,
    staying: np.ndarray,
) -> None:
    """Mark the rows of one child (-1 for none) as leaving, and those of others as staying."""
    for i in range(nodes[parent].start, nodes[parent].stop):
        fates[members[i].id] = 0
    for child in staying:
        for i in range(nodes[child].start, nodes[child].stop):
            fates[members[i].id] = _STAYS
    if leaving >= 0:
        for i in range(nodes[leaving].start, nodes[leaving].stop):
            fates[members[i].id] |= _LEAVES


@inner_kernel(forceinline=False)
def peel(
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
            fate = int(np.int64(fates[entry & FIELD]))
            entries[np.uint64(end)] = other_entries[np.uint64(other_end)] = entry
            end += fate & _STAYS
            other_end += fate >> 1
        lists[n_lists, 0], lists[n_lists, 1] = column, end
        other_lists[n_other, 0], other_lists[n_other, 1] = column, other_end
        n_lists += end > old_end
        n_other += other_end > old_other_end
    return n_lists, end, n_other, other_end
