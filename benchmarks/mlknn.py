"""ML-kNN against scikit-multilearn-ng's: CPU time of fit plus predict, on the sets' own splits.

Target: at least 8× on yeast and on bibtex. The peer counts a row as its own neighbour, so its
Hamming loss differs a little.

    python benchmarks/mlknn.py [DATA...]
"""

import sys

from skmultilearn.adapt import MLkNN as Peer

import mlplug
from mlplug_neighbours import MLkNN
from timing import print_table, seconds


def measure(name):
    train, test = mlplug.load(name, split="train"), mlplug.load(name, split="test")
    predicted = {}

    def ours():
        predicted["ours"] = MLkNN(k=10, n_jobs=1).fit(train.X, train.Y).predict(test.X)

    def peer():
        predicted["peer"] = Peer(k=10).fit(train.X, train.Y).predict(test.X).toarray()

    our_time, peer_time = seconds(ours), seconds(peer, warm_up=False)
    losses = [(labels != test.Y).mean() for labels in predicted.values()]
    return name, our_time, peer_time, peer_time / our_time, *losses


if __name__ == "__main__":
    header = "data", "mlknn, s", "peer, s", "times faster", "Hamming loss", "peer's Hamming loss"
    print_table(header, map(measure, sys.argv[1:] or ["yeast", "bibtex"]))
