"""Which columns are labels, and what their values mean."""

from collections.abc import Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from mlplug.data import limits
from mlplug.data.names import Names, fold
from mlplug.data.options import Options, option
from mlplug.data.table import Table
from mlplug.errors import DataError

POSITIVE = frozenset(
    ["true", "t", "yes", "y", "x", "✓", "✔", "wahr", "ja", "vrai", "oui", "sí", "si"]
)
NEGATIVE = frozenset(["false", "f", "no", "n", "falsch", "nein", "faux", "non"])
MISSING = frozenset(
    ["", "?", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n", "-", "–", "—"]
)


def is_xml(labels: Any) -> bool:
    return isinstance(labels, PathLike) or str(labels).lower().endswith(".xml")


def find_labels(names: Names, labels: Any) -> list[int]:
    """The places of the label columns, from a count, Mulan's XML file, or names and patterns."""
    width = len(names.names)
    if isinstance(labels, Integral):
        count = int(labels)
        if abs(count) > width:
            raise DataError(f"{abs(count)} labels are asked of {width} columns", names.file)
        return list(range(count) if count >= 0 else range(width + count, width))
    if is_xml(labels):
        return sorted({names.find(name) for name in _names_in_xml(Path(labels))})
    return names.select(labels)


def _names_in_xml(path: Path) -> list[str]:
    from defusedxml import DefusedXmlException, ElementTree

    limits.check(path.stat().st_size, limits.XML_BYTES, "bytes", str(path))
    try:
        elements = ElementTree.parse(path).iter()
    except ElementTree.ParseError as error:
        raise DataError(f"the XML is broken: {error}", path, error.position[0]) from None
    except DefusedXmlException:
        raise DataError("XML that declares entities is refused", path) from None
    names = [e.get("name", "") for e in elements if e.tag.rpartition("}")[2] == "label"]
    if not names:
        raise DataError('there is no <label name="..."> element', path)
    return names


def truth(word: str) -> float:
    """The number that a label's value stands for: NaN if unknown, infinity if it is no number."""
    word = fold(word)
    if word in POSITIVE or word in NEGATIVE:
        return float(word in POSITIVE)
    try:
        return np.nan if word in MISSING else float(word.replace(",", "."))
    except ValueError:
        return np.inf


def read_labels(table: Table, places: Sequence[int], options: Options) -> np.ndarray:
    """Y from one column for each label. Where no label is ever 0, -1 stands for negative."""
    limits.check(len(table) * len(places), limits.DENSE_CELLS, "label cells", table.file)
    Y = np.empty((len(table), len(places)), dtype=np.int8)
    unknown, minus, wrong = -1, -2, -3
    step = 2**22 // len(table) + 1
    for start in range(0, len(places), step):
        numbers = _numbers(table, places[start : start + step])
        cases = [numbers == 0, numbers == 1, np.isnan(numbers), numbers == -1]
        Y[:, start : start + step] = np.select(cases, [0, 1, unknown, minus], wrong)
    if Y.min(initial=0) < unknown:
        if Y.all():
            Y[minus == Y] = 0
        for row, label in np.argwhere(unknown > Y)[:1]:
            name, value = table.columns[places[label]].name, table.texts(places[label])[row]
            cause = f"label {name} has the value {value[:80]}; a label must be 0, 1 or ?"
            raise table.error(f"{cause} (multi-target data is not supported)", row)
    _fill_empty_cells(Y, table, places, options.empty_labels)
    return Y


def _fill_empty_cells(
    Y: np.ndarray, table: Table, places: Sequence[int], meaning: str | None
) -> None:
    """An empty cell is unknown, but in a sheet that only ticks its labels it may be negative."""
    if meaning == "unknown" or (meaning is None and not (Y.all() and (Y > 0).any())):
        return
    for label, place in enumerate(places):
        if table.columns[place].kind == "text":
            empty = np.flatnonzero(np.isnan(table.dense([place])))
            if meaning is None and len(empty):
                cause = "labels are marked or left empty, and none is 0: say whether an empty one"
                settle = option("empty_labels", "negative")
                raise table.error(f"{cause} is negative or unknown, with {settle}", empty[0])
            Y[empty, label] = 0


def _numbers(table: Table, places: Sequence[int]) -> np.ndarray:
    numbers = table.dense(places)
    for index, place in enumerate(places):
        column = table.columns[place]
        if column.kind != "numeric" and column.values != ("0", "1"):
            meanings = np.array([*map(truth, column.values), np.nan])
            numbers[:, index] = meanings[np.nan_to_num(numbers[:, index], nan=-1).astype(int)]
    return numbers
