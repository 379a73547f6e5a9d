"""The `riskbattle` command. Its imports are lazy, so each action loads only what it needs."""

import argparse
import io
import os
import random
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from riskbattle import __version__
from riskbattle.battle_processor import main
from riskbattle.common.parsing import parse_battle_count
from riskbattle.common.prompt import create_progress_bar
lazy from riskbattle.classroom.grading.class_grading import grade_class
lazy from riskbattle.classroom.grading.execution import grade_submission
lazy from riskbattle.classroom.grading.gradebook import Gradebook
lazy from riskbattle.classroom.grading.submission import list_path
lazy from riskbattle.classroom.notebook_tools.commands import run_pages, run_verify
lazy from riskbattle.classroom.notebook_tools.lab import launch_lab, split_lab_arguments
lazy from riskbattle.classroom.notebook_tools.lessons import copy_lessons
lazy from riskbattle.classroom.notebook_tools.starters import copy_starters
lazy from riskbattle.odds import Tally
lazy from riskbattle.simulator import iterate_counts

LESSON_DIRECTORY = "riskbattle-lessons"

type Options = argparse.Namespace


def run_cli(argv: Sequence[str] | None = None) -> None:
    parser = _create_parser()
    options, unknown_arguments = parser.parse_known_args(argv)
    options.unknown_arguments = unknown_arguments
    if unknown_arguments and options.action is not _open_lab:
        parser.error(f"unrecognized arguments: {' '.join(unknown_arguments)}")
    for stream in sys.stdin, sys.stdout:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        options.action(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except ValueError as error:
        sys.exit(f"riskbattle: {error}")
    except OSError as error:
        _exit_with_os_error(error)


def _exit_with_os_error(error: OSError) -> None:
    if isinstance(error, FileExistsError | NotADirectoryError):
        sys.exit(f"riskbattle: {error.filename} cannot be a folder: a file is in the way")
    if error.filename:
        sys.exit(f"riskbattle: {error.filename}: {error.strerror}")
    try:
        sys.stdout.flush()
    except OSError:  # Python would flush again at exit, and print a traceback
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(1 if isinstance(error, BrokenPipeError) else f"riskbattle: {error.strerror}")


def _create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="riskbattle",
        description="Three Risk dice against two. With no command, run the assignment's dialogue.",
    )
    parser.set_defaults(action=_run_dialogue)
    parser.add_argument("--version", action="version", version=f"riskbattle {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND")

    def add_command(
        name: str, action: Callable[[Options], None], directory: str = ""
    ) -> argparse.ArgumentParser:
        summary = action.__doc__
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(action=action)
        if directory:
            text = f"default: {directory}"
            command.add_argument("DIR", nargs="?", type=_parse_path, default=directory, help=text)
        return command

    simulate = add_command("simulate", _print_simulation)
    simulate.add_argument("N", nargs="+", help="the number of battles, such as 1,000,000 or 1e9")
    for command, default in (parser, None), (simulate, argparse.SUPPRESS):
        text = "the same S, the same dice"
        command.add_argument("--seed", type=_parse_seed, default=default, metavar="S", help=text)

    lab = add_command("lab", _open_lab)
    lab.usage = "riskbattle lab [DIR] [OPTION ...] [JUPYTERLAB OPTION ...]"
    for command in add_command("lessons", _copy_lessons, LESSON_DIRECTORY), lab:
        modes = command.add_mutually_exclusive_group()
        add_mode = partial(
            modes.add_argument, action="store_const", dest="solutions", default="folded"
        )
        add_mode("--no-solutions", const="omitted", help="leave every answer out")
        add_mode("--solved", const="filled", help="fill in every exercise, for a presenter")
        command.add_argument("--with-outputs", action="store_true", help="keep the stored outputs")

    add_command("homework", _copy_homework, "riskbattle-homework")
    check = add_command("check", _check_submission)
    check.add_argument("PATH", type=_parse_path, help="a folder, a zip or one .py file")
    grade = add_command("grade", _grade_class)
    grade.add_argument("SOURCE", type=_parse_path, help="a folder, or a course platform's zip")
    text = "the marks; an existing file is continued"
    grade.add_argument("--csv", type=_parse_path, required=True, metavar="FILE", help=text)
    text = "the platform's gradebook as CSV; a filled copy is written beside it"
    grade.add_argument("--gradebook", type=_parse_path, metavar="EXPORT", help=text)
    grade.add_argument("--column", metavar="TEXT", help="part of the heading of the column to fill")
    grade.add_argument("--out-of", metavar="N", help="its maximum, if the export does not state it")

    verify = add_command("verify", _verify_notebooks, ".")
    verify.add_argument("--refresh", action="store_true", help="store fresh outputs")
    add_command("pages", _write_pages, LESSON_DIRECTORY)
    return parser


def _parse_path(text: str) -> Path:
    """Expand only a whole `~` component: Windows would take `~lessons` for another user's home."""
    is_home_relative = Path(text).parts[:1] == ("~",)
    return Path(os.path.abspath(os.path.expanduser(text) if is_home_relative else text))


def _parse_seed(text: str) -> int:
    if not text.strip().isdecimal():
        raise argparse.ArgumentTypeError("a seed is a whole number, 0 or more")
    return int(text)


def _run_dialogue(options: Options) -> None:
    random.seed(options.seed)
    try:
        main()
    except EOFError, KeyboardInterrupt:
        print()


def _print_simulation(options: Options) -> None:
    """print one report from the fast simulator"""
    battles = parse_battle_count(" ".join(options.N), allow_sentinel=False)
    with create_progress_bar(battles) as progress:
        for counts in iterate_counts([battles], options.seed):
            progress.update(sum(counts) - progress.n)
    print(Tally(*counts))


def _copy_lessons(options: Options) -> None:
    """copy the lessons; no file is ever overwritten"""
    lines = list(copy_lessons(options.DIR, options.solutions, options.with_outputs))
    print(f"Lessons in {options.DIR}", *lines, sep="\n", flush=True)


def _open_lab(options: Options) -> None:
    """copy the lessons, then open them in JupyterLab"""
    directory, jupyter_arguments = split_lab_arguments(options.unknown_arguments)
    options.DIR = _parse_path(directory or LESSON_DIRECTORY)
    _copy_lessons(options)
    launch_lab(options.DIR, jupyter_arguments)


def _copy_homework(options: Options) -> None:
    """write the task sheet and two starter files; no file is ever overwritten"""
    print(f"Homework in {options.DIR}", *copy_starters(options.DIR), sep="\n")


def _check_submission(options: Options) -> None:
    """give one submission's marks and feedback"""
    print(grade_submission(list_path(options.PATH))[0])


def _grade_class(options: Options) -> None:
    """mark a class, or continue a CSV with the students that it lacks"""
    if bool(options.gradebook) != bool(options.column) or (options.out_of and not options.column):
        raise ValueError("--gradebook and --column must be given together, and --out-of needs both")
    gradebook = options.gradebook and Gradebook(options.gradebook, options.column, options.out_of)
    for line in grade_class(options.SOURCE, options.csv, gradebook):
        print(line, flush=True)


def _verify_notebooks(options: Options) -> None:
    """validate notebooks: their outputs, exercises and solutions"""
    run_verify(options.DIR, options.refresh)


def _write_pages(options: Options) -> None:
    """run notebooks, and write each as a web page in DIR/pages"""
    run_pages(options.DIR)
