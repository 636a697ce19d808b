"""The neighbour search, the bandwidth, the graph and the solver, against plain versions."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from mlplug import DataError
from mlplug_neighbours import Distances, bandwidth, conjugate_gradients, neighbour_graph

LAYOUTS = [np.asarray, sparse.csr_matrix]


def plain_distances(queries, rows):
    return np.cumsum((queries[:, None] - rows) ** 2, axis=2)[..., -1]


@st.composite
def awkward_rows(draw):
    """Few distinct values, so many ties and duplicates; maybe a column far from the origin."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(3, 150)), draw(st.integers(1, 12))
    rows = rng.integers(1, 4, shape) * draw(st.sampled_from([1.0, 0.1, 1e-9, 1e60]))
    rows *= rng.random(shape) < draw(st.sampled_from([0.1, 0.5, 1.0]))
    rows[:, 0] += draw(st.sampled_from([0.0, 1.7e9]))
    return rows


@settings(max_examples=60, derandomize=True, deadline=None)
@given(awkward_rows(), st.integers(1, 12), st.sampled_from(LAYOUTS), st.sampled_from(LAYOUTS))
def test_neighbours_are_exact_with_ties_to_the_lower_index(X, k, layout, query_layout):
    queries, rows = np.split(X, [len(X) // 3])
    distances = Distances(layout(rows))
    own = plain_distances(rows, rows) + np.diag(np.full(len(rows), np.inf))
    expected = np.argsort(own, kind="stable")[:, : min(k, len(rows) - 1)]
    assert np.array_equal(distances.nearest(k).rows, expected)

    squared = plain_distances(queries, rows)
    found = distances.nearest(k, query_layout(queries))
    assert np.array_equal(found.rows, np.argsort(squared, kind="stable")[:, :k])
    assert np.array_equal(found.squared, np.sort(squared)[:, :k])
    assert np.array_equal(distances.nearest(k, query_layout(queries[-1:])).rows, found.rows[-1:])
    blocks = distances.map(lambda _, block: block, query_layout(queries))
    np.testing.assert_allclose(np.vstack(blocks), squared, rtol=1e-9)


def test_a_large_search_takes_little_memory_and_any_number_of_threads():
    rows = sparse.random(4000, 200_000, density=1e-4, format="csr", rng=0)
    alone = Distances(rows, n_jobs=1).nearest(5)
    tracemalloc.start()
    threaded = Distances(rows, n_jobs=2).nearest(5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(alone, threaded)
    assert peak < 4000 * 4000 * 8 / 4


def test_values_whose_squares_overflow_are_refused():
    with pytest.raises(DataError, match="too large"):
        Distances(np.array([[1e200], [0.0], [-1e200]]))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_bandwidth_is_the_mean_distance(layout):
    X = np.random.default_rng(0).normal(size=(5200, 5)).clip(min=0)
    assert bandwidth(layout(X[:900])) == pytest.approx(pdist(X[:900]).mean(), rel=1e-12)
    assert bandwidth(layout(X)) == pytest.approx(pdist(X).mean(), rel=0.005)
    assert bandwidth(layout(np.full((9, 3), 0.1))) == 0


def test_the_graph_links_neighbours_both_ways_with_gaussian_weights():
    X = np.array([[0.0], [1.0], [3.0]])
    neighbours, weights = Distances(X).nearest(1), np.exp(-cdist(X, X, "sqeuclidean") / 8)
    links = np.array([[0, 1, 0], [1, 0, 0], [0, 1, 0]])
    assert np.allclose(neighbour_graph(neighbours, 2, symmetric=False).toarray(), links * weights)
    assert np.allclose(neighbour_graph(neighbours, 2).toarray(), (links | links.T) * weights)
    assert np.array_equal(neighbour_graph(neighbours, 0).toarray(), links | links.T)


def test_conjugate_gradients_solve_each_column_with_its_own_diagonal():
    rng = np.random.default_rng(0)
    links = sparse.random(60, 60, density=0.1, rng=0).toarray()
    links += links.T
    diagonal = links.sum(axis=1, keepdims=True) + np.array([0.01, 1, 100])
    targets = rng.normal(size=(60, 3)) * [1e-9, 0, 1e9]
    solution = conjugate_gradients(links.dot, diagonal, targets)
    for own, target, found in zip(diagonal.T, targets.T, solution.T, strict=True):
        np.testing.assert_allclose(found, np.linalg.solve(np.diag(own) - links, target), rtol=1e-6)
