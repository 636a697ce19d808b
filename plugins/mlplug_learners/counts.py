"""The count tables of categorical naive Bayes, for any number of classes or labels at once."""

import numpy as np
from scipy import sparse

from mlplug.estimators import Features


class Levels:
    """Nominal features as a sparse 0/1 matrix, so that counts and look-ups are single products.

    A table has a row for each level of each feature, and after those one for "missing". Level 0
    is always what the other rows leave over, so a sparse matrix need not store it.
    """

    def __init__(self, nominal: Features) -> None:
        self.n_values = n_values = nominal.schema.n_values
        self.first = np.cumsum(n_values + 1) - (n_values + 1)
        self.feature = np.arange(nominal.width).repeat(n_values + 1)
        if isinstance(nominal.values, np.ndarray):
            columns, starts = np.arange(nominal.width), np.arange(len(nominal) + 1) * nominal.width
        else:
            columns, starts = nominal.values.indices, nominal.values.indptr
        levels = np.fmin(nominal.stored, n_values[columns].astype(float)).astype(np.int32)
        levels += self.first[columns].astype(np.int32)
        self.cells = sparse.csr_matrix(
            (np.ones(levels.size), levels.ravel(), starts), (len(nominal), len(self.feature))
        )

    def count(self, members: np.ndarray) -> np.ndarray:
        """The table of counts, from the weight of each row in each class."""
        counts = self.cells.T @ members
        counts[self.first] += members.sum(axis=0) - np.add.reduceat(counts, self.first)
        return counts

    def log_likelihoods(
        self, counts: np.ndarray, alpha: float, ignored: np.ndarray | None = None
    ) -> np.ndarray:
        """The table of ln P(level | class), smoothed by `alpha`.

        A missing value tells nothing, and neither do the levels that `ignored` marks.
        """
        silent = np.zeros(len(counts), dtype=bool) if ignored is None else ignored.copy()
        silent[self.first + self.n_values] = True
        table = np.maximum(counts, 0) + alpha  # Weights can leave a rounding error below 0.
        table[silent] = 0
        table /= np.maximum(np.add.reduceat(table, self.first), alpha)[self.feature]
        table[silent] = 1
        return np.log(table, out=table)

    def add_up(self, table: np.ndarray) -> np.ndarray:
        """For each row, the sum of the table's entries at its levels."""
        at_zero = table[self.first]
        return self.cells @ (table - at_zero[self.feature]) + at_zero.sum(axis=0)
