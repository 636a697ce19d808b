"""One compiled pass that finds all that is unusual among a matrix's values."""

from typing import NamedTuple

import numpy as np

from mlplug.jit import inner_kernel, kernel


class Survey(NamedTuple):
    """undeclared: the flat positions of values that are neither missing nor one of their codes."""

    has_missing: bool
    has_infinity: bool
    undeclared: np.ndarray


@kernel
def survey(values: np.ndarray, limits: np.ndarray) -> Survey:
    """A column's codes run from 0 to its limit - 1. A limit of 0 allows any value."""
    n_missing = n_infinite = n_undeclared = 0
    for i in range(len(values)):
        for j in range(len(limits)):
            n_missing += np.isnan(values[i, j])
            n_infinite += abs(values[i, j]) == np.inf
            n_undeclared += _is_no_code(values[i, j], limits[j])
    undeclared, found = np.empty(n_undeclared, np.int64), 0
    for i in range(len(values) if n_undeclared else 0):
        for j in range(len(limits)):
            if _is_no_code(values[i, j], limits[j]):
                undeclared[found] = i * len(limits) + j
                found += 1
    return Survey(n_missing > 0, n_infinite > 0, undeclared)


@inner_kernel
def _is_no_code(value: float, limit: float) -> bool:
    return (limit > 0) & ((value < 0) | (value >= limit) | (value > np.floor(value)))
