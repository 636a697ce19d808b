"""Seeding an estimator and all that is nested in it."""

from collections.abc import Iterator
from typing import Any

from mlplug.estimators.base import Estimator


def set_seed(estimator: Any, seed: int) -> None:
    """Fill each `random_state` that the user left open."""
    for part in seeded_parts(estimator):
        if part.random_state is None:
            part.random_state = seed


def seeded_parts(estimator: Any) -> Iterator[Any]:
    """Our ensembles seed their own members, each differently; scikit-learn's may not."""
    if isinstance(estimator, list | tuple):
        for item in estimator:
            yield from seeded_parts(item)
    elif hasattr(type(estimator), "get_params"):
        if hasattr(estimator, "random_state"):
            yield estimator
        if not (hasattr(estimator, "random_state") and isinstance(estimator, Estimator)):
            yield from seeded_parts(list(estimator.get_params(deep=False).values()))
