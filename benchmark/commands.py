"""The commands for teachers and maintainers."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

from benchmark.timing import compare_jobs, measure_medians, print_timing
from riskbattle.classroom.notebook_tools.lessons import list_lessons
from tests.submissions import CORRECT_FILES, UTILS, create_java_style, edit_files, write_zip

COMMAND = [sys.executable, "-m", "riskbattle"]
# A class repeats these: half are correct, and one in ten never ends.
SUBMISSIONS = [
    *[CORRECT_FILES] * 4,
    create_java_style(),
    edit_files(" + ties", ""),
    edit_files("to exit ", "to exit: "),
    edit_files("randint(1, 6)", "randrange(1, 6)"),
    edit_files("c >= high", "c >= low"),
    edit_files("\n        battles = int(input(PROMPT))", ""),
]
OTTER_TEST = """OK_FORMAT = True
test = {"name": "q1", "suites": [{"type": "doctest", "cases": [
    {"code": ">>> second_die(5, 4, 5)\\n5", "hidden": False}]}]}
"""


def time_grading() -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        submission = write_zip(directory / "one.zip", CORRECT_FILES)
        compare_jobs("riskbattle check", partial(_run_command, *COMMAND, "check", submission))
        for size in 60, 600:
            source = _write_class(directory, size)
            command = *COMMAND, "grade", source, "--csv", directory / f"{size}.csv"
            seconds, memory = _measure_command(*command)
            print_timing(f"riskbattle grade, {size}, {memory / 1e6:.0f} MB", seconds)
            print_timing("  again, with nothing new", _measure_command(*command)[0])
            options = "--gradebook", _write_export(directory, size), "--column", "Risk"
            seconds, memory = _measure_command(*command, *options)
            print_timing(f"  again, with a gradebook, {memory / 1e6:.0f} MB", seconds)


def time_baseline() -> None:
    """Compare `grade` with the release whose command is at RISKBATTLE_BASELINE, if that is set."""
    if baseline := os.environ.get("RISKBATTLE_BASELINE"):
        with tempfile.TemporaryDirectory() as directory:
            grade = partial(_grade_class, _write_class(Path(directory), 60))
            jobs = partial(grade, *COMMAND), partial(grade, baseline)
            compare_jobs("riskbattle grade, 60", jobs[0], 3, baseline=jobs[1])


def time_otter() -> None:
    with tempfile.TemporaryDirectory() as name:
        grade = partial(_grade_class, _write_class(Path(name), 60), *COMMAND)
        [seconds] = measure_medians(grade, rounds=1)
        print_timing("riskbattle grade, 60", seconds, "otter", _measure_otter(Path(name), 60))


def time_notebook_tools() -> None:
    with tempfile.TemporaryDirectory() as directory:
        for lesson in list_lessons():
            shutil.copy(lesson, directory)
        pytest = sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", directory
        run = partial(_run_command, cwd=directory)
        verify = partial(run, *COMMAND, "verify")
        compare_jobs("riskbattle verify", verify, 3, plain_nbval=partial(run, *pytest))
        compare_jobs("riskbattle pages", partial(run, *COMMAND, "pages", "."), 1)
        for command in "lessons", "homework":
            compare_jobs(f"riskbattle {command}", partial(run, *COMMAND, command), 1)


def _write_class(directory: Path, size: int) -> Path:
    (source := directory / str(size)).mkdir()
    for index in range(size):
        # No two students' files are equal, so that no cache makes a class seem cheap.
        files = SUBMISSIONS[index % len(SUBMISSIONS)]
        files = {name: f"{text}\n# Student {index}\n" for name, text in files.items()}
        write_zip(source / f"student_{index + 1}_{index + 1000}_work.zip", files)
    return source


def _write_export(directory: Path, size: int) -> Path:
    rows = "".join(f"Student,{index + 1},\n" for index in range(size))
    (path := directory / f"export-{size}.csv").write_text(f"Name,ID,Risk [Total Pts: 10]\n{rows}")
    return path


def _grade_class(source: Path, *command: str) -> None:
    with tempfile.TemporaryDirectory() as directory:
        _run_command(*command, "grade", source, "--csv", Path(directory, "marks.csv"))


def _measure_otter(directory: Path, size: int) -> float:
    """Time `otter check` with a single doctest, on as many files at once as there are cores."""
    (directory / "tests").mkdir()
    (directory / "tests" / "q1.py").write_text(OTTER_TEST)
    (directory / "work.py").write_text(UTILS)
    command = [Path(sys.executable).with_name("otter"), "check", "work.py"]
    start = time.perf_counter()
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        outputs = list(pool.map(lambda _: _run_command(*command, cwd=directory), range(size)))
    assert all(b"All tests passed" in stdout for stdout in outputs)
    return time.perf_counter() - start


def _run_command(*command: object, cwd: Path | str | None = None) -> bytes:
    return subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, check=True).stdout


def _measure_command(*command: object) -> tuple[float, int]:
    """Return the seconds that a command takes, and the peak resident size of its own process."""
    start, memory = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        memory = max(memory, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, memory
