"""Running notebooks from the top, in this Python and with none of the user's own settings."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from riskbattle.classroom.notebook_tools.solutions import Cell, has_tag

CELL_TIMEOUT_SECONDS = 600
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
USER_SETTING_PREFIXES = "MPL", "MATPLOTLIB", "IPYTHON", "PYTHONSTARTUP", "PYTHONWARNINGS"
# Matplotlib reports on stderr when it builds its font cache, so that is done outside any cell.
SETUP_CODE = "__import__('matplotlib.font_manager')"
RESET_CODE = "get_ipython().reset(); __import__('os').chdir({!r})"

type Notebook = Any  # nbformat's dictionary with attributes


class NotebookValidationError(Exception):
    """What is wrong with a notebook, and in which cell."""

    @classmethod
    def from_cell(cls, index: int, cell: Cell, cause: str) -> Self:
        first_line = cell.source.strip().partition("\n")[0][:60]
        return cls(f"cell {index + 1} ({first_line}): {cause}")


def map_notebooks(
    process: Callable[[Path], list[str]], root: Path
) -> Iterator[tuple[Path, list[str]]]:
    """Yield each notebook in or below `root`, with the problems that `process` finds or raises."""

    def is_visible(path: Path) -> bool:
        parts = path.relative_to(root).parts
        return not any(part.startswith(".") or part == "site-packages" for part in parts)

    def list_problems(path: Path) -> list[str]:
        try:
            return process(path)
        except OSError as error:
            return [f"{error.filename or 'it'} cannot be used: {error.strerror}"]
        except Exception as error:  # one bad notebook must not stop the others
            return [str(error) or repr(error)]

    paths = [root] if root.is_file() else sorted(filter(is_visible, root.rglob("*.ipynb")))
    if not paths:
        raise ValueError(f"there is no notebook in {root}")
    pool = ThreadPoolExecutor((os.process_cpu_count() or 1) + 1)  # a kernel is often idle
    try:
        yield from zip(paths, pool.map(list_problems, paths), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


def parse_notebook(data: bytes) -> Notebook:
    try:
        return nbformat.reads(data.decode("utf-8-sig"), as_version=4)
    except Exception as error:  # nbformat has no single type for a file that is not a notebook
        raise NotebookValidationError(f"it cannot be read as a notebook: {error!s:.200}") from error


def has_marker(cell: Cell, name: str) -> bool:
    """Return whether `cell` has nbval's marker `name`, as a tag or as a comment."""
    comment = rf"^\s*#+\s*{name.upper().replace('-', '_')}\s*$"
    return has_tag(cell, name) or bool(re.search(comment, cell.source, re.MULTILINE))


def is_skipped(cell: Cell) -> bool:
    is_empty = cell.cell_type != "code" or not cell.source.strip()
    return is_empty or has_marker(cell, "nbval-skip") or has_tag(cell, "skip-execution")


def may_raise(cell: Cell) -> bool:
    """An exercise has the tag too, but only so that Run All continues past a student's error."""
    is_marked = has_tag(cell, "raises-exception") or has_marker(cell, "nbval-raises-exception")
    return is_marked and not has_tag(cell, "exercise")


def run_notebooks(
    directory: Path, *notebooks: Notebook, variables: Mapping[str, str] = frozendict()
) -> list[NotebookValidationError | None]:
    """Replace the outputs of each notebook, and return the error that stopped it, if any.

    They share one kernel, whose namespace is cleared between them. `variables` are added to its
    environment.
    """
    if all(is_skipped(cell) for notebook in notebooks for cell in notebook.cells):
        return [None] * len(notebooks)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as settings:
        coroutine = _run_in_kernel(directory, notebooks, Path(settings), variables)
        return asyncio.run(coroutine, loop_factory=asyncio.SelectorEventLoop)  # as zmq needs


def run_notebook(
    directory: Path, notebook: Notebook, variables: Mapping[str, str] = frozendict()
) -> None:
    if error := run_notebooks(directory, notebook, variables=variables)[0]:
        raise error


async def _run_in_kernel(
    directory: Path, notebooks: tuple[Notebook, ...], settings: Path, variables: Mapping[str, str]
) -> list[NotebookValidationError | None]:
    (settings / "matplotlibrc").touch()
    environment = {k: v for k, v in os.environ.items() if not k.startswith(USER_SETTING_PREFIXES)}
    environment |= {"MATPLOTLIBRC": str(settings), "IPYTHONDIR": str(settings), **variables}
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if sys.platform != "win32":  # kernels that start together can race for a TCP port
        manager.transport, manager.ip = "ipc", str(settings / "kernel")
    client = NotebookClient(
        notebooks[0],
        km=manager,
        timeout=CELL_TIMEOUT_SECONDS,
        allow_errors=True,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        shutdown_kernel="immediate",
    )
    options = {"cwd": str(directory), "env": environment, "stderr": subprocess.DEVNULL}
    errors: list[NotebookValidationError | None] = []
    async with client.async_setup_kernel(cleanup_kc=True, **options):
        assert client.kc
        for notebook in notebooks:
            if errors and errors[-1] and errors[-1].__cause__:
                errors.append(None)  # the kernel is dead, or still busy
                continue
            code = RESET_CODE.format(str(directory)) if errors else SETUP_CODE
            await client.async_wait_for_reply(client.kc.execute(code, silent=True))
            try:
                await _run_cells(client, notebook)
                errors.append(None)
            except NotebookValidationError as error:
                errors.append(error)
    return errors


async def _run_cells(client: NotebookClient, notebook: Notebook) -> None:
    client.nb = notebook
    client.reset_execution_trackers()
    notebook.metadata.pop("widgets", None)
    for index, cell in enumerate(notebook.cells):
        if is_skipped(cell):
            continue
        try:
            await client.async_execute_cell(cell, index, client.code_cells_executed + 1)
        except (CellTimeoutError, DeadKernelError) as error:
            cause = str(error).partition("\n")[0]
            raise NotebookValidationError.from_cell(index, cell, cause) from error
        for output in list(cell.outputs):
            if output.output_type == "error" and not may_raise(cell):
                cause = f"{output.ename}: {output.evalue}"
                raise NotebookValidationError.from_cell(index, cell, cause)
            data = output.get("data", {})
            # Without its kernel a widget displays an error, so only its static fallback is kept.
            if data.pop(WIDGET_MIME_TYPE, None) and not data:
                cell.outputs.remove(output)
            if "image/png" in data:
                output.metadata.setdefault("image/png", {})["alt"] = data.get("text/plain", "")
