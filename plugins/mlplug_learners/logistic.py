"""scikit-learn's logistic regression as a base learner."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.linear_model import LogisticRegression

from mlplug.estimators import Features, Outcome, SingleLabelClassifier, Task, Traits
from mlplug.parameters import Count, Positive, parameters


@parameters
class Logistic(SingleLabelClassifier):
    """Logistic regression with an L2 penalty, multinomial for more than two classes.

    C: the weight of the data against the penalty; the lower, the smaller the coefficients.
    max_iter: the most L-BFGS steps.
    tol: the gradient at which it stops.

    >>> model = Logistic().fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"])
    >>> model.predict_proba([[3]]).round(2)
    array([[0.19, 0.81]])

    The solver is scikit-learn's LogisticRegression, with a higher limit on its steps.
    """

    C: Positive = 1.0
    max_iter: Count = 1000
    tol: Positive = 1e-4

    def traits(self) -> Traits:
        return Traits(weights=True)

    def train(self, features: Features, task: Task) -> "LogisticModel":
        solver = LogisticRegression(C=self.C, max_iter=self.max_iter, tol=self.tol)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            solver.fit(features.take(task.rows, task.columns).values, task.classes, task.weights)
        # Of two classes, scikit-learn scores only the second: the first stays at 0.
        scored = solver.classes_[-len(solver.coef_) :]
        coefficients = np.zeros((solver.n_features_in_, task.n_classes))
        coefficients[:, scored] = solver.coef_.T
        intercepts = np.full(task.n_classes, -np.inf)
        intercepts[solver.classes_] = 0
        intercepts[scored] = solver.intercept_
        return LogisticModel(coefficients, intercepts, task.columns)


@dataclass
class LogisticModel:
    """Features × classes coefficients. A class that never occurred has the intercept -inf."""

    coefficients: np.ndarray
    intercepts: np.ndarray
    columns: np.ndarray | None

    def predict(self, features: Features) -> Outcome:
        logits = features.take(columns=self.columns).values @ self.coefficients + self.intercepts
        return Outcome(logits.argmax(axis=1), softmax(logits, axis=1))
