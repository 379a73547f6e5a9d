"""What is kept beside the CSV: a record of each row, and the feedback generated from it."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from riskbattle.common.files import replace_file

from .grade_report import MAXIMA, TEACHER_MARK, TYPED_MARK, UNKNOWN_MARK, Deduction, GradeReport
from .submission import sanitize_name

SUMMARY_NAME = "_summary.txt"
MOODLE_DIRECTORY = re.compile(r"_assignsubmission_(file|onlinetext)_?$")
MARK = re.compile(
    rf"^Not marked$|(Final total|Total|{'|'.join(MAXIMA)}): "
    rf"([\d.]+ of \d+({re.escape(TYPED_MARK)})?|{UNKNOWN_MARK}|{TEACHER_MARK})"
)


@dataclass
class Record(GradeReport):
    """A row's report. It is empty for a row from release 0.2.0, or one that the teacher added."""

    label: str = ""
    sources: dict[str, str] = field(default_factory=dict)
    fingerprint: str = ""
    listing: str = ""  # `sources` as HTML, which is too slow to render in every run
    feedback_name: str = ""
    feedback: str = ""  # as last generated, without the teacher's own lines
    totals: dict[str, list[float | None]] = field(default_factory=dict)  # all that runs wrote


class RecordStore:
    """Creating one locks `directory` against other runs, until `stack` closes."""

    def __init__(self, directory: Path, feedback_directory: Path, stack: ExitStack) -> None:
        self.directory, self.feedback_directory = directory, feedback_directory
        directory.mkdir(exist_ok=True)
        try:  # SQLite's lock is portable, and ends with the process
            connection = sqlite3.connect(directory / "lock", timeout=0)
            stack.enter_context(closing(connection)).execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise ValueError(f"cannot lock {directory} ({error}): is another run going?") from error
        self.paths = {_read_label(path): path for path in directory.glob("?" * 24 + ".json")}
        self._reserved_stems = {"_summary", *map(str.casefold, self.paths)}
        self._old_totals = {  # release 0.3.0 kept the last totals of all rows in one file
            label.split("/")[-1]: totals
            for label, totals in _read_json(directory / "totals.json").items()
        }

    def read(self, label: str) -> Record:
        record = Record(**_read_json(self._get_path(label)))
        record.label = label
        record.deductions = [Deduction(*values) for values in record.deductions]
        record.feedback_name = record.feedback_name or self._choose_feedback_name(label)
        record.totals = record.totals or self._recover_totals(record)
        return record

    def write(self, record: Record) -> None:
        _write_text(self._get_path(record.label), json.dumps(vars(record)))

    def add(self, record: Record) -> Iterator[str]:
        """Store the record of a new row, in place of any earlier one with its label."""
        record.feedback_name = self.read(record.label).feedback_name
        record.totals = {"total": [record.total], "final_total": [None]}
        yield from self._remove_feedback(record.feedback_name, "")
        self.write(record)

    def remove_other_feedback(self, labels: Iterable[str]) -> Iterator[str]:
        """Remove the feedback of deleted rows. `labels` are those of the remaining rows."""
        for path in {*self.paths.values()} - {*map(self._get_path, labels)}:
            data = _read_json(path)
            yield from self._remove_feedback(data["feedback_name"], data["feedback"])

    def write_feedback(self, record: Record, text: str) -> Iterator[str]:
        """Replace a feedback file with `text`, followed by any lines that the teacher wrote."""
        path = self.feedback_directory / record.feedback_name
        previous = _read_text(path)
        if record.feedback and previous.startswith(record.feedback):
            addition = previous.removeprefix(record.feedback)
        else:
            addition = _extract_additions(previous, record.feedback + text)
            yield from self._remove_feedback(record.feedback_name, "")
        _write_text(path, text + addition)
        record.feedback = text
        self.write(record)

    def write_summary(self, text: str) -> Iterator[str]:
        path = self.directory / "summary.json"
        yield from self._remove_feedback(SUMMARY_NAME, _read_json(path).get("text", ""))
        _write_text(path, json.dumps({"text": text}))
        _write_text(self.feedback_directory / SUMMARY_NAME, text)

    def _get_path(self, label: str) -> Path:
        default = self.directory / f"{_hash_text(label)}.json"
        return self.paths.get(label) or self.paths.get(f"{sanitize_name(label)}?", default)

    def _choose_feedback_name(self, label: str) -> str:
        stem = sanitize_name(label)
        if stem != label or stem.casefold() in self._reserved_stems:
            stem += f"-{_hash_text(label)[:6]}"
        self._reserved_stems.add(stem.casefold())
        is_flat = (self.feedback_directory / f"{stem}.txt").exists()  # as release 0.2.0 wrote it
        is_directory = MOODLE_DIRECTORY.search(stem) and not is_flat
        return f"{stem}/feedback.txt" if is_directory else f"{stem}.txt"

    def _recover_totals(self, record: Record) -> dict[str, list[float | None]]:
        """Return the totals that release 0.3.0 or 0.2.0 is known to have written in a row."""
        if last := self._old_totals.get(record.label):
            first = [record.total] if record.fingerprint else []
            return {"total": [*first, last["total"]], "final_total": [last["final_total"]]}
        feedback = _read_text(self.feedback_directory / record.feedback_name)
        stated = re.findall(r"^Total: (\d+) of 35$", feedback, re.MULTILINE)
        return {"total": list(map(float, stated)), "final_total": []}

    def _remove_feedback(self, name: str, generated: str) -> Iterator[str]:
        """Delete a feedback file or, if it differs from `generated`, move it to the records."""
        path = self.feedback_directory / name
        if (text := _read_text(path)) in ("", generated):
            path.unlink(missing_ok=True)
        else:
            backup = path.move(self.directory / f"{_hash_text(text)[:8]}-{path.name}")
            yield f"The earlier {name} may hold your edits, so it is kept as {backup}"


def _read_label(path: Path) -> str:
    """Return a record's label. One from 0.3.0 has only its feedback's name, "?" if sanitized."""
    data = _read_json(path)
    name = data["feedback_name"].replace(f"-{path.stem[:6]}.txt", "?.txt")
    return str(data.get("label") or re.sub(r"(/feedback)?(\??)\.txt$", r"\2", name))


def _extract_additions(text: str, generated: str) -> str:
    """Return the lines of `text` that are not in `generated`, without any mark that they state."""
    known, additions = set(generated.splitlines()), ""
    for line in text.splitlines():
        if line not in known and (words := MARK.sub(" ", line)).strip():
            match = MARK.search(line)
            additions += f"\nOn {match[1]}: {words.strip()}" if match else f"\n{line}"
    return additions and additions + "\n"


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(_read_text(path) or "{}"))


def _read_text(path: Path) -> str:
    return path.read_text("utf-8-sig", "surrogateescape") if path.exists() else ""


def _write_text(path: Path, text: str) -> None:
    if text != _read_text(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, [text.encode(errors="surrogateescape")])


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
