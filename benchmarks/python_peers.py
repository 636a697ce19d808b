"""For each multi-label method, the nearest thing in scikit-learn or scikit-multilearn-ng.

A peer is the same algorithm. A baseline is what a scikit-learn user would take in its place.
"""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer
from sklearn.semi_supervised import LabelPropagation, LabelSpreading
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from skmultilearn.adapt import MLkNN
from skmultilearn.ensemble import RakelO

from mlplug.estimators import Features

TREE = DecisionTreeClassifier(min_samples_leaf=2, random_state=0)


class Rival(NamedTuple):
    spec: str
    title: str
    model: Any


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


def dense(X: Any) -> np.ndarray:
    return Features(X).dense()


def chain(seed: int) -> ClassifierChain:
    return ClassifierChain(TREE, order="random", random_state=seed)


def rakel(n_labels: int) -> RakelO:
    return RakelO(
        TREE, model_count=2 * n_labels, labelset_size=3, base_classifier_require_dense=[False, True]
    )


def rivals(n_features: int, n_labels: int) -> list[Rival]:
    """Ensembles are cut to three members or folds on both sides, to keep the run short."""
    each, bins = MultiOutputClassifier, max(n_labels, 2)
    bayes = make_pipeline(
        FunctionTransformer(dense),
        KBinsDiscretizer(bins, encode="ordinal"),
        each(CategoricalNB(min_categories=bins)),
    )
    network = MLPClassifier(-(-n_features // 5), solver="sgd", max_iter=100, n_iter_no_change=100)
    return [
        Rival("br", "a tree for each label", each(TREE)),
        Rival("cc", "ClassifierChain of trees", ClassifierChain(TREE)),
        Rival("lp", "a tree on the label sets", Powerset()),
        Rival("ps", "a tree on the label sets", Powerset()),
        Rival("ecc(members=3)", "bagged ClassifierChains", Bag(chain, 3, 1)),
        Rival(
            "eps(members=3)", "bagged trees on the label sets", Bag(lambda _: Powerset(), 3, 0.66)
        ),
        Rival("rakel", "scikit-multilearn-ng's RakelO", rakel(n_labels)),
        Rival("mls(folds=3)", "stacked trees", Stack()),
        Rival("homer", "a tree for each label (baseline)", each(TREE)),
        Rival("br(base=svm)", "linear SVC", OneVsRestClassifier(SVC(kernel="linear"))),
        Rival("br(base=logistic)", "LogisticRegression", OneVsRestClassifier(LogisticRegression())),
        Rival("mlknn", "scikit-multilearn-ng's MLkNN", MLkNN()),
        Rival("mlld", "bins and CategoricalNB (baseline)", bayes),
        Rival("mlrbf", "RBF SVC (baseline)", OneVsRestClassifier(SVC())),
        Rival("ranksvm", "linear SVC (baseline)", OneVsRestClassifier(SVC(kernel="linear"))),
        Rival("bpmll", "mini-batch MLPClassifier (baseline)", network),
        Rival("dmms", "LabelPropagation (baseline)", each(LabelPropagation(gamma=1))),
        Rival("gsl", "LabelSpreading (baseline)", each(LabelSpreading("knn", n_neighbors=15))),
        Rival("tram", "LabelSpreading (baseline)", each(LabelSpreading("knn", n_neighbors=10))),
        Rival("lpforest", "a random forest a label (baseline)", each(RandomForestClassifier(50))),
    ]
