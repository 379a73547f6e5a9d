"""A CSV file as immutable data. The marks CSV and a gradebook export are both read here."""

import codecs
import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

lazy from bs4 import UnicodeDammit

DELIMITERS = "\t", ";", ","
BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
WORKBOOK_SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # .xlsx, .ods or .numbers; binary .xls
SAVE_AS_UTF8_ADVICE = 'open it in your spreadsheet program, and save it as "CSV UTF-8"'
# A spreadsheet program runs such a cell as a formula. Examples: "=1+1", "-A1", "'=1+1"
FORMULA = re.compile(r"'*\s*[=+\-@]")
TWO_QUOTED_CELLS = re.compile(r'"[^"]*"."')  # example: the start of "Last","First"

type HeadingTest = Callable[[str], bool]


class Dialect(NamedTuple):
    """How a CSV file was saved."""

    encoding: str
    has_byte_order_mark: bool
    delimiter: str
    newline: str
    quotes_all_cells: bool

    @property
    def decimal_point(self) -> str:
        """A comma if the delimiter is a semicolon, as spreadsheet programs pair them."""
        return "," if self.delimiter == ";" else "."


@dataclass(frozen=True)
class Row:
    """A row below the header. `row[column]` is the text in a column, or "" if there is none."""

    column_indexes: Mapping[str, int]  # by normalized heading
    cells: Sequence[str] = ()

    def __getitem__(self, column: str) -> str:
        index = self.column_indexes.get(column, len(self.cells))
        if index >= len(self.cells):
            return ""
        cell = self.cells[index].strip()
        return cell.removeprefix("'") if FORMULA.match(cell) else cell


@dataclass(frozen=True)
class Spreadsheet:
    """The whole content of a CSV file."""

    path: Path
    data: bytes  # the file as it was last read or written; empty if it does not exist
    dialect: Dialect
    title_rows: Sequence[Sequence[str]]  # those above the header
    header: Sequence[str]
    rows: Sequence[Row]


def parse_spreadsheet(path: Path, data: bytes, is_key_heading: HeadingTest) -> Spreadsheet:
    """Parse `data`, which is the content of `path`.

    The header is the fullest row, under any delimiter, with a cell whose normalized text passes
    `is_key_heading`. Raise ValueError if `data` is not CSV.
    """
    if data.startswith(WORKBOOK_SIGNATURES):
        raise ValueError(f"{path} is a workbook, not a CSV file: {SAVE_AS_UTF8_ADVICE}")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""

    def rank_header(cells: list[str]) -> tuple[bool, int]:
        has_key_heading = any(is_key_heading(normalize_heading(cell)) for cell in cells)
        return has_key_heading, sum(map(bool, cells))

    tables = {delimiter: _split_table(path, text, delimiter) for delimiter in DELIMITERS}
    headers = {delimiter: max(table, key=rank_header) for delimiter, table in tables.items()}
    delimiter = max(DELIMITERS, key=lambda delimiter: rank_header(headers[delimiter]))
    table = tables[delimiter]
    header = headers[delimiter]

    dialect = Dialect(
        encoding=decoded.original_encoding or "utf-8",
        has_byte_order_mark=data.startswith(BYTE_ORDER_MARKS),
        delimiter=delimiter,
        newline="\r\n" if "\r\n" in text else "\n",
        quotes_all_cells=bool(TWO_QUOTED_CELLS.match(text)),
    )
    header_index = table.index(header)
    column_indexes = index_columns(header)
    rows = [Row(column_indexes, cells) for cells in table[header_index + 1 :]]
    return Spreadsheet(path, data, dialect, table[:header_index], header, rows)


def format_spreadsheet(sheet: Spreadsheet) -> str:
    """Return `sheet` as CSV text in its own dialect, without a byte-order mark."""
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=sheet.dialect.delimiter,
        lineterminator=sheet.dialect.newline,
        quoting=csv.QUOTE_ALL if sheet.dialect.quotes_all_cells else csv.QUOTE_MINIMAL,
    )
    writer.writerows(sheet.title_rows)
    writer.writerow(sheet.header)
    writer.writerows(row.cells for row in sheet.rows)
    return text.getvalue()


def normalize_heading(heading: str) -> str:
    """Return the name by which a `Row` is indexed for the column with `heading`."""
    return heading.strip().casefold()


def index_columns(header: Sequence[str]) -> dict[str, int]:
    """Return the index of the first column with each normalized heading in `header`."""
    column_indexes: dict[str, int] = {}
    for index, heading in enumerate(header):
        column_indexes.setdefault(normalize_heading(heading), index)
    return column_indexes


def append_columns(sheet: Spreadsheet, headings: Sequence[str]) -> Spreadsheet:
    """Return `sheet` with an empty column for each of `headings`, after every existing cell."""
    if not headings:
        return sheet
    width = max((len(row.cells) for row in sheet.rows), default=0)
    header = [*_pad_cells(sheet.header, width), *headings]
    column_indexes = index_columns(header)
    rows = [Row(column_indexes, row.cells) for row in sheet.rows]
    return replace(sheet, header=header, rows=rows)


def replace_cells(row: Row, texts: Mapping[str, str]) -> Row:
    """Return `row` with `texts`, by column. Text that starts like a formula gets an apostrophe."""
    cells = _pad_cells(row.cells, max(row.column_indexes.values()) + 1)
    for column, text in texts.items():
        cells[row.column_indexes[column]] = f"'{text}" if FORMULA.match(text) else text
    return Row(row.column_indexes, cells)


def parse_number(cell: str) -> float | None:
    """Return the non-negative number in `cell`, with a decimal point or comma, or None.

    >>> parse_number("4,5"), parse_number(" 4E0 "), parse_number("good"), parse_number("nan")
    (4.5, 4.0, None, None)
    """
    try:
        number = float(unicodedata.normalize("NFKC", cell).replace(",", "."))
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None


def format_number(number: float | None, decimal_point: str = ".") -> str:
    """Return the cell for `number`, written with `decimal_point`. None gives an empty cell."""
    if number is None:
        return ""
    return f"{number:g}".replace(".", decimal_point)


def _split_table(path: Path, text: str, delimiter: str) -> list[list[str]]:
    """Return the rows of `text`. Empty text has one empty row."""
    try:
        table = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise ValueError(f"{path} cannot be read as CSV: {error}") from error
    return table or [[]]


def _pad_cells(cells: Sequence[str], width: int) -> list[str]:
    return [*cells, *[""] * (width - len(cells))]
