"""Listing the students in a class's download: a directory, or a course platform's zip."""

import hashlib
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .layouts import DOCUMENT, INVALID_TIME, PLAIN, Identity, detect_layout
from .submission import (
    MAX_SUBMISSION_BYTES,
    REQUIRED_FILE,
    Entry,
    InvalidSubmissionError,
    is_ignored,
    list_archive,
    list_files,
)

MAX_STUDENTS = 5_000
MAX_DOWNLOAD_FILES = 100_000
MAX_DOWNLOAD_BYTES = 10_000_000_000
PROGRAM_FILE = re.compile(r"(?i)processor.*\.py|\.zip$")
RECEIPT_NAME = re.compile(r"^Name: *(.*) \(([^()\n]+)\)\s*$", re.MULTILINE)


class Student(NamedTuple):
    identity: Identity  # of her latest attempt
    labels: set[str]  # of all its files
    entries: list[Entry]  # under their original names
    remarks: list[str]
    ambiguity: str  # why the latest attempt may not be the whole of her work

    def compute_fingerprint(self) -> str:
        checksum = hashlib.sha256()
        for entry in sorted(self.entries, key=lambda entry: entry.path):
            checksum.update(_read_entry(entry))
        return checksum.hexdigest()

    def supersedes(self, graded: Identity, fingerprint: str) -> bool:
        """Whether this attempt is newer than `graded`, whose `fingerprint` may be unknown."""
        if self.identity.attempt != graded.attempt:
            return self.identity.attempt > graded.attempt
        if fingerprint:
            return fingerprint != self.compute_fingerprint()
        return graded.label not in self.labels


class Download:
    """The students in `source`, by key. `stack` closes its zips, and `outputs` are ignored."""

    def __init__(self, source: Path, stack: ExitStack, outputs: Collection[Path] = ()) -> None:
        entries = _unwrap_class(_list_entries(source, stack, outputs), source, stack)
        self.layout = detect_layout(_list_names(entries))
        self.skipped: list[str] = []
        groups = defaultdict(list)
        for entry in entries:
            identity = self.layout.identify(path := str(entry.path))
            if DOCUMENT.fullmatch(path) and not self.layout.fits(path):
                self.skipped.append(identity.label)
            else:
                groups[identity.key].append((identity, entry))
        if not groups:
            raise ValueError(f"there is no submission in {source}")
        if len(groups) > MAX_STUDENTS:
            raise ValueError(
                f"{source} has {len(groups):,} students; the limit is {MAX_STUDENTS:,}"
            )
        self.students = {key: _create_student(files) for key, files in groups.items()}


def _list_entries(source: Path, stack: ExitStack, outputs: Collection[Path] = ()) -> list[Entry]:
    try:
        entries: Iterable[Entry] = (
            _list_class_directory(source, outputs)
            if source.is_dir()
            else list_archive(stack.enter_context(zipfile.ZipFile(source)))
        )
        entries = sorted(islice(entries, MAX_DOWNLOAD_FILES + 1), key=lambda entry: entry.path)
    except (zipfile.BadZipFile, InvalidSubmissionError) as error:
        raise ValueError(f"{source} is neither a directory nor a usable zip: {error}") from error
    if len(entries) > MAX_DOWNLOAD_FILES or sum(e.size for e in entries) > MAX_DOWNLOAD_BYTES:
        limits = f"{MAX_DOWNLOAD_FILES:,} files and {MAX_DOWNLOAD_BYTES // 10**9} GB"
        raise ValueError(f"the download is too big: the limits are {limits}")
    return entries


def _list_class_directory(source: Path, outputs: Collection[Path]) -> Iterator[Entry]:
    for path in source.iterdir():
        owner = re.sub("-(feedback|records)$", ".csv", path.name)
        is_output = path in outputs or (owner != path.name and (source / owner).exists())
        if not is_output and not is_ignored(path.name):
            if path.is_dir():  # so that a student with an empty directory gets a row
                yield Entry(PurePosixPath(path.name, ".empty"), 0, bytes)
            yield from list_files(path, source)


def _list_names(entries: list[Entry]) -> set[str]:
    """Return the top-level names. A directory's ends in "/"."""
    return {"".join(str(entry.path).partition("/")[:2]) for entry in entries}


def _unwrap_class(entries: list[Entry], source: Path, stack: ExitStack) -> list[Entry]:
    """If the only directory or zip among `entries` holds a class, replace it with its contents."""
    names = {name for name in _list_names(entries) if not DOCUMENT.fullmatch(name)}
    if len(names) != 1 or detect_layout(names) is not PLAIN:
        return entries
    path = source / names.pop()
    contents = [
        entry._replace(path=entry.path.relative_to(path.name))
        for entry in entries
        if entry.path.parts[1:] and not is_ignored(entry.path.parts[1])
    ]
    if path.suffix.lower() == ".zip" and path.is_file():
        with suppress(ValueError):  # a student's broken zip gets its own row
            contents = _list_entries(path, stack)
    contents = _unwrap_class(contents, path, stack)
    names = _list_names(contents)
    owners = {entry.path.parts[0] for entry in contents if PROGRAM_FILE.search(entry.path.name)}
    is_class = (len(owners) > 1 and not path.is_dir()) or detect_layout(names) is not PLAIN
    if not is_class or any(map(REQUIRED_FILE.fullmatch, names)):
        return entries
    return contents + [entry for entry in entries if entry.path.parts[0] != path.name]


def _create_student(files: list[tuple[Identity, Entry]]) -> Student:
    """Select the latest attempt, and restore its files' original names."""
    identities = [identity for identity, _ in files]
    # The row is named after a real file, and not after a receipt or a text box.
    latest = max(identities, key=lambda i: (i.attempt, "onlinetext" not in i.label, i.filename))
    entries = []
    for identity, entry in files:
        if identity.attempt != latest.attempt or is_ignored(entry.path.name):
            continue
        if identity.filename:
            entries.append(entry._replace(path=PurePosixPath(identity.filename)))
        elif receipt := RECEIPT_NAME.search(_read_entry(entry).decode("utf-8-sig", "replace")):
            latest = latest._replace(student_name=receipt[1], student_id=receipt[2])
    attempt_count = len({identity.attempt for identity in identities})
    remarks = [f"It is the latest of {attempt_count} attempts."] if attempt_count > 1 else []
    if not latest.filename:
        remarks.append("Anything typed into the platform itself is not marked.")
    labels = {identity.label for identity in identities if identity.attempt == latest.attempt}
    return Student(latest, labels, entries, remarks, _describe_ambiguity(latest, identities))


def _describe_ambiguity(latest: Identity, identities: list[Identity]) -> str:
    if latest.attempt == INVALID_TIME:
        return f"The time in {latest.label} is impossible, so its attempt may not be the latest."
    roles = {_get_role(identity) for identity in identities if identity.attempt == latest.attempt}
    for earlier in reversed(identities):
        is_split = any(roles) and _get_role(earlier) not in roles | {""}
        if is_split or (earlier.filename and not latest.filename):
            return f"The latest attempt lacks a file that an earlier one has: {earlier.label}."
    return ""


def _get_role(identity: Identity) -> str:
    match = REQUIRED_FILE.fullmatch(identity.filename.split("/")[-1])
    return match["role"].lower() if match else ""


def _read_entry(entry: Entry) -> bytes:
    try:
        return entry.read() if entry.size <= MAX_SUBMISSION_BYTES else b"%d" % entry.size
    except Exception:  # grading the submission reports the cause
        return b"unreadable"
