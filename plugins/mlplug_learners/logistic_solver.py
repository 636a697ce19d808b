"""Two-class logistic regression by Newton's method, compiled, on rows that stay in place."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlplug.estimators import Features
from mlplug.jit import kernel

# The share of the Hessian's diagonal in the preconditioner (Hsia, Chiang and Lin, 2018).
DIAGONAL_SHARE = 0.01
# A Newton step is solved until its squared residual has shrunk to this share.
FORCING = 0.01
MAX_INNER_STEPS = 250
REORDERED = {"reassoc", "contract"}


class Rows(NamedTuple):
    """The arrays of a CSR matrix. A dense matrix has values only."""

    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray
    width: int


def fit_logistic(
    features: Features,
    targets: np.ndarray,
    costs: np.ndarray | float = 1.0,
    rows: np.ndarray | None = None,
    max_iter: int = 100,
    tol: float = 1e-10,
) -> tuple[np.ndarray, float]:
    """The coefficients and the intercept that minimise ½‖w‖² + Σ cost · cross-entropy.

    Targets lie between 0 and 1. It stops when no slope exceeds `tol` times the total cost.
    """
    rows = np.arange(len(features)) if rows is None else rows
    return _newton(
        features.prepared(_pack),
        np.array(rows, dtype=np.int64),
        np.array(targets, dtype=np.float64),
        np.full(len(rows), costs, dtype=np.float64),
        int(max_iter),
        float(tol),
    )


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
) -> tuple[np.ndarray, float]:
    n = len(rows)
    w, intercept = np.zeros(X.width), 0.0
    logits, curvatures = np.zeros(n), np.empty(n)
    loss = _loss(logits, targets, costs)
    for _ in range(max_iter):
        slopes, centre, squares = w.copy(), np.zeros(X.width), np.zeros(X.width)
        slope = curvature = 0.0
        for i in range(n):
            p = 1.0 / (1.0 + np.exp(-logits[i]))
            error, curvatures[i] = costs[i] * (p - targets[i]), costs[i] * max(p * (1 - p), 1e-16)
            slope, curvature = slope + error, curvature + curvatures[i]
            _add_moments(X, rows[i], error, curvatures[i], slopes, centre, squares)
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
                return w, intercept
        w, logits, intercept, loss = moved, moved_logits, intercept + length * shift, new_loss
        if -promised <= 1e-20 * loss:
            break
    return w, intercept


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
        image, offset, drift = direction.copy(), _inner(centre, direction), 0.0
        for i in range(len(rows)):
            along[i] = _row_inner(X, rows[i], direction) - offset
            drift += curvatures[i] * along[i]
            _add_row(X, rows[i], curvatures[i] * along[i], image)
        _add(-drift, centre, image)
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
def _row_inner(X: Rows, row: int, vector: np.ndarray) -> float:
    if not len(X.starts):
        return _inner(X.values[row * X.width :], vector)
    total = 0.0
    for p in range(X.starts[row], X.starts[row + 1]):
        total += X.values[p] * vector[X.columns[p]]
    return total


@kernel(fastmath=REORDERED)
def _add_row(X: Rows, row: int, factor: float, sums: np.ndarray) -> None:
    if not len(X.starts):
        _add(factor, X.values[row * X.width :], sums)
        return
    for p in range(X.starts[row], X.starts[row + 1]):
        sums[X.columns[p]] += factor * X.values[p]


@kernel(fastmath=REORDERED)
def _add_moments(
    X: Rows,
    row: int,
    error: float,
    curvature: float,
    slopes: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    _add_row(X, row, error, slopes)
    _add_row(X, row, curvature, sums)
    if not len(X.starts):
        values = X.values[row * X.width :]
        for j in range(len(squares)):
            squares[j] += curvature * values[j] ** 2
        return
    for p in range(X.starts[row], X.starts[row + 1]):
        squares[X.columns[p]] += curvature * X.values[p] ** 2
