"""BP-MLL: a neural network trained on a ranking loss."""

from typing import Annotated

import numpy as np
from scipy import sparse

from mlplug.errors import ParameterError
from mlplug.estimators import Features
from mlplug.jit import kernel
from mlplug.parameters import Count, Positive, Range, Seed, parameters
from mlplug_ranking.ranker import Ranker


@parameters
class BPMLL(Ranker):
    """A network with one hidden tanh layer, trained to rank each row's relevant labels first.

    A row's loss is the mean of exp(irrelevant output - relevant output) over its pairs of labels.
    Scores are outputs less a threshold that is learnt as a function of them; a label is on above 0.

    hidden: the number of hidden units; None for a fifth of the features.
    learning_rate: the size of the step for each row.
    epochs: the passes over the rows.
    cost: weight decay; each step shrinks the weights by 2·cost / rows.
    shuffle: visit the rows in a new order in each epoch.
    random_state: the seed for the first weights and the orders.

    >>> X, Y = [[0, 1], [0, 0.8], [1, 0], [0.8, 0]], [[0, 1], [0, 1], [1, 0], [1, 0]]
    >>> model = BPMLL(hidden=4, random_state=0).fit(X * 10, Y * 10)
    >>> model.predict([[0.9, 0.1], [0.1, 0.9]]).tolist()
    [[1, 0], [0, 1]]

    Zhang and Zhou, "Multilabel neural networks with applications to functional genomics and text
    categorization", IEEE TKDE 18(10), 2006. The authors do not shuffle, which fails on a file that
    is sorted by label.
    """

    hidden: Count | None = None
    learning_rate: Positive = 0.05
    epochs: Count = 100
    cost: Annotated[float, Range(at_least=0, at_most=100)] = 0.1
    shuffle: bool = True
    random_state: Seed = None

    def _fit_ranking(self, features: Features, relevant: np.ndarray) -> None:
        (n_rows, n_labels), width = relevant.shape, features.width
        hidden = int(self.hidden or -(-width // 5))
        size = hidden * (width + n_labels)
        self._demand_room(size, f"{hidden:,} hidden units", "set fewer, as in bpmll(hidden=100)")
        if 4 * self.cost > n_rows:
            raise ParameterError(f"BPMLL: cost must be at most {n_rows / 4} for {n_rows} rows")

        rng = self._generator()
        self.first_, self.second_ = _layer(width, hidden, rng), _layer(hidden, n_labels, rng)
        X = sparse.hstack([sparse.csr_matrix(features.values), np.ones((n_rows, 1))], format="csr")
        rows, rate = (X.data, X.indices, X.indptr), float(self.learning_rate)
        decay = 1 - 2 * self.cost / n_rows
        by_label = self.second_.T.copy()
        for _ in range(self.epochs):
            order = rng.permutation(n_rows) if self.shuffle else np.arange(n_rows)
            scale = _epoch(rows, relevant, order, self.first_, by_label, rate, decay)
            self.first_ *= scale
            by_label *= scale
        self.second_ = by_label.T

    def _rank(self, features: Features) -> np.ndarray:
        outputs, step = [], max(2**22 // self.first_.shape[1], 1)
        for start in range(0, len(features), step):
            signal = features.values[start : start + step]
            for layer in self.first_, self.second_:
                signal = np.tanh(signal @ layer[:-1] + layer[-1])
            outputs.append(signal)
        return np.vstack(outputs)


def _layer(inputs: int, units: int, rng: np.random.Generator) -> np.ndarray:
    """Glorot's first weights, above a row of biases."""
    reach = np.sqrt(6 / (inputs + units))
    layer = rng.uniform(-reach, reach, (inputs + 1, units))
    layer[-1] = 0
    return layer


@kernel(fastmath={"reassoc", "contract"})
def _epoch(
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],
    relevant: np.ndarray,
    order: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    rate: float,
    decay: float,
) -> float:
    """One step for each row. The weights that result are those stored, times the returned scale.

    Decay goes into the scale, so that a sparse row touches only its own weights.
    """
    values, columns, starts = rows
    n_labels, n_hidden = len(second), first.shape[1]
    hidden, blame = np.ones(n_hidden + 1), np.empty(n_hidden + 1)
    outputs, factors = np.empty(n_labels), np.empty(n_labels)
    scale = 1.0
    for row in order:
        hidden[:n_hidden] = 0
        for cell in range(starts[row], starts[row + 1]):
            value, column = values[cell], np.uint32(columns[cell])
            for unit in range(n_hidden):
                hidden[unit] += value * first[column, unit]
        for unit in range(n_hidden):
            hidden[unit] = np.tanh(scale * hidden[unit])

        # The loss is the mean factor of the relevant labels times that of the others.
        on = off = n_on = 0.0
        for label in range(n_labels):
            total = 0.0
            for unit in range(n_hidden + 1):
                total += hidden[unit] * second[label, unit]
            outputs[label] = np.tanh(scale * total)
            if relevant[row, label]:
                factors[label] = np.exp(-outputs[label])
                on, n_on = on + factors[label], n_on + 1
            else:
                factors[label] = np.exp(outputs[label])
                off += factors[label]

        step = rate / (scale * decay * n_on * (n_labels - n_on))
        blame[:] = 0
        for label in range(n_labels):
            slope = factors[label] * (-off if relevant[row, label] else on)
            slope *= step * (1 - outputs[label] ** 2)
            for unit in range(n_hidden + 1):
                blame[unit] += slope * second[label, unit]
                second[label, unit] -= slope * hidden[unit]
        for unit in range(n_hidden):
            blame[unit] *= scale * (1 - hidden[unit] ** 2)
        for cell in range(starts[row], starts[row + 1]):
            value, column = values[cell], np.uint32(columns[cell])
            for unit in range(n_hidden):
                first[column, unit] -= value * blame[unit]
        scale *= decay
    return scale
