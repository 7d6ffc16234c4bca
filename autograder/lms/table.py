"""Reads a table of people from a CSV file or a workbook, and writes one back."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from autograder.model.errors import GraderError

MOST_MEGABYTES = 20
_ROWS_ABOVE_HEADER = 50
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

csv.field_size_limit(MOST_MEGABYTES * 1_000_000)  # A student's online text is one cell.


def slug(title: str) -> str:
    """A title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", title).casefold()


@dataclass(eq=False)
class TableRow:
    line: int
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        is_there = column is not None and column < len(self.cells)
        return self.cells[column or 0].strip() if is_there else ""

    @cached_property
    def slugs(self) -> list[str]:
        return list(map(slug, self.cells))


@dataclass(frozen=True)
class Table:
    path: Path
    header: TableRow
    rows: list[TableRow]
    """Those below the header that are not empty."""
    separator: str = ","
    encoding: str = "utf-8"
    start: bytes = b""
    """Its byte order mark."""

    def column(self, *slugs: str) -> int | None:
        """The first with one of these titles."""
        return next((at for at, title in enumerate(self.header.slugs) if title in slugs), None)

    def at(self, row: TableRow) -> str:
        return f"{self.path}, line {row.line}"

    def written(self, rows: Iterable[Sequence[str]]) -> bytes:
        """These rows, saved as this table was."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows(rows)
        return self.start + text.getvalue().encode(self.encoding, "xmlcharrefreplace")


IsHeader = Callable[[TableRow, Sequence[TableRow]], bool]
"""Asked of a row, with the one below it if there is one."""


def read_table(path: Path, is_header: IsHeader) -> Table | None:
    """None if no row near the top is a header."""
    with path.open("rb") as file:
        data = file.read(MOST_MEGABYTES * 1_000_000 + 1)
    if len(data) > MOST_MEGABYTES * 1_000_000:
        raise GraderError(f"{path} passes the limit of {MOST_MEGABYTES} MB for a roster.")
    if data.startswith(_WORKBOOK_STARTS):
        rows = _workbook_rows(path)
        header = _header(rows, is_header)
        return Table(path, header, rows[rows.index(header) + 1 :]) if header else None

    from bs4.dammit import UnicodeDammit  # Slow, and most runs read no roster.

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if "\0" in text or not data.endswith(body := text.encode(encoding, "replace")):
        raise GraderError(f'{path} is not text in a known encoding. Save it as "CSV UTF-8".')
    # The right separator is the one that gives the widest header.
    headers = {sign: _header(_csv_rows(path, text, sign), is_header) for sign in ",;\t|"}
    widths = {sign: len(header.cells) for sign, header in headers.items() if header}
    separator = max(widths, key=widths.__getitem__, default=",")
    if not (header := headers[separator]):
        return None
    rows = [row for row in _csv_rows(path, text, separator, strict=True) if row.line > header.line]
    return Table(path, header, rows, separator, encoding, data.removesuffix(body))


def _header(rows: Iterable[TableRow], is_header: IsHeader) -> TableRow | None:
    top = list(islice(rows, _ROWS_ABOVE_HEADER))
    return next((row for at, row in enumerate(top) if is_header(row, top[at + 1 : at + 2])), None)


def _csv_rows(path: Path, text: str, separator: str, strict: bool = False) -> Iterator[TableRow]:
    source = io.StringIO(text, newline="")
    reader, line = csv.reader(source, delimiter=separator, strict=strict, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield TableRow(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise GraderError(f"{path}, line {line}: a quotation mark is not closed.") from None


def _workbook_rows(path: Path) -> list[TableRow]:
    """Of its first sheet. Every cell of a merged range has the range's value."""
    import openpyxl

    try:
        with ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > 5e6 * MOST_MEGABYTES:
                raise GraderError(f"{path} unpacks past {5 * MOST_MEGABYTES} MB.")
        sheet = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), data_only=True).worksheets[0]
    except GraderError:
        raise
    except Exception:
        raise GraderError(
            f'{path} is not a workbook that can be read. Save it as .xlsx or as "CSV UTF-8".'
        ) from None
    for merged in list(sheet.merged_cells.ranges):
        sheet.unmerge_cells(str(merged))
        for row, column in merged.cells if merged.min_col == merged.max_col else ():
            sheet.cell(row, column, sheet.cell(merged.min_row, merged.min_col).value)
    values = enumerate(sheet.iter_rows(values_only=True), 1)
    rows = (TableRow(n, ["" if v is None else str(v) for v in cells]) for n, cells in values)
    return [row for row in rows if any(map(str.strip, row.cells))]
