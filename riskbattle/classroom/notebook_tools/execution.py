"""Running a notebook in a fresh kernel of this Python, with none of the user's own settings."""

import asyncio
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbclient.output_widget import OutputWidget

from .cells import Cell, CellProblems, has_tag

CELL_TIMEOUT_SECONDS = 600
MAX_SOCKET_PATH_BYTES = 100
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
USER_SETTING_PREFIXES = "MPL", "MATPLOTLIB", "IPYTHON", "PYTHONSTARTUP", "PYTHONWARNINGS"
# Matplotlib reports on stderr when it builds its font cache, so that is done outside any cell.
SETUP_CODE = "__import__('matplotlib.font_manager')"

type Notebook = Any  # nbformat's dictionary with attributes
type Results = Iterator[tuple[Path, list[str]]]  # each notebook, with its problems


class NotebookValidationError(Exception):
    """Each argument describes one problem of a notebook."""


class InlineOutput(OutputWidget):
    """An Output widget that adds its content to the cell, where it can be read without a kernel."""

    def output(self, outs: list[Any], msg: Any, *_: Any, **__: Any) -> None:
        outs.append(nbformat.v4.output_from_msg(msg))
        if msg["msg_type"] != "error":  # an error is never cleared
            self.outputs.append(outs[-1])

    def clear_output(self, outs: list[Any], *_: Any, **__: Any) -> None:
        outs[:] = [output for output in outs if output not in self.outputs]


class HiddenOutput(InlineOutput):
    """An Output widget that adds only its errors to the cell, to match what JupyterLab saves."""

    def output(self, outs: list[Any], msg: Any, *_: Any, **__: Any) -> None:
        if msg["msg_type"] == "error":
            super().output(outs, msg)


def map_notebooks(process: Callable[[Path], list[str]], root: Path) -> Results:
    """Yield each notebook in or below `root`, with the problems that `process` finds or raises."""

    def is_visible(path: Path) -> bool:
        parts = path.relative_to(root).parts
        return not any(part.startswith(".") or part == "site-packages" for part in parts)

    def list_problems(path: Path) -> list[str]:
        try:
            return process(path)
        except NotebookValidationError as error:
            return list(error.args)
        except OSError as error:
            return [f"{error.filename or 'it'} cannot be used: {error.strerror}"]
        except Exception as error:  # one bad notebook must not stop the others
            return [str(error) or repr(error)]

    paths = [root] if root.is_file() else sorted(filter(is_visible, root.rglob("*.ipynb")))
    if not paths:
        raise ValueError(f"there is no notebook in {root}")
    with ThreadPoolExecutor((os.process_cpu_count() or 1) + 1) as pool:  # a kernel is often idle
        yield from zip(paths, pool.map(list_problems, paths))


def parse_notebook(data: bytes) -> Notebook:
    try:
        return nbformat.reads(data.decode("utf-8-sig"), as_version=4)
    except Exception as error:  # nbformat has no single type for a file that is not a notebook
        raise NotebookValidationError(f"it cannot be read as a notebook: {error!s:.200}") from error


def format_problems(notebook: Notebook, *groups: CellProblems) -> list[str]:
    """Return a message for each problem in `groups`, in the order of the cells."""
    return [
        f"cell {index + 1} ({cell.source.strip().partition('\n')[0]:.60}): {problems[index]}"
        for index, cell in enumerate(notebook.cells)
        for problems in groups
        if index in problems
    ]


def has_marker(cell: Cell, name: str) -> bool:
    """Return whether `cell` has nbval's marker `name`, as a tag or as a comment."""
    comment = rf"^\s*#+\s*{name.upper().replace('-', '_')}\s*$"
    return has_tag(cell, name) or bool(re.search(comment, cell.source, re.MULTILINE))


def is_skipped(cell: Cell) -> bool:
    is_empty = cell.cell_type != "code" or not cell.source.strip()
    return is_empty or has_marker(cell, "nbval-skip") or has_tag(cell, "skip-execution", "hint")


