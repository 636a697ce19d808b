"""The loops behind `Distances`.

Inner products give all distances quickly, but their rounding depends on the layout and on the
batch. They only screen; `_exact` decides, and adds the same terms in the same order every time.
"""

from typing import NamedTuple

import numpy as np

from mlplug.jit import inner_kernel, kernel

# A squared distance this much smaller than the squared norms has lost too many digits.
CANCELLATION = 1e-5
EPSILON = float(np.finfo(np.float64).eps)


class Flat(NamedTuple):
    """The arrays of a CSR matrix. A dense matrix has values only."""

    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray
    width: int


@inner_kernel
def _exact(a: Flat, i: int, b: Flat, j: int) -> float:
    """The squared distance between two rows of matrices that have the same layout."""
    total = 0.0
    if not len(a.starts):
        x, y = a.values[i * a.width : (i + 1) * a.width], b.values[j * a.width :]
        for column in range(len(x)):
            gap = x[column] - y[column]
            total += gap * gap
        return total
    p, p_end, r, r_end = a.starts[i], a.starts[i + 1], b.starts[j], b.starts[j + 1]
    while p < p_end or r < r_end:
        left = a.columns[p] if p < p_end else a.width
        right = b.columns[r] if r < r_end else a.width
        gap = (a.values[p] if left <= right else 0.0) - (b.values[r] if right <= left else 0.0)
        total += gap * gap
        p += left <= right
        r += right <= left
    return total


@kernel
def paired(rows: Flat, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squared = np.empty(len(first))
    for pair in range(len(first)):
        squared[pair] = _exact(rows, first[pair], rows, second[pair])
    return squared


@kernel
def sparse_products(queries: Flat, by_column: Flat) -> np.ndarray:
    """The inner products of sparse queries with the rows whose transpose is given."""
    products = np.zeros((len(queries.starts) - 1, by_column.width))
    for i in range(len(products)):
        sums = products[i]
        for p in range(queries.starts[i], queries.starts[i + 1]):
            value, column = queries.values[p], queries.columns[p]
            start, end = by_column.starts[column], by_column.starts[column + 1]
            rows, values = by_column.columns[start:end], by_column.values[start:end]
            for r in range(len(rows)):
                sums[np.uint32(rows[r])] += value * values[r]
    return products


@kernel
def to_distances(
    products: np.ndarray, query_norms: np.ndarray, norms: np.ndarray, queries: Flat, rows: Flat
) -> None:
    """Turn inner products into squared distances, in place."""
    for i in range(len(products)):
        for j in range(len(norms)):
            scale = query_norms[i] + norms[j]
            squared = scale - 2.0 * products[i, j]
            if squared < CANCELLATION * scale:
                squared = _exact(queries, i, rows, j)
            products[i, j] = squared


@kernel
def select_nearest(
    products: np.ndarray,
    query_norms: np.ndarray,
    norms: np.ndarray,
    queries: Flat,
    rows: Flat,
    own_rows: np.ndarray,
    nearest: np.ndarray,
    squared: np.ndarray,
) -> None:
    """Fill in each query's nearest rows and their squared distances, leaving out its own row."""
    rounding = 4.0 * (rows.width + 4) * EPSILON
    for i in range(len(products)):
        found, best = nearest[i], squared[i]
        best[:] = np.inf
        for j in range(len(norms)):
            at_most = (query_norms[i] + norms[j]) * (1.0 + rounding) - 2.0 * products[i, j]
            if at_most < best[-1] and j != own_rows[i]:
                _insert(found, best, j, at_most)
        radius = best[-1]
        best[:] = np.inf
        for j in range(len(norms)):
            at_least = (query_norms[i] + norms[j]) * (1.0 - rounding) - 2.0 * products[i, j]
            if at_least <= radius and j != own_rows[i]:
                distance = _exact(queries, i, rows, j)
                if distance < best[-1]:
                    _insert(found, best, j, distance)
                    if best[-1] == 0.0:  # No later duplicate can displace these.
                        break


@inner_kernel
def _insert(rows: np.ndarray, distances: np.ndarray, row: int, distance: float) -> None:
    """Put a row into a sorted list, after its equals, and drop the last."""
    place = len(rows) - 1
    while place > 0 and distances[place - 1] > distance:
        rows[place], distances[place] = rows[place - 1], distances[place - 1]
        place -= 1
    rows[place], distances[place] = row, distance
