"""Dense or sparse rows as kernels read them, and the arithmetic of linear models on them.

Kernels loop over a row's stored values and ask `column_at`: the compiler makes a dense and a sparse
loop of that.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlplug.estimators.features import Features
from mlplug.jit import inner_kernel, kernel

VECTORISED = {"reassoc", "contract", "nsz"}
# With a larger share of non-zero cells, dense rows are quicker and take little more memory.
MAX_SPARSE_SHARE = 0.3

_NO_COLUMNS = np.empty(0, np.uint32)


class Rows(NamedTuple):
    """The arrays of a CSR matrix. A dense one has no `columns`."""

    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray
    width: int


def as_rows(matrix: Any) -> Rows:
    """Unsigned indices spare the compiled loops a test for negative ones."""
    height, width = matrix.shape
    if not isinstance(matrix, np.ndarray):
        columns = np.asarray(matrix.indices, np.int32).view(np.uint32)
        return Rows(matrix.data, columns, matrix.indptr.astype(np.uint64), width)
    return Rows(matrix.ravel(), _NO_COLUMNS, np.arange(height + 1, dtype=np.uint64) * width, width)


def compact(features: Features) -> Any:
    """The matrix, stored as its share of zeros asks, so dense and sparse input take equal steps."""
    n_filled = int(np.count_nonzero(features.stored != 0))
    if n_filled > MAX_SPARSE_SHARE * len(features) * features.width:
        return features.dense()
    if features.is_sparse and n_filled == len(features.stored):
        return features.values
    layout = _without_zeros(as_rows(features.values), n_filled)
    return sparse.csr_matrix(layout, features.values.shape)


@kernel
def _without_zeros(rows: Rows, n_filled: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, columns = np.empty(n_filled + 1), np.empty(n_filled + 1, np.int32)
    starts, count = np.zeros(len(rows.starts), np.int64), 0
    for row in range(len(starts) - 1):
        start = rows.starts[row]
        for place in range(start, rows.starts[row + 1]):
            values[count], columns[count] = rows.values[place], column_at(rows, start, place)
            count += rows.values[place] != 0
        starts[row + 1] = count
    return values[:count], columns[:count], starts


@kernel
def squared_norms(rows: Rows) -> np.ndarray:
    norms = np.empty(len(rows.starts) - 1)
    for row in range(len(norms)):
        values = rows.values[rows.starts[row] : rows.starts[row + 1]]
        norms[row] = inner(values, values)
    return norms


@inner_kernel
def column_at(rows: Rows, start: int, place: int) -> Any:
    """The column of a stored value, in the row that begins at `start`."""
    return np.uint64(rows.columns[place]) if len(rows.columns) else place - start


@inner_kernel(fastmath=VECTORISED)
def dot(rows: Rows, row: int, vector: np.ndarray) -> float:
    start, end, total = rows.starts[row], rows.starts[row + 1], 0.0
    if len(rows.columns):
        for place in range(start, end):
            total += rows.values[place] * vector[rows.columns[place]]
    else:
        for column in range(end - start):
            total += rows.values[start + column] * vector[column]
    return total


@inner_kernel(fastmath=VECTORISED)
def add(rows: Rows, row: int, factor: float, vector: np.ndarray) -> None:
    """vector += factor · row"""
    start, end = rows.starts[row], rows.starts[row + 1]
    if len(rows.columns):
        for place in range(start, end):
            vector[rows.columns[place]] += factor * rows.values[place]
    else:
        for column in range(end - start):
            vector[column] += factor * rows.values[start + column]


@inner_kernel(fastmath=VECTORISED)
def inner(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@inner_kernel(fastmath=VECTORISED)
def add_to(vector: np.ndarray, factor: float, other: np.ndarray) -> None:
    """vector += factor · other, in the vector's own precision."""
    own = vector.dtype.type(factor)
    for j in range(len(vector)):
        vector[j] += own * other[j]


@kernel
def dense_block(rows: Rows, members: np.ndarray) -> np.ndarray:
    block = np.zeros((len(members), rows.width))
    for i in range(len(members)):
        add(rows, members[i], 1.0, block[i])
    return block


@kernel
def products(rows: Rows, members: np.ndarray, vector: np.ndarray) -> np.ndarray:
    result = np.empty(len(members))
    for i in range(len(members)):
        result[i] = dot(rows, members[i], vector)
    return result


@kernel
def combination(rows: Rows, members: np.ndarray, factors: np.ndarray) -> np.ndarray:
    result = np.zeros(rows.width)
    for i in range(len(members)):
        if factors[i] != 0:
            add(rows, members[i], factors[i], result)
    return result
