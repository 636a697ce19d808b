"""Trained machines. Two classes need one; more need one for each class against the rest."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.metrics import pairwise_kernels
from sklearn.utils import gen_batches

from mlplug.estimators import Features, Matrix, Outcome

BLOCK_CELLS = 2**22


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
    """`weights` has a row for each support vector and a column for each machine."""

    weights: np.ndarray
    biases: np.ndarray
    vectors: Matrix
    kernel: dict[str, Any]
    columns: np.ndarray | None

    def decide(self, features: Features) -> np.ndarray:
        values = features.take(columns=self.columns).values
        spans = gen_batches(len(features), max(BLOCK_CELLS // len(self.weights), 1))
        blocks = (
            pairwise_kernels(values[span], self.vectors, filter_params=True, **self.kernel)
            for span in spans
        )
        return np.vstack([block @ self.weights for block in blocks]) + self.biases
