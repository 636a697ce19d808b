"""CSV and TSV."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from mlplug.data import limits
from mlplug.data.files import read_text
from mlplug.data.names import listing
from mlplug.data.options import Options
from mlplug.data.safe_csv import unprotect
from mlplug.data.sheets import layout
from mlplug.data.sheets.columns import Sheet
from mlplug.data.table import Table
from mlplug.errors import DataError

logger = logging.getLogger(__name__)

_SEPARATORS = "\t;,|"  # On a tie, the one that is rarer within a field wins.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?$', re.IGNORECASE | re.MULTILINE)
_PADDED_QUOTE = r'(?:^|(?<={0})) *("(?:[^"]|"")*+") *(?={0}|$)'


def read_delimited(path: Path, options: Options) -> Table:
    text, separator = read_text(path, options.encoding), options.separator
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1]
    if separator is None:
        top = text[: text.find("\n", 2**20) + 1 or None]
        separator = max(_SEPARATORS, key=lambda candidate: _fit(top, candidate, options))
    rows = _data_rows(_all_rows(text, separator, str(path)), str(path), options)
    cells = layout.split_columns(rows, str(path), options)
    return Sheet(cells, options, point_is_usual=separator != ";").table()


def _data_rows(rows: list[layout.Row], file: str, options: Options) -> list[layout.Row]:
    """The rows with content. In rows to predict, whose order counts, an empty one may matter."""
    filled = [row for row in rows if layout.has_content(row[1])]
    if options.like is None or not filled or len(filled) == len(rows):
        return filled
    if all(len(fields) == 1 for _, fields in rows):  # Here `""` is an empty document.
        return rows[rows.index(filled[0]) :]
    inner = rows[rows.index(filled[0]) : rows.index(filled[-1])]
    if empty := [str(line) for line, fields in inner if not layout.has_content(fields)]:
        logger.warning("%s: lines of empty cells are left out: %s.", file, listing(empty))
    return filled


def _all_rows(text: str, separator: str, file: str) -> list[layout.Row]:
    try:
        return list(_rows(text, separator, file, strict=True))
    except DataError:
        if separator == "\t":  # Most programs that write TSV give quotes no meaning.
            return list(_rows(text, separator, file, quoting=csv.QUOTE_NONE))
    unpadded = re.sub(_PADDED_QUOTE.format(re.escape(separator)), r"\1", text, flags=re.MULTILINE)
    return list(_rows(unpadded, separator, file, strict=True))


def _rows(text: str, separator: str, file: str = "", **dialect: Any) -> Iterator[layout.Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, **dialect)
    line, is_protected = 1, "'" in text
    try:
        for fields in reader:
            if fields:
                yield line, [*map(unprotect, fields)] if is_protected else fields
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a quote is opened and not closed at the end of its field"
        raise DataError(f"{cause} ({error})", file, line) from None


def _fit(text: str, separator: str, options: Options) -> tuple[bool, int]:
    """Whether a header has the names expected, and how many rows are as wide as the header."""
    filled = (row for row in _rows(text, separator) if layout.has_content(row[1]))
    rows = list(islice(filled, layout.TOP))
    if not rows:
        return False, 0
    named = layout.named_header(rows, options)
    start = layout.likely_header(rows) if named is None else named
    width = len(rows[start][1])
    if width == 1:
        return named is not None, int(separator == ",")
    return named is not None, 1 + sum(len(fields) == width for _, fields in rows[start:])
