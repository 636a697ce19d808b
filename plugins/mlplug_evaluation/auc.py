"""The area under the ROC curve."""

import numpy as np

from mlplug.evaluation import Evaluation, metric, shared
from mlplug.jit import kernel
from mlplug_evaluation.ranking import labels_and_scores


@kernel
def _area(labels: np.ndarray, scores: np.ndarray, weights: np.ndarray, order: np.ndarray) -> float:
    """The chance that a positive outscores a negative, a tie counting half. NaN without both."""
    area = positives = negatives = tied_positives = tied_negatives = 0.0
    for place, cell in enumerate(order):
        tied_positives += weights[cell] * (labels[cell] == 1)
        tied_negatives += weights[cell] * (labels[cell] == 0)
        if place + 1 == len(order) or scores[order[place + 1]] != scores[cell]:
            area += tied_positives * (negatives + tied_negatives / 2)
            positives += tied_positives
            negatives += tied_negatives
            tied_positives = tied_negatives = 0.0
    return area / (positives * negatives)


@kernel
def _areas(
    Y: np.ndarray, scores: np.ndarray, weights: np.ndarray, order: np.ndarray, areas: np.ndarray
) -> None:
    for line in range(len(Y)):
        areas[line] = _area(Y[line], scores[line], weights, order[line])


@shared
def _by_label(evaluation: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    Y, scores = labels_and_scores(evaluation)
    return Y.T.copy(), scores.T.copy()


def _mean_area(Y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> float:
    areas = np.empty(len(Y))
    _areas(Y, scores, weights, scores.argsort(axis=1), areas)
    defined = areas[~np.isnan(areas)]
    return defined.sum() / len(defined) if len(defined) else np.nan


@metric(higher_is_better=True, needs_scores=True)
def macro_auc(evaluation: Evaluation) -> float:
    """The area under each label's ROC curve, averaged over the labels that have both classes."""
    return _mean_area(*_by_label(evaluation), evaluation.weights)


@metric(higher_is_better=True, needs_scores=True)
def micro_auc(evaluation: Evaluation) -> float:
    """The area under the ROC curve of all rows and labels together."""
    Y, scores = _by_label(evaluation)
    return _mean_area(Y.reshape(1, -1), scores.reshape(1, -1), np.tile(evaluation.weights, len(Y)))
