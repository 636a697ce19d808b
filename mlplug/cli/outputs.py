"""What every command that writes a file checks before it starts its work."""

import os
from pathlib import Path
from typing import Any

import click

OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


def check_output(target: Path, *sources: Any, reading: dict[str, Any]) -> None:
    """Refuse a place that cannot be written, or that is one of the command's own inputs."""
    from mlplug.data.files import check_target

    target = target.expanduser()
    check_target(target)
    named = [*sources, reading.get("test"), reading.get("labels")]
    for path in (Path(name).expanduser() for name in named if isinstance(name, str | Path)):
        # Not Path.exists, which fails on a list of labels that is too long for a file's name.
        if os.path.exists(path) and target.exists() and target.samefile(path):  # noqa: PTH110
            raise click.UsageError(f"{target} would overwrite the input: give it another name.")
