"""Writes ARFF as MEKA expects it: the labels first, and their number in the relation's name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, TextIO

import numpy as np
from scipy import sparse

from mlplug.data.arff.tokens import quote
from mlplug.data.dataset import Dataset
from mlplug.data.lines import feature_lines, in_blocks, label_lines, number_lines
from mlplug.data.options import Column
from mlplug.data.table import number_text

_LABEL = Column("", "nominal", ("0", "1"))


def write_arff(stream: TextIO, data: Dataset) -> None:
    # MEKA reads its options from the first colon on.
    name = re.sub(r"[:\s]+", "_", data.name).lstrip("-")
    stream.write(f"@relation {quote(f'{name}: -C {len(data.label_names)}')}\n\n")
    columns = [replace(_LABEL, name=label) for label in data.label_names] + data.columns
    stream.writelines(f"@attribute {quote(column.name)} {_type(column)}\n" for column in columns)
    stream.write("\n@data\n")
    rows = _sparse_rows(data) if sparse.issparse(data.X) else _dense_rows(data)
    for row, weight in zip(rows, data.weights.tolist(), strict=True):
        stream.write(f"{row}\n" if weight == 1 else f"{row},{{{number_text(weight)}}}\n")


def _type(column: Column) -> str:
    if column.kind == "nominal":
        return f"{{{','.join(map(quote, column.values))}}}"
    return "string" if column.kind == "text" else "numeric"


def _token(value: Any) -> str:
    if value is None:
        return "?"
    return quote(value) if isinstance(value, str) else number_text(value).replace("inf", "Infinity")


def _dense_rows(data: Dataset) -> Iterator[str]:
    return map(",".join, zip(*label_lines(data), *feature_lines(data, _token), strict=True))


def _sparse_rows(data: Dataset) -> Iterator[str]:
    columns = [*[_LABEL] * len(data.label_names), *data.columns]
    places = np.array([f"{place} " for place in range(len(columns))], object)
    words = np.array([quote(value) for column in columns for value in column.values], object)
    n_words = np.array([len(column.values) for column in columns])

    def write(rows: slice) -> list[str]:
        labels = sparse.csr_matrix(np.where(data.Y[rows] < 0, np.nan, data.Y[rows]))
        block = sparse.hstack([labels, data.X[rows]], format="csr").sorted_indices()
        # All values are spelt as numbers at once, and then the nominal ones get their words.
        tokens = np.array(number_lines(block.data[None], _token)[0].split(",")[: block.nnz], object)
        nominal = np.flatnonzero((n_words[block.indices] > 0) & ~np.isnan(block.data))
        first_words = (n_words.cumsum() - n_words)[block.indices[nominal]]
        tokens[nominal] = words[first_words + block.data[nominal].astype(int)]
        cells = (places[block.indices] + tokens).tolist()
        return [f"{{{','.join(cells[start:end])}}}" for start, end in pairwise(block.indptr)]

    return in_blocks(write, len(data), data.X.nnz // max(len(data), 1) + len(data.label_names))
