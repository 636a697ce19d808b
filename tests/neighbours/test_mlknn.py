import csv

import numpy as np
import pytest

import mlplug
from mlplug import DataError, ParameterError
from mlplug_neighbours import MLkNN
from semi_support import near, reverse_kfold, semi_holdout
from support import benchmark, given_split_metrics, java_peers, made_up, reference

PAPER_NAMES = {"accuracy": "jaccard", "recall": "example_recall"}


@pytest.mark.parametrize("name", ["scene", "emotions", "yeast"])
def test_it_equals_the_published_table_to_four_decimals(name):
    table = csv.DictReader(reference("mlld-tables.csv").read_text().splitlines())
    published = {
        PAPER_NAMES.get(row["metric"], row["metric"]): float(row["value"])
        for row in table
        if (row["dataset"], row["method"]) == (name, "ML-kNN")
    }
    found = given_split_metrics("mlknn", name)
    assert len(published) == 9
    assert {metric: round(found[metric], 4) for metric in published} == published


@pytest.mark.parametrize("name", ["emotions", "scene", "yeast"])
def test_after_scaling_it_is_close_to_mulan(name):
    found = given_split_metrics("minmax | mlknn", name, "mulan")
    for metric in ["hamming_loss", "micro_f1", "ranking_loss", "average_precision"]:
        assert found[metric] == pytest.approx(
            java_peers()["mulan"][name]["MLkNN"][metric], abs=0.015
        )


@pytest.mark.parametrize(
    ("name", "k", "expected"),
    [
        ("emotions", 5, [0.242, 0.350, 2.074, 0.216, 0.746]),
        ("emotions", 10, [0.283, 0.424, 2.369, 0.272, 0.692]),
        ("scene", 5, [0.105, 0.278, 0.567, 0.096, 0.834]),
        ("scene", 10, [0.126, 0.326, 0.659, 0.114, 0.806]),
        ("yeast", 5, [0.208, 0.254, 6.596, 0.184, 0.740]),
        ("yeast", 10, [0.219, 0.261, 6.786, 0.194, 0.727]),
    ],
)
def test_reverse_kfold_figures(name, k, expected):
    assert list(reverse_kfold("mlknn(k=15)", name, k)) == near(expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("emotions", [0.286, 0.434, 2.363, 0.276]),
        ("scene", [0.122, 0.321, 0.657, 0.114]),
        ("yeast", [0.216, 0.257, 6.788, 0.194]),
    ],
)
def test_semi_holdout_figures(name, expected):
    assert list(semi_holdout("mlknn", name)[:4]) == near(expected)


def test_a_duplicate_is_a_neighbour_but_the_row_itself_is_not():
    model = MLkNN(k=1).fit([[0], [0], [9], [9]], [[1], [0], [1], [0]])
    assert model.frequencies_[:, 0].tolist() == [[0, 2], [2, 0]]


def test_leave_one_out_takes_the_row_out_of_the_priors_and_the_tables():
    X, Y = made_up(rows=30, labels=1)
    y, k = Y[:, 0], 3
    order = np.argsort(((X[:, None] - X) ** 2).sum(axis=2))
    counts = y[order[:, 1 : k + 1]].sum(axis=1)
    for row, score in enumerate(MLkNN(k).fit(X, Y).leave_one_out()[:, 0]):
        alike = [(y == value) & (np.arange(30) != row) for value in (0, 1)]
        absent, present = (
            (1 + rows.sum()) * (1 + (counts[rows] == counts[row]).sum()) / (k + 1 + rows.sum())
            for rows in alike
        )
        assert score == pytest.approx(present / (present + absent))


def test_text_with_many_ties_gives_the_same_scores_dense_sparse_and_alone():
    train, test = benchmark("medical", "train"), benchmark("medical", "test")
    model = MLkNN().fit(train.X, train.Y)
    scores = model.predict_proba(test.X)
    assert np.array_equal(MLkNN().fit(train.X.toarray(), train.Y).predict_proba(test.X), scores)
    assert np.array_equal(model.predict_proba(test.X[7].toarray()), scores[7:8])


def test_constant_labels_stay_constant_on_tiny_data():
    model = MLkNN().fit([[0], [1]], [[0, 1], [0, 1]])
    assert model.predict([[5]]).tolist() == [[0, 1]]


def test_too_few_rows_are_refused():
    with pytest.raises(ParameterError, match="k=10 needs more than the 10 labelled rows"):
        mlplug.make("mlknn(k=10)").fit(*made_up(rows=10))
    with pytest.raises(DataError, match="at least 2 labelled rows"):
        MLkNN().fit([[0], [1]], [[0, 1], [-1, -1]])
