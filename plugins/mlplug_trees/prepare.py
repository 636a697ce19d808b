"""Everything that depends on the features alone, computed once and shared by all targets.

Numeric columns are sorted. Nominal columns are listed row by row, ready to be counted. Both leave
out a value that fills most of its column, so that sparse data stays sparse.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlplug.errors import DataError
from mlplug.estimators import Features
from mlplug.estimators.rows import Rows, as_rows, column_at
from mlplug.estimators.sorting import sort_each
from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import tabulate_phi
from mlplug_trees.cells import Cells, cells_of

# An entry of a sorted column packs three numbers into 63 bits. From the top: the rank of its
# value, the highest rank that is too close to be cut from it, and its row.
BITS = 21
FIELD = (1 << BITS) - 1
MISSING = FIELD << 2 * BITS  # Entries from here on have no value. They come last.
MAX_ROWS = FIELD - 1

SMALLEST_GAP = 1e-5


class Sorted(NamedTuple):
    """The numeric columns.

    entries: those of column j are entries[starts[j]:starts[j + 1]], by ascending value.
    zero: for each column, an entry that stands for the rows that are not listed. Their value is 0.
    """

    entries: np.ndarray
    starts: np.ndarray
    zero: np.ndarray


class Counted(NamedTuple):
    """The nominal columns. Every value has a slot, except each column's most usual one.

    first_slot: column j has the slots from first_slot[j] up to first_slot[j + 1]: n_values - 1
        of them, and a last one for missing values if it has any.
    slots: those of row i are slots[starts[i]:starts[i + 1]].
    """

    n_values: np.ndarray
    first_slot: np.ndarray
    slots: np.ndarray
    starts: np.ndarray


class Table(NamedTuple):
    cells: Cells
    sorted: Sorted
    counted: Counted
    has_missing: bool
    phi: np.ndarray


@inner_kernel
def can_cut_between(entry: int, following: int) -> bool:
    return following >> 2 * BITS > (entry >> BITS) & FIELD


def prepare(features: Features) -> Table:
    check_size(len(features))
    return Table(
        features.prepared(cells_of),
        _sort_numeric(features),
        _list_nominal(features),
        features.has_missing,
        tabulate_phi(len(features)),
    )


def check_size(n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise DataError(f"c45 learns from at most {MAX_ROWS:,} rows, not {n_rows:,}")


def _sort_numeric(features: Features) -> Sorted:
    X: Any = features.values
    n_rows, numeric = len(features), features.schema.n_values == 0
    if not numeric.any():
        non_zero = np.zeros(features.width, np.int64)
    elif features.is_sparse:
        non_zero = np.bincount(X.indices[X.data != 0], minlength=features.width)
    else:
        non_zero = np.count_nonzero(X, axis=0)
    # The scan of a complete column is about three times as fast for each entry.
    is_complete = numeric & (3 * non_zero > n_rows)
    lengths = np.where(is_complete, n_rows, non_zero * numeric)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    result = Sorted(np.empty(starts[-1], np.int64), starts, np.zeros(features.width, np.int64))

    if (columns := np.flatnonzero(is_complete)).size:
        block = np.ascontiguousarray(
            X[:, columns].toarray().T if features.is_sparse else X.T[columns]
        )
        _rank(result, columns, *(part.ravel() for part in sort_each(block)))
    if (columns := np.flatnonzero(~is_complete & (lengths > 0))).size:
        listed = sparse.coo_matrix(X[:, columns])
        listed.eliminate_zeros()
        order = np.lexsort((listed.data, listed.col))
        _rank(result, columns, listed.data[order], listed.row[order].astype(np.int64))
    return result


@kernel
def _rank(result: Sorted, columns: np.ndarray, values: np.ndarray, rows: np.ndarray) -> None:
    """Fill in the entries of some columns, whose sorted values and rows follow one another."""
    done = 0
    for column in columns:
        entries = result.entries[result.starts[column] : result.starts[column + 1]]
        own = values[done : done + len(entries)]
        known = len(own)
        while known and np.isnan(own[known - 1]):
            known -= 1
            entries[known] = MISSING | rows[done + known]
        # A rank is a position, with one more position for the zero before the first value above it.
        negative = 0
        while negative < known and own[negative] <= 0:
            negative += 1
        close = 0
        for rank in range(known + 1):
            reach = _ranked_value(own, negative, rank) + SMALLEST_GAP
            while close < known and _ranked_value(own, negative, close + 1) <= reach:
                close += 1
            entry = rank << 2 * BITS | close << BITS
            if rank == negative:
                result.zero[column] = entry
            else:
                position = rank - (rank > negative)
                entries[position] = entry | rows[done + position]
        done += len(entries)


@inner_kernel
def _ranked_value(values: np.ndarray, zero_rank: int, rank: int) -> float:
    return 0.0 if rank == zero_rank else values[rank - (rank > zero_rank)]


def _list_nominal(features: Features) -> Counted:
    n_values, usual = features.schema.n_values, np.zeros(features.width)
    if not n_values.any():
        nothing = np.zeros(features.width + 1, np.int64), np.empty(0, np.uint32)
        return Counted(n_values, *nothing, np.zeros(len(features) + 1, np.int64))
    if not features.is_sparse:
        # The median of a few rows finds a dominant value. A wrong guess costs only time.
        few = np.sort(features.stored[:: len(features) // 15 + 1], axis=0)
        usual = np.fmax(few[len(few) // 2], 0)
    return _count_slots(as_rows(features.values), n_values, usual)


@kernel
def _count_slots(rows: Rows, n_values: np.ndarray, usual: np.ndarray) -> Counted:
    # Slots are numbered once it is known which columns have missing values.
    columns, slots = np.empty(len(rows.values), np.uint32), np.empty(len(rows.values), np.uint32)
    starts, count = np.zeros(len(rows.starts), np.int64), 0
    has_missing, first_slot = np.zeros(rows.width, np.bool_), np.zeros(rows.width + 1, np.int64)
    for row in range(len(starts) - 1):
        start = rows.starts[row]
        for place in range(start, rows.starts[row + 1]):
            column, code = column_at(rows, start, place), rows.values[place]
            if code == usual[column] or not n_values[column]:
                continue
            if np.isnan(code):
                code, has_missing[column] = n_values[column], True
            columns[count], slots[count] = column, code - (code > usual[column])
            count += 1
        starts[row + 1] = count
    for j in range(rows.width):
        first_slot[j + 1] = first_slot[j] + max(n_values[j] - 1, 0) + has_missing[j]
    for i in range(count):
        slots[i] += first_slot[columns[i]]
    return Counted(n_values, first_slot, slots[:count].copy(), starts)
