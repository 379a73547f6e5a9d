"""The types of a notebook and its cells, and what the tags of a cell mean."""

import re
from typing import Any

# Each of these is a dictionary in the notebook format. nbformat also gives its keys as attributes.
type Notebook = Any
type Cell = Any
type Output = Any

type CellProblems = dict[int, str]  # a description of each problem, by the index of its cell

CONTROLS_TAG = "test-controls"


def has_tag(cell: Cell, *tags: str) -> bool:
    """Return whether `cell` has at least one of `tags`."""
    return any(tag in tags for tag in cell["metadata"].get("tags", []))


def has_marker(cell: Cell, marker: str) -> bool:
    """Return whether `cell` has the nbval marker `marker`, as a tag or as a comment."""
    comment_text = marker.upper().replace("-", "_")
    comment_pattern = rf"^\s*#+\s*{comment_text}\s*$"  # such as "# NBVAL_SKIP"
    has_comment = re.search(comment_pattern, cell.source, re.MULTILINE) is not None
    return has_comment or has_tag(cell, marker)


def is_executable(cell: Cell) -> bool:
    """Return whether `cell` has code, and is not marked to be skipped."""
    if cell.cell_type != "code" or not cell.source.strip():
        return False
    return not (has_marker(cell, "nbval-skip") or has_tag(cell, "skip-execution", "hint"))


def may_raise(cell: Cell) -> bool:
    """Return whether an exception in `cell` is expected."""
    if has_tag(cell, "exercise"):
        return False  # its raises-exception tag only lets Run All continue after a student's error
    return has_tag(cell, "raises-exception") or has_marker(cell, "nbval-raises-exception")
