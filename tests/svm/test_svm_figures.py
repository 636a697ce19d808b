"""BR, CC and ECC on the default SVM are the rivals in the MLLD paper's tables."""

import numpy as np
import pytest

import mlplug
from mlld_paper import METRICS, misses, published, with_paper_ties
from support import benchmark, given_split_metrics

SETS = ["scene", "emotions", "yeast"]


@pytest.mark.parametrize("name", SETS)
def test_br_equals_the_published_table(name):
    found = given_split_metrics("br(base=svm)", name)
    expected = published("BR", name)
    if name == "yeast":
        # Seven machines are constant. Rounding ranks them in the table; frequency does better.
        assert -0.06 < found["coverage"] - expected.pop("coverage") < 0
    assert not misses(found, expected, 0.005, 0.03)


@pytest.mark.parametrize(
    ("name", "hamming_loss", "average_precision"),
    [("scene", 0.1158, 0.8118), ("emotions", 0.2376, 0.7689), ("yeast", 0.2110, 0.7058)],
)
def test_cc_is_near_the_table_whose_order_is_unknown(name, hamming_loss, average_precision):
    found = given_split_metrics("cc(base=svm)", name)
    expected = {"hamming_loss": hamming_loss, "average_precision": average_precision}
    assert not misses(found, expected, 0.01)
    assert not misses(found, published("CC", name), 0.06, 0.55)


@pytest.mark.parametrize("name", SETS)
def test_ecc_is_near_the_published_table(name):
    train, test = benchmark(name, "train"), benchmark(name, "test")
    runs = []
    for seed in range(5):  # One ensemble's recall on emotions ranges from 0.65 to 0.69.
        model = mlplug.make(f"ecc(base=svm, bootstrap=false, vote=hard, random_state={seed})")
        labels, scores = model.fit(train.X, train.Y).predict_with_scores(test.X)
        runs.append(with_paper_ties(name, labels, scores.round(1)))  # Ten votes, and no tie-break.
    found = {metric: np.mean([run[metric] for run in runs]) for metric in METRICS}
    expected = published("ECC", name)
    assert not misses(found, expected, 0.06, 0.35)
    assert found["hamming_loss"] == pytest.approx(expected["hamming_loss"], abs=0.025)
