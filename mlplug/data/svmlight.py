"""Multi-label svmlight: `0,2 1:0.5 3:2`, with or without a first line of `rows features labels`."""

import re
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlplug.data import limits
from mlplug.data.files import read_text
from mlplug.data.options import Column, Options
from mlplug.data.table import Table, row_error, stack
from mlplug.errors import DataError

_SIZES = re.compile(r"(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})")
_PAIR = r"\d{1,18}:(?:[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?|nan|NaN)(?:\s+|$)"
_LABEL = r"\d{1,18}+(?!:)"
_ROW = re.compile(rf"((?:{_LABEL}(?:\s*,\s*{_LABEL})*+,?(?:\s+|$))?)((?:{_PAIR})*+)", re.ASCII)


def read_svmlight(path: Path, options: Options) -> Table:
    """Features are named by the index that the file gives them, so that two files always agree."""
    file = str(path)
    lines = enumerate(read_text(path, options.encoding).split("\n"), start=1)
    rows = [(line, row) for line, text in lines if (row := text.partition("#")[0].strip())]
    n_features = n_labels = None
    if rows and (sizes := _SIZES.fullmatch(rows[0][1])):
        (line, _), (n_rows, n_features, n_labels) = rows.pop(0), map(int, sizes.groups())
        limits.check(n_features + n_labels, limits.COLUMNS, "columns", file, line)
        if n_rows != len(rows):
            raise DataError(f"{n_rows} rows are declared, and there are {len(rows)}", file, line)
    if not rows:
        raise DataError("there are no rows of data", file)
    label_lists, pair_texts = zip(*(_split(row, file, line) for line, row in rows), strict=True)
    numbers = np.array([line for line, _ in rows])

    pairs = np.fromstring("".join(pair_texts).replace(":", " "), sep=" ").reshape(-1, 2)
    counts = [text.count(":") for text in pair_texts]
    X, features = _matrix(pairs[:, 0], pairs[:, 1], counts, n_features, "feature", file, numbers)
    indices = np.fromiter(chain.from_iterable(label_lists), float)
    counts = [len(listed) for listed in label_lists]
    Y, labels = _matrix(indices, np.ones(len(indices)), counts, n_labels, "label", file, numbers)
    used = np.unique(Y.indices) if n_labels is None else np.arange(n_labels)
    label_names = [str(labels[label]) for label in used]
    columns = [Column(name) for name in [*(f"f{index}" for index in features), *label_names]]
    values = stack([X, Y[:, used]], axis=1)
    return Table(
        columns, values, [(file, numbers)], np.ones(len(rows)), label_names, open_ended=True
    )


def _split(row: str, file: str, line: int) -> tuple[set[int], str]:
    match = _ROW.match(row)
    assert match  # Both its parts may be empty.
    if rest := row[match.end() :]:
        cause = f"expected labels such as 0,2 and then index:value pairs, found {rest[:40]!r}"
        raise DataError(cause, file, line)
    return set(map(int, match[1].replace(",", " ").split())), match[2] and f"{match[2]} "


def _matrix(
    indices: np.ndarray,
    values: np.ndarray,
    counts: list[int],
    width: int | None,
    what: str,
    file: str,
    lines: np.ndarray,
) -> tuple[Any, range]:
    """The matrix, and the file's index of each column: from 0 or from 1, as the file shows."""
    rows, highest = np.repeat(np.arange(len(counts)), counts), int(indices.max(initial=0))
    first = int(indices.all() and (width is None or highest == width))
    limit = limits.COLUMNS if width is None else width
    for cell in np.flatnonzero(indices - first >= limit):
        bound = f"limit of {limit:,}" if width is None else f"{width} that are declared"
        raise row_error(f"{what} {indices[cell]:.0f} is past the {bound}", rows[cell], file, lines)
    for cell in np.flatnonzero(np.isinf(values)):
        raise row_error("a value is not finite", rows[cell], file, lines)
    width = highest + 1 - first if width is None else width
    matrix = sparse.csr_matrix((values, (rows, indices.astype(int) - first)), (len(counts), width))
    for row in np.flatnonzero(np.diff(matrix.indptr) < counts).tolist():
        raise row_error(f"a {what} is given twice", row, file, lines)
    matrix.eliminate_zeros()
    return matrix, range(first, first + width)
