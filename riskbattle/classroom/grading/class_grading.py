"""Grading a class into a CSV, or continuing one: rows, feedback, a summary and a review page."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from riskbattle.classroom.grading.download import Student, list_students
from riskbattle.classroom.grading.execution import Sources, grade_submission
from riskbattle.classroom.grading.grade_report import Deduction, GradeReport, escape_controls
from riskbattle.classroom.grading.gradebook import Gradebook
from riskbattle.classroom.grading.marks_table import (
    MARK_COLUMNS,
    TOTAL_COLUMNS,
    MarksTable,
    format_label,
)
from riskbattle.classroom.grading.platforms import Identity, identify_path
from riskbattle.classroom.grading.records import (
    Record,
    RecordStore,
    compute_fingerprint,
    read_stated_total,
    update_feedback,
)
from riskbattle.classroom.grading.review_page import StudentSection, render_review_page
from riskbattle.classroom.grading.spreadsheet import parse_number
from riskbattle.common.files import is_signed_page, validate_writable, write_signed_page
from riskbattle.common.formatting import format_count

MAX_LISTED_CAUSES = 8
REVIEW_COLUMNS = *MARK_COLUMNS, *TOTAL_COLUMNS, "late", "notes"


def grade_class(source: Path, csv_path: Path, gradebook: Gradebook | None = None) -> Iterator[str]:
    """Grade each student in `source` who has no row in `csv_path`. Yield progress messages."""
    store, page_path = RecordStore(csv_path), csv_path.with_name(f"{csv_path.stem}-review.html")
    outputs = [csv_path, page_path, store.feedback_directory, store.directory]
    _validate_outputs(csv_path, page_path, outputs)
    table = MarksTable(csv_path)
    with ExitStack() as stack:
        students, skipped = list_students(source, stack, outputs)
        for name in skipped:
            yield f"skipped {format_label(name)}: not a zip, a folder of code or a .py file"
        if not students:
            raise ValueError(f"there is no submission in {source}")
        for directory in store.feedback_directory, store.directory:
            directory.mkdir(exist_ok=True)
        store.write("totals", store.read("totals"))  # fails now if the disk is full
        table.save()
        graded = {identity.key for identity, _ in table.list_students()}
        new_students = [student for student in students if _get_key(student) not in graded]
        yield from _add_rows(new_students, table, store)
        table = MarksTable(csv_path)
        sections = _update_rows(table, store, {_get_key(student): student for student in students})
    for section in sections:
        yield from (f"{section.title}: {warning}" for warning in section.warnings)
    summary = _summarize_class(sections)
    yield from store.save_summary(summary + "\n")
    write_signed_page(page_path, render_review_page(csv_path.name, summary, sections))
    yield f"\n{summary}\n"
    yield f"Marks: {csv_path}\nReview page: {page_path}\nFeedback: {store.feedback_directory}"
    if gradebook:
        yield from gradebook.fill(table)


def _get_key(student: Student) -> str:
    """Return the key that the student's row will have when it is read back."""
    return identify_path(format_label(student.identity.label).strip()).key


def _validate_outputs(csv_path: Path, page_path: Path, outputs: Sequence[Path]) -> None:
    if not csv_path.parent.is_dir():
        raise ValueError(f"there is no folder {csv_path.parent} to put the CSV in")
    for path in csv_path.parent, *outputs:
        validate_writable(path)
    if page_path.exists() and not is_signed_page(page_path):
        raise ValueError(
            f"{page_path} is not as riskbattle wrote it: move it, or choose another --csv"
        )


def _grade_student(student: Student) -> tuple[GradeReport, Sources]:
    report, sources = grade_submission(student.entries)
    if student.ambiguity:
        deduction = Deduction("it is unclear which files are the work", student.ambiguity)
        report = GradeReport(deductions=[deduction])
    report.remarks += student.remarks
    return report, sources


def _add_rows(students: list[Student], table: MarksTable, store: RecordStore) -> Iterator[str]:
    totals = store.read("totals")
    worker_count = os.process_cpu_count() or 1
    pool = ThreadPoolExecutor(worker_count)  # each thread waits for one worker process
    try:
        results = pool.map(_grade_student, students, buffersize=8 * worker_count)
        for number, student in enumerate(students, 1):
            report, sources = next(results)
            identity = student.identity._replace(key=_get_key(student))
            if totals.pop(identity.label, None):  # of the row that the teacher deleted
                store.write("totals", totals)
            messages = store.save_student(student._replace(identity=identity), report, sources)
            if table.is_stale:
                table = MarksTable(table.path)
                table.save()
            table.append_report(identity, report)
            yield from messages
            result = report.format_notes() if report.total is None else report.total
            yield f"[{number}/{len(students)}] {format_label(identity.label)}: {result}"
    finally:
        pool.shutdown(cancel_futures=True)


def _update_rows(
    table: MarksTable, store: RecordStore, students: dict[str, Student]
) -> list[StudentSection]:
    """Carry the teacher's marks into the totals and the feedback of every row."""
    totals, sections = store.read("totals"), []
    for identity, row in table.list_students():
        record = store.read_student(identity)
        stated_total = read_stated_total(store.get_feedback_path(identity, record))
        previous = totals.get(identity.label, {"total": stated_total})
        totals[identity.label], warnings = table.update_totals(row, previous)
        if student := students.get(identity.key):
            table.set_identity(row, student.identity)
            warnings += _compare_attempts(identity, record, student)
        cells = {column: table.get_cell(row, column) for column in REVIEW_COLUMNS}
        title = table.format_title(row) or format_label(identity.label)
        load_record = partial(store.read_student, identity)
        sections.append(StudentSection(title, cells, warnings, load_record))
    table.save()
    store.write("totals", totals)
    for identity, row in table.list_students():
        record = store.read_student(identity)
        update_feedback(store.get_feedback_path(identity, record), table.read_marks(row), record)
    return sections


def _compare_attempts(graded: Identity, record: Record, student: Student) -> list[str]:
    advice = "Delete the row and run this again to grade it"
    latest = student.identity
    if (latest.attempt, latest.version) > (graded.attempt, graded.version):
        return [f"there is a newer attempt, {format_label(latest.label)}. {advice}"]
    is_same_attempt = (latest.attempt, latest.version) == (graded.attempt, graded.version)
    if is_same_attempt and record and record["fingerprint"] != compute_fingerprint(student):
        return [f"there is a newer attempt: the files changed after they were graded. {advice}"]
    return []


def _summarize_class(sections: Sequence[StudentSection]) -> str:
    numbers = (parse_number(section.cells["total"]) for section in sections)
    totals = [total for total in numbers if total is not None]
    review_count = sum(not section.total for section in sections)
    lines = [
        f"Marked {len(sections) - review_count} of {format_count(len(sections), 'submission')}."
    ]
    if totals:
        lines[0] += f" The average is {sum(totals) / len(totals):.1f}."
    if review_count:
        lines[0] += f" For review: {review_count}."
    causes: Counter[str] = Counter()
    for section in sections:
        deductions = section.load_record().get("deductions", [])
        causes.update(list(dict.fromkeys(Deduction(*each).cause for each in deductions)))
    if causes:
        lines.append("The commonest causes, by number of students:")
        lines += [f"{count:>4}  {cause}" for cause, count in causes.most_common(MAX_LISTED_CAUSES)]
    return escape_controls("\n".join(lines))