def may_raise(cell: Cell) -> bool:
    """An exercise has the tag too, but only so that Run All continues past a student's error."""
    is_marked = has_tag(cell, "raises-exception") or has_marker(cell, "nbval-raises-exception")
    return is_marked and not has_tag(cell, "exercise")


def run_notebook(directory: Path, notebook: Notebook, setup_code: str = SETUP_CODE) -> None:
    """Replace the outputs of `notebook`. Raise NotebookValidationError if any cell fails."""
    if errors := execute_cells(directory, notebook, setup_code):
        raise NotebookValidationError(*format_problems(notebook, errors))


def execute_cells(
    directory: Path,
    notebook: Notebook,
    setup_code: str = SETUP_CODE,
    output_class: type[OutputWidget] = InlineOutput,
) -> CellProblems:
    """Run `setup_code`, then replace the outputs of `notebook`. Return the cells that failed."""
    if all(map(is_skipped, notebook.cells)):
        return {}
    notebook.metadata.pop("widgets", None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as settings:
        client = _create_client(notebook, settings)
        client.widget_registry["@jupyter-widgets/output"]["OutputModel"] = output_class
        coroutine = _run_kernel(client, directory, _create_environment(settings), setup_code)
        return asyncio.run(coroutine, loop_factory=asyncio.SelectorEventLoop)  # as zmq needs


def _create_environment(settings: str) -> dict[str, str]:
    Path(settings, "matplotlibrc").touch()
    environment = {k: v for k, v in os.environ.items() if not k.startswith(USER_SETTING_PREFIXES)}
    return environment | {"MATPLOTLIBRC": settings, "IPYTHONDIR": settings}


def _create_client(notebook: Notebook, settings: str) -> NotebookClient:
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    socket_path = os.path.join(settings, "kernel")
    if os.name != "nt" and len(os.fsencode(socket_path)) <= MAX_SOCKET_PATH_BYTES:
        manager.transport, manager.ip = "ipc", socket_path  # kernels can race for a TCP port
    return NotebookClient(
        notebook,
        km=manager,
        timeout=CELL_TIMEOUT_SECONDS,
        allow_errors=True,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        shutdown_kernel="immediate",
    )


async def _run_kernel(
    client: Any, directory: Path, environment: dict[str, str], setup_code: str
) -> CellProblems:
    errors: CellProblems = {}

    def record_error(cell: Cell, cell_index: int, execute_reply: Any) -> None:
        # Only the reply reports an unknown magic, and only an output reports a callback's error.
        for content in execute_reply["content"], *cell.outputs:
            if "ename" in content and not may_raise(cell):
                errors[cell_index] = f"{content['ename']}: {content['evalue']}"

    client.on_cell_executed = record_error
    options = {"cwd": directory, "env": environment, "stderr": subprocess.DEVNULL}
    async with client.async_setup_kernel(cleanup_kc=True, **options):
        await client.async_wait_for_reply(client.kc.execute(setup_code, silent=True))
        for index, cell in enumerate(client.nb.cells):
            if is_skipped(cell):
                continue
            try:
                await client.async_execute_cell(cell, index, client.code_cells_executed + 1)
            except (CellTimeoutError, DeadKernelError) as error:
                return errors | {index: str(error).partition("\n")[0]}
            _make_outputs_static(cell)
    return errors


def _make_outputs_static(cell: Cell) -> None:
    """Add alt text, and keep only each widget's fallback: without a kernel it displays an error."""
    for output in list(cell.outputs):
        data = output.get("data", {})
        if data.pop(WIDGET_MIME_TYPE, None):
            output.metadata["is_widget"] = True
            if not data:
                cell.outputs.remove(output)
        if "image/png" in data:
            alt = cell.metadata.get("alt", data.get("text/plain", ""))
            output.metadata.setdefault("image/png", {})["alt"] = alt
