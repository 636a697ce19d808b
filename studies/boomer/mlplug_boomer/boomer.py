import numpy as np
from mlrl.boosting import BoomerClassifier

from mlplug.estimators import Categorical, Features, MultiLabelClassifier, Prediction, Traits
from mlplug.parameters import Seed, parameters


@parameters
class Boomer(MultiLabelClassifier):
    """BOOMER with its defaults, trained on one thread.

    Constant features are dropped first. With genbase's 1,000 of them, BOOMER predicts no label.

    Rapp, Loza Mencía, Fürnkranz, Nguyen and Hüllermeier, "Learning gradient boosted multi-label
    classification rules", 2020.
    """

    categorical: Categorical = None
    random_state: Seed = None

    def traits(self) -> Traits:
        return Traits(nominal=True, scale_sensitive=False, randomised=True)

    def _fit(self, features: Features, Y: np.ndarray, weights: np.ndarray | None) -> None:
        self.columns_ = np.flatnonzero(np.ptp(features.dense(), axis=0))
        features = features.take(columns=self.columns_)
        self.model_ = BoomerClassifier(
            random_state=int(self._generator().integers(1, 2**31)),
            parallel_rule_refinement="false",
            parallel_statistic_update="false",
        )
        nominal = np.flatnonzero(features.schema.n_values).tolist()
        self.model_.fit(features.values, Y, nominal_feature_indices=nominal)

    def _predict(self, features: Features) -> Prediction:
        X = features.take(columns=self.columns_).values
        return Prediction(self.model_.predict(X), self.model_.predict_proba(X))
