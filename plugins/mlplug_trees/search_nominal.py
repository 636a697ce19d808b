"""Split search on nominal columns, from a table of class weights by value."""

from typing import NamedTuple

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import EPS, FIXED_ONE, gain_ratio, phi
from mlplug_trees.counted import Counted
from mlplug_trees.node_view import NodeView, Tables
from mlplug_trees.sample import Sample


class Counts(NamedTuple):
    """by_class[c, slot] and total[slot] are weights at the node in hand.

    alive: the columns that may still split it or a node below it.
    """

    by_class: np.ndarray
    total: np.ndarray
    alive: np.ndarray


@kernel
def new_counts(counted: Counted, sample: Sample) -> Counts:
    n_slots = counted.first_slot[-1]
    alive = np.empty(len(sample.nominal), np.uint32)
    return Counts(np.empty((sample.n_classes, n_slots)), np.empty(n_slots), alive)


@inner_kernel
def count_afresh(
    counted: Counted, sample: Sample, rows: np.ndarray, node: NodeView, counts: Counts
) -> int:
    """Count a node's rows. All columns are alive again: returns how many."""
    for label in node.present:
        for slot in range(len(counts.total)):
            counts.by_class[label, slot] = 0.0
    add_rows(counted, sample, rows, 1.0, counts)
    for place in range(len(sample.nominal)):
        counts.alive[place] = sample.nominal[place]
    return len(sample.nominal)


@inner_kernel
def add_rows(
    counted: Counted, sample: Sample, rows: np.ndarray, sign: float, counts: Counts
) -> None:
    for i in range(len(rows) if len(sample.nominal) else 0):
        row, weight = rows[i].row, sign * rows[i].weight
        by_slot = counts.by_class[sample.classes[rows[i].id]]
        slots = counted.slots[counted.starts[row] : counted.starts[row + 1]]
        for place in range(len(slots)):
            by_slot[slots[place]] += weight


@inner_kernel
def search_nominal(
    counted: Counted,
    counts: Counts,
    n_alive: int,
    node: NodeView,
    tables: Tables,
    min_leaf: float,
    candidates: np.ndarray,
) -> int:
    """Write a candidate for each column with two heavy enough branches, and drop the others.

    Weights only shrink on the way down, so those could never split again. Returns how many stay.
    """
    total, enough, found = counts.total, min_leaf - EPS, 0
    for slot in range(len(total)):
        total[slot] = 0.0
    for label in node.present:
        for slot in range(len(total)):
            total[slot] += counts.by_class[label, slot]

    for column in counts.alive[:n_alive]:
        first, end = np.uint64(counted.first_slot[column]), counted.first_slot[column + 1]
        if node.is_unit and end == counted.first_slot[column] + 1:
            if total[first] <= enough or node.weight - total[first] <= enough:
                continue
            gain, ratio = _score_two_values(counts, first, node, tables)
        else:
            n_listed = counted.n_values[column] - 1
            gain, ratio = _score(counts, counted.first_slot[column], n_listed, end, node, enough)
            if np.isnan(gain):
                continue
        counts.alive[found] = candidates[found].column = column
        candidates[found].gain, candidates[found].ratio = gain, ratio
        found += 1
    return found


@inner_kernel
def _score(
    counts: Counts, first: int, n_listed: int, end: int, node: NodeView, enough: float
) -> tuple[float, float]:
    """Gain and gain ratio for any weights and values; NaN without two heavy enough branches."""
    has_missing = end > first + n_listed
    known = node.weight - (counts.total[end - 1] if has_missing else 0.0)
    usual, n_heavy = known, 0
    for weight in counts.total[first : first + n_listed]:
        usual -= weight
        n_heavy += weight > enough
    if n_heavy + (usual > enough) < 2:
        return np.nan, np.nan

    branches = phi(usual) + _sum_phi(counts.total[first : first + n_listed])
    raw_gain = phi(known) - branches
    for label in node.present:
        by_slot = counts.by_class[label]
        usual = of_class = node.class_weights[label] - (by_slot[end - 1] if has_missing else 0.0)
        for weight in by_slot[first : first + n_listed]:
            usual -= weight
        raw_gain += phi(usual) + _sum_phi(by_slot[first : first + n_listed]) - phi(of_class)
    raw_gain *= known / node.weight
    gain = 0.0 if abs(raw_gain) < EPS else raw_gain / known
    split_information = phi(node.weight) - branches - phi(node.weight - known)
    return gain, gain_ratio(gain, split_information, node.weight)


@inner_kernel
def _sum_phi(weights: np.ndarray) -> float:
    result = 0.0
    for weight in weights:
        if weight >= EPS:
            result += phi(weight)
    return result


@inner_kernel
def _score_two_values(
    counts: Counts, slot: np.uint64, node: NodeView, tables: Tables
) -> tuple[float, float]:
    """`_score` by table look-up, for two values, none missing, and rows that weigh 1."""
    sides = tables.sides[np.uint32(counts.total[slot])]
    fixed_gain = node.information - sides
    for label in node.present:
        fixed_gain += tables.pair[tables.offset[label] + np.uint32(counts.by_class[label, slot])]
    raw_gain = fixed_gain / FIXED_ONE
    gain = 0.0 if raw_gain < EPS else raw_gain / node.weight
    return gain, gain_ratio(gain, (tables.sides[0] - sides) / FIXED_ONE, node.weight)
