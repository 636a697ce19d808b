"""`mlplug new-plugin`: its package is really installed, tested, listed and compared."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from mlplug.cli.main import main
from support import run_mlplug, run_python


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    """Options that run a command beside the package, with it installed."""
    folder = tmp_path_factory.mktemp("plugin")
    assert run_mlplug("new-plugin", "centroid", cwd=folder).returncode == 0
    offline = "--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check"
    pip = run_python("-m", "pip", "install", *offline, "--target", "site", "./centroid", cwd=folder)
    assert pip.returncode == 0, pip.stderr
    return {"cwd": folder, "env": {"PYTHONPATH": str(folder / "site")}}


def test_it_is_listed_and_does_not_ask_pip_for_mlplug(plugin):
    listed = run_mlplug("list", **plugin)
    assert {"centroid", "centroid.squash", "centroid.size_error"} <= set(listed.stdout.split())
    assert not listed.stderr
    [metadata] = plugin["cwd"].glob("site/*.dist-info/METADATA")
    assert re.findall("Requires-Dist: (.*)", metadata.read_text()) == ["numpy"]


def test_its_own_tests_pass(plugin):
    tested = run_python("-m", "pytest", "-q", "centroid", **plugin)
    assert tested.returncode == 0, tested.stdout
    assert "skipped" not in tested.stdout


def test_it_runs_in_a_parallel_comparison(plugin):
    methods = "-m", "centroid", "-m", "centroid.squash | centroid(temperature=2)"
    options = "--cv", "kfold(k=2)", "--jobs", 2, "--metric", "centroid.size_error", "--json"
    compared = run_mlplug("compare", *methods, "-d", "digits", *options, **plugin)
    assert compared.returncode == 0, compared.stderr
    records = json.loads(compared.stdout)
    assert [record["status"] for record in records] == ["done"] * 4
    assert all(0 < record["metrics"]["centroid.size_error"] < 2 for record in records)


def test_the_tutorial_quotes_the_package(plugin):
    tutorial = (Path(__file__).parents[2] / "docs/plugins.md").read_text("utf-8")
    quoted = re.findall(r"`(\S+\.py)`:\n\n```py\n(.*?)```", tutorial, re.DOTALL)
    assert len(quoted) == 5
    for file, code in quoted:
        assert code in (plugin["cwd"] / "centroid" / file).read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "cannot name a plugin") for name in ("", "2nd", "a b", "a/b", "..", "é", "a_")),
        ("class", "reserved word"),
        ("null", "reserved word"),
        ("br", "br is already registered, by mlplug_reductions.plugin"),
        ("mlplug-Weka", "is already registered"),
        ("trees", "mlplug_trees is already installed"),
        ("mine", "mine already exists"),
    ],
)
def test_a_name_that_cannot_be_used_writes_nothing(name, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine").mkdir()
    Path("mine/README.md").write_text("my work")
    result = CliRunner().invoke(main, ["new-plugin", name])
    assert result.exit_code == 1
    assert cause in result.stderr
    assert sorted(Path().rglob("*")) == [Path("mine"), Path("mine/README.md")]
    assert Path("mine/README.md").read_text() == "my work"


def test_a_distribution_name_becomes_an_identifier(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["new-plugin", "mlplug-my-method"]).exit_code == 0
    assert '"my_method"' in Path("mlplug-my-method/mlplug_my_method/plugin.py").read_text()
