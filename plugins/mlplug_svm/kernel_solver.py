"""Kernels other than the linear one, through scikit-learn."""

import numpy as np
from sklearn.base import clone
from sklearn.svm import SVC

from mlplug.estimators import Matrix
from mlplug_svm.rows import Sample


class KernelSolver:
    """The counterpart of `Solver`. The sample's costs include C."""

    def __init__(self, values: Matrix, sample: Sample, template: SVC) -> None:
        self.values, self.sample, self.template = values, sample, template
        self.machine = self._fit(sample)

    def margins(self) -> np.ndarray:
        return self.machine.decision_function(self.values[self.sample.members])

    def held_out_margins(self, held_out: np.ndarray) -> np.ndarray:
        machine = self._fit(self.sample.take(~held_out))
        return machine.decision_function(self.values[self.sample.members[held_out]])

    def _fit(self, sample: Sample) -> SVC:
        return clone(self.template).fit(self.values[sample.members], sample.signs, sample.costs)
