"""Labels from one column of delimited tags."""

import ast
import re
from collections import Counter

import numpy as np

from mlplug.data import limits
from mlplug.data.labels import truth
from mlplug.data.names import fold
from mlplug.data.options import Column, option
from mlplug.data.table import Table

_SEPARATORS = "|\n;；,，、"  # The first that occurs separates; the others may be part of a tag.
_UNKNOWN = ("na", "n/a", "#n/a", "nan", "null", "<na>")
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_LIST = re.compile(rf"\[\s*(?:(?:{_QUOTED}|\d+)\s*(?:,\s*|(?=\])))*+\]")


def holds_tags(column: Column) -> bool:
    """Whether a lone label column lists tags. A slip among 0 and 1 must not make it one."""
    meanings = {meaning for meaning in map(truth, column.values) if meaning == meaning}
    if meanings <= {-1, 0, 1}:
        return False
    is_delimited = any(mark in value for value in column.values for mark in _SEPARATORS)
    return is_delimited or not meanings >= {0, 1}


def read_tags(table: Table, place: int, separator: str | None) -> tuple[np.ndarray, list[str]]:
    """Y and the sorted tags. An empty cell has no label, and the labels of `?` are unknown."""
    values, indices = table.distinct(place)
    cells = ["" if value is None else value.strip() for value in values]
    cells = ["?" if fold(cell) in _UNKNOWN else cell for cell in cells]
    lists = set() if separator else set(filter(_LIST.fullmatch, cells))
    plain = ["" if cell in lists else cell for cell in cells]
    separator = separator or _separator(table, place, plain, indices)
    listed = [_items(cell) if cell in lists else cell.split(separator) for cell in cells]
    listed = [[tag.strip() for tag in tags if tag.strip() not in ("", "?")] for tags in listed]

    uses: Counter[str] = Counter()
    for tags, rows in zip(listed, np.bincount(indices).tolist(), strict=True):
        uses.update(dict.fromkeys(tags, rows))
    spelling = {fold(tag): tag for tag in sorted(uses, key=lambda tag: (uses[tag], tag))}
    names = sorted(spelling.values())
    label_of = {fold(name): label for label, name in enumerate(names)}
    limits.check(len(table) * len(names), limits.DENSE_CELLS, "label cells", table.file)
    sets = np.zeros((len(cells), len(names)), dtype=np.int8)
    for row, cell, tags in zip(sets, cells, listed, strict=True):
        row[[label_of[fold(tag)] for tag in tags]] = 1
        if cell == "?":
            row[:] = -1
    return sets[indices], names


def _items(cell: str) -> list[str]:
    """A list as Python or JSON writes it, which is how pandas saves a column of lists."""
    try:
        return [str(item) for item in ast.literal_eval(cell)]
    except (SyntaxError, ValueError):
        return [item.strip("'\" ") for item in cell[1:-1].split(",")]


def _separator(table: Table, place: int, cells: list[str], indices: np.ndarray) -> str:
    for separator in _SEPARATORS:
        if any(separator in cell for cell in cells):
            return separator
    for index, cell in enumerate(cells):
        if " " in cell:
            raise table.error(
                f"{cell[:80]!r} in {table.columns[place].name} may be one tag or several: "
                f"pass {option('tag_separator', ' ')} to split at spaces, or '|' not to",
                int(np.argmax(indices == index)),
            )
    return _SEPARATORS[0]
