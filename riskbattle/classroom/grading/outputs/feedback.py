"""The text of one student's feedback."""

import re
from collections.abc import Container
from textwrap import indent

from ..escaping import escape_controls
from ..grade_report import (
    FULL_MARK,
    MARK_COLUMNS,
    Deduction,
    GradeReport,
    Marks,
    format_mark,
)
lazy from ..sheet.results import RowResult

TITLES = {"final_total": "Final total", "total": "Total"} | {name: name for name in MARK_COLUMNS}
UNKNOWN_MARK = "not known yet"
TEACHER_MARK = "your teacher marks this one"
TYPED_MARK_SUFFIX = " (set by your teacher)"
INDENT = "    "
# Examples: "Total: 34 of 35", "output: 4.5 of 5 (set by your teacher)", "loops: not known yet"
MARK_STATEMENT = re.compile(
    rf"(?P<title>{'|'.join(TITLES.values())}): "
    rf"([\d.]+ of \d+({re.escape(TYPED_MARK_SUFFIX)})?|{UNKNOWN_MARK}|{TEACHER_MARK})"
)


def format_report(report: GradeReport) -> str:
    """Return the feedback for `report` alone, as `riskbattle check` prints it."""
    marks = {**report.marks, "total": report.total}
    return _format_body(report, marks, typed_columns=(), comment="")


def format_feedback(result: RowResult) -> str:
    """Return the feedback file for `result`, with the teacher's marks and comment."""
    heading = escape_controls(result.row["student_name"] or result.label)
    report = result.report or GradeReport()
    body = _format_body(report, result.marks.values, result.typed_columns, result.row["comment"])
    return f"{heading}\n{body}\n"


def format_evidence(deduction: Deduction) -> str:
    """Return the transcript of `deduction`, if it has one, and then its details."""
    if not deduction.transcript:
        return deduction.details
    return f"{deduction.transcript}\n\n{deduction.details}"


def _format_body(
    report: GradeReport, marks: Marks, typed_columns: Container[str], comment: str
) -> str:
    paragraphs = [_format_marks(marks, typed_columns)]
    if comment:
        comment_lines = indent(comment, INDENT).splitlines()
        paragraphs.append("\n".join(["From your teacher:", *comment_lines]))
    for index, deduction in enumerate(report.deductions):
        introduction = "Fix this first" if index == 0 else "Then"
        paragraphs.append(f"{introduction}: {_format_deduction(deduction, marks)}")
    if report.remarks:
        paragraphs.append(escape_controls("\n".join(report.remarks)))
    return "\n\n".join(paragraphs)


def _format_marks(marks: Marks, typed_columns: Container[str]) -> str:
    """Return a line for each known total, or for the unknown `total`, and one for each mark."""
    total_columns = [column for column in ("final_total", "total") if marks.get(column) is not None]
    lines = []
    for column in *(total_columns or ["total"]), *MARK_COLUMNS:
        line = f"{TITLES[column]}: {_describe_mark(column, marks.get(column))}"
        if column in typed_columns:
            line += TYPED_MARK_SUFFIX
        lines.append(line)
    return "\n".join(lines)


def _describe_mark(column: str, mark: float | None) -> str:
    if mark is not None:
        return format_mark(column, mark)
    return TEACHER_MARK if column == "conventions" else UNKNOWN_MARK


def _format_deduction(deduction: Deduction, marks: Marks) -> str:
    heading = f"{deduction.cause} ({_describe_effect(deduction, marks)})"
    return escape_controls(f"{heading}\n{indent(format_evidence(deduction), INDENT)}".rstrip())


def _describe_effect(deduction: Deduction, marks: Marks) -> str:
    if not deduction.elements:
        return "stops some tests from running"
    elements = [element for element in deduction.elements if marks.get(element) != FULL_MARK]
    if not elements:  # the teacher has given the marks back
        return "costs you no marks"
    return f"fails a test of {', '.join(elements)}"
