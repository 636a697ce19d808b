import importlib.util
import keyword
import os
import re
from pathlib import Path
from string import Template

import click

from mlplug.errors import PluginError
from mlplug.registry import installed
from mlplug.specs import WORDS

_TEMPLATE = Path(__file__).parents[1] / "plugin_template"


@click.command()
@click.argument("folder", metavar="NAME")
def command(folder: str) -> None:
    """Write a small plugin to start from.

    The new folder NAME gets a package with a classifier, a transformer, a metric and their tests.
    """
    name = _component_name(folder)
    package = f"mlplug_{name}"
    _check_is_free(folder, name, package)
    words = {"name": name, "package": package, "distribution": package.replace("_", "-")}
    Path(folder).mkdir()
    for source in _TEMPLATE.rglob("*.in"):
        parts = source.relative_to(_TEMPLATE).with_suffix("").parts
        target = Path(folder, *(package if part == "package" else part for part in parts))
        target.parent.mkdir(exist_ok=True)
        target.write_text(Template(source.read_text("utf-8")).substitute(words), "utf-8")
    click.echo(f"Wrote {folder}/. Next:\n")
    for step in f"pip install -e ./{folder} pytest", f"pytest {folder}", f"mlplug info {name}":
        click.echo(f"  {step}")


def _component_name(folder: str) -> str:
    """What specs will call it: `my-method` and `mlplug-my-method` both give my_method."""
    name = folder.lower().replace("-", "_").removeprefix("mlplug_")
    if not re.fullmatch(r"[a-z]([a-z0-9_]*[a-z0-9])?", name):
        raise PluginError(
            f"{folder!r} cannot name a plugin: start with a letter, and go on with letters and "
            "digits, joined by _ or -"
        )
    if keyword.iskeyword(name) or name in WORDS:
        raise PluginError(f"{name!r} is a reserved word in specs: choose another name")
    return name


def _check_is_free(folder: str, name: str, package: str) -> None:
    if os.path.lexists(folder):
        raise PluginError(f"{folder} already exists: choose another name, or move it away")
    for entry in installed().entries():
        if entry.name.partition(".")[0] == name:
            raise PluginError(f"{entry.name} is already registered, by {entry.plugin}")
    if importlib.util.find_spec(package):
        raise PluginError(f"a package {package} is already installed: choose another name")
