"""Trained machines. Two classes need one; more need one for each class against the rest."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import log_expit, softmax
from sklearn.svm import SVC

from mlplug.estimators import Features, Matrix, Outcome


@dataclass(eq=False)
class Machines:
    """classes: those seen in training. With two, the one machine's positive side is the second.

    Where there are `probabilities`, `decide` gives log-odds.
    """

    classes: np.ndarray
    n_classes: int
    probabilities: bool

    def decide(self, features: Features) -> np.ndarray:
        """A column for each machine."""
        raise NotImplementedError

    def predict(self, features: Features) -> Outcome:
        scores = self.decide(features)
        if len(self.classes) == 2:
            scores = scores * [-1.0, 1.0]
        classes = self.classes[scores.argmax(axis=1)]
        if self.probabilities:
            scores = softmax(log_expit(scores), axis=1)
        if len(self.classes) == self.n_classes:
            return Outcome(classes, scores)
        unseen = 0.0 if self.probabilities else scores.min(axis=1, keepdims=True) - 1
        widened = np.zeros((len(features), self.n_classes)) + unseen
        widened[:, self.classes] = scores
        return Outcome(classes, widened)


@dataclass(eq=False)
class LinearModel(Machines):
    """`weights` has a row for each feature and a column for each machine."""

    weights: np.ndarray
    biases: np.ndarray

    def decide(self, features: Features) -> np.ndarray:
        return features.values @ self.weights + self.biases


@dataclass(eq=False)
class KernelModel(Machines):
    """`sigmoids` has the slopes in its first row and the offsets in its second."""

    machines: list[SVC]
    columns: np.ndarray | None
    sigmoids: np.ndarray

    def decide(self, features: Features) -> np.ndarray:
        features = features.take(columns=self.columns)
        # A machine that was trained on dense rows refuses sparse ones.
        is_sparse = sparse.issparse(self.machines[0].support_vectors_)
        values: Matrix = features.values if is_sparse else features.dense()
        margins = np.column_stack([machine.decision_function(values) for machine in self.machines])
        return margins * self.sigmoids[0] + self.sigmoids[1]
