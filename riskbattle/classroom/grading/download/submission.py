"""Reading one student's files, and choosing the source files to grade."""

import codecs
import io
import tokenize
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import NamedTuple

from riskbattle.classroom.assignment import PROCESSOR_FILE, UTILS_FILE
from riskbattle.classroom.notebook_tools.starters import is_starter
from riskbattle.common.files import has_same_text

from ..file_names import (
    get_required_file,
    is_notebook,
    is_source,
    is_zip,
    restore_name,
    sanitize_name,
)
from ..grade_report import AMBIGUOUS_FILES_CAUSE
from .entries import Entry, UnsafePathError, iterate_members

MAX_SUBMISSION_BYTES = 20_000_000
MAX_SUBMISSION_FILES = 500
MAX_ARCHIVE_DEPTH = 2
MAX_LISTED_NAMES = 6
REQUIRED_FILE_COUNT = 2


class InvalidSubmissionError(Exception):
    """A submission has no code that can be graded. `cause` and `details` are a Deduction's."""

    def __init__(self, cause: str, details: str) -> None:
        super().__init__(details)
        self.cause = cause
        self.details = details


class UneditedStarterError(InvalidSubmissionError):
    """Every source file of a submission is an unedited starter file."""


class Submission(NamedTuple):
    """The files to grade, with remarks on how they were handed in."""

    files: Mapping[PurePosixPath, bytes]  # source files have their plain names, and are in UTF-8
    remarks: Sequence[str]


class _File(NamedTuple):
    archive_prefix: str  # the zips that hold it, such as "outer.zip/inner.zip/"; empty if none does
    path: PurePosixPath  # inside the innermost zip
    data: bytes

    @property
    def full_path(self) -> str:
        return f"{self.archive_prefix}{self.path}"


def read_submission(entries: Sequence[Entry]) -> Submission:
    """Read one student's `entries`, and any zips among them.

    Raise InvalidSubmissionError if they are unreadable or too big, hold no edited source file, or
    hold two different versions of one.
    """
    files = _remove_duplicates(_extract_files(entries))
    sources = [file for file in files if is_source(file.path.name)]
    if not sources:
        raise _create_no_source_error(files)
    chosen_sources = _choose_sources(sources)

    contents = {}
    for file in files:
        if file in chosen_sources:
            contents[_sanitize_path(restore_name(file.path))] = _convert_to_utf8(file)
        elif not is_source(file.path.name):
            contents[_sanitize_path(file.path)] = file.data
    return Submission(contents, _list_remarks(files, chosen_sources))


def decode_sources(submission: Submission) -> dict[str, str]:
    """Return the text of each of `submission`'s source files, by path."""
    files = submission.files
    return {str(path): files[path].decode() for path in files if path.suffix == ".py"}


# Reading the files


def _extract_files(entries: Sequence[Entry]) -> list[_File]:
    """Read `entries`, with the files in each zip in place of that zip."""
    files: list[_File] = []
    pending = [(entries, "", 0)]
    while pending:
        entries, archive_prefix, depth = pending.pop()
        _validate_size(files, entries)
        for entry in entries:
            full_path = f"{archive_prefix}{entry.path}"
            with _translate_read_errors(full_path):
                data = entry.read()
                if is_zip(entry.path.name) and depth < MAX_ARCHIVE_DEPTH:
                    members = list(iterate_members(zipfile.ZipFile(io.BytesIO(data))))
                    pending.append((members, f"{full_path}/", depth + 1))
                else:
                    files.append(_File(archive_prefix, entry.path, data))
    return files


def _validate_size(files: Sequence[_File], unread_entries: Sequence[Entry]) -> None:
    file_count = len(files) + len(unread_entries)
    byte_count = sum(len(file.data) for file in files)
    byte_count += sum(entry.size for entry in unread_entries)
    if byte_count > MAX_SUBMISSION_BYTES or file_count > MAX_SUBMISSION_FILES:
        limits = f"{MAX_SUBMISSION_BYTES // 10**6} MB and {MAX_SUBMISSION_FILES} files"
        details = f"The submission is too big: the limits are {limits}."
        raise InvalidSubmissionError("the submission is too big", details)


@contextmanager
def _translate_read_errors(full_path: str) -> Iterator[None]:
    """Raise InvalidSubmissionError for any error in reading or unzipping the file `full_path`."""
    try:
        yield
    except UnsafePathError as error:
        raise InvalidSubmissionError("the zip has an unsafe path", str(error)) from error
    except Exception as error:  # each kind of damage and of compression has its own type
        details = f"{full_path} is broken, or cannot be opened: {_describe_read_error(error)}."
        raise InvalidSubmissionError("a file cannot be opened", details) from error


