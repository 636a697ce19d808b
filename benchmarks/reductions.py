"""The problem transformations on c45 beside MEKA's on J48, and beside Python's, fit plus predict.

Targets: 20× MEKA with like settings, at the same accuracy; rakel 15× scikit-multilearn-ng's RakelO
and cc 10× scikit-learn's ClassifierChain, both on scikit-learn's tree.

    python benchmarks/reductions.py [DATA...]

MEKA gets dense rows, on which it is faster, and is not charged the JVM's compiler and collector.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from scipy import sparse
from sklearn.multioutput import ClassifierChain
from sklearn.tree import DecisionTreeClassifier
from skmultilearn.ensemble import RakelO

import mlplug
from meka_peer import commands, meka_run
from timing import print_table, seconds

LIKE_MEKA = {
    "br": "br(n_jobs=1)",
    "cc": "cc(n_jobs=1)",
    "ecc": "ecc(sample=0.67, bootstrap=false, vote=hard, random_state=1, n_jobs=1)",
    "rakel": "rakel(random_state=1, n_jobs=1)",
    "homer": "homer(random_state=1, n_jobs=1)",
}


def python_peers(n_labels: int) -> dict[str, tuple[str, Any]]:
    tree = DecisionTreeClassifier(random_state=0)
    rakel = RakelO(
        tree, model_count=2 * n_labels, labelset_size=3, base_classifier_require_dense=[False, True]
    )
    return {"cc": ("scikit-learn", ClassifierChain(tree)), "rakel": ("scikit-multilearn-ng", rakel)}


def measure(name: str) -> Iterator[tuple[object, ...]]:
    train, test = mlplug.load(name, split="train"), mlplug.load(name, split="test")

    def timed(run: Callable[[], Any], **timing: Any) -> tuple[float, float]:
        """CPU time and Hamming loss."""
        outputs = []
        cpu = seconds(lambda: outputs.append(run()), time.thread_time, **timing)
        predicted = outputs[-1].toarray() if sparse.issparse(outputs[-1]) else outputs[-1]
        return cpu, float((predicted != test.Y).mean())

    def fitting(model: Any) -> Callable[[], Any]:
        return lambda: model.fit(train.X, train.Y).predict(test.X)

    for method, spec in LIKE_MEKA.items():
        ours, loss = timed(fitting(mlplug.make(spec, train)))
        # The first method warms J48 up for all.
        run = meka_run(commands(train.Y.shape[1])[method], train, test)
        peers = {"MEKA": timed(run, warm_up=method == "br")}
        if peer := python_peers(train.Y.shape[1]).get(method):
            peers[peer[0]] = timed(fitting(peer[1]), warm_up=False)
        for peer_name, (theirs, their_loss) in peers.items():
            yield name, method, peer_name, theirs, ours, theirs / ours, their_loss, loss


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["data", "method", "peer", "peer, s", "ours, s", "×", "its Hamming loss", "ours"]
    names = sys.argv[1:] or ["yeast", "scene", "medical", "enron"]
    print_table(header, (row for name in names for row in measure(name)))
