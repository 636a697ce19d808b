"""Kernels compile once, with one notice, wherever their package lies."""

import json

import pytest

from support import run_mlplug, run_python

METHOD = """
from mlplug import Component, hookimpl
from mlplug.estimators import MultiLabelClassifier, Prediction
from mlplug.jit import kernel
from tiny_inner import inner

@kernel
def outer(x):
    return inner(x)

class Tiny(MultiLabelClassifier):
    def _fit(self, features, Y, weights):
        self.shares_ = Y.mean(axis=0) * outer(1.0)

    def _predict(self, features):
        scores = self.shares_[None].repeat(len(features), axis=0)
        return Prediction(scores > 0.5, scores)

@hookimpl
def mlplug_classifiers():
    return [Component("tiny", "tiny:Tiny", "One kernel")]
"""
INNER = "from mlplug.jit import kernel\n@kernel\ndef inner(x):\n    return x / {}\n"


@pytest.fixture
def env(tmp_path):
    """A plugin whose __pycache__ is a file: not even root can write a cache into it."""
    site = tmp_path / "site"
    (site / "tiny-1.dist-info").mkdir(parents=True)
    files = {
        "tiny.py": METHOD,
        "tiny_inner.py": INNER.format(2),
        "__pycache__": "",
        "tiny-1.dist-info/METADATA": "Name: tiny\nVersion: 1\n",
        "tiny-1.dist-info/entry_points.txt": "[mlplug]\ntiny = tiny\n",
    }
    for name, text in files.items():
        (site / name).write_text(text)
    return {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": ""}


def test_a_read_only_package_is_cached_until_a_called_kernel_changes(env, tmp_path):
    def value_and_hits():
        code = "from tiny import outer; print(outer(1.0), len(outer.stats.cache_hits))"
        run = run_python("-c", code, env=env)
        assert not run.stderr  # Only the command line gives a notice.
        return run.stdout.strip()

    assert [value_and_hits(), value_and_hits()] == ["0.5 0", "0.5 1"]
    (tmp_path / "site/tiny_inner.py").write_text(INNER.format(4))
    assert value_and_hits() == "0.25 0"


def test_compiling_in_workers_gives_one_notice_and_only_once(env):
    arguments = "compare", "-m", "tiny", "-d", "digits", "--cv", "kfold(k=2)", "-j", 2, "--json"
    for notices in 1, 0:
        run = run_mlplug(*arguments, env=env)
        assert run.stderr.count("Compiling") == notices, run.stderr
        assert [record["status"] for record in json.loads(run.stdout)] == ["done", "done"]


def test_kernels_of_another_folder_are_watched_too(env, tmp_path):
    (other := tmp_path / "site/other").mkdir()
    (tmp_path / "site/tiny_inner.py").write_text("from other.far import inner")
    for divisor in 2, 4:
        (other / "far.py").write_text(INNER.format(divisor) + "#" * divisor)
        run = run_python("-c", "from tiny import outer; print(outer(1.0))", env=env)
        assert float(run.stdout) == 1 / divisor


def test_a_cache_that_names_a_type_of_an_earlier_version_is_dropped(env, tmp_path):
    source = "from typing import NamedTuple\nclass {}(NamedTuple):\n    x: float\n"
    first = "from mlplug.jit import kernel\n@kernel\ndef first(pair):\n    return pair.x\n"
    for name in "Old", "Newer":
        (tmp_path / "site/pairs.py").write_text(source.format(name) + first)
        run = run_python("-c", f"import pairs; print(pairs.first(pairs.{name}(1.5)))", env=env)
        assert run.stdout.strip() == "1.5", run.stderr
