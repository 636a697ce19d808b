from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import mlplug
from mlplug import DataError
from mlplug_mlld import CAIM, MLAIM
from support import benchmark, made_up

NUMERATORS = {
    "squares": lambda a, b: a * a + b * b,
    "sum": lambda a, b: (a + b) ** 2,
    "product": lambda a, b: a * b,
    "mixed": lambda a, b: a * (a + b),
    "largest": lambda a, b: a * a,
}


def criterion(x, Y, cuts, numerator="squares"):
    total = Fraction(0)
    for low, high in pairwise([-np.inf, *sorted(cuts), np.inf]):
        counts = sorted(Y[(x > low) & (x <= high)].sum(axis=0).tolist())
        total += Fraction(NUMERATORS[numerator](counts[-1], counts[-2]), sum(counts) or 1)
    return total / (len(cuts) + 1)


def brute_force(x, Y, numerator, min_intervals):
    values = np.unique(x[~np.isnan(x)])
    candidates, cuts, best = list((values[1:] + values[:-1]) / 2), [], 0
    while candidates:
        scores = [criterion(x, Y, [*cuts, cut], numerator) for cut in candidates]
        if max(scores) <= best and len(cuts) + 1 >= min_intervals:
            break
        best = max(scores)
        cuts.append(candidates.pop(scores.index(best)))
    return sorted(cuts)


def test_the_worked_example():
    x = np.arange(1.0, 9)
    Y = np.array([[c in row for c in "ABC"] for row in ["A", "A", "AB", "B", "B", "BC", "C", "C"]])
    mlaim = MLAIM().fit(x[:, None], Y)
    assert mlaim.cuts_[0].tolist() == [3.5, 5.5]
    assert criterion(x, Y, mlaim.cuts_[0]) == Fraction(7, 3)
    assert mlaim.transform([[-99], [3.5], [3.6], [99]]).x0.tolist() == [0, 0, 1, 2]


def test_emotions():
    train = benchmark("emotions", "train")
    cuts = MLAIM().fit(train.X, train.Y).cuts_
    assert_allclose(cuts[0], [0.022630, 0.050592, 0.069792, 0.074769, 0.083588], atol=1e-6)
    assert [len(c) + 1 for c in cuts] == [min(6, len(set(column))) for column in train.X.T]


@pytest.mark.parametrize("numerator", NUMERATORS)
@pytest.mark.parametrize("seed", range(12))
def test_cuts_equal_those_of_brute_force(seed, numerator):
    rng = np.random.default_rng(seed)
    X = rng.integers([-9, 0, 0, 4, -3], [9, 30, 3, 5, 1], size=(40, 5)).astype(float)
    Y = rng.random((40, 2 + seed % 4)) < 0.3
    Y[:, 0] = X[:, 1] > 15
    X[rng.random(X.shape) < seed % 3 * 0.3] = 0
    X[rng.random(X.shape) < seed % 2 * 0.1] = np.nan
    least = [None, 1, 7][seed // 4]
    expected = [brute_force(x, Y, numerator, least or Y.shape[1]) for x in X.T]
    for form in np.asarray, sparse.csr_matrix:
        assert [list(c) for c in MLAIM(least, numerator).fit(form(X), Y).cuts_] == expected


def test_caim_on_classes_and_a_lone_label():
    X, Y = made_up(rows=40)
    classes = Y[:, 0] + Y[:, 1]
    expected = brute_force(X[:, 0], classes[:, None] == np.arange(3), "largest", 3)
    assert_allclose(CAIM().fit(X, np.array(list("abc"))[classes]).cuts_[0], expected)
    assert_array_equal(MLAIM().fit(X, Y[:, :1]).cuts_, MLAIM().fit(X, Y[:, 0]).cuts_)


def test_unlabelled_rows_are_left_out():
    X, Y = made_up()
    Y[80:] = -1
    assert_array_equal(MLAIM().fit(X, Y).cuts_, MLAIM().fit(X[:80], Y[:80]).cuts_)


def test_neighbouring_floats_are_parted():
    X = 1 + np.array([[1], [2]]) * np.finfo(float).eps
    assert MLAIM().fit_transform(X, np.eye(2)).x0.tolist() == [0, 1]


def test_sparse_codes_start_at_the_interval_of_zero():
    X, Y = np.array([[-1.0], [0], [0], [2]]), np.eye(3)[[0, 1, 1, 2]]
    assert MLAIM().fit_transform(sparse.csr_matrix(X), Y).toarray().ravel().tolist() == [2, 0, 0, 1]
    assert MLAIM().fit(X, Y).transform(sparse.csr_matrix(X)).x0.tolist() == [0, 1, 1, 2]


def test_nominal_and_missing_values_pass_through():
    frame = pd.DataFrame({"size": [1, 2, np.nan, 9], "kind": pd.Categorical(list("zyxx"))})
    result = CAIM().fit_transform(frame, [0, 0, 1, 1])
    assert result["size"].cat.codes.tolist() == [0, 0, -1, 1]
    assert result.kind.tolist() == list("zyxx")


def test_the_next_step_reads_the_codes_as_nominal():
    X, Y = made_up()
    model = mlplug.make("caim | naive_bayes").fit(X, Y[:, 0])
    assert model[-1].schema_.n_values.all()


@pytest.mark.parametrize("y", [None, [0, 1], [0.5, 1.5, 2.25], np.full((3, 2), -1)])
def test_bad_labels_are_refused(y):
    with pytest.raises(DataError):
        MLAIM().fit([[1], [2], [3]], y)


def test_infinity_is_refused():
    with pytest.raises(DataError, match="infinity"):
        MLAIM().fit([[1], [np.inf]], [0, 1])
