"""Limits on the process that runs a submission. They stop accidents, and are not a sandbox."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

MAX_MEMORY_BYTES = 1_000_000_000
MAX_FILE_BYTES = 10_000_000

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Python's audit events that change files, each with how many of its first arguments are paths.
PATH_ARGUMENT_COUNTS = {
    "os.chmod": 1,
    "os.chown": 1,
    "os.link": 2,
    "os.mkdir": 1,
    "os.remove": 1,
    "os.rename": 2,
    "os.rmdir": 1,
    "os.setxattr": 1,
    "os.symlink": 2,
    "os.truncate": 1,
    "os.utime": 1,
    "shutil.move": 2,
    "shutil.rmtree": 1,
    "sqlite3.connect": 1,
}
PROCESS_EVENT_PREFIXES = (
    "_posixsubprocess.",
    "_winapi.CreateProcess",
    "os.exec",
    "os.fork",
    "os.kill",
    "os.posix_spawn",
    "os.spawn",
    "os.startfile",
    "os.system",
    "subprocess.",
    "webbrowser.",
)
GUARDED_EVENT_PREFIXES = "open", "socket.", *PATH_ARGUMENT_COUNTS, *PROCESS_EVENT_PREFIXES


def restrict_process(directory: Path, cpu_seconds: int) -> None:
    """Limit this process to `cpu_seconds`, and deny processes, sockets and changes to files.

    Files inside `directory` may still be changed.
    """

    def audit_event(event: str, arguments: tuple[Any, ...]) -> None:
        if not event.startswith(GUARDED_EVENT_PREFIXES):  # the monitor raises many other events
            return
        if any(_is_outside(path, directory) for path in _list_changed_paths(event, arguments)):
            raise PermissionError("a submission may not change a file outside its directory")
        if event.startswith("socket."):
            raise PermissionError("a submission may not use the network")
        if event.startswith(PROCESS_EVENT_PREFIXES):
            raise PermissionError("a submission may not start or stop a program")

    _limit_resources(cpu_seconds)
    sys.addaudithook(audit_event)


def _list_changed_paths(event: str, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    if event == "open":
        path, _, flags = arguments
        return (path,) if flags & WRITE_FLAGS else ()
    return arguments[: PATH_ARGUMENT_COUNTS.get(event, 0)]


def _is_outside(path: Any, directory: Path) -> bool:
    is_file_descriptor = isinstance(path, int)
    if is_file_descriptor or path in (os.devnull, ":memory:"):
        return False
    return not Path(os.fsdecode(path)).resolve().is_relative_to(directory)


def _limit_resources(cpu_seconds: int) -> None:
    if sys.platform == "win32":
        return  # there, the worker's timeout is the only limit
    import resource

    soft_limits = {
        resource.RLIMIT_CPU: cpu_seconds,
        resource.RLIMIT_AS: MAX_MEMORY_BYTES,
        resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, soft_limit in soft_limits.items():
        _, hard_limit = resource.getrlimit(kind)
        with suppress(ValueError, OSError):  # the hard limit is lower, or macOS rejects RLIMIT_AS
            resource.setrlimit(kind, (soft_limit, hard_limit))
