"""A CSV file that is edited cell by cell, and written back in the dialect that it came in."""

import codecs
import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

FORMULA_START = re.compile(r"\s*[=+\-@]")

type Row = list[str]


class Spreadsheet:
    """The header is the first row, under a comma, semicolon or tab, for which `is_header` holds."""

    def __init__(
        self, path: Path, data: bytes, is_header: Callable[[Row], bool], expected: str
    ) -> None:
        self.path, self.data = path, data
        self._encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            text = data.decode(self._encoding)
        except UnicodeDecodeError as error:
            raise ValueError(f'{path} is not in UTF-8: save it as "CSV UTF-8"') from error
        candidates = []
        for delimiter in ",;\t":
            try:
                rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
            except csv.Error as error:
                raise ValueError(f"{path} cannot be read as CSV: {error}") from error
            headers = [i for i, row in enumerate(rows) if len(row) > 1 and is_header(row)]
            candidates += [(len(rows[index]), delimiter, index, rows) for index in headers[:1]]
        if not candidates:
            raise ValueError(f"{path} has no column {expected}")
        _, self._delimiter, index, self._all_rows = max(candidates, key=lambda each: each[0])
        self.header, self.rows = self._all_rows[index], self._all_rows[index + 1 :]
        self._preamble = self._all_rows[:index]
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._quote_all = text.startswith(f'"{self.header[0]}"{self._delimiter}"')

    def find_column(self, name: str) -> int | None:
        names = [cell.strip().casefold() for cell in self.header]
        return names.index(name.strip().casefold()) if name.strip().casefold() in names else None

    def get_cell(self, row: Row, name: str) -> str:
        index = self.find_column(name)
        return row[index].strip() if index is not None and index < len(row) else ""

    def set_cell(self, row: Row, name: str, value: str | float | None) -> None:
        index = self.find_column(name)
        assert index is not None
        row += [""] * (max(index + 1, len(self.header)) - len(row))
        if isinstance(value, str):
            row[index] = f"'{value}" if FORMULA_START.match(value) else value
        else:
            text = "" if value is None else f"{value:g}"
            row[index] = text.replace(".", ",") if self._delimiter == ";" else text

    def add_columns(self, names: Sequence[str]) -> None:
        """Append the missing columns, to the right of any cell that has no header."""
        if missing := [name for name in names if self.find_column(name) is None]:
            width = max(map(len, [self.header, *self.rows]))
            self.header += [""] * (width - len(self.header)) + missing

    def encode_rows(self, rows: Sequence[Row]) -> bytes:
        text = io.StringIO()
        quoting = csv.QUOTE_ALL if self._quote_all else csv.QUOTE_MINIMAL
        options = {"delimiter": self._delimiter, "lineterminator": self._newline}
        csv.writer(text, quoting=quoting, **options).writerows(rows)  # type: ignore[arg-type]
        return text.getvalue().encode(errors="replace")

    def encode(self) -> bytes:
        return "".encode(self._encoding) + self.encode_rows(
            [*self._preamble, self.header, *self.rows]
        )


def parse_number(cell: str) -> float | None:
    """Return the number in `cell`, with a decimal point or comma, or None.

    >>> parse_number("4,5"), parse_number(" 4 "), parse_number("good")
    (4.5, 4.0, None)
    """
    try:
        number = float(unicodedata.normalize("NFKC", cell).replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
