"""The contract has teeth: each planted fault fails the check that is meant for it."""

import threading

import numpy as np
import pytest

from mlplug.estimators import MultiLabelClassifier, Prediction, Traits
from mlplug.evaluation import metric
from mlplug.parameters import Jobs, parameters
from mlplug.testing import Check, checks


@parameters
class Faulty(MultiLabelClassifier):
    """Least squares, with one fault."""

    fault: str = ""
    n_jobs: Jobs = None

    def traits(self):
        return Traits(probabilities=False, **({self.fault: True} if self.fault in LIES else {}))

    def _fit(self, features, Y, weights):
        X = features.dense()
        inputs = np.column_stack([np.nan_to_num(X), np.ones(len(X))])
        self.slopes_ = np.linalg.lstsq(inputs, (Y == 1) - 0.5)[0]
        if self.fault == "random":
            self.slopes_ += np.random.default_rng().normal(size=self.slopes_.shape)
        if self.fault == "threads":
            self.slopes_ *= self.n_jobs
        if self.fault == "writes":
            X[0] += 1
        if self.fault == "order":
            self.slopes_ = self.slopes_[:, np.argsort(Y.sum(axis=0))]

    def _predict(self, features):
        scores = features.values @ self.slopes_[:-1] + self.slopes_[-1]
        if self.fault == "batch":
            scores -= scores.mean(axis=0)
        if self.fault == "form":
            scores += features.is_sparse
        return Prediction(scores > 0, scores)


LIES = {
    "weights": "weights_trait_is_true",
    "missing": "missing_trait_is_true",
    "partial_labels": "partial_labels_trait_is_true",
    "semi_supervised": "unlabelled_rows_are_not_negatives",
}
FAULTS = LIES | {
    "random": "is_not_randomised",
    "threads": "threads_change_nothing",
    "writes": "inputs_are_left_unchanged",
    "order": "columns_are_in_the_users_order",
    "batch": "a_row_alone_answers_as_in_a_batch",
    "form": "sparse_trait_is_true",
}


def named(name, component, expected_failures=None):
    return next(check for check in checks(component, expected_failures) if check.name == name)


@pytest.mark.parametrize(("fault", "name"), FAULTS.items())
def test_a_fault_is_found(fault, name):
    named(name, Faulty())()
    with pytest.raises(AssertionError):
        named(name, Faulty(fault))()


@pytest.mark.parametrize(
    "name", ["its_direction_is_true", "a_weight_repeats_a_row", "unknown_labels_are_left_out"]
)
def test_a_careless_metric_is_found(name):
    @metric(higher_is_better=True)
    def careless(evaluation):
        return ((evaluation.Y == 1) != evaluation.predicted).mean()

    with pytest.raises(AssertionError):
        named(name, careless)()


def test_an_expected_failure_must_exist_and_must_fail():
    reasons = {"is_not_randomised": "it tosses coins"}
    named("is_not_randomised", Faulty("random"), reasons)()
    with pytest.raises(AssertionError, match="passes, but is listed to fail: it tosses coins"):
        named("is_not_randomised", Faulty(), reasons)()
    with pytest.raises(ValueError, match="no check named misspelt"):
        checks(Faulty(), {"misspelt": "?"})


def test_a_hang_is_a_failure():
    release = threading.Event()
    with pytest.raises(TimeoutError, match="has not ended"):
        Check("stuck", "waits", release.wait, seconds=0.01)()
    release.set()
