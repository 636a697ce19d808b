"""Fills missing values."""

from typing import Literal

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from mlplug.estimators import Categorical, Features, Matrix, Traits, Transformer
from mlplug.parameters import parameters
from mlplug_preparation.onehot import indicators


@parameters
class Impute(OneToOneFeatureMixin, Transformer):
    """Fill missing values with what is typical of the training rows.

    strategy: "mean" or "median", for numeric features. A nominal one gets its commonest value.
    categorical: the nominal features.

    >>> rows = [[1, 2], [3, 2], [8, 0], [np.nan, np.nan]]
    >>> Impute(categorical=[1]).fit(rows).fill_.tolist()
    [4.0, 2.0]

    A feature with no known value is kept, and filled with 0. A nominal value that training did not
    declare counts as missing. What a sparse matrix omits is 0, not missing.
    """

    strategy: Literal["mean", "median"] = "mean"
    categorical: Categorical = None

    def traits(self) -> Traits:
        return Traits(
            nominal=True,
            missing=True,
            scale_sensitive=False,
            keeps_columns=True,
            fills_missing=True,
        )

    def _fit(self, features: Features, y: object) -> None:
        self.fill_ = _means(features) if self.strategy == "mean" else _medians(features)
        n_values = features.schema.n_values
        binary, wider = np.flatnonzero(n_values == 2), np.flatnonzero(n_values > 2)
        if binary.size:
            self.fill_[binary] = _means(features)[binary] > 0.5
        if wider.size:
            counts = indicators(features.take(columns=wider)).getnnz(axis=0)
            ends = n_values[wider].cumsum()
            self.fill_[wider] = [part.argmax() for part in np.split(counts, ends[:-1])]

    def _transform(self, features: Features) -> Features:
        return Features(_filled(features, self.fill_), features.schema)


def _filled(features: Features, fill: np.ndarray) -> Matrix:
    values = features.values.copy()
    stored = Features(values).stored
    np.copyto(stored, fill[features.stored_columns], where=np.isnan(stored))
    return values


def _means(features: Features) -> np.ndarray:
    """SimpleImputer would do, but it visits the columns of a sparse matrix one by one."""
    missing = np.isnan(features.stored)
    columns = np.broadcast_to(features.stored_columns, missing.shape)[missing]
    known = len(features) - np.bincount(columns, minlength=features.width)
    sums = _filled(features, np.zeros(features.width)).sum(axis=0)
    return np.ravel(sums) / np.maximum(known, 1)


def _medians(features: Features) -> np.ndarray:
    from sklearn.impute import SimpleImputer  # Slow to import, and seldom needed.

    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    return imputer.fit(features.values).statistics_
