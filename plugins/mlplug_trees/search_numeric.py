"""Split search on numeric columns: one pass over the node's sorted entries of each."""

import math
from typing import NamedTuple

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import EPS, FIXED_ONE, gain_ratio, phi
from mlplug_trees.node_view import NodeView, Tables
from mlplug_trees.prepare import FIELD, MISSING, can_cut_between
from mlplug_trees.sample import Sample, Settings

UNLISTED = FIELD  # The row field of an entry that stands for zeros.

# Weight that crosses the cut in one step: a row, or all the zeros of a class.
_MOVE = np.dtype([("entry", "i8"), ("weight", "f8"), ("label", "u4")], align=True)


class Scratch(NamedTuple):
    cursor: np.ndarray
    known: np.ndarray
    left: np.ndarray
    moves: np.ndarray
    amounts: np.ndarray


class Cut(NamedTuple):
    """The best of `n_cuts` admissible cuts, with the weight on its left and the known weight."""

    gain: float
    n_cuts: int
    below: int
    above: int
    left: float
    known: float


@kernel
def new_scratch(sample: Sample) -> Scratch:
    n_classes = sample.n_classes
    n_moves = len(sample.classes) + n_classes if len(sample.numeric) else 0
    return Scratch(
        np.empty(n_classes, np.uint32),
        np.empty(n_classes),
        np.empty(n_classes),
        np.empty(n_moves, _MOVE),
        np.empty(4 * n_moves),
    )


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
    least = _least_side(node.weight, sample.n_classes, settings.min_leaf)
    for place in range(len(lists)):
        column, own = lists[place, 0], entries[start : lists[place, 1]]
        start = lists[place, 1]
        if node.is_unit and len(own) == node.n_rows and own[-1] < MISSING:
            cut = _scan_complete(own, sample.classes, node, tables, scratch.cursor, least)
        else:
            cut = _scan(own, zero[column], sample, node, tables, scratch, settings.min_leaf)
        if cut.gain < EPS:
            continue
        gain = cut.gain - (math.log2(cut.n_cuts) / node.weight if settings.mdl else 0.0)
        if gain < EPS:
            continue
        parts = phi(cut.left) + phi(cut.known - cut.left) + phi(node.weight - cut.known)
        candidate = candidates[found]
        candidate.column, candidate.below, candidate.above = column, cut.below, cut.above
        candidate.gain = gain
        candidate.ratio = gain_ratio(gain, phi(node.weight) - parts, node.weight)
        found += 1
    return found


@inner_kernel
def _least_side(known: float, n_classes: int, min_leaf: float) -> float:
    least = 0.1 * known / n_classes
    if least - min_leaf < EPS:
        return min_leaf
    return 25.0 if least - 25 > EPS else least


@inner_kernel
def _scan(
    entries: np.ndarray,
    zero: int,
    sample: Sample,
    node: NodeView,
    tables: Tables,
    scratch: Scratch,
    min_leaf: float,
) -> Cut:
    """The best cut for any weights, with missing values and with zeros that are not listed."""
    n_known, n_moves = _list_moves(entries, zero, sample.classes, node, tables, scratch)
    moves, by_class, total = scratch.moves[:n_moves], scratch.left, 0.0
    for label in node.present:
        by_class[label] = 0.0
        total += scratch.known[label]
    least = _least_side(total, sample.n_classes, min_leaf)
    if 2 * least - n_known > EPS:
        return Cut(0.0, 0, 0, 0, 0.0, total)

    # All the logarithms are taken in one loop, which vectorises.
    amounts, left = scratch.amounts[: 4 * n_moves], 0.0
    for i in range(n_moves):
        label = moves[i].label
        by_class[label] += moves[i].weight
        left += moves[i].weight
        amounts[4 * i], amounts[4 * i + 1] = by_class[label], scratch.known[label] - by_class[label]
        amounts[4 * i + 2], amounts[4 * i + 3] = left, total - left
    for i in range(len(amounts)):
        amounts[i] = phi(amounts[i])

    for label in node.present:
        by_class[label] = phi(scratch.known[label])
    within, left, per_weight = phi(total), 0.0, 1 / node.weight
    record, best, best_left, n_cuts = 0.0, 0, 0.0, 0
    for i in range(n_moves - 1):
        label, of_class = moves[i].label, amounts[4 * i] + amounts[4 * i + 1]
        within += of_class - by_class[label]
        by_class[label] = of_class
        left += moves[i].weight
        if (
            can_cut_between(moves[i].entry, moves[i + 1].entry)
            and min(left, total - left) > least - EPS
        ):
            n_cuts += 1
            gain = (within - amounts[4 * i + 2] - amounts[4 * i + 3]) * per_weight
            if gain - record > EPS and gain * total >= EPS:
                record, best, best_left = gain, i, left
    if record == 0:
        return Cut(0.0, 0, 0, 0, 0.0, total)
    return Cut(record, n_cuts, moves[best].entry, moves[best + 1].entry, best_left, total)


