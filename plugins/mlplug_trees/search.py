"""The split search of one node: every column offers a candidate, and one is chosen."""

from typing import Any, NamedTuple

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.choose import choose, midpoint
from mlplug_trees.node_view import CANDIDATE, Tables, new_tables, view_node
from mlplug_trees.prepare import Table
from mlplug_trees.sample import Sample, Settings
from mlplug_trees.scan import Scratch, new_scratch
from mlplug_trees.search_nominal import Counts, count_afresh, new_counts, search_nominal
from mlplug_trees.search_numeric import search_numeric

UNCOUNTED = -1


class Search(NamedTuple):
    """Working space for all the searches of one tree."""

    tables: Tables
    scratch: Scratch
    counts: Counts
    candidates: np.ndarray


@kernel
def new_search(table: Table, sample: Sample) -> Search:
    return Search(
        new_tables(table.phi, sample),
        new_scratch(sample),
        new_counts(table.counted, sample),
        np.empty(len(sample.nominal) + len(sample.numeric), CANDIDATE),
    )


@inner_kernel(forceinline=False)
def find_test(
    node: Any,
    class_weights: np.ndarray,
    members: np.ndarray,
    lists: np.ndarray,
    entries: np.ndarray,
    n_alive: int,
    table: Table,
    sample: Sample,
    search: Search,
    settings: Settings,
) -> int:
    """Give a leaf its best test, if it has one: the feature, the threshold and `n_children`.

    n_alive: how many nominal columns are alive in the counts, or UNCOUNTED if those are another
    node's. Returns how many are alive afterwards.
    """
    tables, scratch, counts, candidates = search
    rows, n_values = members[node.start : node.stop], table.counted.n_values
    view = view_node(rows, node.weight, class_weights, tables)
    if n_alive == UNCOUNTED:
        n_alive = count_afresh(table.counted, sample, rows, view, counts)
    n_alive = search_nominal(
        table.counted, counts, n_alive, view, tables, settings.min_leaf, candidates
    )
    zero, free = table.sorted.zero, candidates[n_alive:]
    n_numeric = search_numeric(lists, entries, zero, sample, view, tables, scratch, settings, free)
    best = choose(candidates[: n_alive + n_numeric], n_alive, n_values, sample.many_values)
    if best >= n_alive:
        node.feature, node.n_children = candidates[best].column, 2
        node.threshold = midpoint(table.cells, sample, candidates[best])
    elif best >= 0:
        node.feature, node.n_children = candidates[best].column, n_values[candidates[best].column]
        node.threshold = np.nan
    return n_alive
