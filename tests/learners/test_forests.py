import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble
from sklearn.model_selection import cross_val_predict
from sklearn.utils import get_tags

from mlplug import DataError
from mlplug.estimators import BaseLearner, Features, Task, predict_with_scores
from mlplug_learners import ExtraTrees, RandomForest
from support import made_up

both = pytest.mark.parametrize("forest", [RandomForest, ExtraTrees])
SMALL = {"n_estimators": 13, "random_state": 3}


@both
@pytest.mark.parametrize("gap", [0, np.nan])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_equals_scikit_learn_for_classes_and_for_labels(forest, form, gap):
    X, Y = made_up(rows=160)
    X[np.abs(X) < 0.3] = gap
    weights = np.arange(100) % 3 + 1
    classes = np.array(list("abc"))[Y[:100, 0] + Y[:100, 1]]
    for y, kind, output in (
        (classes, "Classifier", "predict_proba"),
        (Y[:100], "Regressor", "predict"),
    ):
        theirs = getattr(ensemble, forest.__name__ + kind)(max_features="sqrt", **SMALL)
        expected = getattr(theirs.fit(X[:100], y, weights), output)(X[100:])
        ours = forest(n_jobs=2, **SMALL).fit(form(X[:100]), y, weights)
        assert_allclose(ours.predict_proba(form(X[100:])), expected)


@both
@pytest.mark.parametrize("n_labels", [1, 2, 4])
def test_a_matrix_of_labels_gives_a_matrix_of_scores(forest, n_labels):
    X, Y = made_up(labels=n_labels)
    model = forest(**SMALL).fit(X, Y)
    labels, scores = predict_with_scores(model, X)
    assert_array_equal(model.classes_, [[0, 1]] * n_labels)
    assert_array_equal(labels, scores > 0.5)
    assert np.mean(labels == Y) > 0.95
    assert cross_val_predict(model, X, Y, cv=2).shape == Y.shape


@both
def test_constant_labels_stay_constant(forest):
    X, Y = made_up()
    Y[:, 0], Y[:, 1] = 0, 1
    assert_array_equal(forest(**SMALL).fit(X, Y).predict_proba(X + 1)[:, :2], Y[:, :2])


@pytest.mark.parametrize("n_labels", [1, 3])
def test_unknown_labels_are_never_a_class(n_labels):
    X, Y = made_up(labels=n_labels)
    Y[80:] = -1
    expected = RandomForest(**SMALL).fit(X[:80], Y[:80]).predict_proba(X)
    assert_array_equal(RandomForest(**SMALL).fit(X, Y).predict_proba(X), expected)


def test_partly_known_rows_are_refused():
    X, Y = made_up()
    Y[5, 0] = -1
    with pytest.raises(DataError, match="row 5"):
        RandomForest().fit(X, Y)


@both
def test_it_is_a_base_learner_too(forest):
    X, Y = made_up()
    rows, columns = np.arange(60), np.array([1, 4])
    task = Task(2 * Y[rows, 0], 3, rows, columns=columns, seed=3)
    scores = BaseLearner(forest(13)).train(Features(X), task).predict(Features(X)).scores
    alone = forest(**SMALL).fit(X[rows][:, columns], Y[rows, 0]).predict_proba(X[:, columns])
    assert_array_equal(scores, np.insert(alone, 1, 0, axis=1))
    assert get_tags(forest()).classifier_tags.multi_label
