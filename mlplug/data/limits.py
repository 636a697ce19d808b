"""The sizes beyond which input is refused. They lie far above what real data needs."""

from mlplug.errors import DataError

FILE_BYTES = 4 * 2**30  # also after decompression
EXPANSION = 500  # of a compressed file, once it has passed FREE_EXPANSION_BYTES
FREE_EXPANSION_BYTES = 256 * 2**20
LINE_BYTES = 64 * 2**20
XML_BYTES = 64 * 2**20
COLUMNS = 5_000_000
SHEET_CELLS = 200_000_000  # of a workbook
DENSE_CELLS = 2_000_000_000  # of Y, and of sparse features that must be made dense


def check(size: int, limit: int, what: str, file: str | None, line: int | None = None) -> None:
    if size > limit:
        raise DataError(f"too many {what}: {size:,}, and the limit is {limit:,}", file, line)
