"""The parts that time the `riskbattle` command, each call in a new process."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmark.peers import PLAIN_LOOP_SCRIPT
from benchmark.timing import Peer, PeerTiming, measure_seconds, print_row, time_job
from riskbattle.classroom.notebook_tools.lessons import list_lessons
from tests.submissions import CORRECT_FILES, UTILS, create_java_style, edit_files, write_zip

type Command = Sequence[str | Path]

RISKBATTLE = [sys.executable, "-m", "riskbattle"]
MEMORY_POLL_SECONDS = 0.02

# A class repeats these ten submissions. Five are correct, and the last one never ends.
SUBMISSIONS = [
    CORRECT_FILES,
    CORRECT_FILES,
    CORRECT_FILES,
    CORRECT_FILES,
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


class ProcessUsage(NamedTuple):
    """What one command used."""

    seconds: float
    peak_megabytes: float  # the resident size of its own process, without its workers


def time_console() -> None:
    """Time the assignment's dialogue beside a plain script, and `riskbattle simulate`."""
    time_job(
        "first prompt, then exit",
        partial(_run_command, RISKBATTLE),
        Peer("import_numpy", partial(_run_command, [sys.executable, "-c", "import numpy"])),
        round_count=15,
    )
    for battle_count, round_count in (10**6, 5), (10**7, 1):
        plain_loop = [sys.executable, "-c", PLAIN_LOOP_SCRIPT, str(battle_count)]
        time_job(
            f"{battle_count:,} battles",
            partial(_run_command, RISKBATTLE, stdin=f"{battle_count}\n"),
            Peer("plain_loop", partial(_run_command, plain_loop)),
            round_count=round_count,
        )
    simulate = partial(_run_command, [*RISKBATTLE, "simulate", "1e9"])
    time_job("riskbattle simulate 1e9", simulate, round_count=3)


def time_grading() -> None:
    """Time `riskbattle check`, and first and repeated runs of `riskbattle grade`."""
    with _create_temporary_directory() as directory:
        submission = write_zip(directory / "one.zip", CORRECT_FILES)
        time_job("riskbattle check", partial(_run_command, [*RISKBATTLE, "check", submission]))

        for student_count in 60, 600:
            class_directory = _write_class(directory, student_count)
            csv_path = directory / f"{student_count}.csv"
            grade = [*RISKBATTLE, "grade", class_directory, "--csv", csv_path]
            seconds, megabytes = _measure_command(grade)
            print_row(f"riskbattle grade, {student_count}, {megabytes:.0f} MB", seconds)
            print_row("  again, with nothing new", _measure_command(grade).seconds)

            gradebook = _write_gradebook(directory, student_count)
            gradebook_options = ["--gradebook", gradebook, "--column", "Risk"]
            seconds, megabytes = _measure_command([*grade, *gradebook_options])
            print_row(f"  again, with a gradebook, {megabytes:.0f} MB", seconds)


def time_baseline() -> None:
    """Time `grade` beside the release whose command is at RISKBATTLE_BASELINE, if that is set."""
    baseline_path = os.environ.get("RISKBATTLE_BASELINE")
    if not baseline_path:
        return
    with _create_temporary_directory() as directory:
        class_directory = _write_class(directory, 60)
        time_job(
            "riskbattle grade, 60",
            partial(_grade_class, RISKBATTLE, class_directory),
            Peer("baseline", partial(_grade_class, [baseline_path], class_directory)),
            round_count=3,
        )


def time_otter() -> None:
    """Time `grade` beside `otter check`, which runs a single doctest on as many files."""
    with _create_temporary_directory() as directory:
        class_directory = _write_class(directory, 60)
        seconds = measure_seconds(partial(_grade_class, RISKBATTLE, class_directory))

        (directory / "tests").mkdir()
        (directory / "tests" / "q1.py").write_text(OTTER_TEST)
        (directory / "work.py").write_text(UTILS)
        otter_seconds = measure_seconds(partial(_run_otter, directory, 60))
        print_row("riskbattle grade, 60", seconds, PeerTiming("otter", otter_seconds))


def time_notebook_tools() -> None:
    """Time `verify` beside plain nbval, then `pages`, `lessons` and `homework`."""
    with _create_temporary_directory() as directory:
        for lesson in list_lessons():
            shutil.copy(lesson, directory)
        run = partial(_run_command, working_directory=directory)
        nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", directory]
        time_job(
            "riskbattle verify",
            partial(run, [*RISKBATTLE, "verify"]),
            Peer("plain_nbval", partial(run, nbval)),
            round_count=3,
        )
        time_job("riskbattle pages", partial(run, [*RISKBATTLE, "pages", "."]), round_count=1)
        time_job("riskbattle lessons", partial(run, [*RISKBATTLE, "lessons"]), round_count=1)
        time_job("riskbattle homework", partial(run, [*RISKBATTLE, "homework"]), round_count=1)


@contextmanager
def _create_temporary_directory() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def _write_class(parent_directory: Path, student_count: int) -> Path:
    """Write `student_count` zips with Canvas's file names, and return their new directory."""
    class_directory = parent_directory / str(student_count)
    class_directory.mkdir()
    for index in range(student_count):
        template = SUBMISSIONS[index % len(SUBMISSIONS)]
        # No two students' files are equal, so that a cache cannot shorten the time.
        files = {name: f"{text}\n# Student {index}\n" for name, text in template.items()}
        write_zip(class_directory / f"student_{index + 1}_{index + 1000}_work.zip", files)
    return class_directory


def _write_gradebook(directory: Path, student_count: int) -> Path:
    """Write a gradebook export with the student ids of `_write_class`, and return its path."""
    lines = ["Name,ID,Risk [Total Pts: 10]\n"]
    for index in range(student_count):
        lines.append(f"Student,{index + 1},\n")
    path = directory / f"export-{student_count}.csv"
    path.write_text("".join(lines))
    return path


def _grade_class(riskbattle_command: Command, class_directory: Path) -> None:
    """Grade into a new CSV, so that no result of an earlier round is reused."""
    with _create_temporary_directory() as output_directory:
        csv_path = output_directory / "marks.csv"
        _run_command([*riskbattle_command, "grade", class_directory, "--csv", csv_path])


def _run_otter(directory: Path, check_count: int) -> None:
    """Run `otter check` in `directory` `check_count` times, with one process for each core."""
    command = [Path(sys.executable).with_name("otter"), "check", "work.py"]
    run = partial(_run_command, working_directory=directory)
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        for stdout in pool.map(run, [command] * check_count):
            assert "All tests passed" in stdout


def _run_command(command: Command, stdin: str = "", working_directory: Path | None = None) -> str:
    """Run `command`, and return its standard output. Raise an error if it fails."""
    process = subprocess.run(
        command, input=stdin, cwd=working_directory, capture_output=True, text=True, check=True
    )
    return process.stdout


def _measure_command(command: Command) -> ProcessUsage:
    start_time = time.perf_counter()
    peak_bytes = 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(MEMORY_POLL_SECONDS)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return ProcessUsage(time.perf_counter() - start_time, peak_bytes / 1e6)
