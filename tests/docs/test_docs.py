"""The manual's Python examples run, its commands exist, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import click
import pytest

from mlplug.cli.main import main
from mlplug.harness.study_file import read_study
from support import folder, need, run_python

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with("python")
def test_the_python_examples_run_from_top_to_bottom(page, tmp_path):
    script = "\n".join(blocks(page, "python"))
    if re.search(r"emotions|yeast|scene|flags|medical|enron|birds", script):
        folder("MLPLUG_DATA")
    for name in set(re.findall(r"\b(?:weka|meka)\.(?:j48|classifier|filter|ecc|rakel)\b", script)):
        need(name)
    (tmp_path / "example.py").write_text(script, encoding="utf-8")
    finished = run_python("example.py", cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr


@pages_with("sh")
def test_the_commands_and_their_options_exist(page):
    for line in "\n".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("mlplug "):
            _, name, *words = shlex.split(line, comments=True)
            command = main.get_command(click.Context(main), name)
            options = {option for parameter in command.params for option in parameter.opts}
            assert {word for word in words if re.match(r"--?[a-z]", word)} <= options, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("path", sorted((ROOT / "studies").glob("*.toml")), ids=lambda p: p.name)
def test_the_studies_can_be_read(path):
    study = read_study(path)
    assert len(study.methods) >= 4
    assert len(study.datasets) >= 3
