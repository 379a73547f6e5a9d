from contextlib import closing

import pytest

from riskbattle.classroom.grading.download.entries import list_path
from riskbattle.classroom.grading.grade_report import ELEMENTS, Deduction, GradeReport
from riskbattle.classroom.grading.running.execution import SubmissionRunner
from riskbattle.classroom.grading.submission_grading import grade_submission
from tests.classroom.grading.class_files import CANVAS_DOWNLOAD, run_grade
from tests.submissions import write_zip


def get_fixed_report(runner, files):
    """Return a report for each of the three programs in `class_files`, without running it."""
    source = b"".join(files.values()).decode()
    full_marks = dict.fromkeys(ELEMENTS, 5)
    if "<script>" in source:
        crash = Deduction(
            cause="the program raises NameError",
            details="<b>",
            elements=("output",),
            filename="battle_processor.py",
            line_number=5,
            transcript="Enter <i>1</i>",
        )
        return GradeReport(dict.fromkeys(ELEMENTS[:4], 5) | {"output": 0}, [crash])
    if " + ties" not in source:
        mistake = Deduction("the losses leave out the ties", "Count them.", ("output",))
        return GradeReport(full_marks | {"output": 4}, [mistake])
    return GradeReport(full_marks)


@pytest.fixture(scope="session")
def runner():
    with closing(SubmissionRunner()) as shared_runner:
        yield shared_runner


@pytest.fixture
def grade_files(tmp_path, runner):
    """A function that zips some files, grades them in a worker process, and returns the report."""

    def grade_zip(files):
        path = write_zip(tmp_path / "work.zip", files)
        return grade_submission(list_path(path), runner).report

    return grade_zip


@pytest.fixture
def fixed_reports(tmp_path, monkeypatch):
    """Work in a temporary directory, and grade with no worker process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(SubmissionRunner, "run", get_fixed_report)


@pytest.fixture
def rows(fixed_reports, capsys):
    """The rows of a Canvas class: Ana with 35, Cy for review, and Bo with 34."""
    graded_rows = run_grade(download=CANVAS_DOWNLOAD)
    capsys.readouterr()
    return graded_rows
