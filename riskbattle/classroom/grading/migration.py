"""Converting what releases 0.2.0, 0.3.0 and 0.4.0 stored. No other module knows their formats.

Their CSVs have no `computed` column. The totals that they computed are stored elsewhere:

    0.2.0  In each feedback file. It wrote no records.
    0.3.0  The first in each record, and the last in totals.json. Its records have no label.
    0.4.0  All of them in each record. It could leave the files of both earlier releases in place.

The conversion can be interrupted and repeated. A file in the record directory marks it as complete.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .download.students import Download
from .file_names import sanitize_name
from .grade_report import ELEMENTS, Deduction, GradeReport, Marks
from .output_paths import OutputPaths
from .outputs.feedback_files import SUMMARY_NAME
from .outputs.review_page import render_listing
from .records import (
    Record,
    get_record_path,
    list_record_paths,
    read_json,
    read_text,
    write_record,
    write_text,
)
from .sheet.marks_csv import save_marks
from .sheet.results import identifies_student
from .sheet.totals import TOTAL_TERMS, format_baseline
from .sheet.written_names import get_label
from .spreadsheet import Row, Spreadsheet, parse_number, replace_cells

FORMAT_FILE = "format.txt"
CURRENT_FORMAT = "0.5\n"
TOTALS_FILE = "totals.json"
SUMMARY_FILE = "summary.json"
STATED_MARK = re.compile(r"^(\w+): (\d) of 5", re.MULTILINE)  # example: "loops: 4 of 5"
NOT_MARKED = "Not marked\n"  # what 0.2.0 wrote in place of the marks

type History = Mapping[str, Sequence[float | None]]  # each total's computed values, oldest first


def migrate_class(sheet: Spreadsheet, download: Download, paths: OutputPaths) -> Spreadsheet:
    """Convert `sheet` and the records in `paths` to the current format, and return the sheet.

    Each row of a student in `download`, or of an earlier one, gets its baseline. The students'
    feedback files do not change.
    """
    format_path = paths.record_directory / FORMAT_FILE
    if format_path.exists():
        return sheet
    old_record_paths = _find_old_records(sheet, paths.record_directory)
    sheet = save_marks(_add_baselines(sheet, download, paths, old_record_paths))
    for label, path in old_record_paths.items():
        _convert_record(label, path)
    for row in sheet.rows:
        _adopt_unrecorded_feedback(get_label(row), paths)
    _remove_old_summary(paths)
    (paths.record_directory / TOTALS_FILE).unlink(missing_ok=True)
    write_text(format_path, CURRENT_FORMAT)
    return sheet


def _find_old_records(sheet: Spreadsheet, directory: Path) -> dict[str, Path]:
    """Return the path of each unconverted record in `directory`, by label."""
    row_labels = [get_label(row) for row in sheet.rows]
    record_paths = {}
    for path in list_record_paths(directory):
        fields = read_json(path)
        if "report" not in fields:
            label = fields.get("label") or _derive_label(fields["feedback_name"], path, row_labels)
            record_paths[label] = path
    return record_paths


def _derive_label(feedback_name: str, record_path: Path, row_labels: Sequence[str]) -> str:
    """Return the label of a record from 0.3.0, which has only its `feedback_name`.

    If 0.3.0 had to sanitize the label, it added the start of `record_path`'s name to it.
    """
    stem = feedback_name.removesuffix("/feedback.txt").removesuffix(".txt")
    for label in row_labels:
        if stem == f"{sanitize_name(label)}-{record_path.stem[:6]}":
            return label
    return stem


def _add_baselines(
    sheet: Spreadsheet, download: Download, paths: OutputPaths, old_record_paths: Mapping[str, Path]
) -> Spreadsheet:
    last_totals = read_json(paths.record_directory / TOTALS_FILE)
    rows = []
    for row in sheet.rows:
        label = get_label(row)
        fields = read_json(old_record_paths[label]) if label in old_record_paths else {}
        history: History
        if row["computed"]:
            history = {}
        elif not fields:
            history = _read_history_0_2(_get_feedback_path_0_2(label, paths))
        elif "totals" not in fields:
            history = _read_history_0_3(fields, last_totals.get(row["submission"]))
        elif fields["fingerprint"] or identifies_student(row, download):
            history = fields["totals"]
        else:  # 0.4.0 took a row for a statistic, such as "Median", for a student's
            history = {}
        rows.append(_add_baseline(row, history))
    return replace(sheet, rows=rows)


def _read_history_0_2(feedback_path: Path) -> History:
    """Add up the marks in a feedback file, whose stated total the teacher may have changed."""
    marks = dict(STATED_MARK.findall(read_text(feedback_path)))
    if not marks.keys() >= set(ELEMENTS):
        return {}
    return {"total": [sum(int(marks[element]) for element in ELEMENTS)]}


def _read_history_0_3(fields: Mapping[str, Any], last_totals: Marks | None) -> History:
    """Combine a record's `fields` with the row's `last_totals`, which an interrupted run lacks."""
    first_total = _convert_report(fields).total
    if last_totals is None:
        return {"total": [first_total]}
    return {
        "total": [first_total, last_totals["total"]],
        "final_total": [last_totals["final_total"]],
    }


def _add_baseline(row: Row, history: History) -> Row:
    """Return `row` with the last totals in `history` as its baseline.

    A total that equals only an earlier value may be typed or out of date. It gets no baseline, so
    it is kept and listed.
    """
    baseline = {}
    for column in TOTAL_TERMS:
        values = history.get(column)
        if not values:
            continue
        total = parse_number(row[column])
        if total == values[-1] or total not in values:
            baseline[column] = values[-1]
    if not baseline:
        return row
    return replace_cells(row, {"computed": format_baseline(baseline)})


def _convert_record(label: str, path: Path) -> None:
    fields = read_json(path)
    record = Record(label, feedback_name=fields["feedback_name"], feedback=fields["feedback"])
    if fields["fingerprint"]:
        report = _convert_report(fields)
        record = replace(
            record,
            report=report,
            fingerprint=fields["fingerprint"],
            sources=fields["sources"],
            listing_html=fields.get("listing") or render_listing(fields["sources"], report),
        )
    write_record(path.parent, record)
    if path != get_record_path(path.parent, label):
        path.unlink()


def _convert_report(fields: Mapping[str, Any]) -> GradeReport:
    deductions = [Deduction(*values) for values in fields["deductions"]]
    return GradeReport(fields["marks"], deductions, fields["remarks"])


def _adopt_unrecorded_feedback(label: str, paths: OutputPaths) -> None:
    """Give the row `label` a record of its feedback file, if that file is from 0.2.0.

    All its lines but the marks then count as the teacher's, so they stay in the feedback.
    """
    feedback_path = _get_feedback_path_0_2(label, paths)
    if feedback_path.name == SUMMARY_NAME or not feedback_path.is_file():
        return
    if not get_record_path(paths.record_directory, label).exists():
        record = Record(label, feedback_name=feedback_path.name, feedback=NOT_MARKED)
        write_record(paths.record_directory, record)


def _remove_old_summary(paths: OutputPaths) -> None:
    """Delete the unsigned summary if it equals its stored copy, and then delete that copy."""
    summary_path = paths.feedback_directory / SUMMARY_NAME
    copy_path = paths.record_directory / SUMMARY_FILE
    if read_text(summary_path) == read_json(copy_path).get("text"):
        summary_path.unlink()
    copy_path.unlink(missing_ok=True)


def _get_feedback_path_0_2(label: str, paths: OutputPaths) -> Path:
    return paths.feedback_directory / f"{label}.txt"
