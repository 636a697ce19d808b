from pathlib import Path
from typing import Any

import click

import mlplug
from mlplug.cli.data_options import data_options, split_option
from mlplug.cli.outputs import OUTPUT_FILE, check_output
from mlplug.models import DEFAULT_METHOD, DEFAULT_SEED


@click.command()
@click.argument("source", metavar="DATA")
@click.option(
    "--method",
    "-m",
    metavar="SPEC",
    default=DEFAULT_METHOD,
    show_default=True,
    help="A method, such as eme or 'br(base=svm)'.",
)
@click.option(
    "--out", "-o", metavar="MODEL", type=OUTPUT_FILE, required=True, help="The file to write."
)
@click.option(
    "--seed",
    metavar="N",
    type=int,
    default=DEFAULT_SEED,
    show_default=True,
    help="For each random_state that the spec leaves open.",
)
@click.option("--raw", is_flag=True, help="Do not scale features.")
@split_option
@data_options(without=("test",))
def command(source: str, method: str, out: Path, reading: dict[str, Any], **options: Any) -> None:
    """Fit a method on a file or a benchmark set, and save the model."""
    check_output(out, source, reading=reading)
    model = mlplug.fit(method, source, **options, **reading)
    model.save(out)
    size = f"features: {len(model.columns)}, labels: {len(model.label_names)}"
    click.echo(f"Fitted {method}, and wrote {out} ({size}).")
