"""A normal distribution for each class and numeric feature, by matrix products."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from mlplug.estimators import Features, Matrix


class Powers:
    """Numeric features, less a centre, and their squares. A missing value is 0 in both."""

    def __init__(self, numeric: Features, centre: np.ndarray | None = None) -> None:
        self.centre = _centre(numeric.values) if centre is None else centre
        if numeric.is_sparse:
            centres = sparse.csr_matrix(self.centre)[np.zeros(len(numeric), dtype=np.int32)]
            self.values = numeric.values - centres
        else:
            self.values = numeric.values - self.centre
        self.missing = self.values.copy()
        stored = Features(self.values).stored
        gaps = np.isnan(stored)
        Features(self.missing).stored[:] = gaps
        stored[gaps] = 0
        self.squares = self.values.power(2) if numeric.is_sparse else self.values**2


def _centre(values: Matrix) -> np.ndarray:
    """A shift that keeps sums of squares precise. Columns that are mostly 0 need none."""
    rows = values[np.linspace(0, values.shape[0] - 1, 25).astype(int)]
    rows = np.sort(Features(rows).dense(), axis=0)  # NaN comes last.
    middle = np.count_nonzero(~np.isnan(rows), axis=0) // 2
    return np.nan_to_num(rows[middle, np.arange(rows.shape[1])])


@dataclass
class Gaussians:
    """ln density = constant + linear·x + quadratic·x², each a features × classes matrix."""

    centre: np.ndarray
    constant: np.ndarray
    linear: np.ndarray
    quadratic: np.ndarray

    @classmethod
    def fit(cls, powers: Powers, members: np.ndarray, used: np.ndarray, smoothing: float) -> Self:
        """`members` is the weight of each row in each class; `used` marks the features."""
        sizes = members.sum(axis=0)
        known = sizes - powers.missing.T @ members
        known[known <= 1e-12 * sizes] = 0
        sums = np.stack([known, powers.values.T @ members, powers.squares.T @ members])
        pooled = sums.sum(axis=2, keepdims=True)
        pooled_mean, pooled_variance = _moments(pooled)
        # A class that has no value of a feature borrows those of all classes.
        mean, variance = _moments(np.where(known > 0, sums, pooled))
        used = used[:, None] & (pooled_variance > 1e-12 * pooled_mean**2)
        variance = np.where(used, variance + smoothing * pooled_variance, 1.0)
        constant = -0.5 * (mean**2 / variance + np.log(variance))
        return cls(powers.centre, used * constant, used * mean / variance, used * -0.5 / variance)

    def log_likelihoods(self, numeric: Features) -> np.ndarray:
        """Rows × classes, up to a term that all classes share."""
        powers = Powers(numeric, self.centre)
        known_constants = self.constant.sum(axis=0) - powers.missing @ self.constant
        return known_constants + powers.values @ self.linear + powers.squares @ self.quadratic


def _moments(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, mean_square = sums[1:] / np.where(sums[0] > 0, sums[0], 1)
    return mean, np.maximum(mean_square - mean**2, 0)
