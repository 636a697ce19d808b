"""The metrics of stored results: looked up, or computed from the predictions."""

import math
import warnings

from mlplug.evaluation import Convention, Evaluation, get_metric
from mlplug.harness.records import Cell, Predictions
from mlplug.harness.store import Store
from mlplug.registry import installed


class Figures:
    """A figure is stored under its metric's name and version, so a new version is computed anew."""

    def __init__(self, store: Store, metrics: list[str], convention: Convention) -> None:
        self._store, self._convention = store, convention
        self._known = store.figures(convention)
        self._keys = {name: f"{name}@{installed()[name].component.version}" for name in metrics}
        self._keys_wanted = set(self._keys.values())

    def of(self, cell: Cell, predictions: Predictions | None = None) -> dict[str, float]:
        known = self._known.setdefault(cell.key, {})
        if not self._keys_wanted <= known.keys():
            lacking = [name for name, key in self._keys.items() if key not in known]
            Y, predicted, scores, weights, _ = predictions or self._store.predictions(cell)
            evaluation = Evaluation(Y, predicted, scores, self._convention, weights)
            for name in lacking:
                try:
                    known[self._keys[name]] = float(get_metric(name).compute(evaluation))
                except Exception as error:  # One plugin's fault must not end a study.
                    warnings.warn(f"the metric {name} failed: {error!r}", stacklevel=1)
            if self._store.writable:
                self._store.save_figures(cell.key, self._convention, known)
        return {name: known.get(key, math.nan) for name, key in self._keys.items()}
