"""LIFT: a classifier for each label, on features that are made for that label."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from mlplug.errors import ParameterError
from mlplug.estimators import (
    UNKNOWN,
    Base,
    BaseLearner,
    Features,
    Model,
    MultiLabelClassifier,
    Prediction,
    Task,
    Traits,
    resolve,
    traits_of,
)
from mlplug.estimators.base_learner import ConstantModel
from mlplug.parallel import thread_map
from mlplug.parameters import Jobs, Seed, Share, parameters
from mlplug_lift.features import LabelClusters
from mlplug_svm import LinearModel

PAPERS_BASE = "svm(probabilities=true)"
FAST_BASE = "svm(loss=squared_hinge)"


@parameters
class LIFT(MultiLabelClassifier):
    """Clusters each label's positives and negatives, and learns it from distances to the centres.

    ratio: each side of a label gets ⌈ratio · the size of its smaller side⌉ clusters.
    base: the binary learner; by default a linear SVM with probabilities.
    fast: use an SVM with the squared hinge loss instead, and score by its margins.
    random_state: seeds the clustering and the base learner.
    n_jobs: the threads, among which the labels are shared.

    >>> X = np.random.default_rng(0).normal(size=(600, 2))
    >>> Y = np.column_stack([np.hypot(*X.T) < 1, X[:, 0] * X[:, 1] > 0])  # Neither is linear.
    >>> model = LIFT(random_state=0).fit(X[:400], Y[:400])
    >>> print(round((model.predict(X[400:]) == Y[400:]).mean(), 2))
    0.98

    Zhang and Wu, "LIFT: Multi-label learning with label-specific features", TPAMI 37(1), 2015.
    The k-means++ start, a small penalty on the sigmoid's slope and the fast mode are ours.
    """

    ratio: Share = 0.1
    base: Base = PAPERS_BASE
    fast: bool = False
    random_state: Seed = None
    n_jobs: Jobs = None

    def traits(self) -> Traits:
        base = traits_of(resolve(self._chosen_base()))
        return Traits(
            weights=base.weights,
            probabilities=base.probabilities,
            randomised=True,
            partial_labels=True,
        )

    def _chosen_base(self) -> Base:
        return FAST_BASE if self.fast else self.base

    def _fit(self, features: Features, Y: np.ndarray, weights: np.ndarray | None) -> None:
        if self.fast and self.base != PAPERS_BASE:
            raise ParameterError(f"LIFT: fast means base={FAST_BASE}, so give only one of them")
        learner, rng = BaseLearner(self._chosen_base()), self._generator()
        if weights is not None:
            Y = np.where(weights[:, None] > 0, Y, UNKNOWN)
        clusters = LabelClusters(features, Y, self.ratio, rng, self.n_jobs)
        seeds = [int(rng.integers(2**31)) for _ in Y.T]

        def train(label: int) -> Model:
            known = np.flatnonzero(Y[:, label] != UNKNOWN)
            distances = clusters.distances(label)
            own = Features(distances if len(known) == len(Y) else distances[known])
            own_weights = None if weights is None else weights[known]
            return learner.train(
                own, Task(Y[known, label], 2, None, own_weights, seed=seeds[label])
            )

        models = thread_map(train, range(Y.shape[1]), self.n_jobs)
        self.centres_, self.bounds_ = clusters.pooled()
        linear = all(isinstance(model, LinearModel | ConstantModel) for model in models)
        self.models_ = (JoinedModels if linear else SeparateModels)(models, self.bounds_)

    def _predict(self, features: Features) -> Prediction:
        parts = map(self.models_.predict, self.centres_.distances_in_blocks(features.values))
        return Prediction(*map(np.vstack, zip(*parts, strict=True)))


@dataclass(eq=False)
class SeparateModels:
    """Any models, each of which reads its own label's distances."""

    models: list[Model]
    bounds: np.ndarray

    def predict(self, distances: np.ndarray) -> Prediction:
        parts = np.split(distances, self.bounds[1:-1], axis=1)
        outcomes = [
            model.predict(Features(np.ascontiguousarray(part)))
            for model, part in zip(self.models, parts, strict=True)
        ]
        labels = np.column_stack([outcome.classes for outcome in outcomes])
        return Prediction(labels, np.column_stack([outcome.scores[:, 1] for outcome in outcomes]))


class JoinedModels:
    """Linear and constant models as one matrix, so that a row costs no step for each label."""

    saveable = True

    def __init__(self, models: list, bounds: np.ndarray) -> None:
        self.probabilities = models[0].probabilities
        self.biases, weights = np.empty(len(models)), np.empty(bounds[-1])
        for label, model in enumerate(models):
            if isinstance(model, LinearModel):
                weights[bounds[label] : bounds[label + 1]] = model.weights[:, 0]
                self.biases[label] = model.biases[0]
            else:
                certain = np.inf if self.probabilities else 1.0
                self.biases[label] = certain if model.answer else -certain
        layout = weights, np.arange(bounds[-1]), bounds
        self.weights = sparse.csr_matrix(layout, shape=(len(models), bounds[-1]))

    def predict(self, distances: np.ndarray) -> Prediction:
        margins = (self.weights @ distances.T).T + self.biases
        return Prediction(margins > 0, expit(margins) if self.probabilities else margins)
