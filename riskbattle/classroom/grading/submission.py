"""Choosing the files to grade among all that one student handed in."""

import codecs
import io
import os
import re
import tokenize
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from riskbattle.classroom.notebook_tools.starters import is_starter
from riskbattle.common.files import has_same_text

MAX_SUBMISSION_BYTES = 20_000_000
MAX_SUBMISSION_FILES = 500
MAX_ARCHIVE_DEPTH = 2
MAX_LISTED_NAMES = 6
IGNORED_NAMES = "__MACOSX", "__pycache__", "venv", "site-packages", "Thumbs.db", "desktop.ini"
# What a second download, a course platform or Windows adds to the name of a required file.
COPY_SUFFIX = r"( ?\(\d+\)|-\d+| - Copy| copy| \d)*(\.py)+(\.txt)?"
REQUIRED_FILE = re.compile(rf"(?i)(?P<stem>battle[_ -]?(?P<role>utils|processor)){COPY_SUFFIX}")
INVALID_ON_WINDOWS = re.compile(
    r'[<>:"|?*\\\x00-\x1f]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I
)
MAX_NAME_BYTES = 200


class InvalidSubmissionError(Exception):
    """No code could be chosen. The arguments are the cause, and optionally the details."""


class Entry(NamedTuple):
    """A file in a directory or in a zip, read on demand."""

    path: PurePosixPath
    size: int
    read: Callable[[], bytes]


class Submission(NamedTuple):
    files: dict[PurePosixPath, bytes]  # source files are converted to UTF-8
    remarks: list[str]


class _File(NamedTuple):
    path: PurePosixPath  # inside its own zip or directory
    origin: str  # the full path, for messages
    data: bytes


def is_ignored(name: str) -> bool:
    return name in IGNORED_NAMES or name.startswith(".")


def list_files(path: Path, root: Path) -> Iterator[Entry]:
    """Yield the files at or below `path`. Only a direct child of `root` may be a symbolic link."""
    if is_ignored(path.name) or (path.parent != root and path.is_symlink()):
        return
    if path.is_file():
        relative = PurePosixPath(path.relative_to(root).as_posix())
        yield Entry(relative, path.stat().st_size, path.read_bytes)
    elif path.is_dir() and not (path / "pyvenv.cfg").exists():  # a virtual environment has one
        for child in sorted(path.iterdir()):
            yield from list_files(child, root)


def list_archive(archive: zipfile.ZipFile) -> Iterator[Entry]:
    def read_member(member: zipfile.ZipInfo) -> bytes:
        with archive.open(member) as file:
            return file.read(member.file_size)  # the stated size was checked against the limit

    for member in archive.infolist():
        parts = member.filename.replace("\\", "/").split("/")
        if not parts[0] or ".." in parts or re.fullmatch("[A-Za-z]:", parts[0]):
            details = f"The zip has a path that leads outside it: {member.filename}"
            raise InvalidSubmissionError("the zip has an unsafe path", details)
        path = PurePosixPath(*parts)
        if parts[-1] and not any(map(is_ignored, path.parts)):
            yield Entry(path, member.file_size, partial(read_member, member))


def list_path(path: Path) -> list[Entry]:
    if path.is_dir():
        return [entry for child in sorted(path.iterdir()) for entry in list_files(child, path)]
    return [Entry(PurePosixPath(path.name), path.stat().st_size, path.read_bytes)]


def sanitize_name(name: str) -> str:
    """Return a file name that is valid on every platform.

    >>> sanitize_name("10:30?.txt"), sanitize_name("aux.py")
    ('10_30_.txt', '_aux.py')
    """
    stem, suffix = os.path.splitext(INVALID_ON_WINDOWS.sub("_", name))
    return stem.encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore") + suffix[:20]


def read_submission(entries: Sequence[Entry]) -> Submission:
    # A file that lies beside a zip of itself counts once, as zipped.
    files = list({(file.path, file.data): file for file in _extract_files(entries)}.values())
    names = _format_names(file.origin for file in files)
    code = [file for file in files if _restore_name(file.path).suffix == ".py"]
    if not code:
        if any(file.path.suffix.lower() == ".ipynb" for file in files):
            details = "Notebooks are not marked. Hand in battle_utils.py and battle_processor.py."
            raise InvalidSubmissionError("it is a notebook", details)
        details = f"It holds no .py file, only: {names}." if files else "It holds no file."
        raise InvalidSubmissionError("it holds no .py file", details)

    chosen = _choose_code(code)
    is_zipped = any(file.origin != str(file.path) for file in chosen)
    remarks = (
        [] if is_zipped else ["The files are not zipped. They are to be handed in as one zip."]
    )
    if renamed := [str(f.path) for f in chosen if _restore_name(f.path) != f.path]:
        remarks.append(f"These were read under their plain names: {_format_names(renamed)}.")
    if directories := {str(file.path.parent) for file in chosen} - {"."}:
        remarks.append(f"The code is inside a folder: {_format_names(directories)}.")
    if len(files) > 2:
        remarks.append(f"It holds {len(files)} files: {names}.")
    contents = {file.path: file.data for file in files if file not in code}
    contents |= {_restore_name(file.path): _convert_source(file) for file in chosen}
    sanitized = {PurePosixPath(*map(sanitize_name, p.parts)): data for p, data in contents.items()}
    return Submission(sanitized, remarks)


