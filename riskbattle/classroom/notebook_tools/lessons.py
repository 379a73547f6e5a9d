"""Copying the lessons out of the package, for a student, a presenter or a teacher.

A copy is made from a shipped notebook in three steps: its solutions are kept, removed or filled
in; its outputs are cleared; and its text is made read-only.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from riskbattle.common.files import create_file

from .cells import Cell, has_tag
from .solutions import find_solutions, merge_solution

FIRST_RELEASE = "0.1.0"  # its lessons have no version in their metadata

type SolutionMode = Literal["folded", "omitted", "filled"]


@dataclass(frozen=True)
class CopyOptions:
    """What a copy of a lesson contains.

    Attributes:
        solutions: "folded" leaves the solutions in their folded cells, "omitted" removes them,
            and "filled" also writes each one into its exercise.
        keep_hints: Whether the hints stay when the solutions are omitted.
        keep_outputs: Whether the stored outputs stay. A filled copy never keeps them, because
            they are the outputs of blank exercises.
    """

    solutions: SolutionMode = "folded"
    keep_hints: bool = False
    keep_outputs: bool = False

    def __post_init__(self) -> None:
        if self.keep_hints and self.solutions != "omitted":
            raise ValueError("--with-hints needs --no-solutions. Every other copy has the hints")

    @property
    def is_for_adapting(self) -> bool:
        """Whether the copy is the whole shipped notebook, which a teacher takes to edit."""
        return self.solutions == "folded" and self.keep_outputs


def list_lessons() -> list[Path]:
    """Return the paths of the shipped notebooks, in the order of their numbers."""
    package_directory = Path(__file__).parents[2]
    lesson_directory = package_directory / "notebooks"  # in a wheel
    if not lesson_directory.is_dir():
        lesson_directory = package_directory.parent / "notebooks"  # in a clone
    return sorted(lesson_directory.glob("[0-9][0-9]_*.ipynb"))


def copy_lessons(output_directory: Path, options: CopyOptions) -> Iterator[str]:
    """Write each lesson that `output_directory` lacks, as `options` describes.

    An existing file is never changed. Yield a line to print for each lesson, and then any advice
    about the files that were kept.
    """
    output_directory.mkdir(parents=True, exist_ok=True)
    has_kept_lesson = False
    has_older_lesson = False
    for lesson_path in list_lessons():
        copy_path = output_directory / lesson_path.name
        if create_file(copy_path, _render_copy(lesson_path, options)):
            yield f"  added {lesson_path.name}"
            continue
        has_kept_lesson = True
        if older_version := _find_older_version(copy_path, lesson_path):
            has_older_lesson = True
            yield f"  kept  {lesson_path.name} (from the older release {older_version})"
        else:
            yield f"  kept  {lesson_path.name} (already there)"
    if has_older_lesson:
        yield "An older lesson still runs. For the new one, rename yours and run this again."
    if has_kept_lesson and options.solutions != "folded":
        yield f"The kept lessons are unchanged, so their solutions may not be {options.solutions}."


def _render_copy(lesson_path: Path, options: CopyOptions) -> str:
    """Return the JSON text of a copy of the notebook at `lesson_path`."""
    notebook = json.loads(lesson_path.read_bytes())  # importing nbformat takes longer than this
    cells = notebook["cells"]
    if options.solutions == "omitted":
        cells = _omit_solutions(cells, options.keep_hints)
    if options.solutions == "filled":
        _fill_exercises(cells)
    if options.solutions == "filled" or not options.keep_outputs:
        _clear_outputs(cells)
    if not options.is_for_adapting:
        _lock_cells(cells)
    notebook["cells"] = cells
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _omit_solutions(cells: list[Cell], keep_hints: bool) -> list[Cell]:
    """Return `cells` without the solutions and, unless `keep_hints` is true, without the hints.

    A hint that shows a solution's lines out of order has both tags, so it is always removed.
    """
    omitted_tags = ["solution"] if keep_hints else ["solution", "hint"]
    return [cell for cell in cells if not has_tag(cell, *omitted_tags)]


def _fill_exercises(cells: list[Cell]) -> None:
    for index, solution in find_solutions(cells).items():
        exercise = cells[index]
        exercise["source"] = merge_solution("".join(exercise["source"]), solution)


def _clear_outputs(cells: list[Cell]) -> None:
    for cell in cells:
        if cell["cell_type"] == "code":
            cell["outputs"] = []
            cell["execution_count"] = None


def _lock_cells(cells: list[Cell]) -> None:
    """Make the Markdown cells read-only, so that a stray key or a double-click cannot edit them.

    A lesson with no exercise asks for no code, so all of its cells become read-only. A written
    answer goes in a raw cell, which stays editable.
    """
    has_exercise = any(has_tag(cell, "exercise") for cell in cells)
    for cell in cells:
        if cell["cell_type"] == "markdown" or not has_exercise:
            cell["metadata"]["editable"] = False
            cell["metadata"]["deletable"] = False


def _find_older_version(copy_path: Path, lesson_path: Path) -> str | None:
    """Return the version of `copy_path` if it is older than that of `lesson_path`, or None."""
    try:
        copy_version = _read_version(copy_path)
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return None  # the file is not a notebook
    if _parse_version(copy_version) < _parse_version(_read_version(lesson_path)):
        return copy_version
    return None


def _read_version(path: Path) -> str:
    """Return the release of riskbattle that the notebook at `path` was copied from."""
    metadata = json.loads(path.read_bytes())["metadata"]
    return str(metadata.get("riskbattle", {}).get("version", FIRST_RELEASE))


def _parse_version(version: str) -> list[int]:
    """Return the numbers in `version`: [0, 10, 2] for "0.10.2"."""
    return [int(number) for number in re.findall(r"\d+", version)]
