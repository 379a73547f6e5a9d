"""Grouping the files of a class's download by student, and keeping each latest attempt."""

import hashlib
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from operator import attrgetter
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from riskbattle.classroom.assignment import PROCESSOR_FILE

from ..file_names import get_required_file, is_document, is_ignored, is_zip, refers_to_file
from ..output_paths import OutputPaths, is_output_directory
from .entries import Entry, UnsafePathError, iterate_files, iterate_members
from .layouts import (
    INVALID_TIME,
    PLAIN,
    Identity,
    Layout,
    StudentKey,
    detect_layout,
    parse_identity,
)
from .submission import MAX_SUBMISSION_BYTES

MAX_STUDENTS = 5_000
MAX_DOWNLOAD_FILES = 100_000
MAX_DOWNLOAD_BYTES = 10_000_000_000
# The line of a Blackboard receipt that names the student. Example: "Name: Ana Lee (alee)"
RECEIPT_NAME = re.compile(r"^Name: *(?P<name>.*) \((?P<id>[^()\n]+)\)\s*$", re.MULTILINE)


class Student(NamedTuple):
    """One student's latest attempt."""

    identity: Identity
    labels: frozenset[str]  # of all the attempt's files
    entries: Sequence[Entry]  # with the paths that the student gave them
    remarks: Sequence[str]
    ambiguity: str  # why this attempt may not be the student's whole work; usually empty


class Download(NamedTuple):
    """The students in a download, and the names of the documents that belong to none of them."""

    layout: Layout
    students: Mapping[StudentKey, Student]
    skipped_names: Sequence[str]


class _StudentFile(NamedTuple):
    identity: Identity
    entry: Entry


@contextmanager
def open_download(source: Path, output_paths: OutputPaths | None = None) -> Iterator[Download]:
    """List the students in `source`, which is a directory or a zip, ignoring any `output_paths`.

    Their entries can be read until the `with` block ends. Raise ValueError if `source` is
    unreadable, empty or too big.
    """
    with ExitStack() as open_archives:
        entries = _list_source(source, open_archives, output_paths or ())
        entries = _unwrap_class(entries, source, open_archives)
        download = _group_by_student(entries)
        student_count = len(download.students)
        if student_count == 0:
            raise ValueError(f"there is no submission in {source}")
        if student_count > MAX_STUDENTS:
            raise ValueError(
                f"{source} has {student_count:,} students; the limit is {MAX_STUDENTS:,}"
            )
        yield download


def compute_fingerprint(student: Student) -> str:
    """Return a hash of the content of `student`'s files."""
    checksum = hashlib.sha256()
    for entry in sorted(student.entries, key=attrgetter("path")):
        checksum.update(_read_or_describe(entry))
    return checksum.hexdigest()


def has_newer_attempt(student: Student, graded: Identity, graded_fingerprint: str) -> bool:
    """Return whether `student`'s attempt replaces the one that was graded.

    `graded` is the identity of the row's label. `graded_fingerprint` is empty if it is unknown.
    """
    if student.identity.attempt_time != graded.attempt_time:
        return student.identity.attempt_time > graded.attempt_time
    if graded_fingerprint:
        return graded_fingerprint != compute_fingerprint(student)
    return graded.label not in student.labels


# Listing the files


def _list_source(
    source: Path, open_archives: ExitStack, excluded_paths: Collection[Path] = ()
) -> list[Entry]:
    """Return the files in the directory or zip `source`, sorted by path."""
    try:
        if source.is_dir():
            iterator = _iterate_class_directory(source, excluded_paths)
        else:
            iterator = iterate_members(open_archives.enter_context(zipfile.ZipFile(source)))
        entries = list(islice(iterator, MAX_DOWNLOAD_FILES + 1))
    except (zipfile.BadZipFile, UnsafePathError) as error:
        raise ValueError(f"{source} is neither a directory nor a usable zip: {error}") from error

    byte_count = sum(entry.size for entry in entries)
    if len(entries) > MAX_DOWNLOAD_FILES or byte_count > MAX_DOWNLOAD_BYTES:
        limits = f"{MAX_DOWNLOAD_FILES:,} files and {MAX_DOWNLOAD_BYTES // 10**9} GB"
        raise ValueError(f"the download is too big: the limits are {limits}")
    return sorted(entries, key=attrgetter("path"))


def _iterate_class_directory(source: Path, excluded_paths: Collection[Path]) -> Iterator[Entry]:
    for path in source.iterdir():
        if path in excluded_paths or is_output_directory(path) or is_ignored(path.name):
            continue
        if path.is_dir():  # a placeholder, so that a student with an empty directory gets a row
            yield Entry(PurePosixPath(path.name, ".empty"), size=0, read=bytes)
        yield from iterate_files(path, source)


def _list_top_level_names(entries: Iterable[Entry]) -> set[str]:
    """Return the first component of each entry's path. A directory's name ends in "/"."""
    names = set()
    for entry in entries:
        name, separator, _ = str(entry.path).partition("/")
        names.add(name + separator)
    return names


# Finding a class that is inside one more directory or zip


def _unwrap_class(entries: list[Entry], source: Path, open_archives: ExitStack) -> list[Entry]:
    """If the only directory or zip in `entries` holds a class, replace it with its contents.

    `source` is the path that `entries` are relative to.
    """
    names = {name for name in _list_top_level_names(entries) if not is_document(name)}
    if len(names) != 1 or detect_layout(names) is not PLAIN:
        return entries
    container = source / names.pop()
    contents = _list_container(container, entries, open_archives)
    contents = _unwrap_class(contents, container, open_archives)
    if not _holds_class(container, contents):
        return entries
    documents = [entry for entry in entries if entry.path.parts[0] != container.name]
    return contents + documents


