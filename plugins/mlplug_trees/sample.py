"""One target's view of the prepared table: its rows, which may repeat, and its columns."""

from typing import NamedTuple

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import EPS
from mlplug_trees.prepare import FIELD, Table

_COPIES_AT_ONCE = 4


class Settings(NamedTuple):
    """The parameters of `C45`. z is the normal quantile at 1 - confidence."""

    confidence: float
    z: float
    min_leaf: float
    prune: bool
    collapse: bool
    raise_subtrees: bool
    mdl: bool
    actual_thresholds: bool


class Sample(NamedTuple):
    """The training rows, numbered in the table's order.

    first_id: row r of the table has the numbers from first_id[r] up to first_id[r + 1].
    nominal, numeric: the columns that can be split on.
    many_values: from this many values on, a nominal column stays out of the average gain.
    """

    rows: np.ndarray
    weights: np.ndarray
    classes: np.ndarray
    n_classes: int
    first_id: np.ndarray
    nominal: np.ndarray
    numeric: np.ndarray
    many_values: float
    most_branches: int


@kernel
def draw_sample(
    table: Table,
    rows: np.ndarray,
    classes: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
    columns: np.ndarray,
) -> Sample:
    """Empty rows, weights and columns stand for all rows, 1 and all columns."""
    n_rows, n_values = len(classes), table.counted.n_values
    first_id = np.zeros(len(table.counted.starts) + 1, np.int64)
    for i in range(n_rows):
        first_id[(rows[i] if len(rows) else i) + 2] += 1
    for row in range(2, len(first_id)):
        first_id[row] += first_id[row - 1]
    row_of, class_of = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    weight_of = np.empty(n_rows)
    for i in range(n_rows):
        row = rows[i] if len(rows) else i
        number = first_id[row + 1]
        first_id[row + 1] += 1
        row_of[number], class_of[number] = row, classes[i]
        weight_of[number] = weights[i] if len(weights) else 1.0

    width = len(columns) if len(columns) else len(n_values)
    nominal, numeric = np.empty(width, np.uint32), np.empty(width, np.uint32)
    n_nominal = n_numeric = 0
    fewest_values, most_branches = n_rows, 2
    for i in range(width):
        column = columns[i] if len(columns) else i
        nominal[n_nominal] = numeric[n_numeric] = column
        n_nominal += n_values[column] > 1
        n_numeric += table.sorted.starts[column + 1] > table.sorted.starts[column]
        fewest_values = min(fewest_values, n_values[column])
        most_branches = max(most_branches, n_values[column])
    many_values = 0.3 * n_rows - EPS
    if fewest_values >= many_values:  # If all columns have many values, none is set apart.
        many_values = np.inf
    return Sample(
        row_of,
        weight_of,
        class_of,
        n_classes,
        first_id,
        nominal[:n_nominal],
        numeric[:n_numeric],
        many_values,
        most_branches,
    )


@kernel
def sorted_columns(table: Table, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """The root's sorted columns: (column, end of its entries) for each, and the entries.

    In these entries, the row field holds the number in the sample.
    """
    first_id, starts = sample.first_id, table.sorted.starts
    most_copies = 0
    for row in range(len(first_id) - 2):
        most_copies = max(most_copies, first_id[row + 1] - first_id[row])
    room = _COPIES_AT_ONCE
    for column in sample.numeric:
        room += min((starts[column + 1] - starts[column]) * most_copies, len(sample.classes))

    lists, entries = np.empty((len(sample.numeric), 2), np.int64), np.empty(room, np.int64)
    is_whole = most_copies == 1 and len(sample.classes) == len(first_id) - 2
    end = 0
    for place, column in enumerate(sample.numeric):
        source = table.sorted.entries[starts[column] : starts[column + 1]]
        end += (
            _copy(source, entries[end:]) if is_whole else _repeat(source, first_id, entries[end:])
        )
        lists[place, 0], lists[place, 1] = column, end
    return lists, entries[:end]


@inner_kernel
def _copy(source: np.ndarray, target: np.ndarray) -> int:
    for i in range(len(source)):
        target[i] = source[i]
    return len(source)


@inner_kernel
def _repeat(source: np.ndarray, first_id: np.ndarray, target: np.ndarray) -> int:
    end = 0
    for entry in source:
        row = entry & FIELD
        first, copies = entry - row + first_id[row], first_id[row + 1] - first_id[row]
        # Writing too many is cheaper than a loop whose length the processor cannot foresee.
        for copy in range(_COPIES_AT_ONCE):
            target[np.uint64(end + copy)] = first + copy
        for copy in range(_COPIES_AT_ONCE, copies):
            target[end + copy] = first + copy
        end += copies
    return end
