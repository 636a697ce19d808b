"""MATLAB and svmlight files."""

import numpy as np
import pytest
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file

import mlplug
from loaded import load_text, matrix, shown_rows
from support import made_up

X, Y = made_up(rows=12, features=5, labels=3)


@pytest.mark.parametrize(
    "variables",
    [
        {"data": X, "target": (2 * Y - 1).T},
        {"X": sparse.csc_matrix(X), "Y": sparse.csc_matrix(Y.astype(float))},
        {"features": X, "labels": Y.astype(bool), "note": "made up"},
        {"X_train": X[:8], "Y_train": Y[:8], "X_test": X[8:], "Y_test": Y[8:]},
    ],
)
def test_matlab(variables, tmp_path):
    io.savemat(tmp_path / "m.mat", variables, do_compression=True)
    data = mlplug.load(tmp_path / "m.mat")
    assert (matrix(data).tolist(), data.Y.tolist()) == (X.tolist(), Y.tolist())
    assert sparse.issparse(data.X) == ("X" in variables)
    assert (data.is_test is not None) == ("X_test" in variables)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"other": X}, "expected the matrices"),
        ({"data": X, "target": Y[:5]}, "differ in their rows"),
        ({"data": "words", "target": Y}, "not a matrix"),
        ({"data": X, "target": Y * 2}, "row .*has the value 2"),
    ],
)
def test_wrong_matlab(variables, cause, tmp_path):
    io.savemat(tmp_path / "m.mat", variables)
    with pytest.raises(mlplug.DataError, match=cause):
        mlplug.load(tmp_path / "m.mat")


@pytest.mark.parametrize("size", [0, 50, 140, 400])
def test_cut_matlab(size, tmp_path):
    io.savemat(path := tmp_path / "m.mat", {"data": X, "target": Y})
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(mlplug.DataError, match="not a whole MATLAB file"):
        mlplug.load(path)


@pytest.mark.parametrize("zero_based", [True, False])
def test_svmlight_as_scikit_learn_writes_it(zero_based, tmp_path):
    path = str(tmp_path / "rows.txt")
    dump_svmlight_file(X, Y, path, multilabel=True, zero_based=zero_based, comment="made up")
    data = mlplug.load(path)
    np.testing.assert_allclose(data.X.toarray(), X, rtol=1e-14)
    assert data.Y.tolist() == Y.tolist()


def test_svmlight_files_agree_on_indices_that_one_never_uses(tmp_path):
    (test := tmp_path / "test.svm").write_text("5 1:7\n")
    data = load_text(tmp_path / "train.svm", "1,2 0:1 2:3\n", test=test)
    assert data.label_names == ["1", "2", "5"]
    assert list(shown_rows(data)) == [([1, 0, 3], [1, 1, 0]), ([0, 7, 0], [0, 0, 1])]
    assert mlplug.load(test, like=data.columns, labels=[]).X.toarray().tolist() == [[0, 7, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1:1\n1 2:x\n", "line 2: expected labels"),
        ("0 1:1\n1 2:1 2:3\n", "line 2: a feature is given twice"),
        ("0 1:1\n1 99999999999:1\n", "line 2: .*past the limit"),
        ("1 99999999999 2\n0 1:1\n", "line 1: too many columns"),
        ("2 3 2\n0 1:1\n", "line 1: 2 rows are declared"),
        ("1 3 2\n7 1:1\n", "line 2: label 7 is past the 2"),
    ],
)
def test_broken_svmlight(text, cause, tmp_path):
    with pytest.raises(mlplug.DataError, match=cause):
        load_text(tmp_path / "rows.svm", text)