@inner_kernel
def _list_moves(
    entries: np.ndarray,
    zero: int,
    classes: np.ndarray,
    node: NodeView,
    tables: Tables,
    scratch: Scratch,
) -> tuple[int, int]:
    """Fill in the moves and the known class weights. Returns how many known rows and moves."""
    known, zeros, moves = scratch.known, scratch.left, scratch.moves
    for label in node.present:
        known[label] = zeros[label] = node.class_weights[label]
    n_zero_moves = len(node.present) if len(entries) < node.n_rows else 0
    n_listed = n_negative = 0
    for entry in entries:
        label, weight = classes[entry & FIELD], tables.weight_of[entry & FIELD]
        if weight == 0:  # It still marks a cut, but its class may not be present.
            label = node.present[0]
        zeros[label] -= weight
        if entry >= MISSING:
            known[label] -= weight
            continue
        move = moves[np.uint64(n_listed + (n_zero_moves if entry > zero else 0))]
        move.entry, move.label, move.weight = entry, label, weight
        n_negative += entry < zero
        n_listed += 1
    for place in range(n_zero_moves):
        move, label = moves[n_negative + place], node.present[place]
        move.entry, move.label, move.weight = zero | UNLISTED, label, zeros[label]
    return node.n_rows - len(entries) + n_listed, n_listed + n_zero_moves


@inner_kernel
def _scan_complete(
    entries: np.ndarray,
    classes: np.ndarray,
    node: NodeView,
    tables: Tables,
    cursor: np.ndarray,
    least: float,
) -> Cut:
    """`_scan` by table look-up, where every row is listed, has a value and weighs 1.

    A row that crosses the cut changes the entropy by a step that depends only on its class and on
    how many of that class went before.
    """
    n_rows, margin = len(entries), int(least - EPS) + 1
    if 2 * margin > n_rows:
        return Cut(0.0, 0, 0, 0, 0.0, node.weight)
    for label in node.present:
        cursor[label] = tables.offset[label]
    within, step, sides = tables.sides[0], tables.step, tables.sides
    for i in range(margin - 1):
        label = classes[entries[i] & FIELD]
        within += step[cursor[label]]
        cursor[label] += 1

    tolerance = int(EPS * n_rows * FIXED_ONE)
    to_beat, best, n_cuts, entry = tolerance, 0, 0, entries[margin - 1]
    for left in range(margin, n_rows - margin + 1):
        label, following = classes[entry & FIELD], entries[np.uint64(left)]
        within += step[cursor[label]]
        cursor[label] += 1
        admissible = can_cut_between(entry, following)
        n_cuts += admissible
        gain = (within - sides[np.uint64(left)]) & -np.int64(admissible)
        if gain > to_beat:
            to_beat, best = gain + tolerance, left
        entry = following
    record = (to_beat - tolerance) / FIXED_ONE / n_rows
    return Cut(record, n_cuts, entries[best - 1], entries[best], float(best), node.weight)
