from dataclasses import replace

import numpy as np
import pytest

import mlplug
from support import benchmark


def labelled(rows=103, labels=5, seed=0, **fields):
    rng = np.random.default_rng(seed)
    Y = (rng.random((rows, labels)) < rng.uniform(0.02, 0.5, labels)).astype(np.int32)
    names = [f"y{label}" for label in range(labels)]
    return mlplug.Dataset("made", np.zeros((rows, 1)), Y, ["x"], names, np.ones(rows), **fields)


def splits(spec, data):
    return [[rows.tolist() for rows in split] for split in mlplug.make(spec).splits(data)]


@pytest.mark.parametrize("seed", range(20))
def test_folds_are_even_and_test_each_row_once(seed):
    rows, k = 7 + 9 * seed, 2 + seed % 6
    folds = splits(f"kfold(k={k}, stratify={seed % 4 > 0})", labelled(rows, seed=seed))
    assert sorted(row for _, test, _ in folds for row in test) == list(range(rows))
    assert all(sorted(train + test) == list(range(rows)) for train, test, _ in folds)
    assert np.ptp([len(test) for _, test, _ in folds]) <= 1


@pytest.mark.parametrize("name", ["emotions", "medical", "enron"])
def test_stratified_folds_share_out_the_labels(name):
    data = benchmark(name)

    def counts(spec):
        return np.array([data.Y[test].sum(axis=0) for _, test, _ in splits(spec, data)])

    stratified, random = counts("kfold"), counts("kfold(stratify=false)")
    assert stratified.std(axis=0).mean() < random.std(axis=0).mean() / 2
    assert stratified[:, data.Y.sum(axis=0) >= 10].all()


@pytest.mark.parametrize("name", ["kfold", "holdout", "reverse_kfold", "semi_holdout"])
def test_seeds_and_groups(name):
    data = labelled()
    assert splits(name, data) == splits(name, data) != splits(f"{name}(random_state=1)", data)
    for seed in range(10):
        groups = np.random.default_rng(seed).geometric(0.15, len(data)).astype(str)
        for train, test, unlabelled in splits(name, replace(data, groups=groups)):
            assert train
            assert test
            assert not set(groups[train]) & set(groups[test + unlabelled])


def test_each_part_gets_a_group():
    data = labelled(100, groups=np.arange(100) % 2)
    assert [len(rows) for rows in splits("holdout(test=0.05)", data)[0]] == [50, 50, 0]


def test_semi_supervised_splits_are_plain_permutations():
    data = labelled(593)
    chunks = np.array_split(np.random.default_rng(0).permutation(593), 5)
    for (train, test, unlabelled), chunk in zip(splits("reverse_kfold", data), chunks, strict=True):
        assert train == chunk.tolist()
        assert test == unlabelled
        assert sorted(train + test) == list(range(593))
    for seed, (train, test, unlabelled) in enumerate(splits("semi_holdout", data)):
        assert (len(test), len(train)) == (59, 53)
        assert test + train + unlabelled == np.random.default_rng(seed).permutation(593).tolist()


def test_sizes_in_rows():
    spec = "semi_holdout(test=30, labelled=20, unlabelled=40, transductive=true)"
    train, test, unlabelled = splits(spec, labelled())[0]
    assert (len(train), len(test), unlabelled[40:]) == (20, 30, test)


def test_given():
    assert splits("given", labelled(3, is_test=np.array([False, True, False]))) == [
        [[0, 2], [1], []]
    ]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("given", "no split of its own"),
        ("kfold(k=1)", "k must be"),
        ("kfold(k=1000000000000)", "too few for"),
        ("kfold(k=4)", "3 groups"),
        ("holdout(test=1.0)", "a share between 0 and 1"),
        ("holdout(test=103)", "too few"),
        ("semi_holdout(unlabelled=100)", "too few"),
    ],
)
def test_impossible_splits(spec, message):
    with pytest.raises(mlplug.MlplugError, match=message):
        splits(spec, labelled(groups=np.arange(103) % 3))
