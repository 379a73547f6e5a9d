"""Limits on the process that runs a submission. They stop accidents, and are no sandbox."""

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
    **dict.fromkeys(["os.remove", "os.rmdir", "os.mkdir", "os.truncate", "shutil.rmtree"], 1),
    **dict.fromkeys(["os.chmod", "os.chown", "os.utime", "os.setxattr", "sqlite3.connect"], 1),
    **dict.fromkeys(["os.rename", "os.link", "os.symlink", "shutil.move"], 2),
}
PROCESS_EVENTS = (
    *("subprocess.", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn"),
    *("os.startfile", "_posixsubprocess.", "_winapi.CreateProcess", "os.kill", "webbrowser."),
)
GUARDED_EVENTS = "open", "socket.", *PATH_ARGUMENT_COUNTS, *PROCESS_EVENTS


def restrict_process(directory: Path, cpu_seconds: int) -> None:
    """Limit resources, and deny processes, sockets and changes outside `directory`."""

    def is_outside(path: Any) -> bool:
        if isinstance(path, int) or path in (os.devnull, ":memory:"):
            return False
        return not Path(os.fsdecode(path)).resolve().is_relative_to(directory)

    def audit_event(event: str, arguments: tuple[Any, ...]) -> None:
        if not event.startswith(GUARDED_EVENTS):  # most events are the monitor's, and frequent
            return
        is_write = event == "open" and arguments[2] & WRITE_FLAGS
        if any(map(is_outside, arguments[: 1 if is_write else PATH_ARGUMENT_COUNTS.get(event, 0)])):
            raise PermissionError("a submission may not change a file outside its folder")
        if event.startswith("socket."):
            raise PermissionError("a submission may not use the network")
        if event.startswith(PROCESS_EVENTS):
            raise PermissionError("a submission may not start or stop a program")

    _limit_resources(cpu_seconds)
    sys.addaudithook(audit_event)


def _limit_resources(cpu_seconds: int) -> None:
    if sys.platform == "win32":
        return  # there, the worker's timeout is the only limit
    import resource

    for kind, limit in (
        (resource.RLIMIT_CPU, cpu_seconds),
        (resource.RLIMIT_AS, MAX_MEMORY_BYTES),
        (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError, OSError):  # the hard limit is lower, or macOS rejects RLIMIT_AS
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))
