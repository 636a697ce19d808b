"""The committees of many label pairs, asked together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from mlplug.estimators import Features
from mlplug.estimators.base_learner import ConstantModel
from mlplug.parallel import thread_map
from mlplug_learners.logistic import LogisticModel
from mlplug_mksmlt.committee import Committee


@dataclass
class Panel:
    """Two-class committees of any models."""

    committees: list[Committee]

    def poll(self, features: Features, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Rows × committees: whether class 1 wins, and its mean probability."""
        polls = thread_map(lambda committee: committee.poll(features), self.committees, n_jobs)
        votes, chances = np.array(polls)[..., 1].transpose(1, 2, 0)
        return votes >= 2, chances


@dataclass
class LinearPanel:
    """Logistic members as the columns of one matrix, so that one product asks them all."""

    coefficients: np.ndarray
    intercepts: np.ndarray

    def poll(self, features: Features, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
        logits = features.values @ self.coefficients + self.intercepts
        members = [logits[:, place::3] for place in range(3)]
        return np.sum([z > 0 for z in members], axis=0) >= 2, np.mean(expit(members), axis=0)


def seat(committees: list[Committee], width: int) -> Panel | LinearPanel:
    """The quickest panel that these committees allow."""
    members: list[Any] = [member for committee in committees for member in committee.members]
    if not all(isinstance(member, LogisticModel | ConstantModel) for member in members):
        return Panel(committees)
    panel = LinearPanel(np.zeros((width, len(members))), np.empty(len(members)))
    for column, member in enumerate(members):
        if isinstance(member, ConstantModel):
            panel.intercepts[column] = np.inf if member.answer else -np.inf
        else:
            panel.coefficients[:, column] = member.coefficients[:, 1] - member.coefficients[:, 0]
            panel.intercepts[column] = member.intercepts[1] - member.intercepts[0]
    return panel
