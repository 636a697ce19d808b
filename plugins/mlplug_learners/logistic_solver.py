"""Two-class logistic regression by Newton's method, compiled, on rows that stay in place."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlplug.estimators import Features
from mlplug.jit import kernel

# The share of the Hessian's diagonal in the preconditioner (Hsia, Chiang and Lin, 2018).
DIAGONAL_SHARE = 0.01
# A Newton step is solved until its squared residual has shrunk to this share.
FORCING = 0.1
MAX_INNER_STEPS = 250
REORDERED = {"reassoc", "contract"}


class Rows(NamedTuple):
    """The arrays of a CSR matrix. A dense matrix has values only."""

    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray
    width: int


class Solution(NamedTuple):
    coefficients: np.ndarray
    intercept: float
    steps: int


def fit_logistic(
    features: Features,
    targets: np.ndarray,
    costs: np.ndarray | float = 1.0,
    rows: np.ndarray | None = None,
    max_iter: int = 100,
    tol: float = 1e-10,
) -> Solution:
    """The coefficients and the intercept that minimise ½‖w‖² + Σ cost · cross-entropy.

    Targets lie between 0 and 1. It stops when no slope exceeds `tol` times the total cost.
    """
    rows = np.arange(len(features)) if rows is None else rows
    solution = _newton(
        features.prepared(_pack),
        np.array(rows, dtype=np.int64),
        np.array(targets, dtype=np.float64),
        np.full(len(rows), costs, dtype=np.float64),
        int(max_iter),
        float(tol),
    )
    return Solution(*solution)


def _pack(features: Features) -> Rows:
    """The layout follows the share of zeros, so dense and sparse input give the same model."""
    if 2 * np.count_nonzero(features.stored) > len(features) * features.width:
        nothing = np.empty(0, dtype=np.uint32)
        return Rows(features.dense().flatten(), nothing, nothing, features.width)
    matrix: Any = sparse.csr_matrix(features.values, copy=True)
    matrix.eliminate_zeros()
    columns, starts = matrix.indices.astype(np.uint32), matrix.indptr.astype(np.uint32)
    return Rows(matrix.data, columns, starts, features.width)


@kernel
def _newton(
    X: Rows, rows: np.ndarray, targets: np.ndarray, costs: np.ndarray, max_iter: int, tol: float
) -> tuple[np.ndarray, float, int]:
    n = len(rows)
    positive = _inner(costs, targets)
    w, intercept = np.zeros(X.width), np.log((positive + 1e-9) / (costs.sum() - positive + 1e-9))
    logits, errors, curvatures = np.full(n, intercept), np.empty(n), np.empty(n)
    loss = _loss(logits, targets, costs)
    steps = 0
    while steps < max_iter:
        steps += 1
        for i in range(n):
            p = 1.0 / (1.0 + np.exp(-logits[i]))
            errors[i], curvatures[i] = costs[i] * (p - targets[i]), costs[i] * max(p - p * p, 1e-16)
        slopes, centre, squares = _moments(X, rows, errors, curvatures)
        _add(1.0, w, slopes)
        slope, curvature = errors.sum(), curvatures.sum()
        if max(np.abs(slopes).max(), abs(slope)) <= tol * costs.sum():
            break

        # About the rows' weighted centre, the intercept drops out of the Newton equations.
        centre /= curvature
        scales = 1.0 + DIAGONAL_SHARE * np.maximum(squares - curvature * centre * centre, 0.0)
        step, moves = _solve_step(X, rows, curvatures, centre, scales, slope * centre - slopes)
        moves -= slope / curvature
        shift = -slope / curvature - _inner(centre, step)

        promised, length = _inner(slopes, step) + slope * shift, 1.0
        while True:
            moved, moved_logits = w + length * step, logits + length * moves
            new_loss = _loss(moved_logits, targets, costs) + _inner(moved, moved) / 2
            if new_loss <= loss * (1 + 1e-13) + 1e-4 * length * promised:
                break
            length /= 2
            if length < 1e-10:  # Only rounding is left to gain.
                return w, intercept, steps
        w, logits, intercept, loss = moved, moved_logits, intercept + length * shift, new_loss
        if -promised <= 1e-20 * loss:
            break
    return w, intercept, steps


@kernel
def _solve_step(
    X: Rows,
    rows: np.ndarray,
    curvatures: np.ndarray,
    centre: np.ndarray,
    scales: np.ndarray,
    residual: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A Newton step by conjugate gradients, and how far it moves each centred row's logit."""
    step, moves, along = np.zeros(X.width), np.zeros(len(rows)), np.empty(len(rows))
    direction = residual / scales
    error = _inner(residual, direction)
    enough = FORCING * error
    for _ in range(MAX_INNER_STEPS):
        if error <= enough:
            break
        image = direction.copy()
        _add_curved(X, rows, curvatures, direction, _inner(centre, direction), along, image)
        _add(-_inner(curvatures, along), centre, image)
        length = error / _inner(direction, image)
        _add(length, direction, step)
        _add(length, along, moves)
        _add(-length, image, residual)
        correction = residual / scales
        error, previous = _inner(residual, correction), error
        _add(error / previous, direction, correction)
        direction = correction
    return step, moves


@kernel
def _loss(logits: np.ndarray, targets: np.ndarray, costs: np.ndarray) -> float:
    total = 0.0
    for i in range(len(logits)):
        z = logits[i]
        total += costs[i] * (max(z, 0.0) - targets[i] * z + np.log1p(np.exp(-abs(z))))
    return total


@kernel(fastmath=REORDERED)
def _inner(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for j in range(len(right)):
        total += left[j] * right[j]
    return total


@kernel(fastmath=REORDERED)
def _add(factor: float, vector: np.ndarray, sums: np.ndarray) -> None:
    for j in range(len(sums)):
        sums[j] += factor * vector[j]


@kernel(fastmath=REORDERED)
def _add_curved(
    X: Rows,
    rows: np.ndarray,
    curvatures: np.ndarray,
    direction: np.ndarray,
    offset: float,
    along: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Set along = X · direction − offset, and add Xᵀ · (curvatures * along), in one pass."""
    values, columns, starts, width = X
    for i, row in enumerate(rows):
        total = -offset
        if len(starts):
            for p in range(starts[row], starts[row + 1]):
                total += values[p] * direction[columns[p]]
            factor = curvatures[i] * total
            for p in range(starts[row], starts[row + 1]):
                sums[columns[p]] += factor * values[p]
        else:
            for j in range(width):
                total += values[np.uint64(row * width + j)] * direction[j]
            factor = curvatures[i] * total
            for j in range(width):
                sums[j] += factor * values[np.uint64(row * width + j)]
        along[i] = total


@kernel(fastmath=REORDERED)
def _moments(
    X: Rows, rows: np.ndarray, errors: np.ndarray, curvatures: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Xᵀ · errors, Xᵀ · curvatures, and the latter for the squared values."""
    values, columns, starts, width = X
    slopes, sums, squares = np.zeros(width), np.zeros(width), np.zeros(width)
    for i, row in enumerate(rows):
        error, curvature = errors[i], curvatures[i]
        if len(starts):
            for p in range(starts[row], starts[row + 1]):
                column, value = columns[p], values[p]
                slopes[column] += error * value
                sums[column] += curvature * value
                squares[column] += curvature * value * value
        else:
            for j in range(width):
                value = values[np.uint64(row * width + j)]
                slopes[j] += error * value
                sums[j] += curvature * value
                squares[j] += curvature * value * value
    return slopes, sums, squares
