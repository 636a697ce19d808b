"""Rows as comma-separated text. Adjacent columns of one kind are spelt together, in blocks."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
import orjson

from mlplug.data.dataset import Dataset
from mlplug.data.options import Column

# How a format writes one value: text, a number, or None for a missing one.
Spelling: TypeAlias = Callable[[Any], str]

BLOCK_CELLS = 2**18


def in_blocks(write: Callable[[slice], list[str]], n_rows: int, width: int) -> Iterator[str]:
    step = max(BLOCK_CELLS // max(width, 1), 1)
    for start in range(0, n_rows, step):
        yield from write(slice(start, start + step))


def number_lines(numbers: np.ndarray, spell: Spelling) -> list[str]:
    """A line for each row, in the shortest text that reads back as the same numbers.

    >>> number_lines(np.array([[1, 0.25], [np.nan, 1e-7]]), lambda value: "?")
    ['1,0.25', '?,1e-7']
    """
    with np.errstate(invalid="ignore"):
        whole = numbers.astype(np.int32, order="C")
    if (whole == numbers).all():
        text = orjson.dumps(whole, option=orjson.OPT_SERIALIZE_NUMPY)
    elif np.isinf(numbers).any():  # JSON cannot tell infinity from a missing value.
        return [",".join(spell(None if x != x else x) for x in row) for row in numbers.tolist()]
    else:
        text = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)
        text = (
            text.replace(b".0,", b",").replace(b".0]", b"]").replace(b"null", spell(None).encode())
        )
    return text[2:-2].decode().split("],[")


def matrix_lines(numbers: np.ndarray, spell: Spelling) -> Iterator[str]:
    return in_blocks(lambda rows: number_lines(numbers[rows], spell), *numbers.shape)


def label_lines(data: Dataset) -> list[Iterator[str]]:
    """One run of columns, or none if there are no labels."""
    lines = (line.replace("-1", "?") for line in matrix_lines(data.Y, str))
    return [lines] if data.label_names else []


def feature_lines(data: Dataset, spell: Spelling) -> list[Iterator[str]]:
    """For each run of like columns, its part of every line."""
    is_frame, runs, start = hasattr(data.X, "iloc"), [], 0
    for values, run in groupby(data.columns, partial(_words_of, is_frame)):
        span = slice(start, start + len(list(run)))
        if values is None:
            write = partial(_numbers_part, data.X, span, spell)
            runs.append(in_blocks(write, len(data), data.X.shape[1]))
        elif is_frame:
            runs += [_frame_words(column, spell) for _, column in data.X.iloc[:, span].items()]
        else:
            write = partial(_words_part, data.X, span, _spellings(values, spell))
            runs.append(in_blocks(write, len(data), data.X.shape[1]))
        start = span.stop
    return runs


def _words_of(is_frame: bool, column: Column) -> tuple[str, ...] | None:
    """None for a column of numbers. In a matrix, the values 0, 1, 2, ... are their own codes."""
    is_coded = not is_frame and column.values == tuple(map(str, range(len(column.values))))
    return None if column.kind == "numeric" or is_coded else column.values


def _numbers_part(X: Any, span: slice, spell: Spelling, rows: slice) -> list[str]:
    return number_lines(_block(X, rows, span), spell)


def _words_part(X: Any, span: slice, words: np.ndarray, rows: slice) -> list[str]:
    codes = np.fmax(_block(X, rows, span), -1).astype(int)
    return [",".join(row) for row in words[codes].tolist()]


def _block(X: Any, rows: slice, span: slice) -> np.ndarray:
    if hasattr(X, "iloc"):
        return X.iloc[rows, span].to_numpy(float, na_value=np.nan)
    return X[rows, span].toarray() if hasattr(X, "toarray") else X[rows, span]


def _frame_words(column: Any, spell: Spelling) -> Iterator[str]:
    codes, distinct = column.factorize()
    return iter(_spellings(distinct.tolist(), spell)[codes])


def _spellings(values: Iterable[Any], spell: Spelling) -> np.ndarray:
    """The text for each code. A missing value has the code -1."""
    return np.array([*map(spell, values), spell(None)], object)
