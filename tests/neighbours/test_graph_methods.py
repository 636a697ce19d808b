"""MDDM, TRAM and GSL."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.linalg import solve_sylvester
from scipy.spatial.distance import cdist, pdist

import mlplug
from mlplug_neighbours import GSL, MDDM, TRAM, Distances, neighbour_graph
from semi_support import EXAMPLE_X, EXAMPLE_Y, near, partly_labelled, reverse_kfold, semi_holdout
from support import made_up


def test_mddm_gives_the_leading_eigenvectors_of_the_dependence_matrix():
    X, Y = made_up(features=8, labels=3)
    centring = np.identity(len(X)) - 1 / len(X)
    strengths, vectors = np.linalg.eigh(X.T @ centring @ Y @ Y.T @ centring @ X)
    assert_allclose(abs(MDDM().fit_transform(X, Y)), abs(X @ vectors[:, :-4:-1]), atol=1e-10)
    assert MDDM(n_components=2).fit(X, Y).get_feature_names_out().tolist() == ["mddm0", "mddm1"]
    first = strengths[-1] / strengths.sum()
    widths = [MDDM(share=first + gap).fit_transform(X, Y).shape[1] for gap in (-0.01, 0.01)]
    assert widths == [1, 2]


def test_mddm_keeps_only_the_rank_and_ignores_unlabelled_rows():
    X, Y = partly_labelled(labels=2)
    Y = Y[:, [0, 1, 1]]
    projected = MDDM().fit_transform(sparse.csr_matrix(X), Y)
    assert projected.shape == (120, 2)
    assert np.array_equal(projected, MDDM().fit(X[:40], Y[:40]).transform(X))


def test_mddm_reads_classes_as_labels_and_minus_one_as_unknown():
    X, y = made_up()[0], np.arange(120) % 4 - 1
    expected = MDDM().fit(X[y >= 0], np.identity(3)[y[y >= 0]]).transform(X)
    assert_allclose(MDDM().fit_transform(X, y), expected, atol=1e-12)


def test_mddm_passes_the_features_if_nothing_depends_on_the_labels():
    X, Y = made_up()
    assert np.array_equal(MDDM().fit_transform(X, 0 * Y), X)
    assert np.array_equal(MDDM().fit(np.full_like(X, 0.1), Y).transform(X), X)


def test_tram_worked_example():
    labels, scores = TRAM(k=2, mddm=False).fit(EXAMPLE_X, EXAMPLE_Y).transduction_
    expected = [[0.735064, 0.180763, 0.084173], [0.273305, 0.495816, 0.230880]]
    assert_allclose(scores, expected, atol=1e-6)
    assert labels.tolist() == [[1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("emotions", [0.244, 0.332, 1.954, 0.199]),
        ("scene", [0.100, 0.262, 0.527, 0.088]),
        ("yeast", [0.221, 0.260, 6.449, 0.191]),
    ],
)
def test_tram_semi_holdout_figures(name, expected):
    assert list(semi_holdout("tram", name, transductive=True)[:4]) == near(expected)


@pytest.mark.parametrize(
    ("spec", "precision"), [("tram(symmetric=false)", 0.737), ("tram(mddm=false)", 0.750)]
)
def test_tram_variants_on_emotions(spec, precision):
    found = semi_holdout(spec, "emotions", transductive=True)[4]
    assert found == pytest.approx(precision, abs=0.005)


@pytest.mark.parametrize("spec", ["tram", "gsl", "gsl(variant=grf)"])
def test_unseen_rows_are_predicted_about_as_well_as_unlabelled_ones(spec):
    unseen, seen = (semi_holdout(spec, "emotions", transductive=way)[4] for way in (False, True))
    assert unseen == pytest.approx(seen, abs=0.01)


@pytest.mark.parametrize("symmetric", [True, False])
def test_tram_makes_each_unlabelled_row_the_mean_of_its_neighbours(symmetric):
    X, Y = partly_labelled(rows=300)
    X[-1] += 40  # Its links weigh about 1e-60.
    field = TRAM(mddm=False, symmetric=symmetric).fit(X, Y).field_
    graph = neighbour_graph(Distances(X).nearest(10), field.sigma, symmetric).toarray()
    means = graph @ field.values / graph.sum(axis=1, keepdims=True)
    assert_allclose(field.values[40:], means[40:], atol=1e-7)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("tram(k=2)", [1 / 3, 1 / 2, 1 / 6]),
        ("tram(k=2, symmetric=false)", [1 / 3, 1 / 2, 1 / 6]),
        ("gsl(k=2)", [-1 / 3, 1 / 3, -1 / 3]),
        ("gsl(k=2, variant=grf)", [-1 / 3, 1 / 3, -1 / 3]),
    ],
)
def test_a_component_without_labels_gets_the_labelled_means(spec, expected):
    X, Y = np.vstack([EXAMPLE_X, [[50], [51], [52]]]), np.vstack([EXAMPLE_Y, np.full((3, 3), -1)])
    assert_allclose(mlplug.make(spec).fit(X, Y).transduction_.scores[2:], [expected] * 3)


def test_tram_predicts_nothing_among_rows_without_labels_and_follows_a_far_row():
    X, Y = [[0], [1], [2], [10], [11], [12]], [[0, 0], [0, 0], [-1, -1], [1, 1], [1, 1], [-1, -1]]
    model = TRAM(k=2).fit(X, Y)
    assert model.transduction_.labels.tolist() == [[0, 0], [1, 1]]
    assert model.predict([[-1e6], [1e6]]).tolist() == [[0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("grf", [[0.421142, -0.427551, -0.675812], [-0.287587, 0.284482, -0.282387]]),
        ("lgc", [[0.010558, -0.013185, -0.197011], [-0.238272, 0.235248, -0.156968]]),
    ],
)
def test_gsl_worked_example(variant, expected):
    scores = GSL(variant, k=2).fit(EXAMPLE_X, EXAMPLE_Y).transduction_.scores
    assert_allclose(scores, expected, atol=1e-6)


@pytest.mark.parametrize("beta", [0, 0.5])
def test_gsl_solves_its_sylvester_equations(beta):
    X, Y = partly_labelled()
    W = neighbour_graph(Distances(X).nearest(15), pdist(X).mean()).toarray()
    d, Z, columns = W.sum(axis=1), np.where(Y < 0, 0, 2 * Y - 1), Y[:40].T
    B = np.exp(-cdist(columns, columns, "sqeuclidean") / (2 * pdist(columns).mean() ** 2))
    penalty = beta * (np.diag(B.sum(axis=1)) - B)
    expected = {
        "grf": solve_sylvester((np.diag(d) - W)[40:, 40:], penalty, W[40:] @ Z),
        "lgc": solve_sylvester(5 * np.identity(120) - 4 * W / np.outer(d, d) ** 0.5, penalty, Z)[
            40:
        ],
    }
    for variant, scores in expected.items():
        assert_allclose(GSL(variant, beta=beta).fit(X, Y).transduction_.scores, scores, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "variant", "k", "expected"),
    [
        ("emotions", "grf", 5, [0.212, 0.310, 1.865, 0.177, 0.780]),
        ("emotions", "grf", 10, [0.243, 0.353, 2.035, 0.209, 0.750]),
        ("emotions", "lgc", 5, [0.215, 0.321, 1.870, 0.180, 0.775]),
        ("emotions", "lgc", 10, [0.230, 0.339, 1.971, 0.200, 0.760]),
        ("scene", "grf", 5, [0.099, 0.260, 0.524, 0.088, 0.845]),
        ("scene", "grf", 10, [0.113, 0.301, 0.609, 0.105, 0.820]),
        ("scene", "lgc", 5, [0.095, 0.249, 0.501, 0.083, 0.853]),
        ("scene", "lgc", 10, [0.104, 0.276, 0.548, 0.093, 0.836]),
        ("yeast", "grf", 5, [0.205, 0.247, 6.334, 0.177, 0.746]),
        ("yeast", "grf", 10, [0.216, 0.250, 6.437, 0.186, 0.737]),
        ("yeast", "lgc", 5, [0.207, 0.248, 6.326, 0.177, 0.747]),
        ("yeast", "lgc", 10, [0.210, 0.251, 6.466, 0.184, 0.740]),
    ],
)
def test_gsl_reverse_kfold_figures(name, variant, k, expected):
    assert list(reverse_kfold(f"gsl(variant={variant})", name, k)) == near(expected)