def _describe_read_error(error: Exception) -> str:
    if type(error) is RuntimeError:  # zipfile raises this for an encrypted member
        return "it needs a password"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror  # str(error) would include a path on the teacher's computer
    return str(error)


def _remove_duplicates(files: list[_File]) -> list[_File]:
    """Keep the last of equal files, so that a file beside a zip of itself counts as zipped."""
    unique_files = {(file.path, file.data): file for file in files}
    return list(unique_files.values())


def _convert_to_utf8(file: _File) -> bytes:
    """Decode a source `file` by Python's own rule, a BOM or a coding line, and return UTF-8."""
    try:
        if file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise SyntaxError("it is saved as UTF-16")
        valid_utf8 = file.data.decode(errors="replace").encode()
        encoding, _ = tokenize.detect_encoding(io.BytesIO(valid_utf8).readline)
        text = io.TextIOWrapper(io.BytesIO(file.data), encoding, errors="replace").read()
    except (SyntaxError, LookupError) as error:
        details = f"Python cannot read {file.full_path}: {error}. Save it as UTF-8."
        raise InvalidSubmissionError("a file is not in UTF-8", details) from error
    return text.encode()


def _sanitize_path(path: PurePosixPath) -> PurePosixPath:
    return PurePosixPath(*map(sanitize_name, path.parts))


# Choosing the source files


def _create_no_source_error(files: list[_File]) -> InvalidSubmissionError:
    if any(is_notebook(file.path.name) for file in files):
        details = f"Notebooks are not marked. Hand in {UTILS_FILE} and {PROCESSOR_FILE}."
        return InvalidSubmissionError("the submission is a notebook", details)
    details = "The submission holds no file."
    if files:
        names = _format_names(file.full_path for file in files)
        details = f"The submission holds no .py file, only: {names}."
    return InvalidSubmissionError("the submission holds no .py file", details)


def _choose_sources(sources: list[_File]) -> list[_File]:
    """Return one version of each of `sources`, leaving out unedited starter files."""
    edited_sources = [file for file in sources if not is_starter(file.data)]
    if not edited_sources:
        details = f"The starter files have not been edited. Write your code in {UTILS_FILE} and "
        details += f"{PROCESSOR_FILE}, and save both files before you hand them in."
        raise UneditedStarterError("the starter files are unedited", details)

    versions_by_name = defaultdict(list)
    for file in edited_sources:
        name = get_required_file(file.path.name) or str(restore_name(file.path)).lower()
        versions_by_name[name].append(file)
    return [_choose_version(versions) for versions in versions_by_name.values()]


def _choose_version(versions: list[_File]) -> _File:
    """Return the least nested of `versions`. Each other one must be equal to it, or a backup."""
    chosen = min(versions, key=lambda file: (len(file.path.parts), len(file.full_path)))
    for other in versions:
        if not has_same_text(other.data, chosen.data) and not _is_backup(other, chosen):
            details = f"It is unclear which to mark: {chosen.full_path} or {other.full_path}."
            raise InvalidSubmissionError(AMBIGUOUS_FILES_CAUSE, details)
    return chosen


def _is_backup(file: _File, original: _File) -> bool:
    """Return whether `file` is in the same zip as `original`, and in a subdirectory beside it."""
    if file.archive_prefix != original.archive_prefix:
        return False
    return original.path.parent in file.path.parent.parents


def _list_remarks(files: list[_File], chosen_sources: list[_File]) -> list[str]:
    """Return how `files` differ from one zip that holds the two required files."""
    remarks = []
    if not any(file.archive_prefix for file in chosen_sources):
        remarks.append("The files are not zipped. Hand them in as one zip.")
    remarks += _list_path_remarks([file.path for file in chosen_sources])
    if len(files) > REQUIRED_FILE_COUNT:
        names = _format_names(file.full_path for file in files)
        remarks.append(f"The submission holds {len(files)} files: {names}.")
    return remarks


def _list_path_remarks(paths: list[PurePosixPath]) -> list[str]:
    remarks = []
    renamed_paths = [str(path) for path in paths if restore_name(path) != path]
    if renamed_paths:
        remarks.append(f"These were read under their plain names: {_format_names(renamed_paths)}.")
    directories = {str(path.parent) for path in paths} - {"."}
    if directories:
        remarks.append(f"The code is inside a directory: {_format_names(directories)}.")
    return remarks


def _format_names(names: Iterable[str]) -> str:
    sorted_names = sorted(names)
    if len(sorted_names) > MAX_LISTED_NAMES:
        sorted_names[MAX_LISTED_NAMES:] = ["..."]
    return ", ".join(sorted_names)
