"""Every method, base learner and transformer beside its nearest Python rival, on all kinds of data.

Targets: 2× a peer in CPU time for fit plus predict; one row predicted no slower.

    python benchmarks/methods.py [NAME...]

A method that needs numbers, and every rival, gets the data imputed, encoded and scaled beforehand.
"""

import sys
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

import mlplug
from mlplug.estimators import traits_of
from mlplug.parameters import declared
from python_peers import Rival, learners, methods, transformers
from timing import noisy_copies, print_table, seconds

KINDS = {
    "small": "chd49",
    "nominal": "flags",
    "missing": "water_quality",
    "dense": "image",
    "sparse": "enron",
    "45 labels": "medical",
    "10× rows": "emotions",
}
Versions = tuple[mlplug.Dataset, mlplug.Dataset]


def versions(kind: str) -> Versions:
    """The set as it is, and as numbers."""
    data, rng = mlplug.load(KINDS[kind]), np.random.default_rng(0)
    if kind == "missing":
        data = replace(data, X=np.where(rng.random(data.X.shape) < 0.05, np.nan, data.X))
    if kind == "10× rows":
        data = noisy_copies(data, 10 * len(data), rng)
    data = replace(data, is_test=rng.random(len(data)) < 1 / 3)
    numbers = mlplug.make("impute | onehot | minmax", data).fit_transform(data.X)
    return data, replace(data, X=numbers, categories={})


def timed(model: Any, rival: Rival, data: mlplug.Dataset) -> tuple[float, float]:
    """Fit plus predict, and the prediction of one row."""
    data = replace(data, Y=rival.target(data.Y))
    train, test = data.take(~data.is_test), data.take(data.is_test)
    row = test.take(np.arange(1)).X

    def use(X: Any) -> Any:
        return getattr(model, "predict", getattr(model, "transform", None))(X)

    def whole() -> None:
        model.fit(train.X, train.Y)
        use(test.X)

    is_ours = model is not rival.model
    return seconds(whole, budget=0.2, warm_up=is_ours), seconds(lambda: use(row), budget=0.05)


def compare(rival: Rival, as_it_is: mlplug.Dataset, numbers: mlplug.Dataset) -> np.ndarray:
    traits = traits_of(mlplug.make(rival.spec))
    data = as_it_is if traits.nominal and not traits.scale_sensitive else numbers
    model = mlplug.make(rival.spec, data)
    settings = {"n_jobs": 1, "random_state": 0}
    model.set_params(**{key: settings[key] for key in settings.keys() & declared(type(model))})
    ours = timed(model, rival, data)
    return np.divide(timed(rival.model, rival, data if rival.same_input else numbers), ours)


def measure(family: Any, place: int, sets: dict[str, Versions]) -> list[object]:
    ratios = {}
    for kind, (as_it_is, numbers) in sets.items():
        rival = family(numbers)[place]
        ratios[kind] = ["", ""] if kind in rival.but else compare(rival, as_it_is, numbers)
    one_row = [row for _, row in ratios.values() if row != ""]
    return [f"`{rival.spec}`", rival.title, *(whole for whole, _ in ratios.values()), min(one_row)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sets = {kind: versions(kind) for kind in KINDS}
    for family in methods, learners, transformers:
        names = [rival.spec.partition("(")[0] for rival in family(sets["small"][1])]
        asked = [place for place, name in enumerate(names) if name in (sys.argv[1:] or names)]
        header = [family.__name__[:-1], "beside", *KINDS, "one row"]
        print_table(header, (measure(family, place, sets) for place in asked))
