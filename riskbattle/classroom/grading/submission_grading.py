"""The command `check`, and the part of `grade` that concerns one submission: stages 1 to 3."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from .grade_report import ELEMENTS, Deduction, GradeReport
from .running.execution import SubmissionRunner
lazy from .download.entries import Entry, list_path
lazy from .download.submission import (
    InvalidSubmissionError,
    UneditedStarterError,
    decode_sources,
    read_submission,
)
lazy from .outputs.feedback import format_report


class GradedSubmission(NamedTuple):
    """The result of `grade_submission`."""

    report: GradeReport
    sources: Mapping[str, str]  # the code that was graded, by path


def check_submission(path: Path) -> str:
    """Return the feedback for the one submission at `path`: a directory, a zip or a file."""
    with closing(SubmissionRunner()) as runner:
        runner.start_launcher()  # it imports the checks while the lazy imports above are loaded
        return format_report(grade_submission(list_path(path), runner).report)


def grade_submission(entries: Sequence[Entry], runner: SubmissionRunner) -> GradedSubmission:
    """Read one student's `entries`, and run and mark them with `runner`."""
    try:
        submission = read_submission(entries)
    except UneditedStarterError as error:
        deduction = Deduction(error.cause, error.details, ELEMENTS)
        return GradedSubmission(GradeReport(dict.fromkeys(ELEMENTS, 0), [deduction]), {})
    except InvalidSubmissionError as error:
        deduction = Deduction(error.cause, error.details)
        return GradedSubmission(GradeReport(deductions=[deduction]), {})
    report = runner.run(submission.files)
    report = report._replace(remarks=[*report.remarks, *submission.remarks])
    return GradedSubmission(report, decode_sources(submission))
