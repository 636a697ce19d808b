"""Every multi-label method beside its nearest Python rival, on five kinds of data, and one row.

Targets: 2× a peer in CPU time for fit plus predict; one row predicted no slower.

    python benchmarks/methods.py [METHOD...]

`eme`, `lift` and `mksmlt` have scripts of their own. A method that needs numbers, and every rival,
gets the data imputed, encoded and scaled beforehand.
"""

import sys
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

import mlplug
from mlplug.estimators import traits_of
from mlplug.parameters import declared
from python_peers import rivals
from timing import print_table, seconds

KINDS = {
    "small": "chd49",
    "nominal": "flags",
    "missing": "water_quality",
    "dense": "image",
    "sparse": "enron",
}
ONE_ROW = "dense"


def versions(kind: str) -> tuple[mlplug.Dataset, mlplug.Dataset]:
    """The set as it is, and as numbers."""
    data, rng = mlplug.load(KINDS[kind]), np.random.default_rng(0)
    if kind == "missing":
        data = replace(data, X=np.where(rng.random(data.X.shape) < 0.05, np.nan, data.X))
    data = replace(data, is_test=rng.random(len(data)) < 1 / 3)
    numbers = mlplug.make("impute | onehot | minmax", data).fit_transform(data.X)
    return data, replace(data, X=numbers, categories={})


def timed(model: Any, data: mlplug.Dataset, warm_up: bool) -> tuple[float, float]:
    """Fit plus predict, and the prediction of one row."""
    train, test = data.take(~data.is_test), data.take(data.is_test)
    whole = seconds(
        lambda: model.fit(train.X, train.Y).predict(test.X), budget=0.2, warm_up=warm_up
    )
    row = test.take(np.arange(1)).X
    return whole, seconds(lambda: model.predict(row), budget=0.05)


def measure(place: int, sets: dict[str, tuple[mlplug.Dataset, mlplug.Dataset]]) -> list[object]:
    ratios, one_row = [], []
    for kind, (as_it_is, numbers) in sets.items():
        spec, title, rival = rivals(numbers.X.shape[1], numbers.Y.shape[1])[place]
        traits = traits_of(mlplug.make(spec))
        data = as_it_is if traits.nominal and not traits.scale_sensitive else numbers
        model = mlplug.make(spec, data)
        settings = {"n_jobs": 1, "random_state": 0}
        model.set_params(**{key: settings[key] for key in settings.keys() & declared(type(model))})
        ours, theirs = timed(model, data, warm_up=True), timed(rival, numbers, warm_up=False)
        ratios.append(theirs[0] / ours[0])
        one_row += [theirs[1] / ours[1]] * (kind == ONE_ROW)
    return [f"`{spec}`", title, *ratios, *one_row]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sets = {kind: versions(kind) for kind in KINDS}
    asked = [
        place
        for place, rival in enumerate(rivals(1, 1))
        if not sys.argv[1:] or rival.spec.partition("(")[0] in sys.argv[1:]
    ]
    print_table(["method", "beside", *KINDS, "one row"], (measure(place, sets) for place in asked))
