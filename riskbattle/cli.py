"""The `riskbattle` command.

`_create_parser` declares each command, and stores its function in `options.action`. `run_cli` calls
that function, and reports a ValueError or an OSError as one line, with no traceback.

The imports are lazy, so each command loads only what it needs.
"""

import argparse
import io
import os
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from riskbattle import __version__
from riskbattle.battle_processor import main
from riskbattle.common.parsing import parse_battle_count
from riskbattle.common.prompt import create_progress_bar
lazy from riskbattle.classroom.grading.gradebook.export import read_export
lazy from riskbattle.classroom.grading.pipeline import grade_class
lazy from riskbattle.classroom.grading.submission_grading import check_submission
lazy from riskbattle.classroom.notebook_tools.commands import run_pages, run_verify
lazy from riskbattle.classroom.notebook_tools.lab import launch_lab, split_lab_arguments
lazy from riskbattle.classroom.notebook_tools.lessons import CopyOptions, copy_lessons
lazy from riskbattle.classroom.notebook_tools.starters import copy_starters
lazy from riskbattle.odds import Tally
lazy from riskbattle.simulator import iterate_counts

LESSON_DIRECTORY = "riskbattle-lessons"
HOMEWORK_DIRECTORY = "riskbattle-homework"
INTERRUPTED_EXIT_STATUS = 130  # what a shell reports after Ctrl-C

type Options = argparse.Namespace
type Parser = argparse.ArgumentParser


def run_cli(argv: Sequence[str] | None = None) -> None:
    """Run the command in `argv`, or in `sys.argv`. Raise SystemExit if it fails."""
    options = _parse_arguments(argv)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        options.action(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_EXIT_STATUS)
    except ValueError as error:
        sys.exit(f"riskbattle: {error}")
    except OSError as error:
        _exit_with_os_error(error)


def _exit_with_os_error(error: OSError) -> NoReturn:
    if isinstance(error, FileExistsError | NotADirectoryError):
        reason = "its path includes an existing file"
        sys.exit(f"riskbattle: {error.filename} cannot be a directory: {reason}")
    if error.filename:
        sys.exit(f"riskbattle: {error.filename}: {error.strerror}")
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes stdout again at exit, and would print a traceback.
        null_device = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null_device, sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):  # as in `riskbattle verify | head`
        sys.exit(1)
    sys.exit(f"riskbattle: {error.strerror}")


# Parsing the arguments


def _parse_arguments(argv: Sequence[str] | None) -> Options:
    """Parse `argv`. Only `lab` accepts unknown arguments, which it passes to JupyterLab."""
    parser = _create_parser()
    options, unknown_arguments = parser.parse_known_args(argv)
    if unknown_arguments and options.action is not _open_lab:
        parser.error(f"unrecognized arguments: {' '.join(unknown_arguments)}")
    options.unknown_arguments = unknown_arguments
    return options


def _create_parser() -> Parser:
    parser = argparse.ArgumentParser(
        prog="riskbattle",
        description="Three Risk dice against two. With no command, run the assignment's program.",
    )
    parser.set_defaults(action=_run_program)
    parser.add_argument("--version", action="version", version=f"riskbattle {__version__}")
    _add_seed_option(parser, default=None)
    commands = parser.add_subparsers(metavar="COMMAND")

    def add_command(name: str, action: Callable[[Options], None], summary: str) -> Parser:
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(action=action)
        return command

    simulate = add_command("simulate", _print_simulation, "print a report from the fast simulator")
    simulate.add_argument(
        "count_words", nargs="+", metavar="N", help="the number of battles, such as 1,000 or 1e9"
    )
    _add_seed_option(simulate, default=argparse.SUPPRESS)  # keep a --seed typed before "simulate"

    lab = add_command("lab", _open_lab, "copy the lessons, then open them in JupyterLab")
    lab.usage = "riskbattle lab [DIR] [OPTION ...] [JUPYTERLAB OPTION ...]"
    _add_copy_options(lab)

    lessons = add_command("lessons", _copy_lessons, "copy the lessons; no file is overwritten")
    _add_directory_argument(lessons, default=LESSON_DIRECTORY)
    _add_copy_options(lessons)

    homework = add_command("homework", _copy_homework, "write the task sheet and two starter files")
    _add_directory_argument(homework, default=HOMEWORK_DIRECTORY)

    check = add_command("check", _check_submission, "print one submission's marks and feedback")
    check.add_argument(
        "path", type=_parse_path, metavar="PATH", help="a directory, a zip or one .py file"
    )

    grade = add_command("grade", _grade_class, "mark a class, or add new submissions to its CSV")
    _add_grade_arguments(grade)

    verify = add_command("verify", _verify_notebooks, "run notebooks, and validate them")
    _add_directory_argument(verify, default=".")
    verify.add_argument("--refresh", action="store_true", help="store the new outputs")

    pages = add_command("pages", _write_pages, "write each notebook as a web page in DIR/pages")
    _add_directory_argument(pages, default=LESSON_DIRECTORY)
    return parser


