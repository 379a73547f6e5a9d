"""Reading a gradebook export: the column to fill, and that column's maximum."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..spreadsheet import (
    Row,
    Spreadsheet,
    index_columns,
    normalize_heading,
    parse_number,
    parse_spreadsheet,
)

MAX_LISTED_HEADINGS_LENGTH = 1_000  # characters
CANVAS_MAXIMA_LABEL = "Points Possible"  # Canvas does not translate it
# Examples: "risk [total pts: 40 score] |66" (Blackboard), "<numeric maxpoints:40>" (Brightspace)
MAXIMUM_IN_HEADING = re.compile(r"(?:total pts|maxpoints):\D*([\d.,]+)")
# Example: "percentage" in "risk [total pts: 40 percentage] |66"
BLACKBOARD_DISPLAY_TYPE = re.compile(r"\[total pts:\D*[\d.,]+\s+([^\]]+)\]")
# The first cell of a row in Moodle's worksheet. Examples: "Participant 12", "Teilnehmer/in12"
MOODLE_PARTICIPANT = re.compile(r"(?P<word>\D+)(?P<id>\d+)\s*")
AMBIGUOUS_NUMBER = re.compile(r".*[.,]\d{3}")  # example: "1,000", which is 1 in many languages


class Export(NamedTuple):
    """A gradebook export, with the command's options for it."""

    sheet: Spreadsheet
    column: str  # the normalized heading of the column to fill
    out_of: float | None  # the value of --out-of


class Scale(NamedTuple):
    """How a grade is written in the column to fill."""

    maximum: float
    decimal_point: str


def read_export(path: Path, column_text: str, out_of_text: str | None = None) -> Export:
    """Read the export at `path`, and find the column whose heading contains `column_text`.

    Raise ValueError unless that is exactly one column, which holds points, or if `out_of_text`
    is given and is not a positive number.
    """
    out_of = _parse_maximum(out_of_text or "")
    if out_of_text and not out_of:
        raise ValueError(f"--out-of must be a positive number, such as 100, not {out_of_text!r}")
    query = normalize_heading(column_text)
    sheet = parse_spreadsheet(path, path.read_bytes(), lambda heading: query in heading)
    column = _find_column(sheet, column_text)
    _validate_display_type(path, column)
    return Export(sheet, column, out_of)


def find_scale(export: Export, is_moodle: bool) -> Scale:
    """Return the scale of `export`'s column. `is_moodle` says that it is a Moodle worksheet.

    Raise ValueError if neither the export nor --out-of gives a maximum, or if they disagree.
    """
    path = export.sheet.path
    cells = set(_iterate_maximum_cells(export, is_moodle)) - {""}
    cell = cells.pop() if len(cells) == 1 else ""
    stated_maximum = _parse_maximum(cell)
    if stated_maximum and export.out_of and stated_maximum != export.out_of:
        raise ValueError(
            f"--out-of is {export.out_of:g}, but {path} states {stated_maximum:g}: "
            "leave --out-of out"
        )
    maximum = stated_maximum or export.out_of
    if not maximum:
        raise ValueError(f"{path} does not state one maximum for the column: add --out-of N")
    if separator := re.search("[.,]", cell):
        return Scale(maximum, decimal_point=separator[0])
    return Scale(maximum, export.sheet.dialect.decimal_point)


def is_maxima_row(row: Row) -> bool:
    """Return whether `row` is the one in which Canvas states each column's maximum."""
    return any(cell.strip() == CANVAS_MAXIMA_LABEL for cell in row.cells)


def _find_column(sheet: Spreadsheet, column_text: str) -> str:
    query = normalize_heading(column_text)
    headings = [normalize_heading(heading) for heading in sheet.header]
    if query in headings:
        matches = [heading for heading in headings if heading == query]
    else:
        matches = [heading for heading in headings if query in heading]
    if len(matches) == 1:
        return matches[0]
    problem = f"{len(matches)} columns" if matches else "no column"
    choices = ", ".join(map(repr, matches or headings))[:MAX_LISTED_HEADINGS_LENGTH]
    raise ValueError(f'--column "{column_text}" matches {problem} of {sheet.path}: {choices}')


def _validate_display_type(path: Path, column: str) -> None:
    """Raise ValueError if `column` is one that Blackboard displays as anything but points."""
    match = BLACKBOARD_DISPLAY_TYPE.search(column)
    if match and match[1] != "score":
        raise ValueError(
            f"the column {column!r} of {path} is displayed as {match[1]}, so Blackboard may "
            "misread points in it: set the column's primary display to Score, and export it again"
        )


def _iterate_maximum_cells(export: Export, is_moodle: bool) -> Iterator[str]:
    """Yield each text in which a platform states the maximum of `export`'s column."""
    yield from MAXIMUM_IN_HEADING.findall(export.column)
    next_index = index_columns(export.sheet.header)[export.column] + 1
    for row in export.sheet.rows:
        yield row["maximum grade"]
        if is_maxima_row(row):
            yield row[export.column]
        elif is_moodle and next_index < len(row.cells) and _is_participant_row(row):
            yield row.cells[next_index].strip()  # its heading is in the site's language


def _is_participant_row(row: Row) -> bool:
    return bool(MOODLE_PARTICIPANT.fullmatch(row.cells[0]))


def _parse_maximum(text: str) -> float | None:
    return None if AMBIGUOUS_NUMBER.fullmatch(text) else parse_number(text)
