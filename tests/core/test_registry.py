from types import SimpleNamespace

import pluggy
import pytest

from mlplug import Component, PluginError, SpecError, hookimpl
from mlplug.registry import Registry
from support import run_mlplug


def plugin(*components, hook="mlplug_classifiers"):
    return SimpleNamespace(**{hook: hookimpl(lambda: components)})


def component(name, target="fractions:Fraction", **fields):
    return Component(name, target, "A summary", **fields)


def test_lookup_by_name_kind_and_role():
    registry = Registry()
    registry.register(plugin(component("a.b"), component("tree", role="single-label")), "mine")
    assert registry["a.b"].target.__name__ == "Fraction"
    assert [entry.name for entry in registry.entries("classifier")] == ["a.b", "tree"]
    assert [entry.name for entry in registry.entries("multi-label")] == ["a.b"]
    with pytest.raises(SpecError, match="did you mean tree"):
        registry["Trees"]


def test_a_misspelt_hook_names_its_plugin():
    with pytest.raises(pluggy.PluginValidationError, match="mlplug_clasifiers"):
        Registry().register(plugin(component("a"), hook="mlplug_clasifiers"), "mine")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (component("two words"), "identifiers"),
        (component("a.class"), "identifiers"),
        (component("true"), "reserved"),
        (component("b", role="metric"), "must be multi-label or single-label"),
    ],
)
def test_a_bad_component_registers_nothing_of_its_plugin(bad, cause):
    registry = Registry()
    with pytest.raises(PluginError, match=cause):
        registry.register(plugin(component("good"), bad), "mine")
    assert not registry.entries()


def test_unmarked_hooks_are_noticed():
    with pytest.raises(PluginError, match="hookimpl"):
        Registry().register(SimpleNamespace(mlplug_classifiers=lambda: [component("a")]), "mine")


def test_a_name_claimed_twice_names_both_plugins_and_spares_the_rest():
    registry = Registry()
    registry.register(plugin(component("shared"), component("own")), "first")
    registry.register(plugin(component("shared")), "second")
    with pytest.raises(PluginError, match="first and second"):
        registry["shared"]
    assert registry["own"].plugin == "first"
    assert len(registry.problems()) == 1


def test_a_target_that_cannot_be_imported_names_its_plugin():
    registry = Registry()
    registry.register(plugin(component("a", "no_such_module:A")), "mine")
    with pytest.raises(PluginError, match="plugin mine cannot load a: ModuleNotFoundError"):
        _ = registry["a"].target


def test_broken_plugins_are_named_and_the_rest_works(tmp_path):
    sources = {
        "a_crash": "import no_such_library",
        "an_exit": "raise SystemExit(3)",
        "a_typo": "import mlplug\n@mlplug.hookimpl\ndef mlplug_clasifiers(): return []",
    }
    info = tmp_path / "broken-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[mlplug]\n" + "".join(f"{n}={n}\n" for n in sources))
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    env = {"PYTHONPATH": str(tmp_path)}

    listed, doctor = run_mlplug("list", env=env), run_mlplug("doctor", env=env)
    assert (listed.returncode, doctor.returncode) == (0, 1)
    assert "mlknn" in listed.stdout
    for name in sources:
        assert f"plugin {name} failed to load" in listed.stderr
        assert f"plugin {name} failed to load" in doctor.stderr
    assert "no_such_library" in run_mlplug("info", "its_method", env=env).stderr
    arguments = "-m", "br(base=naive_bayes)", "-d", "digits", "--cv", "holdout"
    assert run_mlplug("compare", *arguments, env=env).returncode == 0
