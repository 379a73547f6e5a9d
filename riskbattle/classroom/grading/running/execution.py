"""Running one submission in a temporary copy, in a worker process of its own."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from riskbattle.tracing.introspection import PACKAGE_DIRECTORY

from ..grade_report import Deduction, GradeReport, deserialize_report

CPU_SECONDS = 20
WORKER_TIMEOUT_SECONDS = 200  # for code that blocks without using the processor
WORKER_PATH = Path(__file__).with_name("worker.py")
MAX_QUOTED_STDERR_LENGTH = 500


class _WorkerOutput(NamedTuple):
    stdout: bytes
    stderr: bytes
    exit_reason: str  # for the feedback, if the worker ended before its last step


def run_submission(files: Mapping[PurePosixPath, bytes]) -> GradeReport:
    """Return the report for a submission's `files`, given by path.

    If the worker dies, the marks that it had not observed stay unknown. Raise OSError if it
    cannot start, since that is not the student's mistake.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        _write_files(Path(directory), files)
        output = _run_worker(directory)
    complete_lines = output.stdout.split(b"\n")[:-1]
    if not complete_lines:
        stderr_end = output.stderr.decode(errors="replace")[-MAX_QUOTED_STDERR_LENGTH:]
        raise OSError(0, f"the grading process did not start: {stderr_end}")

    message = json.loads(complete_lines[-1])
    report = deserialize_report(message["report"])
    if not message["next_step"]:
        return report
    details = f"While {message['next_step']}, {output.exit_reason}."
    deduction = Deduction(f"grading was stopped: {output.exit_reason}", details)
    return replace(report, deductions=[deduction, *report.deductions])


def _write_files(directory: Path, files: Mapping[PurePosixPath, bytes]) -> None:
    subdirectory_names: set[str] = set()
    for path in files:
        subdirectory_names.update(str(parent).lower() for parent in path.parents)
    for path, data in files.items():
        if str(path).lower() in subdirectory_names:
            continue  # a zip may use one name for both a file and a directory
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(data)


def _run_worker(directory: str) -> _WorkerOutput:
    try:
        process = subprocess.run(
            [sys.executable, "-P", "-S", WORKER_PATH, str(CPU_SECONDS)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=directory,
            env=_create_environment(directory),
            timeout=WORKER_TIMEOUT_SECONDS,
            start_new_session=True,  # so that the teacher's Ctrl-C is not the student's crash
        )
    except subprocess.TimeoutExpired as timeout:
        exit_reason = f"the code did not finish in {WORKER_TIMEOUT_SECONDS} seconds"
        return _WorkerOutput(timeout.stdout or b"", timeout.stderr or b"", exit_reason)
    return _WorkerOutput(process.stdout, process.stderr, _describe_exit_status(process.returncode))


def _describe_exit_status(status: int) -> str:
    if -status == getattr(signal, "SIGXCPU", None):  # Windows has no such signal
        return f"the code did not finish in {CPU_SECONDS} seconds of processor time"
    return f"Python exited with status {status}"


def _create_environment(directory: str) -> dict[str, str]:
    """Return only the variables that Python needs, and those that make a run repeatable."""
    import_paths = [path for path in sys.path if path.endswith("-packages")]
    import_paths.append(str(Path(PACKAGE_DIRECTORY).parent))
    environment = dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], directory)
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, import_paths))
    environment["PYTHONHASHSEED"] = "0"
    environment["OPENBLAS_NUM_THREADS"] = "1"
    if os.name == "nt":
        environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    return environment
