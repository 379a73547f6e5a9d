"""Loading and saving the marks CSV, and adding a student's row to it."""

from dataclasses import replace
from pathlib import Path

from riskbattle.common.files import create_file, replace_file, validate_writable

from ..download.layouts import Identity
from ..escaping import escape_controls
from ..grade_report import MARK_COLUMNS, GradeReport
from ..spreadsheet import (
    Row,
    Spreadsheet,
    append_columns,
    format_number,
    format_spreadsheet,
    index_columns,
    parse_spreadsheet,
    replace_cells,
)
from .totals import compute_marks, fill_totals, parse_baseline
from .written_names import (
    WrittenNames,
    get_label,
    is_lossy_copy,
    restore_labels,
    validate_encoding,
)

REQUIRED_COLUMNS = "submission", *MARK_COLUMNS, "total"
IDENTITY_COLUMNS = "student_id", "student_name", "late"  # each is also a field of Identity
COLUMNS = *REQUIRED_COLUMNS, "notes", *IDENTITY_COLUMNS, "final_total", "comment", "computed"
NEW_CSV = ",".join(COLUMNS).encode() + b"\r\n"


def validate_marks_csv(path: Path) -> None:
    """Raise an error if `path` exists and is not a marks CSV that can be written."""
    validate_writable(path)
    _parse_marks_csv(path)


def load_marks(path: Path, names: WrittenNames) -> Spreadsheet:
    """Return the marks CSV at `path` with all of COLUMNS. It has no rows if it does not exist.

    Raise ValueError if its text, or one of the `names` that `grade` wrote, cannot be read safely.
    """
    sheet = _parse_marks_csv(path)
    validate_encoding(sheet, names)
    column_indexes = index_columns(sheet.header)
    sheet = append_columns(sheet, [column for column in COLUMNS if column not in column_indexes])
    sheet = restore_labels(sheet, names.labels)
    _validate_baselines(sheet, names)
    return sheet


def reload_marks(sheet: Spreadsheet, names: WrittenNames) -> Spreadsheet:
    """Return `sheet` or, if the teacher has saved its file meanwhile, the file's new content."""
    if _read_file(sheet.path) == sheet.data:
        return sheet
    return load_marks(sheet.path, names)


def save_marks(sheet: Spreadsheet) -> Spreadsheet:
    """Write `sheet` to its file in UTF-8, and return it with the new `data`.

    Raise ConcurrentEditError if another program has saved the file since `sheet` was loaded.
    """
    data = format_spreadsheet(sheet).encode("utf-8-sig", "replace")  # Excel needs the BOM
    if data != sheet.data and not create_file(sheet.path, data):
        replace_file(sheet.path, [data], expected=sheet.data)
    return replace(sheet, data=data)


def append_student(sheet: Spreadsheet, identity: Identity, report: GradeReport) -> Spreadsheet:
    """Return `sheet` with a new row for the student with `identity` and `report`."""
    texts = {element: format_number(mark) for element, mark in report.marks.items()}
    texts["submission"] = identity.label
    texts["notes"] = format_notes(report)
    row = replace_cells(Row(index_columns(sheet.header)), texts)
    row = fill_identity(row, identity)
    row = fill_totals(row, compute_marks(row), sheet.dialect.decimal_point)
    return replace(sheet, rows=[*sheet.rows, row])


def fill_identity(row: Row, identity: Identity) -> Row:
    """Return `row` with the values of `identity`, except in cells that the teacher has changed."""
    texts = {}
    for column in IDENTITY_COLUMNS:
        value = getattr(identity, column)
        if not row[column] or is_lossy_copy(row[column], value):
            texts[column] = value
    return replace_cells(row, texts)


def format_notes(report: GradeReport) -> str:
    """Return the `notes` cell for `report`: each cause, and the details of what needs review."""
    notes = []
    for index, deduction in enumerate(report.deductions):
        if deduction.elements:
            notes.append(f"{', '.join(deduction.elements)}: {deduction.cause}")
        hides_marks = index == 0 and report.total is None
        if hides_marks or not deduction.elements:
            words = (deduction.details or deduction.cause).split()
            notes.append(f"Review: {' '.join(words)}")
    notes += report.remarks
    return escape_controls(" | ".join(notes))


def _parse_marks_csv(path: Path) -> Spreadsheet:
    data = _read_file(path)
    sheet = parse_spreadsheet(path, data or NEW_CSV, lambda heading: heading == "uses_utilities")
    column_indexes = index_columns(sheet.header)
    for column in REQUIRED_COLUMNS:
        if column not in column_indexes:
            raise ValueError(f"{path} has no column {column}: add it, or choose another --csv")
    return replace(sheet, data=data)


def _validate_baselines(sheet: Spreadsheet, names: WrittenNames) -> None:
    """Raise ValueError if a student's `computed` cell holds text that would be overwritten."""
    for row in sheet.rows:
        cell = row["computed"]
        if get_label(row) in names.labels and cell and not parse_baseline(cell):
            raise ValueError(
                f"{sheet.path} has {cell!r} in the column computed, which grade fills. If that "
                f"column is your own, rename it. Otherwise clear the cell of {get_label(row)}"
            )


def _read_file(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
