"""The base class of transformers."""

from typing import Any, Self

from sklearn.base import TransformerMixin

from mlplug.estimators.base import Estimator
from mlplug.estimators.features import Features


class Transformer(TransformerMixin, Estimator):
    """A subclass writes `_fit` and `_transform`, and declares its `traits`.

    Output with nominal columns leaves as a frame, or as a marked sparse matrix, so that the next
    step knows them.
    """

    def _fit(self, features: Features, y: Any) -> None:
        """Learn from checked features. `y` is as the user gave it: see `read_labels`."""
        raise NotImplementedError

    def _transform(self, features: Features) -> Features:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        with self._fitting(X) as features:
            self._fit(features, y)
        return self

    def transform(self, X: Any) -> Any:
        return self.transform_features(self._read(X)).export()

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        with self._fitting(X) as features:
            return self.fit_transform_features(features, y).export()

    def transform_features(self, features: Features) -> Features:
        """`transform` for a method that holds this step, and has checked its input already."""
        return self._transform(features)

    def fit_transform_features(self, features: Features, y: Any = None) -> Features:
        self._fit(features, y)
        return self._transform(features)
