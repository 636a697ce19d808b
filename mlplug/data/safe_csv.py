"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from types import SimpleNamespace
from typing import Any, TextIO

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")
_FIELDS = csv.writer(SimpleNamespace(write=str), lineterminator="\n")  # It returns its rows.


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> protect("=1+1"), protect("-1.5"), protect("plain")
    ("'=1+1", '-1.5', 'plain')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text


def cell(value: Any) -> str:
    """A value as one field. None and NaN are empty."""
    if value is None or value != value:
        return ""
    text = protect(str(value)).replace("\r\n", "\n").replace("\r", "\n")
    return _FIELDS.writerow([text, ""]).removesuffix(",\n")


def write_csv(stream: TextIO, header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """Write to a stream that was opened with ``newline=""``.

    A row's parts are written as they are: each is a field from `cell`, or a run of such fields.
    """
    for parts in chain([map(cell, header)], rows):
        stream.write((",".join(parts) or '""') + "\n")
