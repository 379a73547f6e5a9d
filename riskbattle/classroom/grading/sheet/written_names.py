"""Checking that the names which `grade` wrote in the marks CSV read back as they were written.

A spreadsheet program may save the CSV in a legacy code page, which the file does not identify, and
may reformat a cell that looks like a number.
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..spreadsheet import SAVE_AS_UTF8_ADVICE, Row, Spreadsheet, replace_cells

CODE_PAGES = "mac_roman", *(f"cp{number}" for number in range(1250, 1259))  # Excel's own
SCIENTIFIC_NOTATION = re.compile(r"\d([.,]\d+)?E\+\d+")  # example: "1.23457E+11"
# What a wrong code page makes of one non-ASCII character. Examples for "Ł": "L", "_", "£", "Å\x81"
GARBLED_CHARACTER = r"(?:[A-Za-z?_]|[^\x00-\x7f]{1,4})"
MAX_QUOTED_LENGTH = 40


class WrittenNames(NamedTuple):
    """The text that `grade` may have written in the `submission` and `student_name` columns."""

    labels: Collection[str]
    student_names: Collection[str]


def get_label(row: Row) -> str:
    """Return the label of `row`, which is the last path component in its `submission` cell."""
    return row["submission"].rpartition("/")[2]


def validate_encoding(sheet: Spreadsheet, names: WrittenNames) -> None:
    """Raise ValueError if `sheet` may have been decoded with the wrong code page.

    A file that is not in Unicode was decoded as Windows-1252. That is safe only if every other
    code page either misreads one of the `names` in the file, or gives the same text.
    """
    encoding = sheet.dialect.encoding
    if encoding.startswith("utf"):
        return
    cells = _list_non_ascii_cells(sheet)
    name_cells = {cell for cell in cells if _is_written_name(cell, names)}
    for code_page in CODE_PAGES:
        changed_cells = [cell for cell in cells if _reinterpret(cell, encoding, code_page) != cell]
        if changed_cells and name_cells.isdisjoint(changed_cells):
            raise ValueError(
                f"{sheet.path} is not saved as Unicode, so {changed_cells[0][:MAX_QUOTED_LENGTH]!r}"
                f" may be misread. Nothing was changed: {SAVE_AS_UTF8_ADVICE}"
            )


def restore_labels(sheet: Spreadsheet, labels: Collection[str]) -> Spreadsheet:
    """Return `sheet` with each lossy copy of one of `labels` replaced by that label.

    Raise ValueError for a label that is garbled, or that is a lossy copy of several.
    """
    missing_labels = sorted(set(labels) - set(map(get_label, sheet.rows)))
    rows = []
    for row in sheet.rows:
        label = get_label(row)
        if label and label not in labels:
            original = _find_original_label(label, missing_labels, sheet.path)
            if original:
                row = replace_cells(row, {"submission": original})
        rows.append(row)
    return replace(sheet, rows=rows)


def is_lossy_copy(cell: str, text: str) -> bool:
    """Return whether `cell` is `text`, as a spreadsheet program may save it.

    A number may lose its leading zeros or its last digits. A non-ASCII character may become "?".
    An accent may become a separate character, and an apostrophe a curly one.

    >>> is_lossy_copy("7", "007"), is_lossy_copy("?ukasz", "Łukasz"), is_lossy_copy("?o", "Bo")
    (True, True, False)
    """
    if text.isascii() and text.isdecimal():
        return cell in (text, str(int(text))) or bool(SCIENTIFIC_NOTATION.fullmatch(cell))
    cell = _normalize_typography(cell)
    text = _normalize_typography(text)
    return len(cell) == len(text) and all(map(_is_lossy_character, cell, text))


def _is_written_name(cell: str, names: WrittenNames) -> bool:
    return any(is_lossy_copy(cell, name) for name in (*names.labels, *names.student_names))


def _reinterpret(text: str, encoding: str, other_encoding: str) -> str:
    return text.encode(encoding, "replace").decode(other_encoding, "replace")


def _normalize_typography(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("’", "'")


def _is_lossy_character(saved: str, original: str) -> bool:
    return saved == original or (saved == "?" and not original.isascii())


def _is_garbled_copy(cell: str, text: str) -> bool:
    """Return whether `cell` differs from `text` only at the non-ASCII characters of `text`."""
    if text.isascii():
        return False
    pattern = ""
    for character in text:
        pattern += re.escape(character) if character.isascii() else GARBLED_CHARACTER
    return bool(re.fullmatch(pattern, cell))


def _find_original_label(label: str, missing_labels: list[str], csv_path: Path) -> str | None:
    """Return the one of `missing_labels` that was saved as `label`, or None if none was."""
    candidates = [original for original in missing_labels if is_lossy_copy(label, original)]
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        candidates = [original for original in missing_labels if _is_garbled_copy(label, original)]
    if not candidates:
        return None
    raise ValueError(
        f'the submission "{label}" in {csv_path} may be {" or ".join(candidates)}. Nothing was '
        'changed: type the right name in that cell, and save the file as "CSV UTF-8"'
    )


def _list_non_ascii_cells(sheet: Spreadsheet) -> list[str]:
    cells = list(sheet.header)
    for title_row in sheet.title_rows:
        cells += title_row
    for row in sheet.rows:
        cells += row.cells
    return [cell for cell in cells if not cell.isascii()]
