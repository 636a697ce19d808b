"""The problem transformations on c45 beside MEKA's on J48, and beside Python's, fit plus predict.

Targets: 20× MEKA with like settings, at the same accuracy; rakel 15× scikit-multilearn-ng's RakelO
and cc 10× scikit-learn's ClassifierChain, both on scikit-learn's tree.

    python benchmarks/reductions.py [DATA...] [METHOD...]

MEKA gets dense rows, or for BR the faster form. It is not charged the JVM's compiler and
collector. Its RAkEL's vote counts are turned into shares, as in `meka.rakel`.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from scipy import sparse
from sklearn.multioutput import ClassifierChain

import mlplug
from meka_peer import PACKAGE, commands, meka_run
from mlplug_weka.loops import as_matrix
from python_peers import TREE, dense, rakel
from timing import print_table, seconds

SETS = ["yeast", "scene", "medical", "enron"]
LIKE_MEKA = {
    "br": "br(n_jobs=1)",
    "cc": "cc(n_jobs=1)",
    "ecc": "ecc(sample=0.67, bootstrap=false, vote=hard, random_state=1, n_jobs=1)",
    "rakel": "rakel(random_state=1, n_jobs=1)",
    "homer": "homer(random_state=1, n_jobs=1)",
}


def python_peers(n_labels: int) -> dict[str, tuple[str, Any]]:
    return {
        "cc": ("scikit-learn", ClassifierChain(TREE)),
        "rakel": ("scikit-multilearn-ng", rakel(n_labels)),
    }


def measure(name: str, methods: list[str]) -> Iterator[tuple[object, ...]]:
    train, test = mlplug.load(name, split="train"), mlplug.load(name, split="test")
    q = train.Y.shape[1]

    def timed(run: Callable[[], Any], labels_of: Any = dense, **timing: Any) -> tuple[float, float]:
        """CPU time and Hamming loss."""
        outputs = []
        cpu = seconds(lambda: outputs.append(run()), time.thread_time, **timing)
        return cpu, float((labels_of(outputs[-1]) != test.Y).mean())

    def fitting(model: Any) -> Callable[[], Any]:
        return lambda: model.fit(train.X, train.Y).predict(test.X)

    def at_half(java_scores: Any) -> Any:
        return as_matrix(java_scores)[:, :q] >= 0.5

    for method in methods:
        ours, loss = timed(fitting(mlplug.make(LIKE_MEKA[method], train)))
        # The first method warms J48 up for all.
        command = commands(q)[method].replace(f"{PACKAGE}.RAkEL", "mlplug.bridge.Shares$RAkEL")
        forms = [True, False] if method == "br" and sparse.issparse(train.X) else [True]
        runs = (meka_run(command, train, test, is_dense) for is_dense in forms)
        peers = {"MEKA": min(timed(run, at_half, warm_up=method == "br") for run in runs)}
        if peer := python_peers(q).get(method):
            peers[peer[0]] = timed(fitting(peer[1]), warm_up=False)
        for peer_name, (theirs, their_loss) in peers.items():
            yield name, method, peer_name, theirs, ours, theirs / ours, their_loss, loss


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["data", "method", "peer", "peer, s", "ours, s", "×", "its Hamming loss", "ours"]
    methods = [word for word in sys.argv[1:] if word in LIKE_MEKA] or list(LIKE_MEKA)
    names = [word for word in sys.argv[1:] if word not in LIKE_MEKA] or SETS
    print_table(header, (row for name in names for row in measure(name, methods)))
