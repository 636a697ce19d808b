"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable
from typing import Any, TextIO

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> protect("=1+1"), protect("-1.5"), protect("plain")
    ("'=1+1", '-1.5', 'plain')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text


def write_csv(stream: TextIO, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write to a stream that was opened with ``newline=""``. None and NaN become empty cells."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # The writer quotes a line feed, but would leave a carriage return to start a new row.
        return protect(value).replace("\r\n", "\n").replace("\r", "\n")
    return None if value != value else value
