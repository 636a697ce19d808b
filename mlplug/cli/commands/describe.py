import json
from typing import Any

import click

import mlplug
from mlplug.cli.data_options import data_options, split_option


@click.command()
@click.argument("data")
@split_option
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
@data_options()
def command(data: str, split: Any, as_json: bool, reading: dict[str, Any]) -> None:
    """Show a data set's size and label statistics.

    DATA is a file or a benchmark set.
    """
    from mlplug.data.summary import describe

    summary = describe(mlplug.load(data, split, **reading))
    if as_json:
        click.echo(json.dumps(summary, indent=2))
        return
    page = click.HelpFormatter(max_width=110)
    with page.section(summary["name"]):
        page.write_dl(_figures(summary))
    if summary["related_pairs"]:
        with page.section("Most related labels (phi)"):
            page.write_dl(
                [
                    (
                        f"{pair['phi']:+.3f}",
                        "{} and {}, together in {}".format(*pair["labels"], pair["together"]),
                    )
                    for pair in summary["related_pairs"]
                ]
            )
    click.echo(page.getvalue(), nl=False)


def _figures(summary: dict[str, Any]) -> list[tuple[str, str]]:
    from mlplug.data.names import listing

    kinds = [f"{count} {kind}" for kind, count in summary["feature_kinds"].items() if count]
    counts = summary["label_counts"]
    by_count = [f"{name} ({counts[name]})" for name in sorted(counts, key=counts.get, reverse=True)]
    imbalance = "mean {mean_imbalance_ratio:.2f}, max {max_imbalance_ratio:.2f}"
    figures = {
        "Rows": summary["rows"],
        "Test rows": summary["test_rows"],
        "Features": f"{summary['features']} ({', '.join(kinds + ['sparse'] * summary['sparse'])})",
        "Unused columns": listing(summary["unused_columns"]) or None,
        "Labels": summary["labels"],
        "Cardinality": f"{summary['cardinality']:.3f}",
        "Density": f"{summary['density']:.3f}",
        "Distinct label sets": summary["distinct_label_sets"],
        "Rows without labels": summary["rows_without_labels"],
        "Imbalance ratio": summary["max_imbalance_ratio"] and imbalance.format(**summary),
        "Most frequent": ", ".join(by_count[:3]) or None,
        "Rarest": ", ".join(by_count[3:][::-1][:3]) or None,
        "Missing values": summary["missing_values"],
        "Unknown labels": summary["unknown_labels"],
    }
    return [(name, str(value)) for name, value in figures.items() if value is not None]
