"""Scalers: each numeric column becomes (x - offset) / spread."""

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from mlplug.estimators import Categorical, Features, Traits, Transformer
from mlplug.estimators.columns import column_means, column_ranges, column_variances, shifted
from mlplug.estimators.rows import Rows, as_rows, column_at
from mlplug.jit import kernel
from mlplug.parameters import parameters


@parameters
class Scaler(OneToOneFeatureMixin, Transformer):
    """A subclass writes `_measure`."""

    categorical: Categorical = None

    def traits(self) -> Traits:
        return Traits(
            nominal=True, missing=True, scale_sensitive=False, keeps_columns=True, rescales=True
        )

    def _measure(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """The offset and the spread of each column; not finite where it has no value."""
        raise NotImplementedError

    def _fit(self, features: Features, y: object) -> None:
        self.offset_, self.spread_ = np.zeros(features.width), np.ones(features.width)
        if features.schema.n_values.all():
            return
        offset, spread = self._measure(as_rows(features.values))
        scaled = moved = (features.schema.n_values == 0) & np.isfinite(offset)
        if not isinstance(matrix := features.values, np.ndarray):
            # A shift fills its column. That at most doubles one that is already half full.
            filled = np.bincount(matrix.indices, matrix.data != 0, features.width)
            moved = scaled & (2 * filled >= len(features))
        np.copyto(self.offset_, offset, where=moved)
        # Values that differ only by rounding, as a constant and its imputed mean do, are equal.
        np.copyto(self.spread_, spread, where=scaled & (spread > 1e-13 * np.abs(offset)))

    def _transform(self, features: Features) -> Features:
        offset = self.offset_
        if features.is_sparse:
            features = Features(shifted(features.values, offset), features.schema)
            offset = np.zeros(features.width)
        return features.with_stored(_rescaled(as_rows(features.values), offset, self.spread_))


@kernel
def _rescaled(rows: Rows, offset: np.ndarray, spread: np.ndarray) -> np.ndarray:
    result = np.empty(len(rows.values))
    for row in range(len(rows.starts) - 1):
        start, end = rows.starts[row], rows.starts[row + 1]
        for place in range(start, end):
            column = column_at(rows, start, place)
            result[place] = (rows.values[place] - offset[column]) / spread[column]
    return result


class MinMax(Scaler):
    """Scale each numeric feature so that its training values run from 0 to 1.

    categorical: the nominal features, which are left alone.

    >>> MinMax().fit_transform([[10, 5], [20, 5], [50, 5]]).tolist()
    [[0.0, 0.0], [0.25, 0.0], [1.0, 0.0]]

    Missing values stay missing, and new values are not clipped. In sparse training data, a
    column that is mostly 0 is not shifted: with negative values, its range of 1 starts below 0.
    """

    def _measure(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        low, high = column_ranges(rows)
        return low, high - low


class Standardize(Scaler):
    """Scale each numeric feature to mean 0 and variance 1 on the training rows.

    categorical: the nominal features, which are left alone.

    >>> Standardize().fit_transform([[10, 5], [20, 5]]).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]

    Missing values stay missing. In sparse training data, a column that is mostly 0 is scaled but
    not centred.
    """

    def _measure(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        means = column_means(rows)
        variances = column_variances(rows, means)
        # The rounding in a long sum leaves a constant column a small variance about its mean.
        rounding = len(rows.starts) * np.finfo(float).eps * means
        return means, np.where(variances > rounding**2, np.sqrt(variances), 0.0)
