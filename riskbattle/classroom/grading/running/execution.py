"""Running each submission in a temporary copy, in a worker process of its own.

Importing the checks takes as long as running them. So a *launcher* process imports them once, and
forks a worker for each request. `launcher` describes the messages.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ..grade_report import Deduction, GradeReport, deserialize_report

CPU_SECONDS = 20
WORKER_TIMEOUT_SECONDS = 200  # for code that blocks without using the processor
LAUNCHER_PATH = Path(__file__).with_name("launcher.py")
PACKAGE_PARENT = Path(__file__).parents[4]  # the directory that holds riskbattle/
MAX_QUOTED_OUTPUT_LENGTH = 500

type Launcher = subprocess.Popen[bytes]


class _WorkerOutput(NamedTuple):
    last_message: Mapping[str, Any] | None
    other_text: str  # such as a traceback
    exit_status: int


class SubmissionRunner:
    """Runs submissions, from any number of threads. Call `close` to end its launchers."""

    def __init__(self) -> None:
        self._idle_launchers: list[Launcher] = []

    def run(self, files: Mapping[PurePosixPath, bytes]) -> GradeReport:
        """Return the report for a submission's `files`, given by path.

        If the worker dies, the marks that it had not observed stay unknown. Raise OSError if it
        cannot start, since that is not the student's mistake.
        """
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
            _write_files(Path(directory), files)
            launcher = self._take_launcher()
            try:
                output, has_timed_out = _run_worker(launcher, directory)
            except BaseException:
                _kill_launcher(launcher)
                raise
            finally:
                self._release_launcher(launcher)
        return _create_report(output, has_timed_out)

    def start_launcher(self) -> None:
        """Start a launcher now, so that the next call of `run` waits less for its imports."""
        self._idle_launchers.append(_start_launcher())

    def close(self) -> None:
        """End the launchers. No call of `run` may be in progress."""
        while self._idle_launchers:
            self._idle_launchers.pop().communicate()  # a launcher ends when its input does

    def _take_launcher(self) -> Launcher:
        try:
            return self._idle_launchers.pop()
        except IndexError:
            return _start_launcher()

    def _release_launcher(self, launcher: Launcher) -> None:
        if launcher.poll() is None:
            self._idle_launchers.append(launcher)
        else:
            launcher.communicate()  # closes its pipes


def _write_files(directory: Path, files: Mapping[PurePosixPath, bytes]) -> None:
    subdirectory_names: set[str] = set()
    for path in files:
        subdirectory_names.update(str(parent).lower() for parent in path.parents)
    for path, data in files.items():
        if str(path).lower() in subdirectory_names:
            continue  # a zip may use one name for both a file and a directory
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(data)


def _start_launcher() -> Launcher:
    return subprocess.Popen(
        [sys.executable, "-P", "-s", LAUNCHER_PATH],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=_create_environment(),
        start_new_session=True,  # so that the teacher's Ctrl-C is not the student's crash
    )


def _create_environment() -> dict[str, str]:
    """Return only the variables that Python needs, and those that make a run repeatable."""
    import_paths = [path for path in sys.path if path.endswith("-packages")]
    import_paths.append(str(PACKAGE_PARENT))
    environment = {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, import_paths)),
        "PYTHONHASHSEED": "0",
        "OPENBLAS_NUM_THREADS": "1",
    }
    if sys.platform == "win32":
        environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    return environment


def _kill_launcher(launcher: Launcher) -> None:
    """End `launcher` and its worker at once."""
    if sys.platform == "win32":
        launcher.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(launcher.pid, signal.SIGKILL)
    launcher.wait()


def _run_worker(launcher: Launcher, directory: str) -> tuple[_WorkerOutput, bool]:
    """Have `launcher` grade `directory`. Return the worker's output, and whether it timed out."""
    assert launcher.stdin
    timed_out = threading.Event()

    def handle_timeout() -> None:
        timed_out.set()
        _kill_launcher(launcher)

    request = {"directory": directory, "cpu_seconds": CPU_SECONDS}
    with suppress(BrokenPipeError):  # the launcher has ended, and its output says why
        launcher.stdin.write(json.dumps(request).encode() + b"\n")
        launcher.stdin.flush()
    timer = threading.Timer(WORKER_TIMEOUT_SECONDS, handle_timeout)
    timer.start()
    try:
        output = _read_worker_output(launcher)
    finally:
        timer.cancel()
        timer.join()
    return output, timed_out.is_set()


def _read_worker_output(launcher: Launcher) -> _WorkerOutput:
    """Read messages until `launcher` sends its worker's exit status, or itself ends."""
    assert launcher.stdout
    last_message = None
    other_text = ""
    for line in launcher.stdout:
        try:
            message = json.loads(line)
        except ValueError:
            other_text += line.decode(errors="replace")
            continue
        if "exit_status" in message:
            return _WorkerOutput(last_message, other_text, message["exit_status"])
        last_message = message
    return _WorkerOutput(last_message, other_text, launcher.wait())


def _create_report(output: _WorkerOutput, has_timed_out: bool) -> GradeReport:
    if output.last_message is None:
        quoted_text = output.other_text[-MAX_QUOTED_OUTPUT_LENGTH:]
        raise OSError(0, f"the grading process did not start: {quoted_text}")
    report = deserialize_report(output.last_message["report"])
    unfinished_step = output.last_message["next_step"]
    if not unfinished_step:
        return report
    reason = _describe_exit(output.exit_status, has_timed_out)
    deduction = Deduction(f"grading was stopped: {reason}", f"While {unfinished_step}, {reason}.")
    return report._replace(deductions=[deduction, *report.deductions])


def _describe_exit(exit_status: int, has_timed_out: bool) -> str:
    if has_timed_out:
        return f"the code did not finish in {WORKER_TIMEOUT_SECONDS} seconds"
    if -exit_status == getattr(signal, "SIGXCPU", None):  # Windows has no such signal
        return f"the code did not finish in {CPU_SECONDS} seconds of processor time"
    return f"Python exited with status {exit_status}"
