"""Dates in a sheet, as milliseconds since 1970 like Weka's."""

import re

import numpy as np
import pandas as pd

from mlplug.data.options import option
from mlplug.data.sheets.cells import Cells
from mlplug.errors import ParameterError

_TIME = r"(?:,?[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AP]M)?\s?(?:Z|UTC|GMT|[+-]\d\d:?\d\d)?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:\d{4}|\d\d)"
_SPELT = rf"(?:[a-z]+,? )?(?:{_DAY}[- ]{_MONTH}|{_MONTH} {_DAY}),?[- ]{_YEAR}"
_CLEAR = re.compile(rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|{_SPELT}){_TIME}", re.IGNORECASE)
_CLOCK = re.compile(r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2{_YEAR}{_TIME}", re.IGNORECASE)


def read_dates(cells: Cells, date_format: str | None) -> np.ndarray:
    """The moment of each distinct value, or NaN. One that names no time zone is taken as UTC."""
    dated = [f"1970-01-01 {text}" if _CLOCK.fullmatch(text) else text for text in cells.texts]
    texts = np.array(cells.texts if date_format else dated, dtype=object)
    moments = np.full(len(texts), np.nan)
    if date_format:
        try:
            moments = _milliseconds(texts, date_format)
        except (ValueError, re.error) as error:
            raise ParameterError(f"date_format is wrong: {error}") from None
    if clear := [i for i in np.flatnonzero(np.isnan(moments)) if _CLEAR.fullmatch(texts[i])]:
        moments[clear] = _milliseconds(texts[clear], "mixed")
    matches = {i: found for i, text in enumerate(texts) if (found := _YEAR_LAST.fullmatch(text))}
    if not date_format and 2 * len(matches) >= max(len(texts) - len(clear), 1):
        day_first = _is_day_first(cells, matches)
        moments[list(matches)] = _milliseconds(texts[list(matches)], "mixed", day_first)
    return moments


def _is_day_first(cells: Cells, matches: dict[int, re.Match[str]]) -> bool:
    day_first = any(int(found[1]) > 12 for found in matches.values())
    month_first = any(int(found[3]) > 12 for found in matches.values())
    if day_first != month_first:
        return day_first
    if not month_first and all(found[2] == "." for found in matches.values()):
        return True  # Nobody writes the month first with points.
    settle = f"pass {option('date_format', '%d/%m/%Y')} or the like"
    raise cells.error(f"may have the day or the month first: {settle}", min(matches))


def _milliseconds(texts: np.ndarray, layout: str, day_first: bool = False) -> np.ndarray:
    moments = pd.to_datetime(texts, format=layout, dayfirst=day_first, utc=True, errors="coerce")
    since = moments - pd.Timestamp("1970-01-01", tz="UTC")
    return np.array(since / pd.Timedelta(milliseconds=1), dtype=float)
