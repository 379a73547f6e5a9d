"""Grading one submission in a temporary copy, in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from riskbattle.tracing.introspection import PACKAGE_DIRECTORY

from .grade_report import Deduction, GradeReport
from .submission import Entry, InvalidSubmissionError, read_submission

CPU_SECONDS = 20
WORKER_TIMEOUT_SECONDS = 200  # for code that blocks without using the processor
WORKER_PATH = Path(__file__).with_name("worker.py")

type Sources = dict[str, str]


def grade_submission(entries: Sequence[Entry]) -> tuple[GradeReport, Sources]:
    """Return the report and the code that was graded. Raise OSError if this machine fails."""
    try:
        files, remarks = read_submission(entries)
    except InvalidSubmissionError as error:
        return GradeReport(deductions=[Deduction(*error.args)]), {}
    report = _run_worker(files)
    report.remarks += remarks
    return report, {
        str(path): data.decode() for path, data in files.items() if path.suffix == ".py"
    }


def _run_worker(files: dict[PurePosixPath, bytes]) -> GradeReport:
    """Return the worker's last report. If it died, what it had not observed stays unknown."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        parents = {str(parent).lower() for path in files for parent in path.parents}
        for path, data in files.items():
            if str(path).lower() not in parents:  # a zip may use one name for a file and a folder
                Path(directory, path).parent.mkdir(parents=True, exist_ok=True)
                Path(directory, path).write_bytes(data)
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
            stdout, stderr = timeout.stdout or b"", b""
            reason = f"it did not finish in {WORKER_TIMEOUT_SECONDS} seconds"
        else:
            stdout, stderr = process.stdout, process.stderr
            reason = _describe_exit_status(process.returncode)
    *messages, _ = stdout.split(b"\n")  # the last may be incomplete
    if not messages:
        raise OSError(
            0, f"the grading process did not start: {stderr.decode(errors='replace')[-500:]}"
        )
    message = json.loads(messages[-1])
    report = GradeReport.from_json(message)
    if stage := message["next_stage"]:
        report.deductions.insert(0, Deduction("grading was stopped", f"While {stage}, {reason}."))
    return report


def _describe_exit_status(status: int) -> str:
    if -status == getattr(signal, "SIGXCPU", None):
        return f"it did not finish in {CPU_SECONDS} seconds of processor time"
    return f"Python exited at once, with status {status}"


def _create_environment(directory: str) -> dict[str, str]:
    """Return only the variables that Python needs, and those that make a run repeatable."""
    environment = dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], directory)
    libraries = [path for path in sys.path if path.endswith("-packages")]
    package_parent = str(Path(PACKAGE_DIRECTORY).parent)
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, [*libraries, package_parent]))
    if os.name == "nt":
        environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    return environment | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
