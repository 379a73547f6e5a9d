"""A fresh kernel of this Python, with none of the user's own IPython and Matplotlib settings."""

import os
import subprocess
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell

from .cells import Cell, Notebook, Output

CELL_TIMEOUT_SECONDS = 600
MAX_SOCKET_PATH_BYTES = 100
USER_SETTING_PREFIXES = ("MPL", "MATPLOTLIB", "IPYTHON", "PYTHONSTARTUP", "PYTHONWARNINGS")


class Kernel(NotebookClient):
    """nbclient's client for the notebook `nb`, extended to report every exception.

    The inherited attribute `widget_state` holds the current state of each open widget.
    """

    is_stopped = False  # after a timeout or the kernel's death, nothing more can be run
    _first_error: str | None = None  # since the current cell started

    async def run_cell(self, index: int) -> str | None:
        """Run the cell at `index`, and replace its outputs. Return its first exception, as text."""
        return await self._execute(self.nb.cells[index], index, store_history=True)

    async def call(self, function: Callable[..., None], *arguments: object) -> str | None:
        """Call `function`, from `kernel_functions`, with `arguments` in the kernel.

        Return the first exception, as text. The call defines no name and has no execution count.
        """
        name = function.__name__
        source = f"__import__({function.__module__!r}, fromlist=[{name!r}]).{name}(*{arguments!r})"
        cell = new_code_cell(source)
        self.nb.cells.append(cell)  # nbclient runs only cells that are in the notebook
        try:
            return await self._execute(cell, len(self.nb.cells) - 1, store_history=False)
        finally:
            self.nb.cells.pop()
            self.clear_display_id_mapping(len(self.nb.cells))

    async def _execute(self, cell: Cell, index: int, store_history: bool) -> str | None:
        self._first_error = None
        self.on_cell_executed = self._handle_reply
        try:
            await self.async_execute_cell(cell, index, store_history=store_history)
        except (CellTimeoutError, DeadKernelError) as error:
            self.is_stopped = True
            return str(error).partition("\n")[0]
        return self._first_error

    def _handle_reply(self, cell: Cell, cell_index: int, execute_reply: Any) -> None:
        """Record an error that only the reply reports, such as an unknown magic."""
        self._record_error(execute_reply["content"])

    def _record_error(self, content: dict[str, Any]) -> None:
        if "ename" in content and self._first_error is None:
            self._first_error = f"{content['ename']}: {content['evalue']}"

    def process_message(self, msg: dict[str, Any], cell: Cell, cell_index: int) -> Output:
        """Process an output message, without losing the notification of the cell's reply."""
        output = super().process_message(msg, cell, cell_index)
        # For an `Output` widget, nbclient has just sent a message on the shell socket. A send can
        # consume ZeroMQ's edge-triggered signal that the reply has arrived, and the cell would then
        # wait until its timeout. Reading EVENTS makes pyzmq check the socket again.
        client: Any = self.kc
        client.shell_channel.socket.get(zmq.EVENTS)
        return output

    def output(
        self, outs: list[Output], msg: dict[str, Any], display_id: str | None, cell_index: int
    ) -> Output:
        """Record an error output, even if an `Output` widget captures it or it is then cleared."""
        self._record_error(msg["content"])
        return super().output(outs, msg, display_id, cell_index)

    def handle_comm_msg(self, outs: list[Output], msg: dict[str, Any], cell_index: int) -> None:
        """Apply the two changes to a widget that JupyterLab applies and nbclient ignores."""
        super().handle_comm_msg(outs, msg, cell_index)
        model_id = msg["content"]["comm_id"]
        changed_state = msg["content"]["data"].get("state", {})
        if msg["msg_type"] == "comm_close":
            self.widget_state.pop(model_id, None)
        elif model_id in self.comm_objects and "outputs" in changed_state:
            # As after `append_stdout`. Otherwise the next captured output would discard the change.
            self.comm_objects[model_id].outputs = changed_state["outputs"]


@asynccontextmanager
async def start_kernel(directory: Path, notebook: Notebook) -> AsyncIterator[Kernel]:
    """Yield a `Kernel` for `notebook` whose working directory is `directory`, then shut it down."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as settings_directory:
        Path(settings_directory, "matplotlibrc").touch()
        kernel = Kernel(
            notebook,
            km=_create_kernel_manager(settings_directory),
            timeout=CELL_TIMEOUT_SECONDS,
            allow_errors=True,
            record_timing=False,
            shutdown_kernel="immediate",
        )
        environment = _create_environment(settings_directory)
        async with kernel.async_setup_kernel(
            cleanup_kc=True, cwd=directory, env=environment, stderr=subprocess.DEVNULL
        ):
            yield kernel


def _create_kernel_manager(settings_directory: str) -> AsyncKernelManager:
    # With no directories to search, the only kernel is that of this Python.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    socket_path = os.path.join(settings_directory, "kernel")
    if os.name != "nt" and len(os.fsencode(socket_path)) <= MAX_SOCKET_PATH_BYTES:
        manager.transport = "ipc"  # kernels that start together can race for a TCP port
        manager.ip = socket_path
    return manager


def _create_environment(settings_directory: str) -> dict[str, str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(USER_SETTING_PREFIXES)
    }
    environment["MATPLOTLIBRC"] = settings_directory
    environment["IPYTHONDIR"] = settings_directory
    environment["PYTHONHASHSEED"] = "0"  # so that a set of strings has the same order in every run
    return environment
