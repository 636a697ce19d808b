from pathlib import Path
from typing import Any

import click

from mlplug.cli.studies import StudyCommand, run_and_show, study_options


@click.command(cls=StudyCommand)
@click.argument("study", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@study_options
def command(study: Path, **options: Any) -> None:
    """Run a study file, or what is left of it.

    Options take the place of the file's own settings.
    """
    from mlplug.harness.study_file import read_study

    run_and_show(read_study(study), **options)
