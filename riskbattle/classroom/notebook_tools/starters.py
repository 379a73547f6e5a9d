"""The homework's task sheet and its two starter files."""

from collections.abc import Iterator
from pathlib import Path

from riskbattle.common.files import create_file, has_same_text

HANDOUT_DIRECTORY = Path(__file__).with_name("handout")
TASK_SHEET_NAME = "TASK.md"


def read_starters() -> dict[str, bytes]:
    """Return the content of each starter file, by its name, such as "battle_utils.py"."""
    paths = sorted(HANDOUT_DIRECTORY.glob("*.py.txt"))
    return {path.stem: path.read_bytes() for path in paths}


def is_starter(content: bytes) -> bool:
    """Return whether `content` is the text of a starter file."""
    return any(has_same_text(content, starter) for starter in read_starters().values())


def copy_starters(directory: Path) -> Iterator[str]:
    """Write the handout's files that `directory` lacks. Yield a line to print for each file."""
    directory.mkdir(parents=True, exist_ok=True)
    task_sheet = (HANDOUT_DIRECTORY / TASK_SHEET_NAME).read_bytes()
    contents = {TASK_SHEET_NAME: task_sheet} | read_starters()
    for name, content in contents.items():
        if create_file(directory / name, content):
            yield f"  added {name}"
        else:
            yield f"  kept  {name} (already there)"
