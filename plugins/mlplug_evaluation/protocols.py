"""Ways to split a data set. All keep the rows of a group together, if the set has groups."""

from typing import Annotated

import numpy as np

from mlplug.data.dataset import Dataset
from mlplug.errors import DataError
from mlplug.parameters import Count, Range, Whole, check_parameters, parameters
from mlplug.splits import Split

Folds = Annotated[int, Range(at_least=2)]
Part = Annotated[float, Range(above=0, below=1)]
Size = Annotated[Count | Part, "a share between 0 and 1, or a number of rows"]


@parameters
class KFold:
    """Cross-validation: each of k folds in turn is tested on, and the others are trained on.

    k: the number of folds.
    stratify: give each fold its share of every label, by iterative stratification.
    repeats: how often to cut the rows anew.
    random_state: the seed of the first cut; each repeat takes the next one.

    >>> import mlplug
    >>> [len(split.test) for split in KFold(k=3).splits(mlplug.load("digits"))]
    [599, 599, 599]

    Sechidis, Tsoumakas and Vlahavas, "On the stratification of multi-label data", ECML PKDD 2011.
    Departure: a full fold takes no more rows, so that sizes differ by at most one.
    """

    k: Folds = 5
    stratify: bool = True
    repeats: Count = 1
    random_state: Whole = 0

    def splits(self, data: Dataset) -> list[Split]:
        check_parameters(self)
        folds = _folds(data, self.k, self.stratify, self.random_state, self.repeats)
        return [Split(others, fold) for fold, others in folds]


@parameters
class Holdout:
    """Some rows are held out for testing, and the rest are trained on.

    test: the share of the rows to hold out, or their number.
    stratify: give both parts their share of every label, by iterative stratification.
    repeats: how often to cut the rows anew.
    random_state: the seed of the first cut; each repeat takes the next one.

    >>> import mlplug
    >>> [len(split.test) for split in Holdout(test=0.25).splits(mlplug.load("digits"))]
    [449]
    """

    test: Size = 0.3
    stratify: bool = True
    repeats: Count = 1
    random_state: Whole = 0

    def splits(self, data: Dataset) -> list[Split]:
        check_parameters(self)
        test = _rows(self.test, len(data))
        sizes = [test, len(data) - test]
        cuts = _cuts(data, sizes, self.stratify, self.random_state, self.repeats)
        return [Split(train, test) for test, train in cuts]


@parameters
class Given:
    """The data set's own training and test rows, as most papers use them."""

    def splits(self, data: Dataset) -> list[Split]:
        if data.is_test is None:
            raise DataError(f"{data.name} has no split of its own: use kfold or holdout")
        return [Split(np.flatnonzero(~data.is_test), np.flatnonzero(data.is_test))]


@parameters
class ReverseKFold:
    """Each of k folds in turn keeps its labels; all other rows are unlabelled, and are scored.

    This is the transductive protocol of the DMMS paper. A supervised method gets the labelled
    fold alone. Folds are not stratified, since that would read the hidden labels.

    k: the number of folds.
    repeats: how often to cut the rows anew.
    random_state: the seed of the first cut; each repeat takes the next one.

    >>> import mlplug
    >>> [len(rows) for rows in ReverseKFold().splits(mlplug.load("digits"))[0]]
    [360, 1437, 1437]
    """

    k: Folds = 5
    repeats: Count = 1
    random_state: Whole = 0

    def splits(self, data: Dataset) -> list[Split]:
        check_parameters(self)
        folds = _folds(data, self.k, False, self.random_state, self.repeats)
        return [Split(fold, others, unlabelled=others) for fold, others in folds]


@parameters
class SemiHoldout:
    """Test rows are held out; of the rest a few keep their labels, and the others are unlabelled.

    This is the inductive protocol of the MKSMLT paper. A supervised method gets the labelled
    rows alone. Parts are not stratified, since that would read the hidden labels.

    test: the share of all rows to hold out, or their number.
    labelled: the share of the remaining rows that keep their labels, or their number.
    unlabelled: the number of unlabelled rows; None for all that are left.
    transductive: also show semi-supervised methods the test rows, unlabelled.
    repeats: how often to cut the rows anew.
    random_state: the seed of the first cut; each repeat takes the next one.

    >>> import mlplug
    >>> [len(rows) for rows in SemiHoldout().splits(mlplug.load("digits"))[0]]
    [162, 180, 1455]
    """

    test: Size = 0.1
    labelled: Size = 0.1
    unlabelled: Count | None = None
    transductive: bool = False
    repeats: Count = 10
    random_state: Whole = 0

    def splits(self, data: Dataset) -> list[Split]:
        check_parameters(self)
        test = _rows(self.test, len(data))
        labelled = _rows(self.labelled, len(data) - test)
        left = len(data) - test - labelled
        unlabelled = self.unlabelled or left
        sizes = [test, labelled, unlabelled] + ([left - unlabelled] if unlabelled != left else [])
        return [
            Split(train, test, np.r_[hidden, test] if self.transductive else hidden)
            for test, train, hidden, *_ in _cuts(
                data, sizes, False, self.random_state, self.repeats
            )
        ]


def _rows(size: float, available: int) -> int:
    return int(size) if size >= 1 else max(round(size * available), 1)


def _folds(
    data: Dataset, k: int, stratify: bool, seed: int, repeats: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each fold with all the other rows. The larger folds come first."""
    if k > len(data):
        raise DataError(f"{data.name} has {len(data)} rows, too few for {k} folds")
    sizes = [len(data) // k + (fold < len(data) % k) for fold in range(k)]
    return [
        (folds[fold], np.concatenate(folds[:fold] + folds[fold + 1 :]))
        for folds in _cuts(data, sizes, stratify, seed, repeats)
        for fold in range(k)
    ]


def _cuts(
    data: Dataset, sizes: list[int], stratify: bool, seed: int, repeats: int
) -> list[list[np.ndarray]]:
    """For each repeat, the rows of each part, in a random order."""
    if min(sizes) < 1:
        raise DataError(f"{data.name} has {len(data)} rows, too few for parts of these sizes")
    groups = None if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    if groups is not None and groups.max() + 1 < len(sizes):
        raise DataError(
            f"{data.name} has {groups.max() + 1} groups, too few for {len(sizes)} parts"
        )
    cuts = []
    for repeat in range(repeats):
        rng = np.random.default_rng(seed + repeat)
        order = rng.permutation(len(data))
        if stratify or groups is not None:
            from mlplug_evaluation.stratification import deal  # Plain cuts need not load numba.

            positive = data.Y == 1 if stratify else np.empty((len(data), 0), dtype=bool)
            parts = deal(positive, groups, np.array(sizes), rng)[order]
            cuts.append([order[parts == part] for part in range(len(sizes))])
        else:
            cuts.append(np.split(order, np.cumsum(sizes)[:-1]))
    return cuts
