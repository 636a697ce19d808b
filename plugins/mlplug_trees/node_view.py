"""What the split search knows about the node in hand."""

from typing import NamedTuple

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.sample import Sample

# A column's best split. A numeric one cuts between the values of two sorted entries.
CANDIDATE = np.dtype(
    [("gain", "f8"), ("ratio", "f8"), ("column", "i8"), ("below", "i8"), ("above", "i8")]
)


class Tables(NamedTuple):
    """The table of φ, and working space that is filled in for each node.

    present: the classes that have rows at the node.
    weight_of: the weight at the node of each row of the sample.
    The rest serves nodes whose rows all weigh 1, in fixed-point units. With t rows of class c,
    pair[offset[c] + a] = φ(a) + φ(t - a); step holds the differences of pair; and with n rows,
    sides[a] = φ(a) + φ(n - a).
    """

    phi: np.ndarray
    present: np.ndarray
    weight_of: np.ndarray
    offset: np.ndarray
    pair: np.ndarray
    step: np.ndarray
    sides: np.ndarray


class NodeView(NamedTuple):
    """is_unit: all rows weigh 1. Then `information` is that of the class counts, in fixed point."""

    n_rows: int
    weight: float
    class_weights: np.ndarray
    present: np.ndarray
    is_unit: bool
    information: int


@kernel
def new_tables(phi: np.ndarray, sample: Sample) -> Tables:
    n_rows, n_classes = len(sample.classes), sample.n_classes
    return Tables(
        phi,
        np.empty(n_classes, np.uint32),
        np.empty(n_rows),
        np.empty(n_classes, np.uint32),
        np.empty(n_rows + n_classes, np.int64),
        np.empty(n_rows + n_classes, np.int64),
        np.empty(n_rows + 1, np.int64),
    )


@inner_kernel
def view_node(
    rows: np.ndarray, weight: float, class_weights: np.ndarray, tables: Tables
) -> NodeView:
    n_rows, is_unit, phi = len(rows), True, tables.phi
    for i in range(n_rows):
        tables.weight_of[rows[i].id] = rows[i].weight
        is_unit &= rows[i].weight == 1

    n_present, information, place = 0, phi[n_rows], 0
    for label in range(len(class_weights)):
        if class_weights[label] == 0:
            continue
        tables.present[n_present] = label
        n_present += 1
        if is_unit:
            count = int(class_weights[label])
            pair, step = tables.pair[place : place + count + 1], tables.step[place:]
            _both_sides(phi, pair)
            for a in range(count):
                step[a] = pair[a + 1] - pair[a]
            tables.offset[label] = place
            information -= phi[count]
            place += count + 1
    if is_unit:
        _both_sides(phi, tables.sides[: n_rows + 1])
    return NodeView(n_rows, weight, class_weights, tables.present[:n_present], is_unit, information)


@inner_kernel
def _both_sides(phi: np.ndarray, result: np.ndarray) -> None:
    for a in range(len(result)):
        result[a] = phi[a] + phi[np.uint64(len(result) - 1 - a)]
