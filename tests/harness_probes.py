"""A plugin of methods that log their fits, crash and hang, for the harness's tests."""

import os
import signal
import time
from pathlib import Path
from typing import Literal

import numpy as np
import psutil

from mlplug import Component, Dataset, Finding, Requirement, hookimpl
from mlplug.estimators import MultiLabelClassifier, Prediction, Traits
from mlplug.parameters import Seed, parameters


@parameters
class Probe(MultiLabelClassifier):
    """Noisy least squares. Each fit adds its process and seed to the file `log`.

    While the file `gate` exists, fits with seeds from 2 on wait.
    """

    log: str | None = None
    gate: str | None = None
    fault: Literal["no", "raise", "crash", "hang", "nan"] = "no"
    noise: float = 0.1
    random_state: Seed = None

    def traits(self):
        return Traits(randomised=self.noise > 0, sparse=False)

    def _fit(self, features, Y, weights):
        print("noise on standard output")
        if self.log:
            with Path(self.log).open("a") as log:
                log.write(f"{os.getpid()} {self.random_state}\n")
        while self.gate and self.random_state >= 2 and Path(self.gate).exists():
            time.sleep(0.02)
        if self.fault == "raise":
            raise ZeroDivisionError("on purpose")
        if self.fault == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "hang":
            time.sleep(600)
        slopes = np.linalg.lstsq(features.values, Y)[0]
        noise = np.nan if self.fault == "nan" else self.noise
        self.slopes_ = slopes + noise * self._generator().normal(size=slopes.shape)

    def _predict(self, features):
        scores = features.values @ self.slopes_
        return Prediction(scores > 0.5, scores)


class Spy(MultiLabelClassifier):
    """Semi-supervised. Its scores say what it saw: a row's first feature, and the rows it got."""

    def traits(self):
        return Traits(semi_supervised=True, scale_sensitive=False)

    def _fit(self, features, Y, weights):
        unlabelled = (Y < 0).all(axis=1)
        self.seen_ = [len(Y), unlabelled.sum(), (Y == 1).sum()]
        self.transduction_ = self._predict(features.take(np.flatnonzero(unlabelled)))
        self.transduction_.labels[:] = 1

    def _predict(self, features):
        scores = np.column_stack([features.values[:, 0], np.tile(self.seen_, (len(features), 1))])
        return Prediction(np.zeros(scores.shape, dtype=int), scores)


@parameters
class Needy(Probe):
    pass


@hookimpl
def mlplug_classifiers():
    absent = (Requirement("Unobtainium", lambda: Finding(False, "apt install unobtainium")),)
    return [
        Component(
            "probe", "harness_probes:Probe", "", version=os.environ.get("PROBE_VERSION", "1")
        ),
        Component("needy", "harness_probes:Needy", "", requires=absent),
        Component("unloadable", "unobtainium:Method", "", requires=absent),
    ]


def install(folder):
    """The environment of a process in which this plugin is installed."""
    info = folder / "probes-1.dist-info"
    info.mkdir(exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: probes\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[mlplug]\nprobes = harness_probes\n")
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(Path(__file__).parent)])}


def dataset(X, Y, name="made", **fields):
    names = [[f"{kind}{n}" for n in range(m.shape[1])] for kind, m in (("x", X), ("y", Y))]
    return Dataset(name, X, Y, *names, **{"weights": np.ones(len(Y))} | fields)


def fits(log):
    """The process and the seed of each fit so far."""
    lines = log.read_text().splitlines() if log.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