def _list_container(container: Path, entries: list[Entry], open_archives: ExitStack) -> list[Entry]:
    """Return the files inside `container`, which is the only directory or zip in `entries`."""
    if is_zip(container.name) and container.is_file():
        with suppress(ValueError):  # a student's broken zip gets its own row
            return _list_source(container, open_archives)
    contents = []
    for entry in entries:
        inner_parts = entry.path.parts[1:]
        if inner_parts and not is_ignored(inner_parts[0]):
            contents.append(entry._replace(path=PurePosixPath(*inner_parts)))
    return contents


def _holds_class(container: Path, contents: list[Entry]) -> bool:
    """Return whether `contents` are a class's submissions, and not one student's files."""
    names = _list_top_level_names(contents)
    if any(map(get_required_file, names)):
        return False
    if detect_layout(names) is not PLAIN:
        return True
    if container.is_dir():  # it may be one student's, with several versions of the work
        return False
    programs = [entry for entry in contents if _is_program(entry.path.name)]
    return len(_list_top_level_names(programs)) > 1


def _is_program(name: str) -> bool:
    return is_zip(name) or refers_to_file(name, PROCESSOR_FILE)


# Grouping the files


def _group_by_student(entries: list[Entry]) -> Download:
    layout = detect_layout(_list_top_level_names(entries))
    files_by_key = defaultdict(list)
    skipped_names = []
    for entry in entries:
        path = str(entry.path)
        identity = parse_identity(layout, path)
        if is_document(path) and not layout.matches(path):
            skipped_names.append(identity.label)
        else:
            files_by_key[identity.key].append(_StudentFile(identity, entry))
    students = {key: _create_student(files) for key, files in files_by_key.items()}
    return Download(layout, students, skipped_names)


def _create_student(files: list[_StudentFile]) -> Student:
    """Return the latest attempt among all of one student's `files`."""
    identities = [file.identity for file in files]
    latest = max(identities, key=_rank_identity)
    latest_files = [file for file in files if file.identity.attempt_time == latest.attempt_time]
    entries = []
    for identity, entry in latest_files:
        if is_ignored(entry.path.name):
            continue
        if identity.filename:
            entries.append(entry._replace(path=PurePosixPath(identity.filename)))
        else:
            latest = _apply_receipt(latest, entry)
    return Student(
        identity=latest,
        labels=frozenset(file.identity.label for file in latest_files),
        entries=entries,
        remarks=_list_remarks(latest, identities),
        ambiguity=_describe_ambiguity(latest, identities),
    )


def _rank_identity(identity: Identity) -> tuple[str, bool, str]:
    """Order by time, then put an uploaded file after Moodle's text box and after a receipt."""
    return identity.attempt_time, "onlinetext" not in identity.label, identity.filename


def _apply_receipt(identity: Identity, receipt: Entry) -> Identity:
    """Return `identity` with the name and the id in a Blackboard `receipt`, if it has them."""
    text = _read_or_describe(receipt).decode("utf-8-sig", "replace")
    match = RECEIPT_NAME.search(text)
    if not match:
        return identity
    return identity._replace(
        student_name=match["name"], student_id=match["id"], gradebook_id=match["id"]
    )


def _list_remarks(latest: Identity, identities: list[Identity]) -> list[str]:
    remarks = []
    attempt_count = len({identity.attempt_time for identity in identities})
    if attempt_count > 1:
        remarks.append(f"This is the latest of {attempt_count} attempts.")
    if not latest.filename:
        remarks.append("Text that was typed into the course platform is not marked.")
    return remarks


def _describe_ambiguity(latest: Identity, identities: list[Identity]) -> str:
    """Return why the `latest` of `identities` may not be the whole work, or an empty string."""
    if latest.attempt_time == INVALID_TIME:
        return f"The time in {latest.label} is impossible, so its attempt may not be the latest."
    if omitted := _find_omitted_file(latest, identities):
        return f"The latest attempt lacks a file that an earlier one has: {omitted.label}."
    return ""


def _find_omitted_file(latest: Identity, identities: list[Identity]) -> Identity | None:
    """Return a file of an earlier attempt that the `latest` attempt needs and does not have."""
    uploads = [identity for identity in reversed(identities) if identity.filename]
    if not latest.filename:
        return uploads[0] if uploads else None
    return _find_omitted_required_file(uploads, latest.attempt_time)


def _find_omitted_required_file(uploads: list[Identity], latest_time: str) -> Identity | None:
    """If the attempt at `latest_time` has one of the two required files, find the other one."""
    required_uploads = [upload for upload in uploads if _get_required_file(upload)]
    present_files = {
        _get_required_file(upload)
        for upload in required_uploads
        if upload.attempt_time == latest_time
    }
    if not present_files:  # the attempt is a zip, or uses other names
        return None
    for upload in required_uploads:
        if _get_required_file(upload) not in present_files:
            return upload
    return None


def _get_required_file(identity: Identity) -> str | None:
    return get_required_file(PurePosixPath(identity.filename).name)


def _read_or_describe(entry: Entry) -> bytes:
    """Return `entry`'s content, or a substitute if it is too big or cannot be read."""
    if entry.size > MAX_SUBMISSION_BYTES:
        return b"%d" % entry.size
    try:
        return entry.read()
    except Exception:  # `read_submission` reports the cause
        return b"unreadable"
