"""The process that observes and marks one submission.

Before each step, it writes one line of JSON with the report so far and that step's description.
If the submission kills the process, only that step and the later ones are lost.
"""

import json
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, TextIO

import riskbattle

from ..grade_report import serialize_report
from ..marking.rubric import mark_submission
from .observer import observe_submission
from .process_limits import restrict_process

DIRECTORY_VARIABLES = "HOME", "USERPROFILE", "TMPDIR", "TEMP"
LESSON_FUNCTION_NAMES = "check", "expose", "save_homework"


def run_worker(directory: Path, cpu_seconds: int) -> NoReturn:
    """Grade the submission in `directory` within `cpu_seconds` of processor time, then exit."""
    directory = directory.resolve()
    os.chdir(directory)
    os.environ.update(dict.fromkeys(DIRECTORY_VARIABLES, str(directory)))
    private_paths = {str(directory), sys.prefix, sys.base_prefix, *sys.path}
    report_stream = _detach_standard_streams()
    _preload_numpy(directory)
    _disable_lesson_functions()
    sys.dont_write_bytecode = True
    restrict_process(directory, cpu_seconds)

    for observations, next_step in observe_submission(directory):
        report = mark_submission(observations)
        message = {"report": serialize_report(report), "next_step": next_step}
        print(json.dumps(_remove_paths(message, private_paths)), file=report_stream, flush=True)
    os._exit(0)  # without waiting for any thread that the submission started


def _detach_standard_streams() -> TextIO:
    """Connect stdin, stdout and stderr to the null device, and return the old stdout."""
    old_stdout = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    for stream in sys.stdin, sys.stdout, sys.stderr:
        os.dup2(os.open(os.devnull, os.O_RDWR), stream.fileno())
    return old_stdout


def _preload_numpy(directory: Path) -> None:
    """Import numpy.random if the submission mentions NumPy, so that a monitor seeds it."""
    source_paths = [path for path in directory.rglob("*.py") if path.is_file()]
    if any(b"numpy" in path.read_bytes() for path in source_paths):
        import_module("numpy.random")


def _disable_lesson_functions() -> None:
    """Make a line that was copied from a lesson, such as `check(second_die)`, do nothing."""
    for name in LESSON_FUNCTION_NAMES:
        setattr(riskbattle, name, lambda *arguments: True)


def _remove_paths(value: Any, paths: set[str]) -> Any:
    """Return the JSON data `value` with "..." in place of each of `paths`."""
    if isinstance(value, dict):
        return {key: _remove_paths(item, paths) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_remove_paths(item, paths) for item in value]
    if isinstance(value, str):
        for path in sorted(paths, key=len, reverse=True):
            value = value.replace(path, "...")
    return value
