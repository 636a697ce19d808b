import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import mlplug
from mlplug.cli.data_options import data_options, split_option
from mlplug.cli.outputs import OUTPUT_FILE, check_output
from mlplug.data.options import KINDS

if TYPE_CHECKING:
    from mlplug.data.dataset import Dataset

# The model says what the columns are for.
_SETTLED = ("labels", "test", "groups", "weights", "ignore", "tag_separator", "empty_labels")


@click.command()
@click.argument("model_file", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("source", metavar="DATA")
@click.option("--out", "-o", metavar="OUT.csv", type=OUTPUT_FILE, help="[default: standard output]")
@click.option(
    "--keep",
    metavar="COLUMNS",
    multiple=True,
    help="Columns of DATA, such as identifiers, to put before the predictions.",
)
@split_option
@data_options(without=(*_SETTLED, *KINDS))
def command(
    model_file: Path,
    source: str,
    out: Path | None,
    keep: tuple[str, ...],
    split: Any,
    reading: dict[str, Any],
) -> None:
    """Predict the labels of new rows with a saved model.

    It writes a row for each row of DATA: 0 or 1 for each label, then a score for each.
    """
    from mlplug.data.files import writing_text
    from mlplug.data.lines import matrix_lines
    from mlplug.data.safe_csv import cell, write_csv

    if out:
        check_output(out, model_file, source, reading=reading)
    model = mlplug.load_model(model_file)
    data = mlplug.load(source, split, like=model.columns, labels=[], **reading)
    kept = _kept_columns(data, keep, source)
    for name in kept.keys() & set(model.output_names):
        raise click.UsageError(f"--keep {name}: the predictions have a column of that name.")
    labels, scores = model.predict_with_scores(data)
    extras = (map(cell, cells) for cells in kept.values())
    rows = zip(*extras, matrix_lines(labels, cell), matrix_lines(scores, cell), strict=True)
    header = [*kept, *model.output_names]
    if out is None:
        write_csv(sys.stdout, header, rows)
        return
    with writing_text(out.expanduser()) as stream:
        write_csv(stream, header, rows)
    click.echo(f"Wrote {out} (rows: {len(data)}).", err=True)


def _kept_columns(data: "Dataset", patterns: tuple[str, ...], file: str) -> dict[str, Any]:
    from mlplug.data.names import Names

    names = Names([*data.feature_names, *data.extras], file)
    places = [place for pattern in patterns for place in names.select(pattern)]
    return {names.names[place]: data.cells(names.names[place]) for place in places}
