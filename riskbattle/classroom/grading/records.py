"""The record directory: for each row, a JSON file with what the CSV has no column for."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy from filelock import FileLock, Timeout

from riskbattle.common.files import replace_file

from .grade_report import GradeReport, deserialize_report, serialize_report

HASH_LENGTH = 24


@dataclass(frozen=True)
class Record:
    """What is stored about one row. A row that `grade` did not mark has no report."""

    label: str
    report: GradeReport | None = None
    fingerprint: str = ""  # of the files that were graded
    sources: Mapping[str, str] = frozendict()  # the code that was graded, by path
    listing_html: str = ""  # `sources` for the review page; too slow to render in every run
    feedback_name: str = ""  # relative to the feedback directory; empty until that file is written
    feedback: str = ""  # as last generated, without the teacher's own lines


@contextmanager
def lock_records(directory: Path) -> Iterator[None]:
    """Create and lock the record `directory`. Raise ValueError if another run has locked it."""
    directory.mkdir(exist_ok=True)
    lock = FileLock(directory / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        message = f"another run of grade is using {directory}: wait until it ends"
        raise ValueError(message) from error
    try:
        yield
    finally:
        lock.release()


def read_record(directory: Path, label: str) -> Record:
    """Return the record in `directory` for the row with `label`, or an empty one."""
    fields = read_json(get_record_path(directory, label))
    if not fields:
        return Record(label)
    if fields["report"]:
        fields["report"] = deserialize_report(fields["report"])
    return Record(**fields)


def write_record(directory: Path, record: Record) -> None:
    """Store `record` in `directory`, in place of any record with the same label."""
    fields = vars(record) | {"sources": dict(record.sources)}
    if record.report:
        fields["report"] = serialize_report(record.report)
    write_text(get_record_path(directory, record.label), json.dumps(fields))


def list_record_labels(directory: Path) -> set[str]:
    """Return the label of each record in `directory` that has one."""
    labels = (read_json(path).get("label") for path in list_record_paths(directory))
    return set(filter(None, labels))


def list_record_paths(directory: Path) -> list[Path]:
    """Return the path of each record in `directory`."""
    return sorted(directory.glob("?" * HASH_LENGTH + ".json"))


def get_record_path(directory: Path, label: str) -> Path:
    """Return the path in `directory` of the record with `label`."""
    return directory / f"{hash_text(label)}.json"


def hash_text(text: str) -> str:
    """Return a hash of `text` that can be used as a file name."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:HASH_LENGTH]


def read_json(path: Path) -> dict[str, Any]:
    """Return the JSON object in `path`, or an empty one if there is no such file."""
    try:
        return dict(json.loads(read_text(path) or "{}"))
    except ValueError as error:
        raise ValueError(f"{path} is damaged ({error}): delete it, and run again") from error


def read_text(path: Path) -> str:
    """Return the text in `path`, or "" if there is no such file. `write_text` keeps every byte."""
    if not path.exists():
        return ""
    return path.read_text("utf-8-sig", "surrogateescape")


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` atomically, unless the file already holds it."""
    if text != read_text(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, [text.encode(errors="surrogateescape")])
