"""scikit-learn's own estimator checks, on targets that a multi-label method can take."""

from collections.abc import Callable, Iterator
from functools import partial, wraps
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import estimator_checks_generator

from mlplug.estimators import MultiLabelClassifier, traits_of


def checks_for(estimator: Any) -> Iterator[tuple[str, Callable[[], None]]]:
    takes_only_labels = not get_tags(estimator).target_tags.single_output
    for instance, check in estimator_checks_generator(estimator):
        name = check.func.__name__
        if not _applies(name, estimator):
            continue
        recodes = takes_only_labels and name not in _ABOUT_TARGETS
        yield name, partial(_with_labels, check, instance) if recodes else partial(check, instance)


def expected_failures(estimator: Any) -> dict[str, str]:
    """The checks that no method can pass if it takes only label matrices, with the reasons."""
    if get_tags(estimator).target_tags.single_output:
        return {}
    reasons = {
        "check_classifiers_classes": "it wants class names in classes_, which holds 0 and 1",
        "check_classifiers_one_label": "it wants a vector from predict, not n × q",
        "check_classifiers_train": "it wants a vector from predict, and a score for each class",
    }
    if hasattr(estimator, "predict_proba") and traits_of(estimator).sparse:
        sparse_checks = "check_estimator_sparse_array", "check_estimator_sparse_matrix"
        reasons |= dict.fromkeys(sparse_checks, "it wants two probabilities for one label")
    if isinstance(estimator, MultiLabelClassifier) and hasattr(estimator, "decision_function"):
        reasons["check_classifier_multioutput"] = "it indexes classes_, which is q × 2, as a vector"
    return reasons


# These hand over a bad target on purpose.
_ABOUT_TARGETS = {
    "check_classifiers_regression_target",
    "check_classifier_not_supporting_multiclass",
    "check_supervised_y_no_nan",
}


def _applies(name: str, estimator: Any) -> bool:
    """False for the checks that would skip themselves, or that the traits rule out."""
    if "array_api" in name:
        return get_tags(estimator).array_api_support
    if "sample_weight" in name:  # `fit` has the argument in any case, to refuse it clearly.
        return traits_of(estimator).weights
    _, is_about_a_method, method = name.partition("multilabel_output_format_")
    return not is_about_a_method or hasattr(estimator, method)


def _with_labels(check: Callable[[Any], None], estimator: Any) -> None:
    """Most checks make up classes such as 1 and 2, in passing: give `fit` these as 0/1 labels."""
    fit = type(estimator).fit

    @wraps(fit)
    def fit_to_labels(self: Any, X: Any, y: Any, *arguments: Any, **options: Any) -> Any:
        target = np.asarray(y)
        if target.ndim and target.size == len(target) > 0:
            y = (target != np.sort(target, axis=None)[0]).reshape(-1, 1)
        return fit(self, X, y, *arguments, **options)

    with patch.object(type(estimator), "fit", fit_to_labels):
        check(estimator)
