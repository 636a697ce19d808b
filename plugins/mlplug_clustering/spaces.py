"""k-means, written once for two ways to get inner products: a Gram matrix, or the rows."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mlplug.estimators import Matrix
from mlplug_clustering import steps
from mlplug_clustering.centres import (
    blocks,
    inner_products,
    products_with_centres,
    squared_norms,
    transposed,
)


class Space:
    """The points of one clustering, known by their squared norms and their inner products."""

    norms: np.ndarray

    def products_with(self, points: np.ndarray) -> np.ndarray:
        """A row for each of these points, with a column for every point."""
        raise NotImplementedError

    def to_means(self, groups: np.ndarray, k: int) -> Iterator[tuple[slice, np.ndarray]]:
        """Runs of points, with their squared distances to the mean of each group."""
        raise NotImplementedError

    def seed(self, k: int, rng: np.random.Generator) -> np.ndarray:
        """Group the points around greedy k-means++ seeds: k, or all the distinct points."""
        n_points = len(self.norms)
        nearest, groups = np.full(n_points, np.inf), np.zeros(n_points, dtype=np.int64)
        candidates = rng.integers(n_points, size=1)
        for group, draws in enumerate(rng.random((min(k, n_points), 2 + int(np.log(k))))):
            distances = self.products_with(candidates)
            steps.to_squared_distances(distances, self.norms[candidates], self.norms)
            candidates = steps.adopt_best(distances, nearest, groups, group, draws)
            if not len(candidates):
                break
        # Among points that differ by little more than rounding, a seed can lose all its members.
        return np.cumsum(np.bincount(groups) > 0)[groups] - 1

    def cluster(self, k: int, rng: np.random.Generator, max_iter: int) -> tuple[np.ndarray, int]:
        """The group of each point, by Lloyd's iteration, and the iterations. No group is empty."""
        if k == 1:
            return np.zeros(len(self.norms), dtype=np.int64), 1
        groups = self.seed(k, rng)
        sizes = np.bincount(groups)
        for iteration in range(1, max_iter + 1):
            moves = sum(
                steps.move_to_nearest(distances, self.norms[span], groups[span], sizes)
                for span, distances in self.to_means(groups, len(sizes))
            )
            if not moves:
                return groups, iteration
        return groups, max_iter


class GramSpace(Space):
    """Some rows of a Gram matrix. An iteration's cost does not depend on the data's width."""

    def __init__(self, gram: np.ndarray, rows: np.ndarray) -> None:
        self.gram, self.rows, self.norms = gram, rows, gram.diagonal()[rows]
        self.sums = np.empty((0, len(gram)))

    def products_with(self, points: np.ndarray) -> np.ndarray:
        return steps.gather(self.gram, self.rows[points], self.rows)

    def to_means(self, groups: np.ndarray, k: int) -> Iterator[tuple[slice, np.ndarray]]:
        if len(self.sums) != k:
            self.sums, self.summed = np.zeros((k, len(self.gram))), np.full(len(groups), -1)
        distances, norms = steps.products_with_means(
            self.gram, self.rows, groups, self.summed, self.sums
        )
        steps.to_squared_distances(distances, self.norms, norms)
        yield slice(None), distances


class RowSpace(Space):
    """The rows themselves, a block at a time: memory grows only in step with the data."""

    def __init__(self, values: Matrix) -> None:
        self.values, self.columns, self.norms = values, transposed(values), squared_norms(values)

    def products_with(self, points: np.ndarray) -> np.ndarray:
        return inner_products(self.values[points], self.columns)

    def to_means(self, groups: np.ndarray, k: int) -> Iterator[tuple[slice, np.ndarray]]:
        means = group_means(self.values, np.arange(len(groups)), groups)
        columns, norms = transposed(means), squared_norms(means)
        for span, block in blocks(self.values, k):
            distances = products_with_centres(block, columns)
            steps.to_squared_distances(distances, self.norms[span], norms)
            yield span, distances


def group_means(values: Matrix, rows: np.ndarray, groups: np.ndarray) -> Matrix:
    """The mean of each group of these rows. The means of sparse rows are sparse."""
    sizes = np.bincount(groups)
    members = rows[np.argsort(groups, kind="stable")]
    shares = np.repeat(1 / sizes, sizes), members, np.append(0, np.cumsum(sizes))
    return sparse.csr_matrix(shares, shape=(len(sizes), values.shape[0])) @ values
