"""Looking up one value of a dense or sparse matrix, from compiled code."""

from typing import Any, NamedTuple

import numpy as np

from mlplug.estimators import Features
from mlplug.jit import inner_kernel, kernel


class Cells(NamedTuple):
    """A dense matrix, flattened, or a CSR matrix with a bit filter that spots most zeros.

    filter: for each row, bit (column mod the number of bits) is set where a value is stored.
        It has no rows for a dense matrix.
    """

    values: np.ndarray
    width: int
    starts: np.ndarray
    columns: np.ndarray
    filter: np.ndarray


_NO_INDICES, _NO_FILTER = np.empty(0, np.int32), np.empty((0, 1), np.uint64)


def cells_of(features: Features) -> Cells:
    matrix: Any = features.values
    if not features.is_sparse:
        return Cells(matrix.ravel(), features.width, _NO_INDICES, _NO_INDICES, _NO_FILTER)
    bits = min(features.width, 64 * matrix.nnz // len(features))
    words = 1 << (bits // 64).bit_length()
    starts, columns = (np.asarray(part, np.int32) for part in (matrix.indptr, matrix.indices))
    return Cells(matrix.data, features.width, starts, columns, _filter(starts, columns, words))


@kernel
def _filter(starts: np.ndarray, columns: np.ndarray, words: int) -> np.ndarray:
    bits = np.zeros((len(starts) - 1, words), np.uint64)
    for row in range(len(bits)):
        for column in columns[starts[row] : starts[row + 1]]:
            bits[row, (column >> 6) & (words - 1)] |= np.uint64(1) << np.uint64(column & 63)
    return bits


@inner_kernel
def value_at(cells: Cells, row: int, column: int) -> float:
    if len(cells.filter) == 0:
        return cells.values[np.uint64(row * cells.width + column)]
    word = cells.filter[np.uint64(row), np.uint64((column >> 6) & (cells.filter.shape[1] - 1))]
    if not (word >> np.uint64(column & 63)) & np.uint64(1):
        return 0.0
    place, length = np.int64(cells.starts[row]), cells.starts[row + 1] - cells.starts[row]
    while length > 1:
        half = length >> 1
        place += half * (cells.columns[np.uint64(place + half)] <= column)
        length -= half
    return cells.values[place] if cells.columns[place] == column else 0.0
