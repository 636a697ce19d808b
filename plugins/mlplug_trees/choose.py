"""Choosing one split among the columns' candidates, and placing its threshold."""

from typing import Any

import numpy as np

from mlplug.jit import inner_kernel
from mlplug_trees.arithmetic import EPS
from mlplug_trees.cells import Cells, value_at
from mlplug_trees.prepare import FIELD, Table
from mlplug_trees.sample import Sample
from mlplug_trees.scan import UNLISTED


@inner_kernel
def choose(candidates: np.ndarray, n_nominal: int, n_values: np.ndarray, many_values: float) -> int:
    """The place of the best ratio among gains that reach the average, or -1 for none.

    The nominal candidates come first; each of the two runs is in column order.
    """
    total, count = 0.0, 0
    for place in range(len(candidates)):
        if n_values[np.uint64(candidates[place].column)] < many_values:
            total += candidates[place].gain
            count += 1
    if count == 0:
        return -1

    least_gain, record, best = total / count - 1e-3, 0.0, -1
    nominal, numeric = 0, n_nominal
    for _ in range(len(candidates)):  # The first column wins a tie, so the runs are merged.
        if numeric == len(candidates) or (
            nominal < n_nominal and candidates[nominal].column < candidates[numeric].column
        ):
            place, nominal = nominal, nominal + 1
        else:
            place, numeric = numeric, numeric + 1
        candidate = candidates[np.uint64(place)]
        if (candidate.ratio - record > EPS) & (candidate.gain >= least_gain):
            record, best = candidate.ratio, place
    return best


@inner_kernel
def midpoint(cells: Cells, sample: Sample, candidate: Any) -> float:
    below = _value_of(cells, sample, candidate.below, candidate.column)
    above = _value_of(cells, sample, candidate.above, candidate.column)
    middle = below / 2 + above / 2
    return below if middle == above else middle


@inner_kernel
def _value_of(cells: Cells, sample: Sample, entry: int, column: int) -> float:
    number = entry & FIELD
    return 0.0 if number == UNLISTED else value_at(cells, sample.rows[number], column)


@inner_kernel
def actual_threshold(table: Table, sample: Sample, column: int, threshold: float) -> float:
    """The largest value in the whole sample up to the threshold. No row changes its branch."""
    entries = table.sorted.entries[table.sorted.starts[column] : table.sorted.starts[column + 1]]
    low, high = 0, len(entries)
    while low < high:
        middle = (low + high) // 2
        if value_at(table.cells, entries[middle] & FIELD, column) <= threshold:
            low = middle + 1
        else:
            high = middle
    while low and not _copies(sample, entries[low - 1]):
        low -= 1
    largest = value_at(table.cells, entries[low - 1] & FIELD, column) if low else -np.inf
    if largest < 0 <= threshold:
        n_listed = 0
        for entry in entries:
            n_listed += _copies(sample, entry)
        if n_listed < len(sample.classes):
            return 0.0
    return largest


@inner_kernel
def _copies(sample: Sample, entry: int) -> int:
    return sample.first_id[(entry & FIELD) + 1] - sample.first_id[entry & FIELD]
