"""Listing the students in a class's download: a directory, or a course platform's zip."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from riskbattle.classroom.grading.platforms import (
    BLACKBOARD,
    PLAIN_FILE,
    Identity,
    identify_path,
)
from riskbattle.classroom.grading.submission import (
    MAX_SUBMISSION_BYTES,
    REQUIRED_FILE,
    Entry,
    InvalidSubmissionError,
    is_ignored,
    list_archive,
    list_directory,
)

MAX_STUDENTS = 5_000
MAX_DOWNLOAD_FILES = 100_000
MAX_DOWNLOAD_BYTES = 10_000_000_000
# Without a platform's name for it, a file is a submission only if it has one of these endings.
SUBMISSION_SUFFIXES = ".zip", ".py", ".py.txt", ".ipynb", ".java", ".rar", ".7z", ".tar", ".gz"
RECEIPT_NAME = re.compile(r"^Name: *(.*) \(([^()\n]+)\)\s*$", re.MULTILINE)


class Student(NamedTuple):
    identity: Identity  # of her latest attempt
    entries: list[Entry]  # its files, under their original names
    is_directory: bool
    remarks: list[str]
    ambiguity: str = ""  # why the latest attempt may not be the whole of her work


def list_students(
    source: Path, stack: ExitStack, excluded: Sequence[Path] = ()
) -> tuple[list[Student], list[str]]:
    """Return the students in `source`, and the names that belong to none. `stack` closes zips."""
    if source.is_dir():
        entries = _validate_size(_list_class_directory(source, excluded))
    else:
        entries = _validate_size(_open_archive(source, stack))
    if source.stem.endswith("-submissions") and all(
        entry.path.parts[0].startswith(source.stem.removesuffix("submissions")) for entry in entries
    ):
        entries = [entry._replace(path=source.stem / entry.path) for entry in entries]
    directory = source if source.is_dir() else None
    groups: dict[str, list[tuple[Identity, Entry]]] = {}
    skipped = []
    for entry in _validate_size(_expand_containers(entries, directory, stack)):
        identity = identify_path(entry.path.as_posix())
        if identity.platform is PLAIN_FILE and not identity.label.lower().endswith(
            SUBMISSION_SUFFIXES
        ):
            skipped.append(identity.label)
        else:
            groups.setdefault(identity.key, []).append((identity, entry))
    if len(groups) > MAX_STUDENTS:
        raise ValueError(f"{source} has {len(groups):,} students; the limit is {MAX_STUDENTS:,}")
    return sorted(map(_create_student, groups.values()), key=lambda s: s.identity.label), skipped


def _list_class_directory(source: Path, excluded: Sequence[Path]) -> Iterator[Entry]:
    def is_output(name: str) -> bool:
        is_feedback = name.endswith("-feedback") and (source / name / "_summary.txt").exists()
        is_records = name.endswith("-records") and (source / name / "totals.json").exists()
        return source / name in excluded or is_feedback or is_records

    names = {path.name for path in source.iterdir() if path.is_dir() and not is_ignored(path.name)}
    outputs = set(filter(is_output, names)) | {p.name for p in excluded if p.parent == source}
    for entry in list_directory(source):
        names.discard(entry.path.parts[0])
        if entry.path.parts[0] not in outputs:
            yield entry
    for name in sorted(names - outputs):  # a student with an empty directory still gets a row
        yield Entry(PurePosixPath(name, ".empty"), 0, bytes)


def _open_archive(path: Path, stack: ExitStack) -> list[Entry]:
    try:
        return list(list_archive(stack.enter_context(zipfile.ZipFile(path))))
    except (zipfile.BadZipFile, InvalidSubmissionError) as error:
        raise ValueError(f"{path} is neither a directory nor a usable zip: {error}") from error


def _validate_size(entries: Iterable[Entry]) -> list[Entry]:
    listed = list(islice(entries, MAX_DOWNLOAD_FILES + 1))
    if len(listed) > MAX_DOWNLOAD_FILES or sum(entry.size for entry in listed) > MAX_DOWNLOAD_BYTES:
        limits = f"{MAX_DOWNLOAD_FILES:,} files and {MAX_DOWNLOAD_BYTES // 10**9} GB"
        raise ValueError(f"the download is too big: the limits are {limits}")
    return listed


def _expand_containers(
    entries: list[Entry], directory: Path | None, stack: ExitStack
) -> Iterator[Entry]:
    """Replace each directory or zip that holds a class, not one student, with its contents.

    `directory` is where `entries` are on disk, or None if they are inside a zip.
    """
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.path.parts[0], []).append(entry)
    directories = {entry.path.parts[0] for entry in entries if entry.path.parts[1:]}
    containers = directories | {name for name in groups if name.lower().endswith(".zip")}
    for name, members in groups.items():
        if name in containers and not identify_path(members[0].path.as_posix()).platform.name:
            with ExitStack() as archives:
                path = directory / name if directory and name in directories else None
                contents = _list_contents(name, members, directory, archives)
                contents = list(_expand_containers(contents, path, archives))
                if _is_class(contents, is_only=len(containers) == 1, is_zipped=not path):
                    members = contents
                    stack.push(archives.pop_all())
        yield from members


def _list_contents(
    name: str, members: list[Entry], directory: Path | None, stack: ExitStack
) -> list[Entry]:
    if members[0].path.parts[1:]:
        return [entry._replace(path=entry.path.relative_to(name)) for entry in members]
    with suppress(ValueError, OSError):  # a student's broken zip gets its own row
        return _open_archive(directory / name, stack) if directory else []
    return []


def _is_class(entries: list[Entry], is_only: bool, is_zipped: bool) -> bool:
    identities = [identify_path(entry.path.as_posix()) for entry in entries]
    platform_keys = {identity.key for identity in identities if identity.platform.name}
    if len(platform_keys) >= (1 if is_only else 2):
        return True
    has_own_code = any(
        len(e.path.parts) == 1 and REQUIRED_FILE.fullmatch(e.path.name) for e in entries
    )
    work_keys = {i.key for i in identities if re.search(r"(?i)processor.*\.py|\.zip$", i.filename)}
    return is_only and is_zipped and not has_own_code and len(work_keys) >= 2


def _create_student(members: list[tuple[Identity, Entry]]) -> Student:
    """Select the latest attempt, and restore its files' original names."""
    attempts = {identity.attempt for identity, _ in members}
    latest = [pair for pair in members if pair[0].attempt == max(attempts)]
    # The row is named after the newest real file, and not after a receipt or a text box.
    latest.sort(
        key=lambda pair: (pair[0].version, "onlinetext" not in pair[0].label, pair[0].filename)
    )
    identity, last_entry = latest[-1]
    identity = identity._replace(is_late=any(each.is_late for each, _ in latest))
    files: dict[str, Entry] = {}
    for each, entry in latest:
        if each.version:  # Canvas numbers a file that is uploaded again, and the last one counts
            name = re.sub(r"-\d+(?=\.\w+$)", "", each.filename)
            files[name] = entry._replace(path=PurePosixPath(name))
        elif each.filename and not is_ignored(entry.path.name):
            files[str(entry.path)] = entry._replace(path=PurePosixPath(each.filename))
        elif each.platform is BLACKBOARD and (receipt := _read_receipt(entry)):
            identity = identity._replace(name=receipt[1], student_id=receipt[2])
    remarks = [f"It is the latest of {len(attempts)} attempts."] if len(attempts) > 1 else []
    if not files and identity.platform.name:
        remarks.append("Anything typed into the platform itself is not marked.")
    ambiguity = ""
    if (roles := _list_roles(latest)) and (missing := _list_roles(members) - roles):
        ambiguity = f"The latest attempt lacks the {missing.pop()} file, which an earlier one has."
    elif not files and (earlier := [each.label for each, _ in members if each.filename]):
        ambiguity = f"The latest attempt has no file. An earlier one has {max(earlier)}."
    is_directory = len(last_entry.path.parts) > 1
    return Student(identity, list(files.values()), is_directory, remarks, ambiguity)


def _read_receipt(entry: Entry) -> re.Match[str] | None:
    if entry.size > MAX_SUBMISSION_BYTES:
        return None
    return RECEIPT_NAME.search(entry.read().decode("utf-8-sig", "replace"))


def _list_roles(members: list[tuple[Identity, Entry]]) -> set[str]:
    matches = (REQUIRED_FILE.fullmatch(each.filename.split("/")[-1]) for each, _ in members)
    return {match["role"].lower() for match in matches if match}
