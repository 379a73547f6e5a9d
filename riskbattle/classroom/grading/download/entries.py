"""Listing the files of a directory or a zip, without reading them."""

import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..file_names import is_ignored

DRIVE = re.compile("[A-Za-z]:")  # example: "C:"


class Entry(NamedTuple):
    """A file in a directory or in a zip. `read` returns its content."""

    path: PurePosixPath
    size: int
    read: Callable[[], bytes]


class UnsafePathError(Exception):
    """A zip has a member whose path leads outside it."""

    def __init__(self, member_name: str) -> None:
        super().__init__(f"The zip has a path that leads outside it: {member_name}")


def list_path(path: Path) -> list[Entry]:
    """Return the files below `path` if it is a directory, or else `path` itself."""
    if not path.is_dir():
        return [_create_entry(path, path.parent)]
    entries: list[Entry] = []
    for child in sorted(path.iterdir()):
        entries += iterate_files(child, path)
    return entries


def iterate_files(path: Path, root: Path) -> Iterator[Entry]:
    """Yield the files at or below `path`, with paths relative to `root`.

    A symbolic link is followed only if it is a direct child of `root`, where the teacher put it.
    """
    if is_ignored(path.name):
        return
    if path.is_symlink() and path.parent != root:
        return
    if path.is_file():
        yield _create_entry(path, root)
    elif path.is_dir() and not _is_virtual_environment(path):
        for child in sorted(path.iterdir()):
            yield from iterate_files(child, root)


def iterate_members(archive: zipfile.ZipFile) -> Iterator[Entry]:
    """Yield the files in `archive`. Raise UnsafePathError for an absolute path or a ".."."""
    for member in archive.infolist():
        parts = member.filename.replace("\\", "/").split("/")
        is_absolute = not parts[0] or DRIVE.fullmatch(parts[0])
        if is_absolute or ".." in parts:
            raise UnsafePathError(member.filename)
        path = PurePosixPath(*parts)
        is_directory = not parts[-1]
        if not is_directory and not any(map(is_ignored, path.parts)):
            yield Entry(path, member.file_size, partial(_read_member, archive, member))


def _create_entry(path: Path, root: Path) -> Entry:
    relative_path = PurePosixPath(path.relative_to(root).as_posix())
    return Entry(relative_path, path.stat().st_size, path.read_bytes)


def _is_virtual_environment(directory: Path) -> bool:
    return (directory / "pyvenv.cfg").exists()


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # the size limits were applied to this stated size
