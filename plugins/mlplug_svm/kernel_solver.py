"""Kernels other than the linear one, through scikit-learn."""

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.svm import SVC

from mlplug.estimators import Matrix
from mlplug_svm.problem import Sample


class KernelSolver:
    """The counterpart of `Solver`. The sample's costs include C."""

    def __init__(self, values: Matrix, sample: Sample, template: SVC) -> None:
        self.values, self.sample, self.template = values, sample, template
        self.machine = self._fit(sample)
        self.weights = np.zeros(len(sample.members))  # The kernel's factor for each member.
        self.weights[self.machine.support_] = sparse.csr_matrix(self.machine.dual_coef_).toarray()[
            0
        ]
        self.bias = self.machine.intercept_[0]

    def margins(self) -> np.ndarray:
        return self.machine.decision_function(self.values[self.sample.members])

    def held_out_margins(self, held_out: np.ndarray) -> np.ndarray:
        machine = self._fit(self.sample.take(~held_out))
        return machine.decision_function(self.values[self.sample.members[held_out]])

    def _fit(self, sample: Sample) -> SVC:
        return clone(self.template).fit(self.values[sample.members], sample.signs, sample.costs)


def choose_gamma(gamma: str | float, values: Matrix) -> float:
    """SVC's rule, applied once so that all machines and folds share one kernel."""
    if not isinstance(gamma, str):
        return float(gamma)
    width = values.shape[1]
    if gamma == "auto":
        return 1 / width
    if isinstance(values, np.ndarray):
        variance = values.var()
    else:
        variance = values.power(2).mean() - values.mean() ** 2
    return float(1 / (width * variance)) if variance > 0 else 1.0
