"""Methods that no Python library has, written as a scikit-learn user would write them."""

import itertools
import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import euclidean_distances, f1_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multioutput import MultiOutputClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mlplug.estimators import Features
from mlplug_clustering import share_of

TREE = DecisionTreeClassifier(min_samples_leaf=2, random_state=0)


def dense(X: Any) -> np.ndarray:
    return Features(X).dense()


class Powerset:
    def fit(self, X: Any, Y: np.ndarray) -> "Powerset":
        self.sets, classes = np.unique(Y, axis=0, return_inverse=True)
        self.tree = clone(TREE).fit(X, classes)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.sets[self.tree.predict(X)]


class Bag:
    def __init__(self, member: Any, count: int, sample: float) -> None:
        self.members, self.sample = [member(seed) for seed in range(count)], sample

    def fit(self, X: Any, Y: np.ndarray) -> "Bag":
        rng = np.random.default_rng(0)
        for member in self.members:
            rows = rng.choice(len(Y), round(self.sample * len(Y)), replace=self.sample == 1)
            member.fit(X[rows], Y[rows])
        return self

    def predict(self, X: Any) -> np.ndarray:
        return np.mean([member.predict(X) for member in self.members], axis=0) >= 0.5


class Stack:
    def fit(self, X: Any, Y: np.ndarray) -> "Stack":
        held_out = cross_val_predict(MultiOutputClassifier(TREE), X, Y, cv=KFold(3))
        self.first = MultiOutputClassifier(TREE).fit(X, Y)
        self.second = MultiOutputClassifier(TREE).fit(np.hstack([dense(X), held_out]), Y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.second.predict(np.hstack([dense(X), self.first.predict(X)]))


class EverySubset:
    """The trees that EME's search trains when the labels are few, without the search."""

    def fit(self, X: Any, Y: np.ndarray) -> "EverySubset":
        subsets = itertools.combinations(range(Y.shape[1]), 3)
        self.members = [Powerset().fit(X, Y[:, subset]) for subset in subsets][: 2 * Y.shape[1]]
        return self

    def predict(self, X: Any) -> list[np.ndarray]:
        return [member.predict(X) for member in self.members]


class BestCut:
    """A tree for each label, cut where held-out scores give the best micro F1."""

    def fit(self, X: Any, Y: np.ndarray) -> "BestCut":
        held_out = np.empty(Y.shape)
        for seen, unseen in KFold(3).split(X):
            held_out[unseen] = self._train(X[seen], Y[seen]).scores(X[unseen])
        cuts = np.linspace(0.1, 0.9, 9)
        self.cut = max(cuts, key=lambda cut: f1_score(Y, held_out > cut, average="micro"))
        return self._train(X, Y)

    def _train(self, X: Any, Y: np.ndarray) -> "BestCut":
        self.trees = MultiOutputClassifier(TREE).fit(X, Y).estimators_
        return self

    def scores(self, X: Any) -> np.ndarray:
        return np.column_stack([tree.predict_proba(X) @ tree.classes_ for tree in self.trees])

    def predict(self, X: Any) -> np.ndarray:
        return self.scores(X) > self.cut


class Lift:
    def fit(self, X: Any, Y: np.ndarray) -> "Lift":
        self.parts = [self._train(X, y) if np.ptp(y) else (None, y[0]) for y in Y.T]
        return self

    def _train(self, X: Any, y: np.ndarray) -> tuple[np.ndarray, SVC]:
        k = share_of(np.bincount(y).min(), 0.1)
        means = KMeans(k, n_init=1, max_iter=100, random_state=0)
        centres = np.vstack([means.fit(X[y == side]).cluster_centers_ for side in (1, 0)])
        machine = SVC(kernel="linear", probability=True, random_state=0)
        return centres, machine.fit(euclidean_distances(X, centres), y)

    def predict(self, X: Any) -> np.ndarray:
        """Probabilities."""
        return np.column_stack(
            [
                np.full(X.shape[0], model)
                if centres is None
                else model.predict_proba(euclidean_distances(X, centres))[:, 1]
                for centres, model in self.parts
            ]
        )


class TriTraining:
    """On logistic regression, for two classes. A class of -1 marks an unlabelled row."""

    def __init__(self, seed: Any = 0) -> None:
        self.seed = seed

    def fit(self, X: Any, y: np.ndarray) -> "TriTraining":
        self.models = _tri_train(X[y >= 0], y[y >= 0], X[y < 0], np.random.default_rng(self.seed))
        return self

    def predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The vote, and the mean probability."""
        chances = np.array([model.predict_proba(X) @ model.classes_ for model in self.models])
        return (chances > 0.5).sum(axis=0) >= 2, chances.mean(axis=0)


def _tri_train(X, y, pool, rng):
    def fit(X, y):
        return (LogisticRegression() if len(set(y)) > 1 else DummyClassifier()).fit(X, y)

    stack = sparse.vstack if sparse.issparse(X) else np.vstack
    models = [fit(X[sample], y[sample]) for sample in rng.integers(len(y), size=(3, len(y)))]
    errors, sizes, changed = [0.5] * 3, [0] * 3, True
    while changed:
        known, guessed = ([model.predict(rows) for model in models] for rows in (X, pool))
        changed = False
        for i in range(3):
            agreed = known[i - 1] == known[i - 2]
            error = (known[i - 1] != y)[agreed].mean() if agreed.any() else 1
            if error >= errors[i]:
                continue
            offered = np.flatnonzero(guessed[i - 1] == guessed[i - 2])
            sizes[i] = sizes[i] or math.floor(error / (errors[i] - error) + 1)
            if len(offered) <= sizes[i]:
                continue
            if error * len(offered) >= errors[i] * sizes[i]:
                if sizes[i] <= error / (errors[i] - error):
                    continue
                offered = rng.permutation(offered)[: math.ceil(errors[i] * sizes[i] / error - 1)]
            models[i] = fit(stack([X, pool[offered]]), np.append(y, guessed[i - 1][offered]))
            errors[i], sizes[i], changed = error, len(offered), True
    return models


class PairVotes:
    """SMLT: Tri-training for each pair of labels, with votes against a virtual label."""

    def fit(self, X: Any, Y: np.ndarray) -> "PairVotes":
        rng, self.q, self.pairs = np.random.default_rng(0), Y.shape[1], {}
        ranks, is_pool = np.c_[Y, np.full(len(Y), 0.5)], Y[:, 0] < 0
        for a, b in itertools.combinations(range(self.q + 1), 2):
            rows = is_pool | (ranks[:, a] != ranks[:, b])
            y = np.where(is_pool, -1, ranks[:, b] > ranks[:, a])[rows]
            wins, count = (y == 1).sum(), (y >= 0).sum()
            fixed = wins / count if count else 0.5, (wins + 1) / (count + 2)
            self.pairs[a, b] = TriTraining(rng).fit(X[rows], y) if 0 < wins < count else fixed
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Votes, with probabilities to break ties."""
        scores = np.zeros((X.shape[0], self.q + 1))
        for (a, b), pair in self.pairs.items():
            vote, chance = pair if isinstance(pair, tuple) else pair.predict(X)
            scores[:, b] += vote + chance / (2 * self.q + 2)
            scores[:, a] += 1 - vote + (1 - chance) / (2 * self.q + 2)
        return scores[:, : self.q]
