"""For each of our components, the nearest thing in scikit-learn or scikit-multilearn-ng.

A peer is the same algorithm. A baseline is what a scikit-learn user would take in its place.
Ensembles are cut to three members or folds on both sides, to keep the run short.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSSVD
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    StandardScaler,
)
from sklearn.semi_supervised import LabelPropagation, LabelSpreading
from sklearn.svm import SVC
from skmultilearn.adapt import MLkNN
from skmultilearn.ensemble import RakelO

import mlplug
import plain
from mlplug_weka import WekaFilter
from plain import TREE, Bag, Powerset, dense

MANY_LABELS = ("sparse", "45 labels")
MATRICES = ("small", "nominal", "missing", "dense", *MANY_LABELS, "10× rows")


class Rival(NamedTuple):
    """target: what both learn, from the labels. but: the kinds of data that are left out.

    same_input: the rival does not get the data prepared, since preparing it is the work.
    """

    spec: str
    title: str
    model: Any
    target: Callable[[np.ndarray], np.ndarray] = np.asarray
    but: tuple[str, ...] = ()
    same_input: bool = False
    is_java: bool = False


def commonest_label(Y: np.ndarray) -> np.ndarray:
    return Y[:, Y.sum(axis=0).argmax()]


def three_labels(Y: np.ndarray) -> np.ndarray:
    """The commonest three, as one class."""
    return Y[:, np.argsort(-Y.sum(axis=0))[:3]] @ [4, 2, 1]


def a_third_known(Y: np.ndarray) -> np.ndarray:
    return np.where((np.arange(len(Y)) % 3 == 0)[:, None], Y, -1)


def chain(seed: int) -> ClassifierChain:
    return ClassifierChain(TREE, order="random", random_state=seed)


def rakel(n_labels: int) -> RakelO:
    return RakelO(
        TREE, model_count=2 * n_labels, labelset_size=3, base_classifier_require_dense=[False, True]
    )


def bins(n_labels: int) -> Any:
    return make_pipeline(FunctionTransformer(dense), KBinsDiscretizer(n_labels, encode="ordinal"))


def methods(data: mlplug.Dataset) -> list[Rival]:
    each, n_labels, hidden = MultiOutputClassifier, data.Y.shape[1], -(-data.X.shape[1] // 5)
    bayes = make_pipeline(bins(n_labels), each(CategoricalNB(min_categories=n_labels)))
    network = MLPClassifier(hidden, solver="sgd", max_iter=100, n_iter_no_change=100)
    linear = OneVsRestClassifier(SVC(kernel="linear"))
    propagation = each(LabelPropagation(gamma=1))
    spreading = [each(LabelSpreading("knn", n_neighbors=k)) for k in (15, 10)]
    pairs = "Tri-training of each pair", plain.PairVotes(), a_third_known, MANY_LABELS
    return [
        Rival("br", "a tree for each label", each(TREE)),
        Rival("cc", "ClassifierChain of trees", ClassifierChain(TREE)),
        Rival("lp", "a tree on the label sets", Powerset()),
        Rival("ps", "a tree on the label sets", Powerset()),
        Rival("ecc(members=3)", "bagged ClassifierChains", Bag(chain, 3, 1)),
        Rival("eps(members=3)", "bagged trees on the sets", Bag(lambda _: Powerset(), 3, 0.66)),
        Rival("rakel", "scikit-multilearn-ng's RakelO", rakel(n_labels)),
        Rival("eme", "only its trees (baseline)", plain.EverySubset(), but=MANY_LABELS),
        Rival("mls(folds=3)", "stacked trees", plain.Stack()),
        Rival("homer", "a tree for each label (baseline)", each(TREE)),
        Rival("threshold(base=br, folds=3)", "trees, and the best of 9 cuts", plain.BestCut()),
        Rival("br(base=svm)", "linear SVC", linear),
        Rival("br(base=logistic)", "LogisticRegression", OneVsRestClassifier(LogisticRegression())),
        Rival("lift", "KMeans and SVC", plain.Lift()),
        Rival("mlknn", "scikit-multilearn-ng's MLkNN", MLkNN()),
        Rival("mlld", "bins and CategoricalNB (baseline)", bayes),
        Rival("mlrbf", "RBF SVC (baseline)", OneVsRestClassifier(SVC())),
        Rival("ranksvm", "linear SVC (baseline)", linear),
        Rival("bpmll", "mini-batch MLPClassifier (baseline)", network),
        Rival("dmms", "LabelPropagation (baseline)", propagation, a_third_known),
        Rival("gsl", "LabelSpreading (baseline)", spreading[0], a_third_known),
        Rival("tram", "LabelSpreading (baseline)", spreading[1], a_third_known),
        Rival("smlt", *pairs),
        Rival("mksmlt", *pairs),
        Rival("lpforest", "a random forest a label (baseline)", each(RandomForestClassifier(50))),
    ]


def learners(data: mlplug.Dataset) -> list[Rival]:
    """The forests are scikit-learn's own, and are timed only to show what wrapping them costs."""
    bayes = BernoulliNB() if sparse.issparse(data.X) else GaussianNB()
    return [
        Rival("c45", "DecisionTreeClassifier", TREE, three_labels),
        Rival("naive_bayes", "GaussianNB; sparse: BernoulliNB", bayes, three_labels),
        Rival("svm", "linear SVC", SVC(kernel="linear"), commonest_label),
        Rival("logistic", "LogisticRegression", LogisticRegression(), commonest_label),
        Rival(
            "logistic", "the same, up to 8 classes", LogisticRegression(max_iter=1000), three_labels
        ),
        Rival(
            "tritraining",
            "the same on LogisticRegression",
            plain.TriTraining(),
            lambda Y: commonest_label(a_third_known(Y)),
        ),
        Rival("random_forest", "what it wraps", RandomForestClassifier(), three_labels),
        Rival("extra_trees", "what it wraps", ExtraTreesClassifier(), three_labels),
    ]


def transformers(data: mlplug.Dataset) -> list[Rival]:
    """Nominal columns leave as a frame, so those that keep them are timed from a frame too."""
    is_sparse, n_labels, codes = sparse.issparse(data.X), data.Y.shape[1], ("nominal",)
    encoder = make_column_transformer(
        (OneHotEncoder(drop="if_binary"), lambda X: X.dtypes == "category"), remainder="passthrough"
    )
    scaler = MaxAbsScaler() if is_sparse else MinMaxScaler()
    clusters = KMeans(50, n_init=1, max_iter=100, random_state=0)
    mdl = WekaFilter("weka.filters.supervised.attribute.Discretize")
    directions = make_pipeline(FunctionTransformer(dense), PLSSVD(n_labels, scale=False))
    return [
        Rival("minmax", "MinMaxScaler; sparse: MaxAbsScaler", scaler, but=codes),
        Rival("standardize", "StandardScaler", StandardScaler(with_mean=not is_sparse), but=codes),
        Rival("impute", "SimpleImputer", SimpleImputer(), but=codes),
        Rival("onehot", "OneHotEncoder", encoder, but=MATRICES, same_input=True),
        Rival("kmeans(k=50)", "KMeans", clusters),
        Rival("mlaim", "Weka's supervised Discretize", mdl, three_labels, codes, is_java=True),
        Rival("caim", "Weka's supervised Discretize", mdl, three_labels, codes, is_java=True),
        Rival("mlaim", "KBinsDiscretizer, unsupervised (baseline)", bins(n_labels), but=codes),
        Rival("mddm", "PLSSVD", directions),
    ]
