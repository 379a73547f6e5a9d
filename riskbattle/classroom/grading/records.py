"""What is kept beside the CSV: each student's feedback, and the records behind the review page."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from riskbattle.classroom.grading.download import Student
from riskbattle.classroom.grading.execution import Sources
from riskbattle.classroom.grading.grade_report import (
    FULL_MARK,
    MAX_FINAL_TOTAL,
    MAX_TOTAL,
    TEACHER_MARK,
    UNKNOWN_MARK,
    GradeReport,
    format_mark,
)
from riskbattle.classroom.grading.marks_table import MARK_COLUMNS, format_label
from riskbattle.classroom.grading.platforms import Identity
from riskbattle.classroom.grading.submission import MAX_SUBMISSION_BYTES, sanitize_name
from riskbattle.common.files import create_file, replace_file

SUMMARY_NAME = "_summary.txt"
MAX_STORED_SOURCE = 50_000  # characters of each file
CHANGED_MARK = " (set by your teacher)"
# A line that only gives a mark. These are rewritten; every other line of a feedback file is kept.
MARK_LINE = re.compile(
    rf"^(?:Not marked|(Total|Final total|{'|'.join(MARK_COLUMNS)}): "
    rf"(?:([\d.]+) of \d+(?:{re.escape(CHANGED_MARK)})?|{UNKNOWN_MARK}|{TEACHER_MARK}))\r?\n",
    re.MULTILINE,
)

type Record = dict[str, Any]


class RecordStore:
    def __init__(self, csv_path: Path) -> None:
        self.feedback_directory = csv_path.with_name(f"{csv_path.stem}-feedback")
        self.directory = csv_path.with_name(f"{csv_path.stem}-records")

    def read(self, name: str) -> Record:
        path = self.directory / f"{name}.json"
        return dict(json.loads(path.read_bytes())) if path.exists() else {}

    def write(self, name: str, record: Record) -> None:
        replace_file(self.directory / f"{name}.json", [json.dumps(record).encode()])

    def read_student(self, identity: Identity) -> Record:
        return self.read(_hash_text(identity.key))

    def save_student(self, student: Student, report: GradeReport, sources: Sources) -> list[str]:
        """Write the record and the feedback of a new row. Return messages for the teacher."""
        identity, previous = student.identity, self.read_student(student.identity)
        name = _choose_feedback_name(student)
        text = f"{format_label(identity.name or identity.label)}\n{report}\n"
        messages = [
            message
            for old_name in {name, previous.get("feedback_name", name)}
            for message in self._remove_file(old_name, previous.get("feedback", ""))
        ]
        record = {
            **asdict(report),
            "sources": {path: source[:MAX_STORED_SOURCE] for path, source in sources.items()},
            "fingerprint": compute_fingerprint(student),
            "feedback_name": name,
            "feedback": text,
        }
        self.write(_hash_text(identity.key), record)
        (self.feedback_directory / name).parent.mkdir(exist_ok=True)
        create_file(self.feedback_directory / name, text)
        return messages

    def save_summary(self, text: str) -> list[str]:
        messages = self._remove_file(SUMMARY_NAME, self.read("summary").get("text", ""))
        self.write("summary", {"text": text})
        create_file(self.feedback_directory / SUMMARY_NAME, text)
        return messages

    def get_feedback_path(self, identity: Identity, record: Record) -> Path:
        """Return the row's feedback file. A row from release 0.2.0 has no record."""
        default = f"{identity.label.split('/')[-1]}.txt"
        return self.feedback_directory / str(record.get("feedback_name", default))

    def _remove_file(self, name: str, generated_text: str) -> list[str]:
        """Delete a feedback file or, if the teacher has edited it, move it to the records."""
        path = self.feedback_directory / name
        if not path.exists():
            return []
        text = _read_text(path)
        if MARK_LINE.sub("", text).split() == MARK_LINE.sub("", generated_text).split():
            path.unlink()
            return []
        backup = self.directory / f"{_hash_text(text)[:8]}-{sanitize_name(path.name)}"
        path.move(backup)
        return [f"The earlier {name} may hold your edits, so it was moved to {backup}"]


def read_stated_total(path: Path) -> float | None:
    matches = MARK_LINE.findall(_read_text(path)) if path.exists() else []
    return next((float(mark) for label, mark in matches if label == "Total" and mark), None)


def update_feedback(path: Path, marks: Mapping[str, float | None], record: Record) -> None:
    """Bring the mark lines of a feedback file up to date with the row's `marks`, by column."""
    if not path.exists() and "feedback" in record:
        path.parent.mkdir(exist_ok=True)
        create_file(path, record["feedback"])
    if not path.exists():
        return
    totals = {}
    if marks["final_total"] is not None:
        totals["Final total"] = format_mark(marks["final_total"], MAX_FINAL_TOTAL)
    if marks["total"] is not None or not totals:
        totals["Total"] = format_mark(marks["total"], MAX_TOTAL)
    lines = {"totals": "".join(f"{label}: {text}\n" for label, text in totals.items())}
    for column in MARK_COLUMNS:
        mark = marks[column]
        text = format_mark(mark, FULL_MARK)
        if column == "conventions":
            text = TEACHER_MARK if mark is None else text
        elif mark is not None and record and mark != record["marks"].get(column):
            text += CHANGED_MARK
        lines[column] = f"{column}: {text}\n"
    original = _read_text(path)
    updated = MARK_LINE.sub(
        lambda match: lines.pop(match[1] if match[1] in MARK_COLUMNS else "totals", ""), original
    )
    updated += "".join(line for line in lines.values() if line not in updated)
    if updated != original:
        data, expected = (text.encode(errors="surrogateescape") for text in (updated, original))
        replace_file(path, [data], expected)


def compute_fingerprint(student: Student) -> str:
    """Return a hash of the student's files, to detect that they have changed."""
    checksum = hashlib.sha256()
    for entry in sorted(student.entries, key=lambda entry: entry.path):
        try:
            checksum.update(
                entry.read() if entry.size <= MAX_SUBMISSION_BYTES else b"%d" % entry.size
            )
        except Exception:  # reading the submission reports the cause
            checksum.update(b"unreadable")
    return checksum.hexdigest()


def _choose_feedback_name(student: Student) -> str:
    identity = student.identity
    template = identity.platform.feedback_name if student.is_directory else "{}.txt"
    stem = identity.label.split("/")[-1]
    name = template.format(sanitize_name(stem))
    may_collide = name.casefold() == SUMMARY_NAME or name != template.format(stem)
    return name.replace(".txt", f"-{_hash_text(identity.key)[:6]}.txt") if may_collide else name


def _read_text(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
