"""What a protocol gives the harness."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from mlplug.data.dataset import Dataset

NO_ROWS = np.empty(0, dtype=np.intp)


class Split(NamedTuple):
    """Row numbers.

    train: the rows whose labels a method sees.
    test: the rows that are scored.
    unlabelled: rows that a semi-supervised method sees without their labels. If the test rows are
        among them, its result is transductive.
    """

    train: np.ndarray
    test: np.ndarray
    unlabelled: np.ndarray = NO_ROWS


class Splitter(Protocol):
    """A protocol. With the same parameters and data it must give the same splits."""

    def splits(self, data: Dataset) -> Iterable[Split]: ...
