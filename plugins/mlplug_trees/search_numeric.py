"""Split search on numeric columns."""

import numpy as np

from mlplug.jit import inner_kernel
from mlplug_trees.arithmetic import EPS, gain_ratio
from mlplug_trees.node_view import NodeView, Tables
from mlplug_trees.prepare import MISSING
from mlplug_trees.sample import Sample, Settings
from mlplug_trees.scan import Scratch, least_side, mdl_charge, scan
from mlplug_trees.scan_complete import UNDECIDED, scan_complete


@inner_kernel
def search_numeric(
    lists: np.ndarray,
    entries: np.ndarray,
    zero: np.ndarray,
    sample: Sample,
    node: NodeView,
    tables: Tables,
    scratch: Scratch,
    settings: Settings,
    candidates: np.ndarray,
) -> int:
    """Write a candidate for each column whose best cut gains something. Returns how many."""
    start = found = 0
    margin = int(least_side(node.weight, sample.n_classes, settings.min_leaf) - EPS) + 1
    for place in range(len(lists)):
        column, own = lists[place, 0], entries[start : lists[place, 1]]
        start = lists[place, 1]
        cut = UNDECIDED
        if node.is_unit and len(own) == node.n_rows and own[-1] < MISSING:
            cut = scan_complete(own, sample.classes, node, tables, scratch, margin, settings.mdl)
        if np.isnan(cut.gain):
            cut = scan(own, zero[column], sample, node, tables, scratch, settings.min_leaf)
        if cut.gain < EPS:
            continue
        gain = cut.gain - (mdl_charge(tables, cut.n_cuts) / node.weight if settings.mdl else 0.0)
        if gain < EPS:
            continue
        candidate = candidates[found]
        candidate.column, candidate.below, candidate.above = column, cut.below, cut.above
        candidate.gain = gain
        candidate.ratio = gain_ratio(gain, cut.split_information, node.weight)
        found += 1
    return found
