"""Inner folds, for scores that a model gives to rows that it has not seen."""

from typing import Annotated

import numpy as np

from mlplug.parameters import Range

Folds = Annotated[int, Range(at_least=2)]


def inner_folds(
    strata: np.ndarray, n_folds: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """(training rows, held-out rows) for each fold. Each stratum is spread evenly over them."""
    shuffled = rng.permutation(len(strata))
    fold_of = np.empty(len(strata), np.int64)
    fold_of[shuffled[np.argsort(strata[shuffled], kind="stable")]] = (
        np.arange(len(strata)) % n_folds
    )
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(min(n_folds, len(strata)))
    ]
