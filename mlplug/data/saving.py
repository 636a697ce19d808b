"""Writes a data set as ARFF or CSV."""

import logging
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TextIO

from mlplug.data.arff.writer import write_arff
from mlplug.data.dataset import Dataset
from mlplug.data.files import split_name, writing_text
from mlplug.data.lines import feature_lines, label_lines
from mlplug.data.names import listing
from mlplug.data.options import option
from mlplug.data.safe_csv import cell, write_csv
from mlplug.errors import DataError

logger = logging.getLogger(__name__)


def save(data: Dataset, path: str | PathLike[str]) -> None:
    """Write `.arff` or `.csv`, with `.gz` if wanted. A file is replaced only by a complete one."""
    path = Path(path)
    _, suffix = split_name(path)
    if suffix not in (".arff", ".csv"):
        raise DataError("the name must end in .arff or .csv, with or without .gz", path)
    if suffix == ".arff" and data.extras:
        left_out = listing(list(data.extras))
        logger.warning("%s: not written, since Weka would learn from them: %s.", path, left_out)
    with writing_text(path) as stream:
        (write_arff if suffix == ".arff" else _write_table)(stream, _with_distinct_names(data))


def _with_distinct_names(data: Dataset) -> Dataset:
    """A tag may be spelt like a column. The label keeps the name."""
    labels = set(data.label_names)
    taken = labels | {*data.feature_names, *data.extras}

    def rename(name: str) -> str:
        if name not in labels:
            return name
        taken.add(new := _free_name(name, taken))
        logger.warning("The column %s is written as %s, since a label has its name.", name, new)
        return new

    extras = {rename(name): values for name, values in data.extras.items()}
    return replace(data, feature_names=[*map(rename, data.feature_names)], extras=extras)


def _free_name(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _write_table(stream: TextIO, data: Dataset) -> None:
    others = dict(data.extras)
    if (data.weights != 1).any():
        name = _free_name("weight", {*others, *data.feature_names, *data.label_names})
        others[name] = data.weights
        logger.warning("The row weights are a column: read it with %s.", option("weights", name))
    extras = (map(cell, values) for values in others.values())
    rows = zip(*extras, *feature_lines(data, cell), *label_lines(data), strict=True)
    write_csv(stream, [*others, *data.feature_names, *data.label_names], rows)
