"""Grading a class into a CSV, or continuing one: rows, feedback, a summary and a review page."""

import os
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from riskbattle.common.files import is_unedited, validate_writable, write_signed_file
from riskbattle.common.formatting import format_count

from .download import Download, Student
from .execution import grade_submission
from .grade_report import Deduction, GradeReport, escape_controls
from .gradebook import Gradebook
from .marks_table import MarksTable, fill_identity
from .records import Record, RecordStore
from .review_page import render_listing, render_review_page
from .roster import normalize_id
from .row_result import RowResult
from .summary import format_summary

MAX_STORED_SOURCE = 50_000  # characters of each file


def grade_class(source: Path, csv_path: Path, gradebook: Gradebook | None = None) -> Iterator[str]:
    """Grade each student in `source` who has no row in `csv_path`. Yield progress messages."""
    page_path, feedback_directory, record_directory = (
        csv_path.with_name(f"{csv_path.stem}-{suffix}")
        for suffix in ("review.html", "feedback", "records")
    )
    outputs = [csv_path, page_path, feedback_directory, record_directory]
    _validate_outputs(outputs)
    with ExitStack() as stack:
        download = Download(source, stack, outputs)
        store = RecordStore(record_directory, feedback_directory, stack)
        yield f"Layout: {download.layout.name}, {format_count(len(download.students), 'student')}"
        yield from (f"skipped {name}: a document, not a submission" for name in download.skipped)
        labels = {*store.paths}.union(*(student.labels for student in download.students.values()))
        table = MarksTable(csv_path, labels)
        table.save()
        yield from _add_rows(download, table, store)
        results = yield from _update_rows(download, table, store)
        summary = format_summary(results)
        yield from store.write_summary(summary)
        write_signed_file(page_path, render_review_page(csv_path.name, results, store.read))
        yield from _list_tasks(results)
        yield f"\n{summary}\nMarks: {csv_path}\nReview page: {page_path}"
        yield f"Feedback: {feedback_directory}"
        if gradebook:
            yield from gradebook.fill(results)


def _validate_outputs(outputs: Sequence[Path]) -> None:
    csv_path, page_path, *_ = outputs
    if not csv_path.parent.is_dir():
        raise ValueError(f"there is no folder {csv_path.parent} to put the CSV in")
    for path in csv_path.parent, *outputs:
        validate_writable(path)
    MarksTable(csv_path)
    if page_path.exists() and not is_unedited(page_path):
        raise ValueError(
            f"{page_path} is not as riskbattle wrote it: move it, or choose another --csv"
        )


def _grade_student(student: Student) -> Record:
    report, sources = grade_submission(student.entries)
    if student.ambiguity:
        deduction = Deduction("it is unclear which files are the work", student.ambiguity)
        report = GradeReport(deductions=[deduction])
    sources = {path: source[:MAX_STORED_SOURCE] for path, source in sources.items()}
    report.remarks += student.remarks
    label, fingerprint = student.identity.label, student.compute_fingerprint()
    return Record(**vars(report), label=label, sources=sources, fingerprint=fingerprint)


def _add_rows(download: Download, table: MarksTable, store: RecordStore) -> Iterator[str]:
    """Grade the students who have no row, saving after each."""
    labels = [label for label, _ in table.list_students()]
    yield from store.remove_other_feedback(labels)
    keys = {download.layout.identify(label).key for label in labels}
    students = [student for key, student in download.students.items() if key not in keys]
    worker_count = os.process_cpu_count() or 1
    pool = ThreadPoolExecutor(worker_count)  # each thread waits for one worker process
    try:
        records = pool.map(_grade_student, students, buffersize=8 * worker_count)
        for number, (student, record) in enumerate(zip(students, records), 1):
            yield from store.add(record)
            table.add_student(student.identity, record)
            result = record.format_notes() if record.total is None else record.total
            yield f"[{number}/{len(students)}] {record.label}: {result}"
    finally:
        pool.shutdown(cancel_futures=True)


def _update_rows(
    download: Download, table: MarksTable, store: RecordStore
) -> Generator[str, None, list[RowResult]]:
    """Generate every row's totals and feedback from the teacher's cells."""
    rows = [(download.layout.identify(label), row) for label, row in table.list_students()]
    row_counts = Counter(identity.key for identity, _ in rows)
    results = []
    for identity, row in rows:
        record = store.read(identity.label)
        record.listing = record.listing or render_listing(record)
        results.append(result := RowResult(row, record))
        if row_counts[identity.key] > 1:
            result.problems.append("this student has several rows: delete all but one")
        if student := download.students.get(identity.key):
            if student.supersedes(identity, record.fingerprint):
                advice = "delete the row to grade it"
                result.problems.append(f"{student.identity.label} is a newer attempt: {advice}")
            identity = student.identity
        fill_identity(row, identity)
        is_id_changed = normalize_id(row["student_id"]) != normalize_id(identity.student_id)
        result.has_typed_id = is_id_changed and row["student_name"] == identity.student_name
        feedback = record.format_feedback(result.marks, result.typed, row["comment"])
        heading = escape_controls(row["student_name"] or record.label)
        yield from store.write_feedback(record, f"{heading}\n{feedback}\n")
    table.save()
    return results


def _list_tasks(results: Sequence[RowResult]) -> Iterator[str]:
    titles = defaultdict(list)
    for result in results:
        for task in result.tasks:
            titles[f"Not finished ({task})"].append(result.title)
        for column in sorted(result.typed & {"total", "final_total"}):
            titles[f"Your {column} is kept in place of the sum"].append(result.title)
        if not result.has_report:
            titles["No record, so the feedback gives no causes"].append(result.title)
    return (f"{message}: {', '.join(titles[message])}" for message in sorted(titles))
