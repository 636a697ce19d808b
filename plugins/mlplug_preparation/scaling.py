"""Scalers: each numeric column becomes (x - offset) / spread."""

import numpy as np
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.sparsefuncs import min_max_axis

from mlplug.estimators import Categorical, Features, Traits, Transformer
from mlplug.parameters import parameters


@parameters
class Scaler(OneToOneFeatureMixin, Transformer):
    """A subclass writes `_measure`."""

    categorical: Categorical = None

    def traits(self) -> Traits:
        return Traits(
            nominal=True, missing=True, scale_sensitive=False, keeps_columns=True, rescales=True
        )

    def _measure(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """The offset and the spread of each column; NaN where it has no value."""
        raise NotImplementedError

    def _fit(self, features: Features, y: object) -> None:
        offset, spread = self._measure(features)
        scaled = shifted = (features.schema.n_values == 0) & ~np.isnan(offset)
        if not isinstance(matrix := features.values, np.ndarray):
            # A shift fills its column. That at most doubles one that is already half full.
            filled = np.bincount(matrix.indices[matrix.data != 0], minlength=features.width)
            shifted = scaled & (2 * filled >= len(features))
        self.offset_ = np.where(shifted, offset, 0.0)
        self.spread_ = np.where(scaled & (spread > 0), spread, 1.0)

    def _transform(self, features: Features) -> Features:
        if not features.is_sparse:
            return Features((features.values - self.offset_) / self.spread_, features.schema)
        offsets = sparse.csr_matrix(self.offset_)[np.zeros(len(features), dtype=np.int32)]
        values = features.values - offsets
        values.data /= self.spread_[values.indices]
        return Features(values, features.schema)


class MinMax(Scaler):
    """Scale each numeric feature so that its training values run from 0 to 1.

    categorical: the nominal features, which are left alone.

    >>> MinMax().fit_transform([[10, 5], [20, 5], [50, 5]]).tolist()
    [[0.0, 0.0], [0.25, 0.0], [1.0, 0.0]]

    Missing values stay missing, and new values are not clipped. In sparse training data, a
    column that is mostly 0 is not shifted: with negative values, its range of 1 starts below 0.
    """

    def _measure(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        if features.is_sparse:
            low, high = min_max_axis(features.values, axis=0, ignore_nan=True)
        else:
            low, high = np.fmin.reduce(features.values), np.fmax.reduce(features.values)
        spread = high - low
        # Values that differ only by rounding, as a constant and its imputed mean do, are equal.
        return low, np.where(spread > 1e-13 * np.abs(high), spread, 0.0)


class Standardize(Scaler):
    """Scale each numeric feature to mean 0 and variance 1 on the training rows.

    categorical: the nominal features, which are left alone.

    >>> Standardize().fit_transform([[10, 5], [20, 5]]).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]

    Missing values stay missing. In sparse training data, a column that is mostly 0 is scaled but
    not centred.
    """

    def _measure(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(invalid="ignore", divide="ignore"):
            moments = StandardScaler(with_mean=False).fit(features.values)
        return moments.mean_, moments.scale_
