"""Bringing every student's row up to date, and describing each as a `RowResult`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..download.layouts import Identity, StudentKey, parse_identity
from ..download.students import Download, has_newer_attempt
from ..escaping import escape_controls
from ..file_names import is_source, is_zip
from ..grade_report import ELEMENTS, MAXIMA, Deduction, GradeReport
from ..records import read_record
from ..spreadsheet import Row, Spreadsheet
from .marks_csv import fill_identity
from .totals import RowMarks, compute_marks, fill_totals, list_blank_columns, parse_baseline
from .written_names import get_label


@dataclass(frozen=True)
class RowResult:
    """One student's row, after its totals are brought up to date."""

    label: str
    row: Row
    identity: Identity  # from the download or, if the student is not in it, from `label`
    marks: RowMarks
    report: GradeReport | None  # None if the row has no record of being graded
    problems: Sequence[str]  # why the row is unfinished, other than blank marks

    @property
    def title(self) -> str:
        """The student's name and id if the row has both, or else its label."""
        student_name = self.row["student_name"]
        student_id = self.row["student_id"]
        if student_name and student_id:
            return escape_controls(f"{student_name} ({student_id})")
        return escape_controls(self.label)

    @property
    def deductions(self) -> Sequence[Deduction]:
        """The mistakes that grading found."""
        return self.report.deductions if self.report else ()

    @property
    def typed_columns(self) -> list[str]:
        """The columns in which the teacher's value replaces the one that `grade` gave."""
        columns = list(self.marks.kept_totals)
        if self.report:
            for element in ELEMENTS:
                if self.marks.values[element] not in (None, self.report.marks.get(element)):
                    columns.append(element)
        return columns

    @property
    def tasks(self) -> Sequence[str]:
        """What the teacher must do before the row is finished."""
        blank_columns = list_blank_columns(self.marks)
        if blank_columns and not self.problems:
            return [f"fill in {', '.join(blank_columns)}"]
        return self.problems

    @property
    def is_finished(self) -> bool:
        """Whether the row's final total can be uploaded."""
        return not self.tasks


class SheetUpdate(NamedTuple):
    """The result of `update_rows`."""

    sheet: Spreadsheet
    results: Sequence[RowResult]  # for the students' rows, in the order of the sheet
    other_labels: Sequence[str]  # of the rows that the teacher added for something else


def update_rows(sheet: Spreadsheet, download: Download, record_directory: Path) -> SheetUpdate:
    """Return `sheet` with every student's totals and identity brought up to date."""
    row_counts = count_rows_by_student(sheet, download)
    rows = []
    results = []
    other_labels = []
    for row in sheet.rows:
        if is_student_row(row, download, record_directory):
            result = _create_result(row, download, record_directory, row_counts)
            results.append(result)
            row = fill_totals(result.row, result.marks, sheet.dialect.decimal_point)
        elif row["submission"]:
            other_labels.append(escape_controls(row["submission"]))
        rows.append(row)
    return SheetUpdate(replace(sheet, rows=rows), results, other_labels)


def count_rows_by_student(sheet: Spreadsheet, download: Download) -> Counter[StudentKey]:
    """Return the number of rows in `sheet` for each key, under the layout of `download`."""
    labels = map(get_label, sheet.rows)
    return Counter(parse_identity(download.layout, label).key for label in labels if label)


def is_student_row(row: Row, download: Download, record_directory: Path) -> bool:
    """Return whether `row` is a student's, and not one that the teacher added for a statistic."""
    label = get_label(row)
    if not label:
        return False
    if parse_baseline(row["computed"]) or identifies_student(row, download):
        return True
    return read_record(record_directory, label).report is not None


def identifies_student(row: Row, download: Download) -> bool:
    """Return whether `row` has the label of a submission, or a student's name, or only an id."""
    label = get_label(row)
    if download.layout.matches(label) or is_zip(label) or is_source(label):
        return True
    if parse_identity(download.layout, label).key in download.students:
        return True
    if row["student_name"]:  # a formula that is copied along a row leaves 0 or #NUM! here
        return row["student_name"][0].isalpha()
    return bool(row["student_id"])


def _create_result(
    row: Row, download: Download, record_directory: Path, row_counts: Counter[StudentKey]
) -> RowResult:
    label = get_label(row)
    record = read_record(record_directory, label)
    marks = compute_marks(row)
    problems = [
        f"{column} is {row[column]!r}, not a number from 0 to {MAXIMA[column]}"
        for column in marks.invalid_columns
    ]
    identity = parse_identity(download.layout, label)
    if row_counts[identity.key] > 1:
        problems.append("this student has several rows: delete all but one")
    if student := download.students.get(identity.key):
        if has_newer_attempt(student, identity, record.fingerprint):
            advice = "delete the row to grade it, or remove that attempt from the download"
            problems.append(f"{student.identity.label} is a newer attempt: {advice}")
        identity = student.identity
    return RowResult(label, fill_identity(row, identity), identity, marks, record.report, problems)
