"""Finds the columns that a user names."""

import difflib
import fnmatch
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from mlplug.errors import DataError


def fold(name: str) -> str:
    """A name without the differences that people overlook: case, padding, how accents are coded."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listing(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(name if len(name) <= 40 else f"{name[:40]}…" for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")


class Names:
    """The names of a file's columns. An exact name wins over one that is spelt loosely."""

    def __init__(self, names: Sequence[str], file: str | None) -> None:
        self.names, self.file = names, file
        self._exact = {name: place for place, name in enumerate(names)}

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, name in enumerate(self.names):
            places[fold(name)].append(place)
        return dict(places)

    def get(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        places = self._loose.get(fold(name), [])
        return places[0] if len(places) == 1 else None

    def find(self, name: str) -> int:
        if (place := self.get(name)) is not None:
            return place
        close = difflib.get_close_matches(name, self.names[:5000], n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"there are {listing(self.names)}"
        raise DataError(f"there is no column {name!r}; {hint}", self.file)

    def matching(self, pattern: str) -> list[int]:
        """The column of that name; else those that fit a shell pattern, or a list with commas."""
        if (place := self.get(pattern)) is not None:
            return [place]
        fitting = fnmatch.filter(self._loose, fold(pattern))
        if not fitting and "," in pattern:
            return [place for part in pattern.split(",") for place in self.matching(part)]
        return [place for name in fitting for place in self._loose[name]]

    def select(self, patterns: str | Iterable[str]) -> list[int]:
        """The columns of some names or patterns, in the file's order. Each must fit one."""
        places: set[int] = set()
        for pattern in [patterns] if isinstance(patterns, str) else map(str, patterns):
            is_list = "," in pattern and self.get(pattern) is None
            for part in pattern.split(",") if is_list else [pattern]:
                places.update(self.matching(part) or [self.find(part)])
        return sorted(places)
