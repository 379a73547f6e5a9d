"""The command `grade`: the stages of grading a class, in order."""

import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from riskbattle.common.files import validate_writable
from riskbattle.common.formatting import format_count

from .download.students import Download, Student, compute_fingerprint, open_download
from .grade_report import AMBIGUOUS_FILES_CAUSE, Deduction, GradeReport
from .gradebook.export import Export
from .gradebook.filling import fill_export, save_copy
from .migration import migrate_class
from .output_paths import OutputPaths, get_output_paths
from .outputs.feedback_files import remove_feedback_files, write_feedback_files, write_summary_file
from .outputs.messages import list_row_messages
from .outputs.review_page import render_listing, validate_review_page, write_review_page
from .outputs.summary import format_summary, summarize_class
from .records import Record, list_record_labels, lock_records, write_record
from .running.execution import SubmissionRunner
from .sheet.marks_csv import (
    append_student,
    format_notes,
    load_marks,
    reload_marks,
    save_marks,
    validate_marks_csv,
)
from .sheet.results import (
    RowResult,
    SheetUpdate,
    count_rows_by_student,
    is_student_row,
    update_rows,
)
from .sheet.written_names import WrittenNames, get_label
from .spreadsheet import Spreadsheet
from .submission_grading import GradedSubmission, grade_submission

MAX_STORED_SOURCE_LENGTH = 50_000  # characters of each file
QUEUED_STUDENTS_PER_WORKER = 8  # enough that one slow submission leaves no worker idle


def grade_class(source: Path, csv_path: Path, export: Export | None = None) -> Iterator[str]:
    """Grade each student in `source` who has no row in `csv_path`, and update all the outputs.

    If an `export` is given, also write a filled copy of it. Yield messages for the teacher.
    """
    paths = get_output_paths(csv_path)
    _validate_outputs(paths)
    with open_download(source, paths) as download, lock_records(paths.record_directory):
        yield from _describe_download(download)
        recorded_labels = list_record_labels(paths.record_directory)
        names = _list_written_names(download, recorded_labels)
        sheet = migrate_class(load_marks(csv_path, names), download, paths)
        sheet = save_marks(sheet)  # so that a CSV which cannot be written stops the run early

        yield from _remove_deleted_rows(sheet, download, paths)
        yield from _add_new_students(sheet, download, paths, names)

        update = update_rows(reload_marks(sheet, names), download, paths.record_directory)
        save_marks(update.sheet)
        yield from _write_outputs(update, paths)
        if export:
            yield from _fill_gradebook(export, update.results)


def _validate_outputs(paths: OutputPaths) -> None:
    if not paths.csv.parent.is_dir():
        raise ValueError(f"there is no directory {paths.csv.parent} to put the CSV in")
    for directory in paths.csv.parent, paths.feedback_directory, paths.record_directory:
        validate_writable(directory)
    validate_marks_csv(paths.csv)
    validate_review_page(paths.review_page)


def _describe_download(download: Download) -> Iterator[str]:
    yield f"Layout: {download.layout.name}, {format_count(len(download.students), 'student')}"
    for name in download.skipped_names:
        yield f"skipped {name}: a document, not a submission"


def _list_written_names(download: Download, recorded_labels: set[str]) -> WrittenNames:
    students = download.students.values()
    return WrittenNames(
        labels=recorded_labels.union(*(student.labels for student in students)),
        student_names={student.identity.student_name for student in students},
    )


def _remove_deleted_rows(
    sheet: Spreadsheet, download: Download, paths: OutputPaths
) -> Iterator[str]:
    """Remove the feedback file of each record that has no student's row in `sheet`."""
    labels = list_record_labels(paths.record_directory)
    for row in sheet.rows:
        if is_student_row(row, download, paths.record_directory):
            labels.discard(get_label(row))
    return remove_feedback_files(paths, labels)


def _add_new_students(
    sheet: Spreadsheet, download: Download, paths: OutputPaths, names: WrittenNames
) -> Iterator[str]:
    """Grade the students who have no row in `sheet`, and save the CSV after each one."""
    row_counts = count_rows_by_student(sheet, download)
    students = [student for key, student in download.students.items() if not row_counts[key]]
    with closing(_grade_in_parallel(students)) as graded_submissions:
        for index, (report, sources) in enumerate(graded_submissions):
            student = students[index]
            write_record(paths.record_directory, _create_record(student, report, sources))
            sheet = reload_marks(sheet, names)
            sheet = save_marks(append_student(sheet, student.identity, report))
            outcome = format_notes(report) if report.total is None else report.total
            yield f"[{index + 1}/{len(students)}] {student.identity.label}: {outcome}"


def _grade_in_parallel(students: Sequence[Student]) -> Generator[GradedSubmission]:
    """Yield the result for each of `students`, in order."""
    worker_count = os.process_cpu_count() or 1
    runner = SubmissionRunner()
    grade_student = partial(_grade_student, runner=runner)
    pool = ThreadPoolExecutor(worker_count)  # each thread waits for one worker process
    try:
        buffer_size = QUEUED_STUDENTS_PER_WORKER * worker_count
        yield from pool.map(grade_student, students, buffersize=buffer_size)
    finally:
        pool.shutdown(cancel_futures=True)
        runner.close()


def _grade_student(student: Student, runner: SubmissionRunner) -> GradedSubmission:
    report, sources = grade_submission(student.entries, runner)
    if student.ambiguity:  # the review page still shows `sources`, but no mark would be reliable
        report = GradeReport(deductions=[Deduction(AMBIGUOUS_FILES_CAUSE, student.ambiguity)])
    report = report._replace(remarks=[*report.remarks, *student.remarks])
    return GradedSubmission(report, sources)


def _create_record(student: Student, report: GradeReport, sources: Mapping[str, str]) -> Record:
    stored_sources = {path: source[:MAX_STORED_SOURCE_LENGTH] for path, source in sources.items()}
    return Record(
        label=student.identity.label,
        report=report,
        fingerprint=compute_fingerprint(student),
        sources=stored_sources,
        listing_html=render_listing(stored_sources, report),
    )


def _write_outputs(update: SheetUpdate, paths: OutputPaths) -> Iterator[str]:
    summary = summarize_class(update.results)
    summary_text = format_summary(summary)
    yield from write_feedback_files(paths, update.results)
    yield from write_summary_file(paths, summary_text)
    write_review_page(paths, update.results, summary)
    yield from list_row_messages(update)
    yield f"\n{summary_text}"
    yield f"Marks: {paths.csv}"
    yield f"Review page: {paths.review_page}"
    yield f"Feedback: {paths.feedback_directory}"


def _fill_gradebook(export: Export, results: Sequence[RowResult]) -> Iterator[str]:
    filled = fill_export(export, results)
    path = save_copy(filled.sheet)
    yield from filled.messages
    yield f"Filled {filled.filled_count} of {len(results)}, out of {filled.maximum:g}, in {path}"
