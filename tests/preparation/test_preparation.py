import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

import mlplug
from mlplug import DataError
from mlplug.estimators import traits_of
from mlplug_preparation import Impute, MinMax, OneHot, Standardize, Tfidf

NAN = np.nan


def numbers(seed, zeros=0.2):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 5)) * [1, 10, 100, 0.01, 0] + 3
    X[:, :4][rng.random((60, 4)) < zeros] = 0
    X[rng.random(X.shape) < 0.1] = NAN
    return X


def table():
    return pd.DataFrame(
        {
            "price": [1.0, NAN, 5.0, 3.0],
            "title": ["red wine", None, "white wine", "dark beer"],
            "shop": pd.Categorical(["c", "a", None, "c"], ["a", "b", "c"]),
            "sale": pd.Categorical(["no", "yes", "yes", None]),
        }
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, pd.DataFrame])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (MinMax(), MinMaxScaler()),
        (Standardize(), StandardScaler()),
        (Impute(), SimpleImputer()),
        (Impute("median"), SimpleImputer(strategy="median")),
    ],
)
def test_equals_scikit_learn_in_every_form(ours, theirs, form, seed):
    train, test = numbers(seed), numbers(seed + 10)
    given = form(test.copy())
    result = ours.fit(form(train)).transform(given)
    assert sparse.issparse(result) == sparse.issparse(given)
    assert_allclose(dense(result), theirs.fit(train).transform(test), atol=1e-12)
    assert_array_equal(dense(given), test)


def dense(X):
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


@pytest.mark.parametrize("scaler", [MinMax, Standardize])
def test_mostly_zero_columns_stay_sparse_and_differ_only_by_a_shift(scaler):
    X = np.nan_to_num(numbers(0, zeros=0.8))[:, :4]
    fitted = scaler().fit(sparse.csr_matrix(X))
    result = fitted.transform(sparse.csr_matrix(X))
    assert result.nnz == np.count_nonzero(X)
    assert_allclose(np.ptp(result.toarray() - scaler().fit_transform(X), axis=0), 0, atol=1e-12)
    assert_allclose(fitted.transform(X), result.toarray())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("spec", ["minmax | impute", "standardize | impute", "impute | minmax"])
def test_a_column_without_values_is_kept(spec, form):
    model = mlplug.make(spec).fit(form([[NAN, 1], [NAN, 2]]))
    result = dense(model.transform(form([[7.0, 1], [NAN, 2]])))
    assert result[:, 0].tolist() == [7, 0]


def test_an_imputed_constant_stays_constant():
    X = np.array([[0.1]] * 7 + [[NAN]])
    assert_allclose(mlplug.make("impute | minmax").fit_transform(X), 0, atol=1e-12)


@pytest.mark.parametrize("scaler", [MinMax, Standardize])
def test_scalers_leave_nominal_columns_alone(scaler):
    frame = table().drop(columns="title")
    pd.testing.assert_frame_equal(scaler().fit_transform(frame).iloc[:, 1:], frame.iloc[:, 1:])
    codes = sparse.csr_matrix([[2.0, 2], [4, 4]])
    assert scaler(categorical=[0]).fit_transform(codes).toarray()[:, 0].tolist() == [2, 4]


def test_impute_gives_nominal_columns_their_mode():
    filled = Impute().fit_transform(table().drop(columns="title"))
    assert (filled.price[1], filled.shop[2], filled.sale[3]) == (3, "c", "yes")
    codes = sparse.csr_matrix([[0, 1], [0, 0], [2, 0], [NAN, NAN]])
    assert Impute(categorical=[0, 1]).fit(codes).fill_.tolist() == [0, 0]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_onehot_equals_scikit_learn(form):
    codes = np.random.default_rng(0).integers([3, 2, 5, 2], size=(80, 4))
    expected = OneHotEncoder(drop="if_binary").fit_transform(codes).toarray()
    result = OneHot(categorical=[0, 1, 2, 3]).fit_transform(form(codes))
    assert sparse.issparse(result) == (form is sparse.csr_matrix)
    assert_array_equal(dense(result), expected)


def test_onehot_matches_categories_by_value_and_copes_with_new_ones():
    onehot = OneHot().fit(table().drop(columns="title"))
    names = ["price", "shop=a", "shop=b", "shop=c", "sale=yes"]
    assert onehot.get_feature_names_out().tolist() == names
    new = pd.DataFrame({"price": [NAN, 2], "shop": ["z", "b"], "sale": ["maybe", "yes"]})
    assert_array_equal(onehot.transform(new), [[NAN, 0, 0, 0, 0.5], [2, 0, 1, 0, 1]])


def test_onehot_of_very_many_values_is_sparse():
    assert OneHot(categorical=[0]).fit_transform(np.arange(2000)[:, None]).nnz == 2000


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series, pd.DataFrame])
def test_tfidf_of_documents_equals_scikit_learn(form):
    documents = ["the red wine", "white wine, white", "dark beer"]
    expected = (
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(documents).toarray()
    )
    tfidf = Tfidf(ngrams=2, sublinear_tf=True)
    assert_allclose(tfidf.fit_transform(form(documents)).toarray(), expected)
    assert_allclose(
        pickle.loads(pickle.dumps(tfidf)).transform(form(documents)).toarray(), expected
    )


def test_tfidf_keeps_every_column_in_its_place():
    frame, tfidf = table(), Tfidf()
    result = tfidf.fit_transform(frame).toarray()
    terms = [f"title:{term}" for term in ["beer", "dark", "red", "white", "wine"]]
    names = ["price", *terms, "shop=a", "shop=b", "shop=c", "sale=yes"]
    assert tfidf.get_feature_names_out().tolist() == names
    assert_array_equal(result[1], [NAN, 0, 0, 0, 0, 0, 1, 0, 0, 1])
    assert_allclose(tfidf.transform(frame[2:3]).toarray(), result[2:3])
    assert not tfidf.transform(frame.assign(title=NAN))[:, 1:6].nnz
    pd.testing.assert_frame_equal(frame, table())


def test_strings_that_are_declared_nominal_are_not_text():
    names = Tfidf(categorical=["title"]).fit(table()).get_feature_names_out()
    assert "title=red wine" in names


def test_an_empty_vocabulary_leaves_a_column_of_zeros():
    assert Tfidf().fit(["", "?", None]).transform(["wine"]).toarray().tolist() == [[0]]


def test_tfidf_passes_on_a_matrix():
    assert_array_equal(Tfidf().fit_transform(numbers(0)), numbers(0))


@pytest.mark.parametrize("wrong", ["one document", np.ones((2, 4)), table().iloc[:, ::-1], []])
def test_tfidf_refuses_other_columns(wrong):
    with pytest.raises(DataError):
        Tfidf().fit(table()).transform(wrong)


def test_the_whole_chain_suits_a_plain_numeric_method():
    model = mlplug.make("tfidf | impute | onehot | minmax | logistic").fit(table(), [0, 1, 0, 1])
    prepared = model[:-1].transform(table())
    assert (prepared.min(), prepared.max()) == (0, 1)
    traits = traits_of(model)
    assert (traits.nominal, traits.missing, traits.scale_sensitive) == (True, True, False)


def test_a_nominal_column_with_no_value_is_filled_with_0():
    frame = pd.DataFrame({"a": [1.0, 2.0], "b": pd.Categorical([None, None])})
    assert Impute().fit_transform(frame)["b"].tolist() == [0, 0]
