"""The homework's task sheet and its two starter files."""

from collections.abc import Iterator
from pathlib import Path

from riskbattle.common.files import create_file

HANDOUT_DIRECTORY = Path(__file__).with_name("handout")


def read_starters() -> dict[str, bytes]:
    return {path.stem: path.read_bytes() for path in sorted(HANDOUT_DIRECTORY.glob("*.py.txt"))}


def is_starter(data: bytes) -> bool:
    """Return whether `data` is an unedited starter file, whatever its BOM and line endings."""
    return split_source(data) in map(split_source, read_starters().values())


def split_source(data: bytes) -> list[bytes]:
    return data.removeprefix(b"\xef\xbb\xbf").strip().splitlines()


def copy_starters(directory: Path) -> Iterator[str]:
    """Add the files that `directory` lacks, and yield a line about each."""
    directory.mkdir(parents=True, exist_ok=True)
    files = {"TASK.md": (HANDOUT_DIRECTORY / "TASK.md").read_bytes()} | read_starters()
    for name, data in files.items():
        is_added = create_file(directory / name, data)
        yield f"  added {name}" if is_added else f"  kept  {name} (already there)"
