"""Finding and reading notebook files, processing them in parallel, and reporting their problems."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import nbformat

from .cells import CellProblems, Notebook


class NotebookError(Exception):
    """A notebook cannot be processed. Each argument describes one problem."""


@dataclass(frozen=True)
class NotebookResult:
    """The `problems` of the notebook at `path`. If it has none, `summary` says what was tested."""

    path: Path
    problems: list[str]
    summary: str = ""


type Processor = Callable[[Path], NotebookResult]


def process_notebooks(process: Processor, root: Path) -> Iterator[NotebookResult]:
    """Yield `process(path)` for each notebook in `root`, in the order of their paths.

    An exception becomes a problem of that notebook, so that it stops no other.
    """
    paths = _find_notebooks(root)
    if not paths:
        raise ValueError(f"there is no notebook in {root}")
    thread_count = 2 * (os.process_cpu_count() or 1)  # a kernel is often idle
    with ThreadPoolExecutor(thread_count) as pool:
        yield from pool.map(partial(_process_notebook, process), paths)


def _find_notebooks(root: Path) -> list[Path]:
    if root.is_file():
        return [root]
    paths = sorted(root.rglob("*.ipynb"))
    return [path for path in paths if not _is_hidden_or_installed(path.relative_to(root))]


def _is_hidden_or_installed(relative_path: Path) -> bool:
    return any(part.startswith(".") or part == "site-packages" for part in relative_path.parts)


def _process_notebook(process: Processor, path: Path) -> NotebookResult:
    try:
        return process(path)
    except NotebookError as error:
        return NotebookResult(path, list(error.args))
    except OSError as error:
        return NotebookResult(path, [f"{error.filename or 'it'} cannot be used: {error.strerror}"])
    except Exception as error:
        return NotebookResult(path, [str(error) or repr(error)])


def parse_notebook(content: bytes) -> Notebook:
    """Return the notebook whose file has `content`, or raise NotebookError."""
    try:
        return nbformat.reads(content.decode("utf-8-sig"), as_version=4)
    except Exception as error:  # nbformat has no single exception type for an invalid file
        raise NotebookError(f"it cannot be read as a notebook: {error!s:.200}") from error


def format_problems(notebook: Notebook, *problem_groups: CellProblems) -> list[str]:
    """Return a message for each problem in `problem_groups`, in the order of `notebook`'s cells."""
    messages = []
    for index, cell in enumerate(notebook.cells):
        first_line = cell.source.strip().partition("\n")[0]
        for problems in problem_groups:
            if index in problems:
                messages.append(f"cell {index + 1} ({first_line:.60}): {problems[index]}")
    return messages
