import pytest

from riskbattle.classroom.grading import class_grading
from riskbattle.classroom.grading.grade_report import ELEMENTS, Deduction, GradeReport
from riskbattle.classroom.grading.submission import InvalidSubmissionError, read_submission
from tests.classroom.grading.class_files import CANVAS, grade


def grade_without_running(entries):
    try:
        files, _ = read_submission(entries)
    except InvalidSubmissionError as error:
        return GradeReport(deductions=[Deduction(*error.args)]), {}
    sources = {str(path): data.decode() for path, data in files.items()}
    return create_report("".join(sources.values())), sources


def create_report(source):
    """Give the three programs of `class_files` fixed reports, whatever the rubric is."""
    marks = dict.fromkeys(ELEMENTS, 5)
    if "<script>" in source:
        cause = "the program raises NameError"
        crash = Deduction(cause, "<b>", ("output",), "battle_processor.py", 5)
        return GradeReport(dict.fromkeys(ELEMENTS[:4], 5) | {"output": 0}, [crash])
    if " + ties" not in source:
        mistake = Deduction("the losses leave out the ties", "Count them.", ("output",))
        return GradeReport(marks | {"output": 4}, [mistake])
    return GradeReport(marks)


@pytest.fixture
def fixed_reports(tmp_path, monkeypatch):
    """Work in a temporary directory, and grade with no worker process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(class_grading, "grade_submission", grade_without_running)


@pytest.fixture
def rows(fixed_reports, capsys):
    """The rows of a Canvas class: Ana with 35, Cy for review, and Bo with 34."""
    graded = grade(download=CANVAS)
    capsys.readouterr()
    return graded
