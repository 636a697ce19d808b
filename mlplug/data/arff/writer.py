"""Writes ARFF as MEKA expects it: the labels first, and their number in the relation's name."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

from scipy import sparse

from mlplug.data.arff.tokens import quote
from mlplug.data.dataset import Dataset
from mlplug.data.options import Column
from mlplug.data.table import number_text


def write_arff(stream: TextIO, data: Dataset) -> None:
    # MEKA reads its options from the first colon on.
    name = re.sub(r"[:\s]+", "_", data.name).lstrip("-")
    stream.write(f"@relation {quote(f'{name}: -C {len(data.label_names)}')}\n\n")
    columns = [Column(label, "nominal", ("0", "1")) for label in data.label_names] + data.columns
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
    return (",".join(map(_token, labels + features)) for features, labels in data.rows())


def _sparse_rows(data: Dataset) -> Iterator[str]:
    X, n_labels = sparse.csr_matrix(data.X).sorted_indices(), len(data.label_names)
    for labels, start, end in zip(data.Y, X.indptr, X.indptr[1:], strict=False):
        cells = [f"{label} {1 if labels[label] > 0 else '?'}" for label in labels.nonzero()[0]]
        stored = zip(X.indices[start:end].tolist(), X.data[start:end].tolist(), strict=True)
        cells += [f"{n_labels + place} {_token(data.decode(place, x))}" for place, x in stored]
        yield f"{{{','.join(cells)}}}"
