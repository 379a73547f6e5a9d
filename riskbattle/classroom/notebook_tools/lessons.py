"""Copying the lessons out of the package, for a student or a presenter."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from riskbattle.common.files import create_file

from .cells import has_tag
from .solutions import find_solutions, merge_solution

FIRST_RELEASE = "0.1.0"  # its lessons have no version in their metadata

type SolutionMode = Literal["folded", "omitted", "filled"]


def list_lessons() -> list[Path]:
    """Return the notebooks: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[2]
    parent = package if (package / "notebooks").is_dir() else package.parent
    return sorted(parent.glob("notebooks/[0-9][0-9]_*.ipynb"))


def copy_lessons(
    directory: Path, solutions: SolutionMode = "folded", keep_outputs: bool = False
) -> Iterator[str]:
    """Add the lessons that `directory` lacks, and yield a line about each."""
    directory.mkdir(parents=True, exist_ok=True)
    has_kept = has_older = False
    for lesson in list_lessons():
        path = directory / lesson.name
        if create_file(path, _prepare_copy(lesson, solutions, keep_outputs)):
            yield f"  added {lesson.name}"
            continue
        has_kept, version = True, _read_version(path)
        if version and _parse_version(version) < _parse_version(_read_version(lesson)):
            has_older = True
            yield f"  kept  {lesson.name} (from the older release {version})"
        else:
            yield f"  kept  {lesson.name} (already there)"
    if has_older:
        yield "An older lesson still runs. For the new one, rename yours and run this again."
    if has_kept and solutions != "folded":
        yield f"The kept lessons are unchanged, so their solutions may not be {solutions}."


def _prepare_copy(lesson: Path, solutions: SolutionMode, keep_outputs: bool) -> str:
    notebook = json.loads(lesson.read_bytes())
    cells = notebook["cells"]
    for index, solution in find_solutions(cells).items() if solutions == "filled" else ():
        cells[index]["source"] = merge_solution("".join(cells[index]["source"]), solution)
    if solutions == "omitted":
        cells[:] = [cell for cell in cells if not has_tag(cell, "solution", "hint")]
    for cell in cells:
        if cell["cell_type"] == "code" and (not keep_outputs or solutions == "filled"):
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _read_version(path: Path) -> str:
    """Return the release that a lesson came from, or "" if the file is not a notebook."""
    try:
        metadata = json.loads(path.read_bytes())["metadata"].get("riskbattle", {})
        return str(metadata.get("version", FIRST_RELEASE))
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return ""


def _parse_version(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]
