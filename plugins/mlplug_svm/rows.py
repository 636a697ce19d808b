"""A problem as the solver reads it, and the arithmetic on its rows, dense or sparse."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from mlplug.errors import DataError
from mlplug.estimators import Features
from mlplug.jit import kernel

VECTORISED = {"reassoc", "contract", "nsz"}
# With a larger share of non-zero cells, dense rows are quicker and take little more memory.
MAX_SPARSE_SHARE = 0.3


class Rows(NamedTuple):
    """A CSR matrix with its rows' squared norms. A dense one has no `columns`."""

    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray
    norms: np.ndarray
    width: int


class Sample(NamedTuple):
    """The rows of a two-class problem, with their signs and positive costs."""

    members: np.ndarray
    signs: np.ndarray
    costs: np.ndarray

    def take(self, kept: np.ndarray) -> "Sample":
        return Sample(self.members[kept], self.signs[kept], self.costs[kept])


class Problem(NamedTuple):
    """What to solve, and whether its hinge loss is squared."""

    rows: Rows
    sample: Sample
    squared: bool


class Design:
    """Features, prepared once for all the machines that are trained on them.

    The storage follows the share of zeros and not the type of the input, so that dense and sparse
    input take the same steps. Columns with few zeros are centred: under a free bias that changes
    no margin, and the solver converges sooner.
    """

    def __init__(self, features: Features) -> None:
        values: Any = features.values
        if np.count_nonzero(features.stored) > MAX_SPARSE_SHARE * len(features) * features.width:
            values = features.dense()
            self.centre = values.mean(axis=0)
            self.matrix = values - self.centre
        else:
            self.matrix = sparse.csr_matrix(values, copy=True)
            self.matrix.eliminate_zeros()
            full = self.matrix.getnnz(axis=0) == len(features)
            self.centre = np.where(full, np.ravel(self.matrix.mean(axis=0)), 0.0)
            self.matrix.data -= self.centre[self.matrix.indices]
        self.all_rows = _as_rows(self.matrix)
        if not self.all_rows.norms.max() < 1e100:
            raise DataError("X holds values too large for an SVM: add `minmax |`")

    def rows(self, columns: np.ndarray | None) -> Rows:
        if columns is None:
            return self.all_rows
        if sparse.issparse(self.matrix):
            return _as_rows(self.matrix[:, columns])
        return _as_rows(self.matrix.take(columns, axis=1))


def _as_rows(matrix: Any) -> Rows:
    height, width = matrix.shape
    if sparse.issparse(matrix):
        values, columns, starts = matrix.data, matrix.indices, matrix.indptr
    else:
        values, columns, starts = matrix.ravel(), np.empty(0), np.arange(height + 1) * width
    # Unsigned indices spare the compiled loops a test for negative ones.
    indices = columns.astype(np.uint32), starts.astype(np.uint64)
    return Rows(values, *indices, row_norms(matrix, squared=True), width)


@kernel(fastmath=VECTORISED)
def dot(rows: Rows, row: int, vector: np.ndarray) -> float:
    start, end, total = rows.starts[row], rows.starts[row + 1], 0.0
    if len(rows.columns):
        for place in range(start, end):
            total += rows.values[place] * vector[rows.columns[place]]
    else:
        for column in range(end - start):
            total += rows.values[start + column] * vector[column]
    return total


@kernel(fastmath=VECTORISED)
def add(rows: Rows, row: int, factor: float, vector: np.ndarray) -> None:
    """vector += factor · row"""
    start, end = rows.starts[row], rows.starts[row + 1]
    if len(rows.columns):
        for place in range(start, end):
            vector[rows.columns[place]] += factor * rows.values[place]
    else:
        for column in range(end - start):
            vector[column] += factor * rows.values[start + column]


@kernel(fastmath=VECTORISED)
def inner(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@kernel(fastmath=VECTORISED)
def add_to(vector: np.ndarray, factor: float, other: np.ndarray) -> None:
    for j in range(len(vector)):
        vector[j] += factor * other[j]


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