def _add_seed_option(parser: Parser, default: object) -> None:
    parser.add_argument(
        "--seed",
        type=_parse_seed,
        default=default,
        metavar="S",
        help="the same seed gives the same dice",
    )


def _add_directory_argument(parser: Parser, default: str) -> None:
    parser.add_argument(
        "directory",
        nargs="?",
        type=_parse_path,
        default=default,
        metavar="DIR",
        help=f"default: {default}",
    )


def _add_copy_options(parser: Parser) -> None:
    parser.set_defaults(solutions="folded")
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument(
        "--no-solutions",
        action="store_const",
        dest="solutions",
        const="omitted",
        help="leave out every solution and hint",
    )
    modes.add_argument(
        "--solved",
        action="store_const",
        dest="solutions",
        const="filled",
        help="fill in every exercise, for a presenter",
    )
    parser.add_argument(
        "--with-hints",
        action="store_true",
        help="with --no-solutions, keep the hints that give no line of a solution",
    )
    parser.add_argument("--with-outputs", action="store_true", help="keep the stored outputs")


def _add_grade_arguments(parser: Parser) -> None:
    parser.add_argument(
        "source", type=_parse_path, metavar="SOURCE", help="a directory, or a course platform's zip"
    )
    parser.add_argument(
        "--csv",
        type=_parse_path,
        required=True,
        metavar="FILE",
        help="the marks; an existing file is continued",
    )
    parser.add_argument(
        "--gradebook",
        type=_parse_path,
        metavar="EXPORT",
        help="the platform's gradebook as CSV; a filled copy is written beside it",
    )
    parser.add_argument(
        "--column", metavar="TEXT", help="part of the heading of the column to fill"
    )
    parser.add_argument(
        "--out-of", metavar="N", help="its maximum, if the export does not state it"
    )


def _parse_path(text: str) -> Path:
    """Return `text` as an absolute path, with a leading `~` component expanded."""
    # On Windows, expanduser would read `~lessons` as the home of a user named "lessons".
    if Path(text).parts[:1] == ("~",):
        text = os.path.expanduser(text)
    return Path(os.path.abspath(text))


def _parse_seed(text: str) -> int:
    if not text.strip().isdecimal():
        raise argparse.ArgumentTypeError("a seed is a whole number, 0 or more")
    return int(text)


# The commands


def _run_program(options: Options) -> None:
    random.seed(options.seed)
    try:
        main()
    except EOFError, KeyboardInterrupt:
        print()  # end the prompt's line


def _print_simulation(options: Options) -> None:
    count_text = " ".join(options.count_words)  # a shell splits 10 000 into two arguments
    battles = parse_battle_count(count_text, allow_sentinel=False)
    with create_progress_bar(battles) as progress:
        for counts in iterate_counts([battles], options.seed):
            progress.update(sum(counts) - progress.n)
    print(Tally(*counts))


def _copy_lessons(options: Options) -> None:
    copy_options = CopyOptions(options.solutions, options.with_hints, options.with_outputs)
    lines = list(copy_lessons(options.directory, copy_options))
    print(f"Lessons in {options.directory}", *lines, sep="\n", flush=True)


def _open_lab(options: Options) -> None:
    directory, jupyter_arguments = split_lab_arguments(options.unknown_arguments)
    options.directory = _parse_path(directory or LESSON_DIRECTORY)
    _copy_lessons(options)
    launch_lab(options.directory, jupyter_arguments)


def _copy_homework(options: Options) -> None:
    print(f"Homework in {options.directory}", *copy_starters(options.directory), sep="\n")


def _check_submission(options: Options) -> None:
    print(check_submission(options.path))


def _grade_class(options: Options) -> None:
    export = None
    if options.gradebook and options.column:
        export = read_export(options.gradebook, options.column, options.out_of)
    elif options.gradebook or options.column or options.out_of:
        raise ValueError("--gradebook and --column must be given together, and --out-of needs both")
    for line in grade_class(options.source, options.csv, export):
        print(line, flush=True)


def _verify_notebooks(options: Options) -> None:
    run_verify(options.directory, options.refresh)


def _write_pages(options: Options) -> None:
    run_pages(options.directory)
