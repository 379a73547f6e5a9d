"""Writing the homework's two source files and their zip, without replacing a student's edits."""

import io
import zlib
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from riskbattle.common.files import (
    append_signature,
    create_file,
    has_same_text,
    is_unedited,
    replace_file,
    split_lines,
)

from .starters import is_starter

ZIP_FILE = "homework.zip"

# Release 0.4.0 marked a source file with a CRC, and a zip with the date of its members.
RELEASE_0_4_SIGNATURE = (
    b"# Saved by save_homework, which replaces this file only if it is unedited: %08x"
)
RELEASE_0_4_ZIP_DATE = (2000, 1, 1, 0, 0, 0)


def read_source(path: Path) -> bytes | None:
    """Return the content of the source file `path`, or None if it is missing or is a starter."""
    if not path.exists():
        return None
    content = path.read_bytes()
    return None if is_starter(content) else content


def is_saved_and_unedited(path: Path) -> bool:
    """Return whether `save_homework` wrote the file or zip at `path`, and nobody has edited it."""
    if not path.exists():
        return False
    return is_unedited(path) or _is_unedited_from_release_0_4(path)


def write_source(path: Path, source: bytes) -> bool:
    """Write `source` and a signature to `path`. Return False if an edited file is kept instead."""
    chunks = list(append_signature([source, b"\n"], path.suffix))
    if create_file(path, b"".join(chunks)):
        return True
    existing = path.read_bytes()
    if is_saved_and_unedited(path) or is_starter(existing) or has_same_text(existing, source):
        replace_file(path, chunks, expected=existing)
        return True
    return False


def create_zip(path: Path, sources: dict[str, bytes]) -> None:
    """Create a signed zip at `path`. `sources` has the content of each member, by its name."""
    # A zip ends with its comment, so the signature goes there. Every signature has the same length.
    signature_length = len(b"".join(append_signature([], path.suffix)))
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.comment = bytes(signature_length)
        for name, source in sources.items():
            archive.writestr(name, source)
    unsigned_zip = buffer.getvalue()[:-signature_length]
    create_file(path, b"".join(append_signature([unsigned_zip], path.suffix)))


def _is_unedited_from_release_0_4(path: Path) -> bool:
    if is_zipfile(path):
        with ZipFile(path) as archive:
            dates = {member.date_time for member in archive.infolist()}
        return dates == {RELEASE_0_4_ZIP_DATE}
    lines = split_lines(path.read_bytes())
    checksum = zlib.crc32(b"\n".join(lines[:-1]).strip())
    return lines[-1:] == [RELEASE_0_4_SIGNATURE % checksum]
