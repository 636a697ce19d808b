"""The compiled steps of k-means. They see only inner products and squared norms."""

import numpy as np

from mlplug.jit import kernel

# Relative to the squared norms, a smaller difference is rounding. Ignoring it makes ties fall
# the same way for dense and sparse rows, and keeps duplicates at a distance of exactly 0.
ROUNDING = 1e-12


@kernel
def to_squared_distances(products: np.ndarray, row_norms: np.ndarray, norms: np.ndarray) -> None:
    """Turn a matrix of inner products into squared distances, in place."""
    for i in range(products.shape[0]):
        for j in range(products.shape[1]):
            both = row_norms[i] + norms[j]
            squared = both - 2 * products[i, j]
            products[i, j] = squared if squared > ROUNDING * both else 0.0


@kernel(fastmath={"reassoc", "nsz", "nnan"})
def adopt_best(
    distances: np.ndarray, nearest: np.ndarray, groups: np.ndarray, group: int, draws: np.ndarray
) -> np.ndarray:
    """Make the best candidate the seed of `group`, and draw the next candidates.

    None are drawn once every point lies on a seed.
    """
    best, least = 0, 0.0
    for candidate in range(len(distances)):
        total = 0.0
        for i in range(len(nearest)):
            total += min(nearest[i], distances[candidate, i])
        if candidate == 0 or total < least * (1 - 1e-9):
            best, least = candidate, total
    running, total = np.empty(len(nearest)), 0.0
    for i in range(len(nearest)):
        if distances[best, i] < nearest[i] * (1 - 1e-9):
            nearest[i], groups[i] = distances[best, i], group
        total += nearest[i]
        running[i] = total
    drawn = np.empty(len(draws) if total > 0 else 0, np.int64)
    for place in range(len(drawn)):
        drawn[place] = min(np.searchsorted(running, draws[place] * total, "right"), len(groups) - 1)
    return drawn


@kernel
def move_to_nearest(
    distances: np.ndarray, norms: np.ndarray, groups: np.ndarray, sizes: np.ndarray
) -> int:
    """Move points to their nearest centre, but never a group's last one. Counts the moves."""
    moves = 0
    for i in range(len(groups)):
        own = best = groups[i]
        margin = 10 * ROUNDING * (norms[i] + distances[i, own])
        to_beat = distances[i, own] - margin
        for group in range(len(sizes)):
            if distances[i, group] < to_beat:
                best, to_beat = group, distances[i, group] - margin
        if best != own and sizes[own] > 1:
            sizes[own] -= 1
            sizes[best] += 1
            groups[i] = best
            moves += 1
    return moves


@kernel
def gather(gram: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    part = np.empty((len(rows), len(columns)))
    for i in range(len(rows)):
        source = gram[rows[i]]
        for j in range(len(columns)):
            part[i, j] = source[np.uint64(columns[j])]
    return part


@kernel
def products_with_means(
    gram: np.ndarray, rows: np.ndarray, groups: np.ndarray, summed: np.ndarray, sums: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's inner product with each group's mean, and the means' squared norms.

    `sums` adds up the Gram rows of each of the groups in `summed`. Both are brought up to date,
    which touches only the points that moved.
    """
    sizes, norms = np.zeros(len(sums)), np.zeros(len(sums))
    for i in range(len(rows)):
        sizes[groups[i]] += 1
        if groups[i] != summed[i]:
            _add(sums[groups[i]], 1.0, gram[rows[i]])
            if summed[i] >= 0:
                _add(sums[summed[i]], -1.0, gram[rows[i]])
            summed[i] = groups[i]
    products, shares = np.empty((len(rows), len(sums))), 1 / sizes
    for i in range(len(rows)):
        for group in range(len(sums)):
            products[i, group] = sums[group, np.uint64(rows[i])] * shares[group]
        norms[groups[i]] += products[i, groups[i]] * shares[groups[i]]
    return products, norms


@kernel
def _add(total: np.ndarray, factor: float, row: np.ndarray) -> None:
    for j in range(len(total)):
        total[j] += factor * row[j]
