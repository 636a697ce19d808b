import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import minmax_scale

import mlplug
from mlplug import SpecError
from mlplug.estimators import Features
from mlplug_eme import LPForest
from mlplug_eme.smoother import train_smoother
from support import given_split_metrics, made_up


def test_the_smoother_is_kernel_ridge_and_its_scores_leave_each_row_out():
    X, Y = made_up(rows=40)
    targets, weights = Y - Y.mean(axis=0), np.random.default_rng(0).uniform(0.5, 2, 40)
    model, unseen = train_smoother(Features(X), targets, weights, 99, np.random.default_rng(0), 1)

    distances = pairwise_distances(minmax_scale(X))
    similar = np.exp(-distances / distances.mean())
    ridge = KernelRidge(alpha=0.3 * weights.mean(), kernel="precomputed")
    expected = ridge.fit(similar, targets, weights).predict(similar)
    np.testing.assert_allclose(model.predict(Features(X)), expected, atol=1e-6)
    for row in range(40):
        rest = np.arange(40) != row
        ridge.fit(similar[rest][:, rest], targets[rest], weights[rest])
        np.testing.assert_allclose(
            unseen[row], ridge.predict(similar[[row]][:, rest])[0], atol=1e-6
        )


@pytest.mark.parametrize("smoother_rows", [0, 100, 4000])
def test_out_of_bag_scores_know_nothing_of_random_labels(smoother_rows):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(400, 5)), rng.integers(2, size=(400, 4))
    model = LPForest(smoother_rows=smoother_rows, random_state=0).fit(X, Y)
    assert ((model.oob_scores_ > 0.5) == Y).mean() < 0.56
    assert model.model_.blend.sum() < 0.3


def test_the_smoother_keeps_no_more_rows_than_it_may():
    X, Y = made_up()
    assert LPForest(rounds=2, smoother_rows=30).fit(X, Y).model_.smoother.distances.n_rows == 30
    assert LPForest(rounds=2, smoother_rows=0).fit(X, Y).model_.smoother is None


def test_units_do_not_matter():
    X, Y = made_up(rows=160)
    scores = [
        LPForest(random_state=0).fit(each[:120], Y[:120]).predict_proba(each[120:])
        for each in (X, X * [1, 1000, 1, 50, 1, 1] + 7)
    ]
    np.testing.assert_allclose(*scores, atol=1e-6)


@pytest.mark.parametrize("hidden", [0.1, 0.7])
def test_unknown_labels_are_not_read_as_absent(hidden):
    X, Y = made_up(rows=900)
    partial = np.where(np.random.default_rng(0).random(Y.shape) < hidden, -1, Y)
    model = LPForest(random_state=0).fit(X[:600], partial[:600])
    assert model.predict_proba(X[600:]).mean() == pytest.approx(Y[600:].mean(), abs=0.04)
    rival = mlplug.make("br").fit(X[:600], partial[:600])
    assert model.score(X[600:], Y[600:]) > rival.score(X[600:], Y[600:])


def test_every_row_gets_a_label_if_every_training_row_has_one():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(300, 3)), np.eye(8, dtype=int)[rng.integers(8, size=300)]
    assert LPForest(rounds=5, random_state=0).fit(X, Y).predict(X + 1).any(axis=1).all()
    Y[:30] = 0
    assert not LPForest(rounds=5, random_state=0).fit(X, Y).predict(X + 1).any()


@pytest.mark.parametrize(("metric", "gain"), [("macro_f1", 0.03), ("micro_precision", 0.1)])
def test_a_named_metric_improves_on_new_rows(metric, gain):
    default, tuned = (
        given_split_metrics(f"lpforest(random_state=0, metric={name})", "yeast")
        for name in ("none", metric)
    )
    assert tuned[metric] > default[metric] + gain
    assert tuned["average_precision"] == default["average_precision"]


def test_an_unknown_metric_is_named():
    with pytest.raises(SpecError, match="did you mean macro_f1"):
        mlplug.make("lpforest(metric=macrof1)").fit(*made_up())


@pytest.mark.parametrize("name", ["emotions", "yeast", "medical"])
def test_it_beats_the_ensembles_that_it_comes_from(name):
    ours, *rivals = (
        given_split_metrics(f"{method}(random_state=0)", name)
        for method in ("lpforest", "rakel", "ecc")
    )
    assert ours["average_precision"] > max(rival["average_precision"] for rival in rivals)
