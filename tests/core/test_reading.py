import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import mlplug
from mlplug import DataError, ParameterError
from mlplug.estimators.labels import read_labels, read_weights
from mlplug.estimators.reading import read_features, read_training_features
from support import made_up


def test_categories_are_mapped_by_value():
    training = pd.DataFrame({"size": [1, 2], "colour": pd.Categorical(["red", "blue"])})
    schema = read_training_features(training, None).schema
    colours = ["red", "pink", None, "blue"]
    for column in pd.Categorical(colours, ["pink", "red", "blue"]), colours:
        features = read_features(pd.DataFrame({"size": 0, "colour": column}), schema)
        assert_array_equal(features.values[:, 1], [1, np.nan, np.nan, 0])


@pytest.mark.parametrize("categorical", [[False, True], [1], {1: 3}])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_an_undeclared_code_is_missing(categorical, form):
    schema = read_training_features(form([[0.5, 0], [1.5, 2]]), categorical).schema
    assert schema.n_values.tolist() == [0, 3]
    given = form([[7.0, 7.0], [0, 2]])
    assert_array_equal(read_features(given, schema).dense(), [[7, np.nan], [0, 2]])
    assert given[0, 1] == 7


def test_sparse_codes_stay_nominal_down_a_pipeline():
    X, Y = made_up()
    X[X < -1] = 0
    spec = "mlaim | br(base=naive_bayes)"
    expected = mlplug.make(spec).fit(X, Y).predict_proba(X)
    for taught, asked in itertools.product([X, sparse.csr_matrix(X)], repeat=2):
        assert mlplug.make(spec).fit(taught, Y).predict_proba(asked) == pytest.approx(expected)


def test_repeated_sparse_entries_are_summed_in_a_copy():
    given = sparse.csr_matrix(([1.0, 2.0, 3.0], [1, 0, 1], [0, 3]))
    assert read_training_features(given, None).stored.tolist() == [2, 4]
    assert given.data.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("X", "categorical", "error", "cause"),
    [
        (pd.DataFrame({"note": ["a"]}), None, DataError, "'note' is not numeric"),
        ([[0.5]], [0], DataError, "holds 0.5"),
        ([[np.inf]], None, DataError, "infinity"),
        ([[1]], [3], ParameterError, "column 3"),
        ([[1]], [True, False], ParameterError, "2 entries for 1"),
    ],
)
def test_bad_features(X, categorical, error, cause):
    with pytest.raises(error, match=cause):
        read_training_features(X, categorical)


@pytest.mark.parametrize(
    "Y",
    [
        [[1, 0], [-1, 1]],
        [[1, 0], [np.nan, 1]],
        sparse.csr_matrix([[1, 0], [-1, 1]]),
        pd.DataFrame({"a": [True, None], "b": [False, True]}),
        pd.DataFrame({"a": [1, None], "b": [0, 1]}, dtype="Int64"),
        pd.DataFrame({"a": [True, None], "b": [False, True]}, dtype="boolean"),
    ],
)
def test_forms_of_labels(Y):
    assert read_labels(Y).tolist() == [[1, 0], [-1, 1]]


@pytest.mark.parametrize(
    ("Y", "cause"),
    [
        ([[1, -1], [-1, 1]], "pass Y > 0"),
        ([[0, 2], [0, 1]], "holds 2"),
        ([["a"], ["b"]], "matrix of 1, 0 and -1"),
        ([0, 1], "one column for each label"),
        ([[0, 1]], "X has 2 rows, but Y has 1"),
    ],
)
def test_bad_labels(Y, cause):
    with pytest.raises(DataError, match=cause):
        read_labels(Y, n_rows=2)


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, np.nan], [0, 0], ["a", "b"]])
def test_bad_weights(weights):
    with pytest.raises(DataError, match="weight"):
        read_weights(weights, n_rows=2)
