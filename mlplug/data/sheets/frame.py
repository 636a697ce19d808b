"""pandas frames."""

from typing import Any

import numpy as np
import pandas as pd

from mlplug.data.options import Options
from mlplug.data.sheets.cells import Cells, spell, tidy
from mlplug.data.sheets.columns import Sheet
from mlplug.data.table import Table
from mlplug.errors import DataError


def read_frame(frame: pd.DataFrame, options: Options) -> Table:
    if frame.empty:
        raise DataError("the frame is empty")
    lines = np.zeros(len(frame), dtype=int)
    return Sheet(
        [_cells(tidy(str(name)), column, lines) for name, column in frame.items()], options
    ).table()


def _cells(name: str, column: pd.Series, lines: np.ndarray) -> Cells:
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = dict.fromkeys(tidy(spell(value)) for value in column.cat.categories)
        return Cells(name, column.to_numpy(dtype=object), None, lines, tuple(categories))
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        if column.dtype.kind == "f" or not (np.abs(numbers) >= 2**53).any():  # Long identifiers.
            return Cells(name, numbers, None, lines)
    return Cells(name, np.fromiter(map(_hashable, column), object, len(column)), None, lines)


def _hashable(value: Any) -> Any:
    """A collection of tags, as it would be in a file."""
    if isinstance(value, list | tuple | set | frozenset | np.ndarray | dict):
        return repr([str(item) for item in value])
    return value
