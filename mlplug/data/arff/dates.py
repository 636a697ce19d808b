"""Dates in the patterns of Java's SimpleDateFormat, as milliseconds since 1970."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PIECE = re.compile(r"'(?:[^']|'')+'|''|([A-Za-z])\1*|.")
_DIRECTIVES = {
    **{"y": "%Y", "yy": "%y", "yyy": "%Y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d"},
    **{"D": "%j", "E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S"},
    **{"S": "%f", "z": "%Z", "Z": "%z", "X": "%z"},
}


def date_reader(pattern: str) -> Callable[[str], float]:
    """A function that reads such dates. One that names no time zone is taken as UTC.

    >>> date_reader("d MMM yyyy 'at' HH:mm")("2 Jan 1970 at 00:01")
    86460000.0
    """
    layout = _PIECE.sub(_directive, pattern)
    # Java starts from 1970 where Python starts from 1900.
    year, layout = ("", layout) if "%y" in layout.lower() else ("1970 ", f"%Y {layout}")

    def read(text: str) -> float:
        text = year + text
        if layout.endswith("%f"):  # Java counts milliseconds: to it, ".5" is five of them.
            text = re.sub(r"(?<!\d)\d{1,2}$", lambda digits: digits[0].zfill(3), text)
        moment = _parse_start(text, layout)
        if "%y" in layout and moment.year > datetime.now().year + 20:  # Java's century.
            moment = moment.replace(year=moment.year - 100)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / timedelta(milliseconds=1)

    return read


def _parse_start(text: str, layout: str) -> datetime:
    """Java ignores what follows a date, unless it is one more digit."""
    try:
        return datetime.strptime(text, layout)
    except (ValueError, re.error) as error:
        _, _, rest = str(error).partition("unconverted data remains: ")
        if not rest or rest[0].isdigit():
            raise ValueError(text) from None
        return datetime.strptime(text.removesuffix(rest), layout)


def _directive(match: re.Match[str]) -> str:
    piece = match[0]
    if not match[1]:
        literal = piece[1:-1] if len(piece) > 2 else piece
        return literal.replace("''", "'").replace("%", "%%")
    for length in range(len(piece), 0, -1):
        if piece[:length] in _DIRECTIVES:
            return _DIRECTIVES[piece[:length]]
    raise ValueError(f"the date pattern letter {piece[0]!r} is not supported")
