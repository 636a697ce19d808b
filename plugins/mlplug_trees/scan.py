"""The best cut of one numeric column, from a pass over the node's sorted entries."""

from typing import NamedTuple

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import EPS, FIXED_ONE, phi
from mlplug_trees.node_view import NodeView, Tables
from mlplug_trees.prepare import FIELD, MISSING, can_cut_between
from mlplug_trees.sample import Sample

UNLISTED = FIELD  # The row field of an entry that stands for zeros.

# Weight that crosses the cut in one step: a row, or all the zeros of a class.
_MOVE = np.dtype([("entry", "i8"), ("weight", "f8"), ("label", "u4")], align=True)


class Scratch(NamedTuple):
    cursor: np.ndarray
    known: np.ndarray
    left: np.ndarray
    moves: np.ndarray
    amounts: np.ndarray
    gains: np.ndarray


class Cut(NamedTuple):
    """The best of `n_cuts` admissible cuts. It lies between the entries `below` and `above`."""

    gain: float
    n_cuts: int
    below: int
    above: int
    split_information: float


NO_CUT = Cut(0.0, 0, 0, 0, 0.0)


@kernel
def new_scratch(sample: Sample) -> Scratch:
    n_classes = sample.n_classes
    n_moves = len(sample.classes) + n_classes if len(sample.numeric) else 0
    return Scratch(
        np.empty(2 * n_classes, np.uint32),
        np.empty(n_classes),
        np.empty(n_classes),
        np.empty(n_moves, _MOVE),
        np.empty(4 * n_moves),
        np.empty(n_moves, np.int64),
    )


@inner_kernel
def least_side(known: float, n_classes: int, min_leaf: float) -> float:
    least = 0.1 * known / n_classes
    if least - min_leaf < EPS:
        return min_leaf
    return 25.0 if least - 25 > EPS else least


@inner_kernel
def mdl_charge(tables: Tables, n_cuts: int) -> float:
    """log2(n_cuts)."""
    return tables.phi[np.uint64(n_cuts)] / (n_cuts * FIXED_ONE)


@inner_kernel
def scan(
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
    least = least_side(total, sample.n_classes, min_leaf)
    if 2 * least - n_known > EPS:
        return NO_CUT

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
    record, best, n_cuts = 0.0, 0, 0
    for i in range(n_moves - 1):
        label, of_class = moves[i].label, amounts[4 * i] + amounts[4 * i + 1]
        within += of_class - by_class[label]
        by_class[label] = of_class
        left += moves[i].weight
        if min(left, total - left) > least - EPS and can_cut_between(
            moves[i].entry, moves[i + 1].entry
        ):
            n_cuts += 1
            gain = (within - amounts[4 * i + 2] - amounts[4 * i + 3]) * per_weight
            if gain - record > EPS and gain * total >= EPS:
                record, best = gain, i
    if record == 0:
        return NO_CUT
    parts = amounts[4 * best + 2] + amounts[4 * best + 3] + phi(node.weight - total)
    below, above = moves[best].entry, moves[best + 1].entry
    return Cut(record, n_cuts, below, above, phi(node.weight) - parts)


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
