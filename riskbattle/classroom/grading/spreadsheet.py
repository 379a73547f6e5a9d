"""A CSV file that is edited cell by cell, and written back in the dialect that it came in."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

lazy from bs4 import UnicodeDammit

FORMULA_START = r"(?='*\s*[=+\-@])"


class Spreadsheet:
    """The header is the fullest row with a heading that matches `pattern`, under any delimiter."""

    def __init__(self, path: Path, text: str, pattern: str) -> None:
        def rank_header(cells: list[str]) -> tuple[bool, int]:
            return bool(re.search(pattern, "\n".join(cells).casefold())), sum(map(bool, cells))

        self.path = path
        try:
            tables = {
                delimiter: list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
                for delimiter in "\t;,"
            }
        except csv.Error as error:
            raise ValueError(f"{path} cannot be read as CSV: {error}") from error
        headers = {key: max(tables[key], key=rank_header, default=[]) for key in tables}
        self.delimiter = max(headers, key=lambda delimiter: rank_header(headers[delimiter]))
        self.header, table = headers[self.delimiter], tables[self.delimiter] or [[]]
        start = table.index(self.header) + 1
        self._preamble, self.rows = table[:start], [Row(self, cells) for cells in table[start:]]
        self.columns: dict[str, int] = {}
        self.index_columns()
        self.decimal_point = "," if self.delimiter == ";" else "."
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._quote_all = bool(re.match(r'"[^"]*"."', text))

    def index_columns(self) -> None:
        for index, heading in enumerate(self.header):
            self.columns.setdefault(heading.strip().casefold(), index)

    def format_csv(self, rows: Sequence[Row] = ()) -> str:
        """Return `rows` or, by default, the whole file."""
        table = [row.cells for row in rows] or self._preamble + [row.cells for row in self.rows]
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.delimiter,
            lineterminator=self._newline,
            quoting=csv.QUOTE_ALL if self._quote_all else csv.QUOTE_MINIMAL,
        ).writerows(table)
        return text.getvalue()


class Row:
    """Cells by lower-case heading. Text that starts like a formula gets an apostrophe."""

    def __init__(self, sheet: Spreadsheet, cells: list[str]) -> None:
        self.sheet, self.cells = sheet, cells

    def __getitem__(self, column: str) -> str:
        index = self.sheet.columns.get(column, len(self.cells))
        cell = self.cells[index] if index < len(self.cells) else ""
        return re.sub(f"^'{FORMULA_START}", "", cell.strip())

    def __setitem__(self, column: str, value: str | float | None) -> None:
        if isinstance(value, str):
            cell = re.sub(f"^{FORMULA_START}", "'", value)
        else:
            cell = "" if value is None else f"{value:g}".replace(".", self.sheet.decimal_point)
        self.cells += [""] * (len(self.sheet.header) - len(self.cells))
        self.cells[self.sheet.columns[column]] = cell


def decode_csv(data: bytes) -> tuple[str, str]:
    """Return the text without any byte-order mark, and its encoding."""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def degrade_text(text: str) -> str:
    """Return `text` as Excel may save it: in Windows-1252, and a number without leading zeros.

    >>> degrade_text("Łukasz"), degrade_text("007")
    ('?ukasz', '7')
    """
    return re.sub(r"^0+(?=\d+$)", "", text.encode("cp1252", "replace").decode("cp1252"))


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
