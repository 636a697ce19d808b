"""From the columns of a sheet to a table."""

import logging
from collections import Counter
from functools import cached_property

import numpy as np

from mlplug.data.labels import find_labels
from mlplug.data.names import Names, listing
from mlplug.data.options import Column, Options
from mlplug.data.sheets import kinds
from mlplug.data.sheets.cells import Cells
from mlplug.data.sheets.numbers import plain_numbers, proven_mark, read_numbers
from mlplug.data.table import Table
from mlplug.errors import DataError

logger = logging.getLogger(__name__)


class Sheet:
    """point_is_usual: whether 1.234 holds decimals when no other number says so."""

    def __init__(self, cells: list[Cells], options: Options, point_is_usual: bool = True) -> None:
        self.cells, self.options, self.point_is_usual = cells, options, point_is_usual
        self.file = cells[0].file
        self.names = Names([column.name for column in cells], self.file)
        self.wanted = self._wanted()

    def _wanted(self) -> dict[int, Column]:
        """The columns whose kind is settled. What is no feature stays as it was written."""
        names, options = self.names, self.options
        text = Column("", "text")
        wanted = {} if options.like is None else dict.fromkeys(range(len(self.cells)), text)
        for pattern, kind in options.kinds.items():
            wanted |= dict.fromkeys(names.matching(pattern), Column("", kind))
        for pattern in options.unused:
            wanted |= dict.fromkeys(names.matching(pattern), text)
        if options.weights is not None:
            wanted |= dict.fromkeys(names.matching(options.weights), Column(""))
        for column in options.like or ():
            if (place := names.get(column.name)) is not None:
                wanted[place] = column
        if options.labels is not None:
            wanted |= dict.fromkeys(find_labels(names, options.labels), text)
        return wanted

    def table(self) -> Table:
        for name, count in Counter(self.names.names).most_common(1):
            if count > 1:
                raise DataError(f"{count} columns are named {name!r}: rename them", self.file)
        lines = self.cells[0].lines
        columns, values = [], np.empty((len(lines), len(self.cells)), order="F")
        identifiers = []
        for place, cells in enumerate(self.cells):
            column, coded = self._convert(cells, self.wanted.get(place))
            if place not in self.wanted and kinds.is_identifier(column, coded, is_first=place == 0):
                identifiers.append(cells.name)
                column, coded = kinds.as_text(cells)
            columns.append(column)
            values[:, place] = coded
        if identifiers:
            logger.warning(
                "%s: left out as identifiers: %s. To use one, give its kind: kinds={%r: 'nominal'} "
                "(--nominal or --numeric).",
                *(self.file or "frame", listing(identifiers), identifiers[0]),
            )
        origins = [(self.file, lines)]
        return Table(columns, values, origins, np.ones(len(lines)), identifiers=identifiers)

    def _convert(self, cells: Cells, wanted: Column | None) -> tuple[Column, np.ndarray]:
        if wanted is None and (cells.categories is not None or kinds.is_named_as_code(cells)):
            wanted = Column(cells.name, "nominal")
        if wanted is None or wanted.kind == "numeric":
            values = self._numbers(cells, required=wanted is not None)
            if values is not None:
                return Column(cells.name), values
            wanted = Column(cells.name, kinds.kind_of_words(cells))
        if wanted.kind == "text":
            return kinds.as_text(cells)
        return kinds.as_nominal(cells, wanted.values or cells.categories or ())

    def _numbers(self, cells: Cells, required: bool) -> np.ndarray | None:
        if (plain := plain_numbers(cells, self.options.decimal)) is not None:
            return plain
        cells = cells.without_unit()
        mark = self.options.decimal or proven_mark(cells) or self._mark
        numbers = read_numbers(cells, mark, self.point_is_usual and "," not in self._marks)
        return kinds.as_numbers(cells, numbers, self.options.date_format, required)

    @cached_property
    def _marks(self) -> set[str | None]:
        """The decimal marks that the sheet's numbers prove."""
        numeric = [
            cells
            for place, cells in enumerate(self.cells)
            if self.wanted.get(place, Column("")).kind == "numeric" and cells.raw.dtype != float
        ]
        return {proven_mark(cells) for cells in numeric} - {None}

    @property
    def _mark(self) -> str | None:
        return next(iter(self._marks)) if len(self._marks) == 1 else None
