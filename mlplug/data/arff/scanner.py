"""The one pass over the bytes of ARFF rows.

`scan` is one self-contained function, so that it runs both compiled and as it stands: a small file
is read before numba could even be imported.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

NUMBERS = 0  # The domain of numeric columns and of weights.
FINE, OPEN_QUOTE, WRONG_LENGTH, BAD_INDEX, UNORDERED, MISPLACED = range(6)

_NEWLINE, _SPACE, _COMMA, _COMMENT, _OPEN, _CLOSE, _MISSING = b"\n ,%{}?"
_SINGLE, _DOUBLE, _BACKSLASH, _ZERO, _POINT, _MINUS, _PLUS = b"'\"\\0.-+"
_ENDS_WORD = np.array([byte <= _SPACE or byte in b",%{}'\"" for byte in range(256)])
# A whole number below 2^53 over one of these powers is the correctly rounded decimal.
_POWERS = np.array([float(10**exponent) for exponent in range(23)])
_SLOTS = 2**14

_START, _DENSE, _INDEX, _VALUE, _COMPLETE, _WEIGHT, _WEIGHED, _END = range(8)


def scan(data: bytes, domains: np.ndarray) -> tuple[Any, ...]:
    """Split whole lines into cells, and convert the plain decimals among them.

    Any other value becomes a word, which the caller converts once for all the cells that repeat it
    in one domain. `domains` has one entry for each column, and a last one for the row's weight.

    Returns the cells' values, columns and words (-1 for none); the words as (start, end, column,
    line); the rows as (end among the cells, line); whether any row is sparse; and (fault, line,
    detail). Lines count from 0.
    """
    width, most = len(domains) - 1, len(data)
    values, columns = np.empty(most), np.empty(most, np.int32)
    word_of, words = np.empty(most, np.int32), np.empty((most, 4), np.int32)
    rows, recent = np.empty((most, 2), np.int32), np.full(_SLOTS, -1, np.int32)
    n_cells = n_words = n_rows = line = position = detail = 0
    state, column, fault, is_sparse = _START, -1, FINE, False

    while position < len(data) and fault == FINE:
        start, byte = position, data[position]
        position += 1
        if byte == _NEWLINE:
            if state == _DENSE and column + 1 != width:
                fault, detail = WRONG_LENGTH, column + 1
            elif state not in (_START, _DENSE, _COMPLETE, _END):
                fault = MISPLACED
            else:
                if state != _START:
                    rows[n_rows, 0], rows[n_rows, 1] = n_cells, line
                    n_rows += 1
                state, column, line = _START, -1, line + 1
            continue
        if byte <= _SPACE or byte == _COMMA:
            continue
        if byte == _COMMENT:
            while data[position] != _NEWLINE:
                position += 1
            continue
        if byte == _OPEN:
            if state == _START:
                state, is_sparse = _INDEX, True
            elif state == _DENSE and column + 1 != width:
                fault, detail = WRONG_LENGTH, column + 1
            elif state in (_DENSE, _COMPLETE):
                state = _WEIGHT
            else:
                fault = MISPLACED
            continue
        if byte == _CLOSE:
            fault = FINE if state in (_INDEX, _WEIGHED) else MISPLACED
            state = _COMPLETE if state == _INDEX else _END
            continue

        # Find the token's end, and read it as a decimal on the way.
        whole, digits, point, is_decimal = 0, 0, -1, False
        if byte in (_SINGLE, _DOUBLE):
            while data[position] != byte and data[position] != _NEWLINE:
                escapes = data[position] == _BACKSLASH and data[position + 1] != _NEWLINE
                position += 2 if escapes else 1
            if data[position] == _NEWLINE:
                fault = OPEN_QUOTE
                continue
            position += 1
        else:
            position = start + 1 if byte in (_MINUS, _PLUS) else start
            while whole < 2**53:
                digit = data[position] - _ZERO
                if 0 <= digit <= 9:
                    whole, digits = whole * 10 + digit, digits + 1
                elif data[position] == _POINT and point < 0:
                    point = digits
                else:
                    is_decimal = 0 < digits < len(_POWERS) and _ENDS_WORD[data[position]]
                    break
                position += 1
            while not _ENDS_WORD[data[position]]:
                position += 1

        if state == _INDEX:
            if not is_decimal or point >= 0 or byte == _MINUS or whole >= width:
                fault = BAD_INDEX
            elif whole <= column:
                fault, detail = UNORDERED, whole
            state, column = _VALUE, whole
            continue
        if state in (_START, _DENSE):
            state, column = _DENSE, column + 1
            if column >= width:
                continue  # Count on, to tell how long the row is.
        elif state == _VALUE:
            state = _INDEX
        elif state == _WEIGHT:
            state, column = _WEIGHED, width
        else:
            fault = MISPLACED
            continue

        domain, word, value = domains[column], -1, np.nan
        if is_decimal and domain == NUMBERS:
            value = whole / _POWERS[digits - point if point >= 0 else 0]
            value = -value if byte == _MINUS else value
        elif byte != _MISSING or position > start + 1:
            slot = int(domain)
            for index in range(start, position):
                slot = (slot * 131 + data[index]) & (_SLOTS - 1)
            word = recent[slot]
            is_same = word >= 0 and domains[words[word, 2]] == domain
            is_same = is_same and words[word, 1] - words[word, 0] == position - start
            index = 0
            while is_same and index < position - start:
                is_same = data[start + index] == data[words[word, 0] + index]
                index += 1
            if not is_same:
                word = recent[slot] = n_words
                words[word, 0], words[word, 1] = start, position
                words[word, 2], words[word, 3] = column, line
                n_words += 1
        values[n_cells], columns[n_cells], word_of[n_cells] = value, column, word
        n_cells += 1

    cells = values[:n_cells], columns[:n_cells], word_of[:n_cells]
    return cells, words[:n_words], rows[:n_rows], is_sparse, (fault, line, detail)


@cache
def compiled_scan() -> Callable[[bytes, np.ndarray], tuple[Any, ...]]:
    from mlplug.jit import kernel

    return kernel(scan)