def _extract_files(entries: Sequence[Entry]) -> list[_File]:
    """Read `entries` and the zips among them, within the limits of one submission."""
    files: list[_File] = []
    pending = [(entries, "", 0)]
    while pending:
        entries, prefix, depth = pending.pop()
        size = sum(len(file.data) for file in files) + sum(entry.size for entry in entries)
        if size > MAX_SUBMISSION_BYTES or len(files) + len(entries) > MAX_SUBMISSION_FILES:
            limits = f"{MAX_SUBMISSION_BYTES // 10**6} MB and {MAX_SUBMISSION_FILES} files"
            raise InvalidSubmissionError(
                "it is too big", f"It is too big: the limits are {limits}."
            )
        for entry in entries:
            origin = f"{prefix}{entry.path}"
            try:
                if entry.path.suffix.lower() == ".zip" and depth < MAX_ARCHIVE_DEPTH:
                    members = list_archive(zipfile.ZipFile(io.BytesIO(entry.read())))
                    pending.append((list(members), f"{origin}/", depth + 1))
                else:
                    files.append(_File(entry.path, origin, entry.read()))
            except InvalidSubmissionError:
                raise
            except Exception as error:  # each kind of damage and of compression has its own type
                reason = "it needs a password" if type(error) is RuntimeError else error
                details = f"{origin} is broken, or cannot be opened: "
                details += f"{getattr(error, 'strerror', None) or reason}."
                raise InvalidSubmissionError("a file cannot be opened", details) from error
    return files


def _choose_code(code: list[_File]) -> list[_File]:
    """Keep one version of each file. An untouched starter, or a copy in a subfolder, yields."""
    edited = [file for file in code if not is_starter(file.data)] or code
    versions: dict[str, list[_File]] = {}
    for file in sorted(edited, key=lambda file: (len(file.path.parts), len(file.origin))):
        match = REQUIRED_FILE.fullmatch(file.path.name)
        key = match["role"].lower() if match else str(_restore_name(file.path)).lower()
        versions.setdefault(key, []).append(file)
    for first, *others in versions.values():
        directory = PurePosixPath(first.origin).parent
        for other in others:
            container = other.origin.removesuffix(str(other.path))
            is_backup = directory in PurePosixPath(other.origin).parent.parents
            is_backup = is_backup and container == first.origin.removesuffix(str(first.path))
            if not has_same_text(other.data, first.data) and not is_backup:
                details = f"It is unclear which to mark: {first.origin} or {other.origin}."
                raise InvalidSubmissionError("it is unclear which files are the work", details)
    return [files[0] for files in versions.values()]


def _restore_name(path: PurePosixPath) -> PurePosixPath:
    if match := REQUIRED_FILE.fullmatch(path.name):
        return path.with_name(f"{match['stem']}.py")
    return path.with_name(re.sub(r"( ?\(\d+\))?\.py(\.txt)?$", ".py", path.name, flags=re.I))


def _convert_source(file: _File) -> bytes:
    """Decode by Python's own rule, a BOM or a coding line, and return UTF-8."""
    try:
        if file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise SyntaxError("it is saved as UTF-16")
        header = io.BytesIO(file.data.decode(errors="replace").encode())
        encoding, _ = tokenize.detect_encoding(header.readline)
        return io.TextIOWrapper(io.BytesIO(file.data), encoding, "replace").read().encode()
    except (SyntaxError, LookupError) as error:
        details = f"Python cannot read {file.origin}: {error}. Save it as UTF-8."
        raise InvalidSubmissionError("a file is not in UTF-8", details) from error


def _format_names(names: Iterable[str]) -> str:
    listed = sorted(names)
    return ", ".join(listed[:MAX_LISTED_NAMES] + ["..."] * (len(listed) > MAX_LISTED_NAMES))
